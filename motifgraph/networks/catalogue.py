"""The results of discovery."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Literal, NamedTuple, TypeAlias, overload

from motifgraph._runtime.grouping import grouped
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.shortcuts import Drawable
from motifgraph.graph.units import UnitId, format_units
from motifgraph.networks.network import Network, as_pattern
from motifgraph.search.patterns import Pattern
from motifgraph.tables import Table

#: Long-range networks of two elements (2018) or of any number, or local networks as well (2021).
Scope: TypeAlias = Literal["two-elements", "long-range", "all"]
OCCURRENCE_COLUMNS = ("rin_id", "units", "representative")
_COLUMNS = (
    "rin_id",
    "name",
    "size",
    "count",
    "representative_count",
    "mesh",
    "contains",
    "motifs",
    "pattern",
)


@dataclass(frozen=True)
class Rin(Drawable):
    """A recurrent interaction network. It draws itself in Jupyter.

    Attributes
    ----------
    id
        Like RIN-1, by rank in its catalogue.
    network
        Its nucleotides and edges.
    name
        Its name if it is exactly a known network, and otherwise empty.
    two_elements
        Only matches within two secondary structure elements count as occurrences.
    motifs
        The names of the known networks that it holds.
    mesh
        A number that it shares with the RINs that it is linked to by inclusion. The largest mesh is 1.
    contains
        The ids of the largest RINs inside this one.
    occurrences
        The nucleotides of each occurrence, in the order of the network's nodes. `read_rins` gives none.
    representative
        For each occurrence, whether it lies in the representative of its molecule, not in a further copy.
    examples
        Up to five occurrences with their coordinates, superposed. `read_rins` gives none.

    Examples
    --------
    >>> files = [f"structures/{name}.cif.gz" for name in ("1y26", "2gdi", "4qk8", "5k7c")]
    >>> stack = mg.find_rins(files)["pseudoknot stack of 2"]
    >>> stack.network.notation, stack.count
    ('1>2, 3>4, 1 cWW* 4, 2 cWW* 3', 11)
    >>> [str(unit) for unit in stack.occurrences[0]]
    ['1Y26|1|X|G|37', '1Y26|1|X|G|38', '1Y26|1|X|C|60', '1Y26|1|X|C|61']
    """

    id: str
    network: Network
    name: str = ""
    two_elements: bool = False
    motifs: tuple[str, ...] = ()
    mesh: int = 0
    contains: tuple[str, ...] = ()
    occurrences: tuple[tuple[UnitId, ...], ...] = field(default=(), repr=False)
    representative: tuple[bool, ...] = field(default=(), repr=False)
    examples: tuple[InteractionGraph, ...] = field(default=(), repr=False, compare=False)

    @property
    def count(self) -> int:
        """How many occurrences it has."""
        return len(self.occurrences)

    @property
    def representative_count(self) -> int:
        """How many occurrences it has, not counting those in further copies of a molecule."""
        return sum(self.representative)

    @cached_property
    def pattern(self) -> Pattern:
        """What a search for it looks for, named by its id."""
        return as_pattern(self.network, self.id, self.two_elements)


class Chain(NamedTuple):
    """A chain that `find_rins` was given, and the molecule that it is a copy of.

    Attributes
    ----------
    name
        Like 1EHZ|1|A, followed by the operator of a symmetry copy.
    length
        In nucleotides.
    group
        The name of the chain with the most pairs among those that are nearly identical to it.
    representative
        Discovery used it: it leads its group, or makes a contact between chains that no other does.

    Examples
    --------
    >>> mg.find_rins(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"]).chains
    (Chain(name='1EHZ|1|A', length=76, group='6TNA|1|A', representative=False), Chain(name='6TNA|1|A',
     length=76, group='6TNA|1|A', representative=True))
    """

    name: str
    length: int
    group: str
    representative: bool


@dataclass(frozen=True)
class Catalogue(Sequence[Rin]):
    """The RINs that `find_rins` found, the most frequent among representatives first.

    It is a sequence that also takes an id or a name as its index.

    Attributes
    ----------
    rins
        Each `Rin`.
    scope, noncanonical
        As given to `find_rins`.
    chains
        Each `Chain` of the inputs.
    failures
        One message for each input that could not be read.
    limits_reached
        One message for each stage that stopped at its limit, so that something may be missing.

    Examples
    --------
    >>> files = [f"structures/{name}.cif.gz" for name in ("1y26", "2gdi", "4qk8", "5k7c")]
    >>> catalogue = mg.find_rins(files)
    >>> catalogue["pseudoknot stack of 2"].id
    'RIN-1'
    >>> catalogue.table()["count"]
    [11, 8, 6, 4, 2, 2, 2]
    >>> catalogue.chain_table().rows()[0]
    {'chain': '1Y26|1|X', 'length': 71, 'group': '1Y26|1|X', 'representative': True}
    """

    rins: tuple[Rin, ...]
    scope: Scope
    noncanonical: bool
    chains: tuple[Chain, ...]
    failures: tuple[str, ...] = ()
    limits_reached: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rins)

    @overload
    def __getitem__(self, key: int | str) -> Rin: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Rin]: ...
    def __getitem__(self, key: int | str | slice) -> Rin | Sequence[Rin]:
        """By place, id or name."""
        return self._by_key[key] if isinstance(key, str) else self.rins[key]

    def __repr__(self) -> str:
        return f"<Catalogue: {len(self)} RINs in {len(self.meshes)} meshes, from {len(self.chains)} chains>"

    @cached_property
    def _by_key(self) -> dict[str, Rin]:
        return {key: rin for rin in self.rins for key in (rin.id, rin.name) if key}

    @cached_property
    def meshes(self) -> dict[int, list[Rin]]:
        """The RINs of each mesh, by its number."""
        return grouped((rin.mesh, rin) for rin in sorted(self.rins, key=lambda rin: rin.mesh))

    def table(self) -> Table:
        """A row for each RIN, as in rins.tsv."""
        rows = (
            (
                *(rin.id, rin.name, rin.network.size, rin.count, rin.representative_count, rin.mesh),
                *(rin.contains, rin.motifs, rin.network.notation),
            )
            for rin in self.rins
        )
        return Table.from_rows(_COLUMNS, rows)

    def occurrence_table(self) -> Table:
        """A row for each occurrence of each RIN, as in occurrences.tsv."""
        return Table.from_rows(OCCURRENCE_COLUMNS, self.occurrence_rows())

    def occurrence_rows(self) -> Iterator[tuple[str, str, bool]]:
        """The rows of `occurrence_table`, one at a time."""
        for rin in self.rins:
            yield from zip(repeat(rin.id), map(format_units, rin.occurrences), rin.representative)

    def chain_table(self) -> Table:
        """A row for each chain of the inputs, as in chains.tsv."""
        return Table.from_rows(("chain", "length", "group", "representative"), self.chains)

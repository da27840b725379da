"""The results of discovery."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Literal, NamedTuple, TypeAlias, overload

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
    """A recurrent interaction network."""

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
        return len(self.occurrences)

    @property
    def representative_count(self) -> int:
        return sum(self.representative)

    @cached_property
    def pattern(self) -> Pattern:
        return as_pattern(self.network, self.id, self.two_elements)


class Chain(NamedTuple):
    name: str
    length: int
    group: str
    representative: bool


@dataclass(frozen=True)
class Catalogue(Sequence[Rin]):
    """RINs, the most frequent among representatives first."""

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
        """By number."""
        meshes: dict[int, list[Rin]] = {}
        for rin in sorted(self.rins, key=lambda rin: rin.mesh):
            meshes.setdefault(rin.mesh, []).append(rin)
        return meshes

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

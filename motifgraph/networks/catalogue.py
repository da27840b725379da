"""The results of discovery."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias, overload

from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.shortcuts import Drawable
from motifgraph.graph.units import UnitId
from motifgraph.networks.network import Network, as_pattern
from motifgraph.search.patterns import Pattern

#: Long-range networks of two elements (2018) or of any number, or local networks as well (2021).
Scope: TypeAlias = Literal["two-elements", "long-range", "all"]


@dataclass(frozen=True)
class Rin(Drawable):
    """A recurrent interaction network."""

    id: str
    network: Network
    #: If it is exactly a known network.
    name: str = ""
    #: Its occurrences are those that lie within two secondary structure elements.
    two_elements: bool = False
    #: The known networks that it holds.
    motifs: tuple[str, ...] = ()
    #: RINs that are linked by inclusion share a mesh. The largest is 1.
    mesh: int = 0
    #: The ids of the largest RINs inside this one.
    contains: tuple[str, ...] = ()
    #: The nucleotides of each occurrence, in the order of the network's nodes.
    occurrences: tuple[tuple[UnitId, ...], ...] = field(default=(), repr=False)
    #: Per occurrence: it lies in the representative of its molecule, not in a further copy.
    representative: tuple[bool, ...] = field(default=(), repr=False)
    #: A few occurrences with their coordinates, superposed. A stored catalogue has none.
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


@dataclass(frozen=True)
class Chain:
    #: Like 1EHZ|1|A, followed by the symmetry operator of a copy.
    name: str
    length: int
    #: The name of the best of the near-identical chains.
    group: str
    #: Discovery used it: it leads its group, or makes a contact between chains that no other does.
    representative: bool


@dataclass(frozen=True)
class Catalogue(Sequence[Rin]):
    """RINs, the most frequent among representatives first."""

    rins: tuple[Rin, ...]
    scope: Scope
    noncanonical: bool
    chains: tuple[Chain, ...]
    failures: tuple[str, ...] = ()
    #: One message per search that stopped at its budget.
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

    def __iter__(self) -> Iterator[Rin]:
        return iter(self.rins)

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

"""What searches by graph and by shape share: reading the query, and going through the structures."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar, overload

from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.selection import select_nucleotides
from motifgraph.inputs.structures import Structures, annotate
from motifgraph.structure.files.paths import Inputs

Hit = TypeVar("Hit")
_log = logging.getLogger(__name__)


class Found(NamedTuple, Generic[Hit]):
    """The hits in one graph."""

    hits: list[Hit]
    #: Says so if the search stopped at a limit.
    limit_reached: str | None = None


@dataclass(frozen=True)
class Hits(Sequence[Hit]):
    """The hits in all inputs."""

    hits: tuple[Hit, ...]
    #: One message per input that could not be read.
    failures: tuple[str, ...] = ()
    #: One message per structure whose search stopped at a limit, and so may lack hits.
    limits_reached: tuple[str, ...] = ()
    #: False if only the best match at each site is listed, as for a large query by shape.
    exhaustive: bool = True

    def __len__(self) -> int:
        return len(self.hits)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | Sequence[Hit]:
        return self.hits[index]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __repr__(self) -> str:
        return f"<{len(self)} hits{', incomplete' if self.failures or self.limits_reached else ''}>"


def search_each(
    structures: Structures, search: Callable[[InteractionGraph], Found[Hit]]
) -> Iterator[Found[Hit]]:
    for found in structures.map(search):
        if found.limit_reached:
            _log.warning("%s", found.limit_reached)
        yield found


def search_all(
    inputs: Inputs, search: Callable[[InteractionGraph], Found[Hit]], threads: int | None
) -> Hits[Hit]:
    structures = Structures.of(inputs, threads)
    parts = list(search_each(structures, search))
    limits = tuple(part.limit_reached for part in parts if part.limit_reached)
    return Hits(tuple(hit for part in parts for hit in part.hits), tuple(structures.failures), limits)


def read_selection(structure: Inputs, selection: str | None) -> tuple[InteractionGraph, list[int]]:
    """The first model of one structure, and the selected nucleotides, by default all."""
    graph = structure if isinstance(structure, InteractionGraph) else annotate(structure, near=True)
    indices = list(range(len(graph))) if selection is None else select_nucleotides(graph, selection)
    if len(indices) < 2:
        raise InputError("a query needs at least two nucleotides")
    return graph, indices

"""What searches by graph and by shape share: reading the query, and going through the structures."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar, Generic, NamedTuple, TypeVar

from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.selection import select_nucleotides
from motifgraph.inputs.structures import Structures, annotate
from motifgraph.structure.files.paths import Inputs
from motifgraph.tables import Results, Table

Hit = TypeVar("Hit")
_log = logging.getLogger(__name__)


class Found(NamedTuple, Generic[Hit]):
    """What a `GraphQuery` or a `ShapeQuery` finds in one graph.

    Attributes
    ----------
    hits
        Each `Occurrence` or `ShapeHit`.
    limit_reached
        A message if the search stopped at a limit, so that hits may be missing, and otherwise None.

    Examples
    --------
    >>> found = mg.GraphQuery("1 tSH 2")(mg.annotate("structures/430d.cif.gz"))
    >>> len(found.hits), found.limit_reached
    (2, None)
    """

    hits: list[Hit]
    limit_reached: str | None = None


class Search(Iterable[Hit]):
    """The hits of a query, structure by structure. What went wrong is known once all have been taken."""

    def __init__(
        self, inputs: Inputs, query: Callable[[InteractionGraph], Found[Hit]], threads: int | None = None
    ) -> None:
        self._structures, self._query = Structures.of(inputs, threads), query
        self.failures: tuple[str, ...] = ()
        self.limits_reached: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Hit]:
        for found in self._structures.map(self._query):
            if found.limit_reached:
                _log.warning("%s", found.limit_reached)
                self.limits_reached += (found.limit_reached,)
            yield from found.hits
        self.failures = tuple(self._structures.failures)


class Hits(Results[Hit]):
    """The hits in all inputs."""

    COLUMNS: ClassVar[tuple[str, ...]]

    def __init__(self, search: Search[Hit], exhaustive: bool = True) -> None:
        super().__init__(list(search), search.failures)
        self.limits_reached, self.exhaustive = search.limits_reached, exhaustive

    def __repr__(self) -> str:
        return f"<{len(self)} hits{', incomplete' if self.failures or self.limits_reached else ''}>"

    @abstractmethod
    def rows(self) -> Iterator[tuple[object, ...]]:
        """The rows of `table`, one at a time."""

    def table(self) -> Table:
        """The table that `motifgraph search` prints."""
        return Table.from_rows(self.COLUMNS, self.rows())


def read_selection(structure: Inputs, selection: str | None) -> tuple[InteractionGraph, list[int]]:
    """The first model of one structure, and the selected nucleotides, by default all."""
    graph = structure if isinstance(structure, InteractionGraph) else annotate(structure, near=True)
    indices = list(range(len(graph))) if selection is None else select_nucleotides(graph, selection)
    if len(indices) < 2:
        raise InputError("a query needs at least two nucleotides")
    return graph, indices

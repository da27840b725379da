"""A motif library: the result of clustering."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from motifgraph.graph.loops import Loop
from motifgraph.motifs.aligning.matches import LoopMatches
from motifgraph.motifs.grouping import Method
from motifgraph.motifs.motif import Motif
from motifgraph.motifs.rules import Rules


@dataclass(frozen=True, eq=False, repr=False)
class Library:
    """Iterate for its motifs, or index it by motif id."""

    #: By type, then the largest first.
    motifs: tuple[Motif, ...]
    #: Every loop that was found, including those whose status kept them from being clustered.
    loops: tuple[Loop, ...]
    rules: Rules
    method: Method
    #: The highest handle ever given to a motif of each type.
    last_handles: Mapping[str, int] = field(default_factory=dict)
    #: One message per input that could not be read.
    failures: tuple[str, ...] = ()
    #: One message per limit or budget that affected the result.
    limits_reached: tuple[str, ...] = ()
    #: By loop type, for a later run to reuse. It may be empty.
    matches: Mapping[str, LoopMatches] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.motifs)

    def __iter__(self) -> Iterator[Motif]:
        return iter(self.motifs)

    def __getitem__(self, motif_id: str) -> Motif:
        return self._by_id[motif_id]

    def __repr__(self) -> str:
        return f"<Library: {len(self)} motifs from {sum(map(len, self))} loops>"

    @cached_property
    def _by_id(self) -> dict[str, Motif]:
        return {motif.id: motif for motif in self.motifs}

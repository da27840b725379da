"""A motif library: the result of clustering."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from motifgraph.graph.loops import Loop, LoopList
from motifgraph.graph.units import format_units
from motifgraph.motifs.aligning.matches import LoopMatches
from motifgraph.motifs.match_groups import Method
from motifgraph.motifs.motif import Motif
from motifgraph.motifs.rules import Rules
from motifgraph.tables import Table


@dataclass(frozen=True, eq=False, repr=False)
class Library:
    """A motif library. Iterate for its motifs, or index it by motif id.

    Attributes
    ----------
    motifs
        By type, then the largest first.
    loops
        Every loop that was found, including those whose status kept them from being clustered.
    rules, method
        How it was clustered. `rules.name` is "current" or "2013".
    last_handles
        By loop type, the highest number that a motif id has had in this line of libraries.
    failures
        One message for each input that failed, naming it and the cause.
    limits_reached
        One message for each limit or budget that affected the result.
    matches
        By loop type, the `LoopMatches` for a later run to reuse. It may be empty.

    Examples
    --------
    >>> library = mg.cluster(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"])
    >>> library.table()["size"]
    [2, 2, 1, 1, 2]
    >>> library["J4_00001.1"].type
    'J4'
    >>> list(library.instance_table())
    ['motif_id', 'loop_id', 'units', 'core_units', 'discrepancy', 'sequence']
    """

    motifs: tuple[Motif, ...]
    loops: tuple[Loop, ...]
    rules: Rules
    method: Method
    last_handles: Mapping[str, int] = field(default_factory=dict)
    failures: tuple[str, ...] = ()
    limits_reached: tuple[str, ...] = ()
    matches: Mapping[str, LoopMatches] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.motifs)

    def __iter__(self) -> Iterator[Motif]:
        return iter(self.motifs)

    def __getitem__(self, motif_id: str) -> Motif:
        return self._by_id[motif_id]

    def __repr__(self) -> str:
        return f"<Library: {len(self)} motifs from {sum(map(len, self))} loops>"

    def table(self) -> Table:
        """A row for each motif, as in motifs.tsv."""
        header = ("motif_id", "type", "size", "signature", "name", "core_size", "exemplar")
        rows = []
        for motif in self:
            core_size, exemplar = sum(motif.strand_lengths), motif.exemplar.loop.id
            rows.append((motif.id, motif.type, len(motif), motif.signature, motif.name, core_size, exemplar))
        return Table.from_rows(header, rows)

    def instance_table(self) -> Table:
        """A row for each loop of each motif, as in instances.tsv."""
        header = ("motif_id", "loop_id", "units", "core_units", "discrepancy", "sequence")
        rows = []
        for motif in self:
            for each in motif.instances:
                units, core = format_units(each.loop.units), format_units(each.core_units)
                rows.append((motif.id, each.loop.id, units, core, each.discrepancy, each.loop.sequence))
        return Table.from_rows(header, rows)

    def loop_table(self) -> Table:
        """A row for each loop that was found, clustered or not, as in loops.tsv."""
        return LoopList(self.loops).table()

    @cached_property
    def _by_id(self) -> dict[str, Motif]:
        return {motif.id: motif for motif in self.motifs}

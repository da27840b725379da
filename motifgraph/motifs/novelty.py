"""Which motifs of one library another one lacks."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from motifgraph._runtime.files import PathLike
from motifgraph.motifs.classification import classify_loops, open_library
from motifgraph.motifs.library import Library
from motifgraph.motifs.motif import Motif
from motifgraph.tables import Results, Table


class MotifAssignment(NamedTuple):
    motif: Motif
    #: The motif of the other library that takes most of its instances. None if it is new.
    known_as: Motif | None
    #: How many of its instances fit some motif of the other library.
    known_instances: int


class MotifAssignments(Results[MotifAssignment]):
    def table(self) -> Table:
        """The table of `classify --motifs`."""
        header = ("motif_id", "size", "name", "new", "known_as", "known_instances", "sequence")
        rows = (
            (own.id, len(own), own.name, not old, old.id if old else "", count, own.exemplar.loop.sequence)
            for own, old, count in self
        )
        return Table.from_rows(header, rows)


def classify_motifs(
    own: Library | PathLike, library: Library | PathLike | None = None, *, threads: int | None = None
) -> MotifAssignments:
    """Each motif of `own`. It is new if `classify` puts none of its instances into a motif of `library`."""
    own, library = open_library(own), open_library(library)
    loops = [instance.loop for motif in own for instance in motif.instances]
    assignments, found = iter(classify_loops(loops, library, threads=threads)), MotifAssignments()
    for motif in own:
        homes = Counter(each.motif.id for each in islice(assignments, len(motif)) if each.motif)
        known_as = library[homes.most_common(1)[0][0]] if homes else None
        found.append(MotifAssignment(motif, known_as, homes.total()))
    return found

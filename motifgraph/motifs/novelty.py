"""Which motifs of one library another one lacks."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from motifgraph._runtime.files import PathLike
from motifgraph.motifs.classification import classify_loops, open_library
from motifgraph.motifs.library import Library
from motifgraph.motifs.motif import Motif


class MotifAssignment(NamedTuple):
    motif: Motif
    #: The motif of the other library that takes most of its instances. None if it is new.
    known_as: Motif | None
    #: How many of its instances fit some motif of the other library.
    known_instances: int


def classify_motifs(
    own: Library | PathLike, library: Library | PathLike | None = None, *, threads: int | None = None
) -> list[MotifAssignment]:
    """Each motif of `own`. It is new if `classify` puts none of its instances into a motif of `library`."""
    own, library = open_library(own), open_library(library)
    loops = [instance.loop for motif in own for instance in motif.instances]
    assignments, found = iter(classify_loops(loops, library, threads=threads)), []
    for motif in own:
        homes = Counter(each.motif.id for each in islice(assignments, len(motif)) if each.motif)
        found.append(
            MotifAssignment(motif, library[homes.most_common(1)[0][0]] if homes else None, homes.total())
        )
    return found

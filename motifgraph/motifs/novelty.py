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
    """A motif, and what another library knows of it.

    Attributes
    ----------
    motif
        The motif.
    known_as
        The motif of the other library that takes most of its instances. None if it is new.
    known_instances
        How many of its instances fit some motif of the other library.

    Examples
    --------
    >>> found = mg.classify_motifs(mg.cluster("structures/430d.cif.gz"))[0]
    >>> found.motif.id, found.known_as.name, found.known_instances
    ('HL_00001.1', 'GNRA', 1)
    """

    motif: Motif
    known_as: Motif | None
    known_instances: int


class MotifAssignments(Results[MotifAssignment]):
    """A list of `MotifAssignment`s, as `classify_motifs` gives it.

    Examples
    --------
    >>> mg.classify_motifs(mg.cluster("structures/430d.cif.gz")).table()["new"]
    [False, False]
    """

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
    """Say which motifs of one library another one lacks.

    A motif is new if `classify` puts none of its instances into a motif of the other library.

    Parameters
    ----------
    own
        The `Library` whose motifs are looked up, or its folder.
    library
        The one in which to look, or its folder. The default is `bundled_library()`.
    threads
        How many cores to use; all by default.

    Returns
    -------
    MotifAssignments
        One for each motif of `own`, in its order.

    Examples
    --------
    >>> own, other = mg.cluster("structures/430d.cif.gz"), mg.cluster("structures/1zho.cif.gz")
    >>> [(each.motif.name, each.known_as is None) for each in mg.classify_motifs(own, other)]
    [('GNRA', True), ('sarcin-ricin', True)]
    """
    own, library = open_library(own), open_library(library)
    loops = [instance.loop for motif in own for instance in motif.instances]
    assignments, found = iter(classify_loops(loops, library, threads=threads)), MotifAssignments()
    for motif in own:
        homes = Counter(each.motif.id for each in islice(assignments, len(motif)) if each.motif)
        known_as = library[homes.most_common(1)[0][0]] if homes else None
        found.append(MotifAssignment(motif, known_as, homes.total()))
    return found

"""Assigning the loops of new structures to the motifs of a library."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints, offsets, ranges
from motifgraph._runtime.files import PathLike
from motifgraph._runtime.parallel import parallel_map
from motifgraph.graph.loops import Loop
from motifgraph.motifs.aligning.matches import Aligner, comparable_by_type
from motifgraph.motifs.finding import find_loops
from motifgraph.motifs.library import Library
from motifgraph.motifs.library_files import bundled_library, read_library
from motifgraph.motifs.motif import Motif
from motifgraph.motifs.naming import bundled_cores, name_loops
from motifgraph.structure.files.paths import Inputs
from motifgraph.tables import Results, Table

_LOOPS_PER_JOB = 64
_SAME_LOOP = 0.01


class Assignment(NamedTuple):
    """A loop, and its place in a library.

    Attributes
    ----------
    loop
        The loop.
    motif
        The motif that takes it. None if the loop is new to the library.
    name
        The family whose core the loop holds, even if it is new; or a name that the library's owner gave.
    discrepancy
        To the motif's exemplar, in angstroms per nucleotide. None without a motif.

    Examples
    --------
    >>> found = mg.classify("structures/430d.cif.gz")[1]
    >>> found.loop.sequence, found.name, found.motif.type
    ('CGAGAG', 'GNRA', 'HL')
    """

    loop: Loop
    motif: Motif | None
    name: str
    discrepancy: float | None


class Assignments(Results[Assignment]):
    """A list of `Assignment`s, as `classify` gives it.

    Attributes
    ----------
    failures
        One message for each input that failed, naming it and the cause.

    Examples
    --------
    >>> mg.classify("structures/430d.cif.gz").table()["loop_id"]
    ['IL_430D_001', 'HL_430D_001']
    """

    def table(self) -> Table:
        """The table of `classify`."""
        rows = (
            (loop.id, loop.units, motif.id if motif else "", name, value, loop.sequence)
            for loop, motif, name, value in self
        )
        return Table.from_rows(("loop_id", "units", "motif_id", "name", "discrepancy", "sequence"), rows)


def open_library(library: Library | PathLike | None) -> Library:
    if library is None:
        return bundled_library()
    return library if isinstance(library, Library) else read_library(library)


def classify(
    inputs: Inputs, library: Library | PathLike | None = None, *, threads: int | None = None
) -> Assignments:
    """Assign each loop of structures to a motif of a library, or call it new.

    A loop goes to a motif if it matches every instance under the library's rules, so that `cluster` could
    have added it. If several qualify it goes to the largest, or in a linkage library to the closest.

    Parameters
    ----------
    inputs
        Structure files, folders, archives, indexes, PDB ids or objects, or a `Structures`.
    library
        A `Library` or its folder. The default is `bundled_library()`.
    threads
        How many cores to use; all by default.

    Returns
    -------
    Assignments
        One for each loop that passes the quality checks.

    Raises
    ------
    InputError
        If the library or every input cannot be read.

    Examples
    --------
    >>> [each.name for each in mg.classify("structures/430d.cif.gz")]
    ['sarcin-ricin', 'GNRA']
    """
    library = open_library(library)
    loops = find_loops(inputs, rules=library.rules, threads=threads)
    if skipped := Counter(loop.status.value for loop in loops if not library.rules.accepts(loop.status)):
        counts = ", ".join(f"{count} {status}" for status, count in skipped.items())
        logging.getLogger(__name__).warning(
            "loops left out for their status (`loops` lists them): %s", counts
        )
    usable = [loop for loop in loops if library.rules.accepts(loop.status)]
    return Assignments(classify_loops(usable, library, threads=threads), loops.failures)


def classify_loops(
    loops: Sequence[Loop], library: Library, *, threads: int | None = None
) -> list[Assignment]:
    homes: dict[int, tuple[Motif, float]] = {}
    comparable = [motif for motif in library if len(motif.exemplar.loop) <= library.rules.max_nucleotides]
    for indices in comparable_by_type(loops, library.rules):
        chosen = [loops[index] for index in indices]
        motifs = [motif for motif in comparable if motif.type == chosen[0].type]
        if motifs:
            matcher = _MotifMatcher(chosen, motifs, library)
            for found in parallel_map(matcher.assign, range(0, len(chosen), _LOOPS_PER_JOB), threads):
                homes.update({int(indices[row]): home for row, home in found.items()})
    families = {"", *(core.name for core in bundled_cores())}
    assignments = []
    for index, (loop, family) in enumerate(zip(loops, name_loops(loops))):
        motif, value = homes.get(index, (None, None))
        name = motif.name if motif and (motif.renamed or motif.name not in families) else family
        assignments.append(Assignment(loop, motif, name, value))
    return assignments


class _MotifMatcher:
    def __init__(self, loops: list[Loop], motifs: list[Motif], library: Library) -> None:
        self.motifs, self.library, self.count = motifs, library, len(loops)
        #: The library's loops come first, motif by motif, each exemplar in front.
        self.starts = offsets(list(map(len, motifs)))
        self.aligner = Aligner(
            [each.loop for motif in motifs for each in motif.instances] + loops, library.rules
        )

    def _values(self, members: Ints, rows: Ints) -> Floats:
        return self.aligner.compare(members, self.starts[-1] + rows).combined(self.library.rules)

    def assign(self, first: int) -> dict[int, tuple[Motif, float]]:
        """The home of each loop of one job that has one."""
        rows, motifs = np.indices((min(_LOOPS_PER_JOB, self.count - first), len(self.motifs))).reshape(2, -1)
        to_exemplar = self._values(self.starts[motifs], first + rows)
        close = np.isfinite(to_exemplar)
        rows, motifs, to_exemplar = first + rows[close], motifs[close], to_exemplar[close]
        sizes = np.diff(self.starts)[motifs]
        owner, members = ranges(self.starts[motifs], self.starts[motifs + 1])
        values = self._values(members, rows[owner])
        mean = np.bincount(owner, values, len(rows)) / sizes
        is_member = np.bincount(owner, values < _SAME_LOOP, len(rows)) > 0
        # Cliques are taken largest first, so the largest that a loop fits would have claimed it.
        order = np.lexsort((mean, -sizes * (self.library.method == "clique"), ~is_member))
        homes: dict[int, tuple[Motif, float]] = {}
        for place in order[np.isfinite(mean[order])].tolist():
            homes.setdefault(
                int(rows[place]), (self.motifs[motifs[place]], round(float(to_exemplar[place]), 4))
            )
        return homes

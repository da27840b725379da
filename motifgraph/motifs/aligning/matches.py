"""The all-against-all comparison of loops."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, offsets, ranges
from motifgraph._runtime.checkpoints import resumable
from motifgraph._runtime.parallel import parallel_map
from motifgraph.errors import InputError
from motifgraph.graph.loops import Loop
from motifgraph.motifs.aligning.loop_kernels import BUDGET, Settings, compare_pairs
from motifgraph.motifs.aligning.loop_table import LoopTable, tabulate
from motifgraph.motifs.aligning.verdicts import Verdict
from motifgraph.motifs.rules import Rules, get_rules
from motifgraph.structure.geometry.discrepancy import MAX_MATRIX_ROWS

#: Raise this with any change that alters a match, so that stored matches are not used again.
_REVISION = 1
_PAIRS_PER_JOB = 1 << 17
_UNWANTED = np.zeros((0, 2, 0), np.int64)


@dataclass(frozen=True, eq=False)
class LoopMatches:
    """The pairs of loops that match, as a sparse symmetric matrix. `len` counts the pairs.

    Attributes
    ----------
    size
        How many loops there are.
    first, second
        The two loops of each pair, by index from 0, with first < second. Pairs are sorted.
    discrepancy
        Of each pair, in angstroms per nucleotide.
    stopped
        Shape (k, 2): pairs whose search hit its budget, so that a better alignment may have been missed.
    fingerprints
        In a library, a hash of each loop, by which a later run knows that it is unchanged.

    Examples
    --------
    >>> matches = mg.match_loops(mg.find_loops(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"]))
    >>> len(matches), matches.to_matrix().shape
    (3, (8, 8))
    """

    size: int
    first: Ints
    second: Ints
    discrepancy: Floats
    stopped: Ints
    fingerprints: Ints = field(default_factory=lambda: np.zeros(0, np.uint64))

    def __len__(self) -> int:
        return len(self.first)

    def to_matrix(self) -> Floats:
        """Discrepancies, with infinity where two loops do not match."""
        if self.size > MAX_MATRIX_ROWS:
            raise InputError(f"a full matrix is limited to {MAX_MATRIX_ROWS} loops, not {self.size}")
        matrix = np.full((self.size, self.size), np.inf, np.float32)
        matrix[self.first, self.second] = matrix[self.second, self.first] = self.discrepancy
        np.fill_diagonal(matrix, 0)
        return matrix


class LoopComparison(NamedTuple):
    """(k, 2) per pair of loops: with the first as query, and with the second."""

    discrepancy: Floats
    verdict: Ints
    #: (k,)
    stopped: Bools

    def chosen_side(self, rules: Rules) -> Ints:
        side: Ints = np.argmin(self.discrepancy if rules.best_passing else self.verdict, axis=1)
        return side

    def combined(self, rules: Rules) -> Floats:
        """One discrepancy per pair; infinity if it is no match."""
        barred = ((self.verdict != Verdict.MATCH) & (self.verdict != Verdict.NO_MATCH)).any(axis=1)
        chosen = np.take_along_axis(self.discrepancy, self.chosen_side(rules)[:, None], axis=1)[:, 0]
        return np.where(barred, np.inf, chosen)


class Aligner:
    """Compares loops of one type, which it takes by index."""

    def __init__(self, loops: Sequence[Loop], rules: Rules, budget: int = BUDGET) -> None:
        self.loops, self.rules = loops, rules
        self.table: LoopTable = tabulate(loops, rules)
        self._settings = Settings.of(rules, len(loops[0].strands), budget)

    def compare(self, first: Ints, second: Ints, aligned: Ints = _UNWANTED) -> LoopComparison:
        return LoopComparison(*compare_pairs(self.table, self._settings, first, second, aligned))

    def align(self, reference: int, others: Ints) -> Ints:
        """(others, size of the reference): each one's nucleotide at each position of the reference, or -1."""
        sizes = self.table.bounds[:, -1] - self.table.bounds[:, 0]
        first, second = np.minimum(reference, others), np.maximum(reference, others)
        aligned = np.full((len(others), 2, sizes[np.append(others, reference)].max()), -1)
        side = self.compare(first, second, aligned).chosen_side(self.rules)
        forward = aligned[np.arange(len(others)), side]
        backward = np.full_like(forward, -1)
        rows, positions = np.nonzero(forward >= 0)
        backward[rows, forward[rows, positions]] = positions
        reference_is_query = np.where(side, second, first) == reference
        return np.where(reference_is_query[:, None], forward, backward)[:, : sizes[reference]]

    def fingerprints(self) -> Ints:
        """Per loop, a hash of its id and of everything that a comparison sees of it."""
        table, found = self.table, []
        for loop, bounds, bulge in zip(self.loops, table.bounds, table.single_bulge):
            start, stop = bounds[0], bounds[-1]
            first = table.contact_rows[start] + start
            contacts = table.contacts[first : first + (stop - start) ** 2]
            seen = table.poses[start:stop], bounds - start, contacts, bulge
            text = f"{_REVISION} {self.rules} {self._settings.budget} {loop.id}".encode()
            found.append(
                hashlib.blake2b(text + b"".join(part.tobytes() for part in seen), digest_size=8).digest()
            )
        return np.frombuffer(b"".join(found), "<u8")

    def match_all(self, threads: int | None, known: LoopMatches | None = None) -> LoopMatches:
        """Pairs of loops that were both compared for `known` are not compared again."""
        fingerprints, size = self.fingerprints(), len(self.loops)
        fresh = np.ones(size, bool)
        parts: list[tuple[Ints, Ints, Floats, Ints]] = []
        if known is not None:
            _, before, now = np.intersect1d(known.fingerprints, fingerprints, return_indices=True)
            number = np.full(known.size, -1, np.int32)
            number[before], fresh[now] = now, False
            first, second, stopped = number[known.first], number[known.second], number[known.stopped]
            kept = (first >= 0) & (second >= 0)
            parts.append(
                (first[kept], second[kept], known.discrepancy[kept], stopped[(stopped >= 0).all(axis=1)])
            )
        job = _Block(self.table, self._settings, self.rules, fresh)
        parts += parallel_map(job, job.blocks(), threads, task=f"comparing {self.loops[0].type} loops")
        first, second, values, stopped = map(np.concatenate, zip(*parts))
        if known is not None:
            order = np.argsort(first * np.int64(size) + second, kind="stable")
            first, second, values = first[order], second[order], values[order]
            stopped = np.unique(stopped, axis=0)
        return LoopMatches(size, first, second, values, stopped, fingerprints)


class _Block:
    """Compares a run of loops with all later ones, leaving out pairs of which neither is fresh."""

    def __init__(self, table: LoopTable, settings: Settings, rules: Rules, fresh: Bools) -> None:
        self.table, self.settings, self.rules = table, settings, rules
        everyone, chosen = np.arange(len(fresh)), np.flatnonzero(fresh)
        #: Each loop's partners are partners[starts:stops].
        self.partners = np.append(everyone, chosen)
        self.starts = np.where(fresh, everyone + 1, len(fresh) + np.searchsorted(chosen, everyone))
        self.stops = np.where(fresh, len(fresh), len(self.partners))

    def blocks(self) -> list[tuple[int, int]]:
        """Runs that hold about equally much work, which grows steeply with the number of strands."""
        pairs = _PAIRS_PER_JOB // max(1, self.table.bounds.shape[1] - 2) ** 2
        starts = np.unique(offsets(self.stops - self.starts)[:-1] // pairs, return_index=True)[1].tolist()
        return list(zip(starts, [*starts[1:], len(self.starts)]))

    def __call__(self, block: tuple[int, int]) -> tuple[Ints, Ints, Floats, Ints]:
        owner, places = ranges(self.starts[slice(*block)], self.stops[slice(*block)])
        first, second = owner + block[0], self.partners[places]
        found = LoopComparison(*compare_pairs(self.table, self.settings, first, second, _UNWANTED))
        rows = np.flatnonzero(np.isfinite(found.discrepancy[:, 0]) | np.isfinite(found.discrepancy[:, 1]))
        aligned = LoopComparison(found.discrepancy[rows], found.verdict[rows], found.stopped[rows])
        values = aligned.combined(self.rules).astype(np.float32)
        rows, values = rows[np.isfinite(values)], values[np.isfinite(values)]
        stopped = np.column_stack([first[found.stopped], second[found.stopped]])
        return first[rows].astype(np.int32), second[rows].astype(np.int32), values, stopped


def comparable_by_type(loops: Sequence[Loop], rules: Rules) -> list[Ints]:
    """The indices of the loops of each type that are small enough to compare."""
    strands = np.array(
        [len(loop.strands) if len(loop) <= rules.max_nucleotides else 0 for loop in loops], int
    )
    return [np.flatnonzero(strands == count) for count in np.unique(strands[strands > 0])]


def match_loops(
    loops: Sequence[Loop], *, rules: Rules | str = "current", threads: int | None = None
) -> LoopMatches:
    """Align every loop with every other of its type, and keep the pairs that match.

    Two loops match if one, without its bulged nucleotides, aligns within the other at a discrepancy of at
    most 1 angstrom per nucleotide, with no conflict between their pairs and stacks (Petrov et al. 2013). The
    current rules have other cutoffs for junctions of four or more strands.

    Parameters
    ----------
    loops
        Loops with coordinates. Their status is not looked at.
    rules
        The release of the Atlas's rules to follow: "current" or "2013".
    threads
        How many cores to use; all by default.

    Returns
    -------
    LoopMatches
        Its indices are those of `loops`.

    Examples
    --------
    >>> loops = mg.find_loops(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"])
    >>> matches = mg.match_loops(loops)
    >>> loops[matches.first[0]].id, loops[matches.second[0]].id
    ('J4_1EHZ_001', 'J4_6TNA_001')
    """
    rules = get_rules(rules)
    none = np.zeros(0, int)
    parts: list[tuple[Ints, Ints, Floats, Ints]] = [(none, none, np.zeros(0, np.float32), none.reshape(0, 2))]
    with resumable():
        for indices in comparable_by_type(loops, rules):
            found = Aligner([loops[index] for index in indices], rules).match_all(threads)
            parts.append(
                (indices[found.first], indices[found.second], found.discrepancy, indices[found.stopped])
            )
    first, second, values, stopped = map(np.concatenate, zip(*parts))
    order = np.argsort(first, kind="stable")
    return LoopMatches(len(loops), first[order], second[order], values[order], stopped)

"""The all-against-all comparison of loops."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from motifgraph.arrays import Bools, Floats, Ints, offsets, ranges
from motifgraph.errors import InputError
from motifgraph.graph.loops import Loop
from motifgraph.motifs.alignment import BUDGET, Settings, compare_pairs
from motifgraph.motifs.loop_table import LoopTable, tabulate
from motifgraph.motifs.rules import Rules, get_rules
from motifgraph.motifs.verdicts import Verdict
from motifgraph.parallel import parallel_map
from motifgraph.structure.discrepancy import MAX_MATRIX_ROWS

_PAIRS_PER_JOB = 1 << 15


@dataclass(frozen=True, eq=False)
class Matches:
    """The pairs of loops that match, as a sparse symmetric matrix: indices first < second, sorted."""

    size: int
    first: Ints
    second: Ints
    discrepancy: Floats
    #: (k, 2): pairs whose search hit its budget, so that a better alignment may have been missed.
    stopped: Ints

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


class Comparison(NamedTuple):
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

    def compare(self, first: Ints, second: Ints) -> Comparison:
        return Comparison(
            *compare_pairs(self.table, self._settings, first, second, np.zeros((0, 2, 0), np.int64))
        )

    def align(self, reference: int, others: Ints) -> Ints:
        """(others, size of the reference): each one's nucleotide at each position of the reference, or -1."""
        sizes = self.table.bounds[:, -1] - self.table.bounds[:, 0]
        first, second = np.minimum(reference, others), np.maximum(reference, others)
        aligned = np.full((len(others), 2, sizes[np.append(others, reference)].max()), -1)
        side = Comparison(*compare_pairs(self.table, self._settings, first, second, aligned)).chosen_side(
            self.rules
        )
        forward = aligned[np.arange(len(others)), side]
        backward = np.full_like(forward, -1)
        rows, positions = np.nonzero(forward >= 0)
        backward[rows, forward[rows, positions]] = positions
        reference_is_query = np.where(side, second, first) == reference
        return np.where(reference_is_query[:, None], forward, backward)[:, : sizes[reference]]

    def match_all(self, threads: int | None) -> Matches:
        def match(block: tuple[int, int]) -> tuple[Ints, Ints, Floats, Ints]:
            rows = np.arange(*block)
            owner, second = ranges(rows + 1, np.full(len(rows), size))
            first = rows[owner]
            comparison = self.compare(first, second)
            value = comparison.combined(self.rules)
            keep = np.isfinite(value)
            stopped = np.column_stack([first[comparison.stopped], second[comparison.stopped]])
            return (
                first[keep].astype(np.int32),
                second[keep].astype(np.int32),
                value[keep].astype(np.float32),
                stopped,
            )

        size = len(self.loops)
        return Matches(size, *map(np.concatenate, zip(*parallel_map(match, _row_blocks(size), threads))))


def _row_blocks(size: int) -> Iterator[tuple[int, int]]:
    """Runs of rows of the upper triangle that hold about equally many pairs."""
    before = offsets(np.arange(size - 1, -1, -1))[:-1]
    starts = np.unique(before // _PAIRS_PER_JOB, return_index=True)[1].tolist()
    return zip(starts, [*starts[1:], size])


def comparable_by_type(loops: Sequence[Loop], rules: Rules) -> list[Ints]:
    """The indices of the loops of each type that are small enough to compare."""
    strands = np.array(
        [len(loop.strands) if len(loop) <= rules.max_nucleotides else 0 for loop in loops], int
    )
    return [np.flatnonzero(strands == count) for count in np.unique(strands[strands > 0])]


def match_loops(
    loops: Sequence[Loop], *, rules: Rules | str = "current", threads: int | None = None
) -> Matches:
    """Align every loop with every other of its type, and keep the pairs that the rules accept."""
    rules = get_rules(rules)
    none = np.zeros(0, int)
    parts: list[tuple[Ints, Ints, Floats, Ints]] = [(none, none, np.zeros(0, np.float32), none.reshape(0, 2))]
    for indices in comparable_by_type(loops, rules):
        found = Aligner([loops[index] for index in indices], rules).match_all(threads)
        parts.append((indices[found.first], indices[found.second], found.discrepancy, indices[found.stopped]))
    first, second, values, stopped = map(np.concatenate, zip(*parts))
    order = np.argsort(first, kind="stable")
    return Matches(len(loops), first[order], second[order], values[order], stopped)

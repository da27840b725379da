"""Kernels that find the best alignment of one loop, the query, within another, the target.

An alignment keeps the order within each strand and maps closing pairs onto closing pairs. Strands may be
rotated, never reversed. The search is depth first, and drops a branch once its discrepancy cannot win.
"""

import math
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph.motifs.aligning.loop_table import NOT_SINGLE_BULGE, LoopTable
from motifgraph.motifs.aligning.verdicts import CONFLICT, Verdict, disqualification
from motifgraph.motifs.rules import CUTOFF, Rules
from motifgraph.structure.geometry.discrepancy import SUMS, extend_fit, measure

#: Partial alignments tried for one rotation of one ordered pair before the best so far is taken.
BUDGET = 2_000_000


class Settings(NamedTuple):
    """The part of `Rules` that kernels need."""

    cutoffs: Floats
    budget: int
    best_passing: bool
    similar_sizes: bool
    interior_needs_interior: bool
    flips: bool
    strict_pairs: bool

    @staticmethod
    def of(rules: Rules, strands: int, budget: int = BUDGET) -> "Settings":
        flags = (getattr(rules, name) for name in Settings._fields[2:])
        return Settings(np.array(rules.cutoffs(strands)), budget, *flags)


class _AlignmentScratch(NamedTuple):
    #: The query's nucleotides, closing pairs first; their current partners; and the best partners so far.
    own: Ints
    other: Ints
    best: Ints
    #: Per step: the first partner if it starts a strand, else -1; and the last that leaves room for the rest.
    first: Ints
    last: Ints
    sums: Floats
    matched: Bools


@kernel
def compare_pairs(
    table: LoopTable, settings: Settings, first: Ints, second: Ints, aligned: Ints
) -> tuple[Floats, Ints, Bools]:
    """Per pair of loops, with the first and then the second as query: discrepancies and verdicts.

    Also whether the pair's search hit the budget. If `aligned` has rows, of shape (2, size of the largest
    loop), they receive the target's nucleotide for each of the query's, counted within each loop.
    """
    size = 0
    for pair in range(len(first)):
        size = max(size, _size(table, first[pair]), _size(table, second[pair]))
    steps = np.empty((5, size), np.int64)
    scratch = _AlignmentScratch(
        steps[0], steps[1], steps[2], steps[3], steps[4], np.zeros((size + 1, SUMS)), np.empty(size, np.bool_)
    )
    values, verdicts = np.empty((len(first), 2)), np.empty((len(first), 2), np.uint8)
    stopped = np.zeros(len(first), np.bool_)
    _compare_pairs(table, settings, scratch, first, second, values, verdicts, stopped, aligned)
    return values, verdicts, stopped


@helper
def _compare_pairs(
    table: LoopTable, settings: Settings, scratch: _AlignmentScratch, first: Ints, second: Ints,
    values: Floats, verdicts: Ints, stopped: Bools, aligned: Ints,
) -> None:  # fmt: skip
    strands = len(settings.cutoffs)
    for pair in range(len(first)):
        closing_checked = strands == 1 or table.single_bulge[first[pair]] != NOT_SINGLE_BULGE
        values[pair, 0] = values[pair, 1] = math.inf
        verdicts[pair, 0] = verdicts[pair, 1] = Verdict.NO_MATCH.value
        for side in range(2):
            query, target = (second[pair], first[pair]) if side else (first[pair], second[pair])
            if not _sizes_allow(table, settings, query, target):
                continue
            size, lone_bulge = _query_size(table, query), table.single_bulge[query] != NOT_SINGLE_BULGE
            flips = settings.flips and not _is_three_by_three(table, query)
            apply_rules = settings.best_passing and not lone_bulge
            for turn in range(strands):
                if not _strands_fit(table, settings, query, target, turn):
                    continue
                if not closing_checked and not _closing_pairs_match(table, settings, scratch, query, target):
                    break
                closing_checked = True
                _plan(table, scratch, query, target, turn)
                cutoff = min(values[pair, side], math.inf if lone_bulge else settings.cutoffs[turn])
                value, complete = _search(table, settings, scratch, target, size, cutoff, flips, apply_rules)
                stopped[pair] |= not complete
                if value < values[pair, side]:
                    own, best = scratch.own[:size], scratch.best[:size]
                    values[pair, side], verdicts[pair, side] = value, Verdict.MATCH.value
                    if not settings.best_passing:
                        verdicts[pair, side] = disqualification(
                            table, target, own, best, scratch.matched, settings.strict_pairs
                        )
                    for step in range(size if len(aligned) else 0):
                        aligned[pair, side, own[step] - table.bounds[query, 0]] = (
                            best[step] - table.bounds[target, 0]
                        )
            else:
                continue
            # The closing pairs are the same from either side.
            break


@inline
def _size(table: LoopTable, loop: int) -> int:
    return int(table.bounds[loop, -1] - table.bounds[loop, 0])


@inline
def _query_size(table: LoopTable, loop: int) -> int:
    interior = table.interior_bounds[loop, -1] - table.interior_bounds[loop, 0]
    return int(interior + 2 * (table.bounds.shape[1] - 1))


@inline
def _is_three_by_three(table: LoopTable, loop: int) -> bool:
    """With one mismatch between two pairs, a flipped base is what tells the motifs apart."""
    bounds = table.interior_bounds
    return bool(
        bounds.shape[1] == 3 and bounds[loop, 1] - bounds[loop, 0] == 1 == bounds[loop, 2] - bounds[loop, 1]
    )


@inline
def _sizes_allow(table: LoopTable, settings: Settings, query: int, target: int) -> bool:
    query_size, target_size, strands = _query_size(table, query), _size(table, target), len(settings.cutoffs)
    if query_size > target_size or table.single_bulge[query] != table.single_bulge[target]:
        return False
    if not settings.similar_sizes:
        return True
    if query_size < _query_size(table, target):
        return False
    if strands == 1:
        return target_size <= 3 * query_size
    if strands == 2:
        return target_size <= 35 or _size(table, query) >= 20
    return target_size - _size(table, query) <= 15


@inline
def _turned(strand: int, turn: int, strands: int) -> int:
    return strand + turn - strands if strand + turn >= strands else strand + turn


@inline
def _strands_fit(table: LoopTable, settings: Settings, query: int, target: int, turn: int) -> bool:
    strands = len(settings.cutoffs)
    for strand in range(strands):
        facing = _turned(strand, turn, strands)
        room = table.bounds[target, facing + 1] - table.bounds[target, facing] - 2
        if table.interior_bounds[query, strand + 1] - table.interior_bounds[query, strand] > room:
            return False
        if (
            settings.interior_needs_interior
            and room == 0 < table.bounds[query, strand + 1] - table.bounds[query, strand] - 2
        ):
            return False
    return True


@inline
def _pin_closing_pairs(
    table: LoopTable, scratch: _AlignmentScratch, query: int, target: int, turn: int
) -> int:
    strands = table.bounds.shape[1] - 1
    for strand in range(strands):
        facing = _turned(strand, turn, strands)
        scratch.own[2 * strand] = table.bounds[query, strand]
        scratch.other[2 * strand] = table.bounds[target, facing]
        scratch.own[2 * strand + 1] = table.bounds[query, strand + 1] - 1
        scratch.other[2 * strand + 1] = table.bounds[target, facing + 1] - 1
    return int(2 * strands)


@inline
def _closing_pairs_match(
    table: LoopTable, settings: Settings, scratch: _AlignmentScratch, query: int, target: int
) -> bool:
    for turn in range(len(settings.cutoffs)):
        count = _pin_closing_pairs(table, scratch, query, target, turn)
        if measure(table.poses, scratch.own[:count], scratch.other[:count], settings.flips, CUTOFF) <= CUTOFF:
            return True
    return False


@inline
def _plan(table: LoopTable, scratch: _AlignmentScratch, query: int, target: int, turn: int) -> None:
    step = _pin_closing_pairs(table, scratch, query, target, turn)
    for pinned in range(step):
        scratch.first[pinned] = scratch.last[pinned] = scratch.other[pinned]
    for strand in range(table.bounds.shape[1] - 1):
        start, stop = table.interior_bounds[query, strand], table.interior_bounds[query, strand + 1]
        for place in range(start, stop):
            scratch.own[step] = table.interior[place]
            scratch.first[step] = scratch.other[2 * strand] + 1 if place == start else -1
            scratch.last[step] = scratch.other[2 * strand + 1] - (stop - place)
            step += 1


@inline
def _conflicts(table: LoopTable, own: Ints, other: Ints, step: int) -> bool:
    own_row, other_row = table.contact_rows[own[step]], table.contact_rows[other[step]]
    for k in range(step):
        if CONFLICT[table.contacts[own_row + own[k]], table.contacts[other_row + other[k]]]:
            return True
    return False


@inline
def _search(
    table: LoopTable,
    settings: Settings,
    scratch: _AlignmentScratch,
    target: int,
    size: int,
    cutoff: float,
    flips: bool,
    apply_rules: bool,
) -> tuple[float, bool]:
    """The lowest discrepancy up to `cutoff`, its partners in `scratch.best`; and whether all were tried."""
    own, other, first, last = scratch.own[:size], scratch.other[:size], scratch.first, scratch.last
    lowest, step = math.inf, 0
    other[0] = first[0]
    for _ in range(settings.budget):
        limit = (size * cutoff) ** 2 if size > 2 else math.inf
        if not (apply_rules and _conflicts(table, own, other, step)) and extend_fit(
            scratch.sums, step, table.poses[own[step]], table.poses[other[step]], limit
        ):
            if step + 1 < size:
                step += 1
                other[step] = first[step] if first[step] >= 0 else other[step - 1] + 1
                continue
            value = measure(table.poses, own, other, flips, cutoff)
            if value < lowest and not (
                apply_rules
                and disqualification(table, target, own, other, scratch.matched, settings.strict_pairs)
            ):
                lowest = cutoff = value
                for k in range(size):
                    scratch.best[k] = other[k]
        # Moving on leaves the present partner unmatched, which one that pairs may not be.
        while other[step] == last[step] or (apply_rules and table.paired[other[step]]):
            if step == 0:
                return lowest, True
            step -= 1
        other[step] += 1
    return lowest, False

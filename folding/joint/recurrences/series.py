"""Every series of hybrids and blocks that has one start, row by row of its ends.

A cell is 4 x 4 weights: a quad over the loop of side 0, for each loop of side 1. Turning swaps the two.
Below, (x, y) is the last position of a series on each side, and (v, w) the first of what follows it. `any`,
`stems` and u are those of `strand`, with the side as a suffix. Two hybrids need a branch between them, or
they would be one, so the gaps are told apart:

    parted(x, w)       = sum over y of block_last(x, y) * any1(y + 1, w)
                         + sum over y of hybrid_last(x, y) * stems1(y + 1, w)
    bare(x, w)         = sum over y of hybrid_last(x, y) * u1^(w - y - 1)
    hybrid_entry(v, w) = sum over x of parted(x, w) * any0(x + 1, v) + bare(x, w) * stems0(x + 1, v)
    unparted(v, w)     = bare(v - 1, w) + u0 * unparted(v - 1, w)
    entry(v, w)        = hybrid_entry(v, w) + unparted(v, w)

At the start itself, hybrid_entry is the empty series: one for each two loops that are not yet kissed. A block
is a branch of its own side's loop, and leaves the other side's loop kissed if it holds a bond in that loop:

    lone(x, y)       = empty * branch * block(from the start to x, y), for the blocks of either side
    joined(x, y)     = sum over later (v, w) of entry(v, w) * branch * block(from v, w to x, y)
    block_last(x, y) = lone(x, y) + joined(x, y)
    core(x, y)       = joined(x, y) + hybrid_last(x, y)

A hybrid is helices, each from a bond a to a bond b, with a bulge or interior loop as the step between two:

    first(b)       = hybrid_entry(b) * start(b)
    later(b)       = sum over a of growing(a) * step(a, b)
    complete(b)    = later(b) + sum over a before b of (first(a) + later(a)) * stacks(a, b)
    growing(b)     = first(b) + complete(b)
    hybrid_last(b) = complete(b) * end(b)

It cannot lie in a multiloop, and leaves a kissing loop kissed. Each helix, and `stems` after a hybrid, has a
further factor, which is one unless `bounds` perturbs it.
"""

from typing import Any, NamedTuple

from motifgraph._kernels.jit import helper, inline
from motifgraph._kernels.lanes import at
from motifgraph.folding.joint.recurrences.plan import (
    ANY,
    CELL,
    EXTERIOR,
    HYBRID_END,
    KISSED,
    MASKS,
    MULTI,
    QUAD,
    STEMS,
    UNKISSED,
    Blocks,
    Plan,
    interval,
    plain,
    site,
    visit_number,
)
from motifgraph.folding.joint.recurrences.tape import (
    ONE,
    Tape,
    add,
    columns,
    flow,
    in_order,
    present,
    quad,
    quads,
    scalar,
    scalars,
)

#: Grids of cells, by the end of a series: a lone block of either side; a longer series that ends in a block
#: of either side; any that ends in a block; one that ends in a hybrid; and any but a lone block. Those of
#: side 1 are turned, and run along side 0.
LONE, JOINED, BLOCK_LAST, HYBRID_LAST, CORE = 0, 2, 4, 5, 6
#: By the start of what follows. With the gap on side 1: any but BARE; and a hybrid followed by unpaired bases
#: alone. With both gaps: where a hybrid may follow; where none may; and their sum, plain and turned.
PARTED, BARE, HYBRID_ENTRY, UNPARTED, ENTRY = 7, 8, 9, 10, 11
#: Four quads for each bond: before the first helix of a hybrid, before a later one, after a helix at which
#: it may end, and after any. Their lanes say on which sides it lies under an arc.
HYBRIDS, GRIDS = 13, 14
_FIRST, _LATER, _COMPLETE, _GROWING = range(0, CELL, QUAD)
#: The stages of a row: cross the gap on side 0; begin hybrids; stack their helices; end them and append
#: blocks; cross the gap on side 1 and step to later helices.
_ENTER, _BEGIN, _STACK, _APPEND, _LEAVE, _STAGES = range(6)


class Box(NamedTuple):
    """A start, and how far a region may run from it on each side."""

    start: tuple[int, int]
    size: tuple[int, int]
    scratch: int


@inline
def cell(box: Box, grid: int, row: int, column: int) -> int:
    return box.scratch + CELL * ((grid * box.size[0] + row) * box.size[1] + column)


@inline
def _side_cell(box: Box, grid: int, side: int, x: int, y: int) -> int:
    return cell(box, grid + side, 0, x * box.size[1 - side] + y)


@helper
def fill_series(tape: Tape, plan: Plan, blocks: Blocks, box: Box) -> None:
    """The caller has cleared the grids, and put the empty series in the first cell of HYBRID_ENTRY."""
    for step in in_order(tape, _STAGES * box.size[0]):
        row, stage = step // _STAGES, step % _STAGES
        if stage == _ENTER:
            _cross_first_gap(tape, plan, box, row)
        elif stage == _APPEND:
            _append_blocks(tape, plan, blocks, box, row)
        elif stage == _LEAVE:
            _cross_second_gap(tape, plan, box, row)
        _gather(tape, box, row, stage)
        if stage != _ENTER:
            _grow_hybrids(tape, plan, box, row, stage)


@helper
def _gather(tape: Tape, box: Box, row: int, stage: int) -> None:
    if stage == _ENTER:
        _add_turned(tape, box, cell(box, JOINED, row, 0), _side_cell(box, JOINED, 1, 0, row), box.size[0])
    elif stage == _BEGIN:
        _add_turned(tape, box, cell(box, BLOCK_LAST, row, 0), _side_cell(box, LONE, 1, 0, row), box.size[0])
        for grid, source in (
            (BLOCK_LAST, JOINED),
            (BLOCK_LAST, LONE),
            (ENTRY, HYBRID_ENTRY),
            (ENTRY, UNPARTED),
        ):
            _add_row(tape, box, grid, source, row)
    elif stage == _STACK:
        _add_turned(tape, box, cell(box, ENTRY + 1, row, 0), cell(box, ENTRY, row, 0), 1)
    elif stage == _LEAVE:
        for source in JOINED, HYBRID_LAST:
            _add_row(tape, box, CORE, source, row)


@helper
def _add_row(tape: Tape, box: Box, grid: int, source: int, row: int) -> None:
    add(
        tape, QUAD * box.size[1], quads(cell(box, grid, row, 0), QUAD), quads(cell(box, source, row, 0), QUAD)
    )


@helper
def _add_turned(tape: Tape, box: Box, row: int, source: int, cells_apart: int) -> None:
    for loop in range(QUAD):
        add(tape, box.size[1], quads(row + QUAD * loop, CELL), columns(source + loop, CELL * cells_apart))


@helper
def _cross_first_gap(tape: Tape, plan: Plan, box: Box, row: int) -> None:
    i, width = box.start[0], box.size[1]
    entry = cell(box, HYBRID_ENTRY, row, 0)
    # Nothing ends in the first row, since a hybrid has two bonds.
    for last in range(1, row):
        gap = quad(interval(plan, 0, ANY, i + last + 1, i + row))
        flow(tape, QUAD * width, quads(entry, QUAD), quads(cell(box, PARTED, last, 0), QUAD), gap, quad(ONE))
        gap = quad(interval(plan, 0, STEMS, i + last + 1, i + row))
        if present(tape, gap):
            parting = scalar(site(plan, 0, i + last).parting)
            for loop in EXTERIOR, KISSED:
                bare = quads(cell(box, BARE, last, 0) + QUAD * loop, CELL)
                flow(tape, width, quads(entry + QUAD * loop, CELL), bare, gap, parting)
    if row:
        unparted = quads(cell(box, UNPARTED, row, 0), QUAD)
        for grid, bases in (BARE, 0), (UNPARTED, 1):
            before = quads(cell(box, grid, row - 1, 0), QUAD)
            flow(tape, QUAD * width, unparted, before, None, quad(plain(plan, 0, bases)))


@helper
def _cross_second_gap(tape: Tape, plan: Plan, box: Box, row: int) -> None:
    k, width = box.start[1], box.size[1]
    parting = scalar(site(plan, 0, box.start[0] + row).parting + 1)
    for last in range(1, width - 1):
        count, after = width - last - 1, k + last + 1
        for loop in range(QUAD):
            parted = quads(cell(box, PARTED, row, last + 1) + QUAD * loop, CELL)
            ended = quad(cell(box, BLOCK_LAST, row, last) + QUAD * loop)
            if present(tape, ended):
                gaps = scalars(interval(plan, 1, ANY, after, after) + loop, QUAD)
                flow(tape, count, parted, ended, gaps, quad(ONE))
            ended = quad(cell(box, HYBRID_LAST, row, last) + QUAD * loop)
            if present(tape, ended):
                flow(
                    tape,
                    count,
                    parted,
                    ended,
                    scalars(interval(plan, 1, STEMS, after, after) + loop, QUAD),
                    parting,
                )
                bare = quads(cell(box, BARE, row, last + 1) + QUAD * loop, CELL)
                flow(tape, count, bare, ended, scalars(plain(plan, 1, 0) + loop, QUAD), quad(ONE))


@helper
def _append_blocks(tape: Tape, plan: Plan, blocks: Blocks, box: Box, row: int) -> None:
    for column in range(box.size[1]):
        first = 2 * visit_number(plan, box.start[0] + row, box.start[1] + column)
        grid = JOINED if row or column else LONE
        for side in range(2):
            entry, start, size = cell(box, ENTRY + side, row, column), box.start, box.size
            if not (
                present(tape, quad(entry + QUAD * KISSED)) or present(tape, quad(entry + QUAD * UNKISSED))
            ):
                continue
            for number in range(at(blocks.run_bounds, first + side), at(blocks.run_bounds, first + side + 1)):
                run = at(blocks.runs, number)
                x, y = run.x - start[side], run.y - start[1 - side]
                if x >= size[side]:
                    break
                ends, count = _side_cell(box, grid, side, x, y), min(run.count, size[1 - side] - y)
                # Candidates come singly, and then the compiler leaves no loop.
                if count == 1:
                    _append(tape, 1, ends, entry, run)
                elif count > 1:
                    _append(tape, count, ends, entry, run)


@inline
def _append(tape: Tape, count: int, ends: int, entry: int, run: Any) -> None:
    _append_in(tape, count, ends, entry, run, EXTERIOR, EXTERIOR)
    _append_in(tape, count, ends, entry, run, UNKISSED, KISSED)
    _append_in(tape, count, ends, entry, run, MULTI, MULTI)
    _append_in(tape, count, ends, entry, run, KISSED, UNKISSED)
    _append_in(tape, count, ends, entry, run, UNKISSED, UNKISSED)
    _append_in(tape, count, ends, entry, run, KISSED, KISSED)


@inline
def _append_in(tape: Tape, count: int, ends: int, entry: int, run: Any, before: int, within: int) -> None:
    """By the other side's loop before the block and in it. After it, that loop is kissed if either was."""
    out, weights = quads(ends + QUAD * max(before, within), CELL), scalars(run.address + within, QUAD)
    flow(tape, count, out, quad(entry + QUAD * before), weights, quad(run.branch))


@helper
def _grow_hybrids(tape: Tape, plan: Plan, box: Box, row: int, stage: int) -> None:
    parts, (i, k) = at(plan.parts, 0), box.start
    for column in range(box.size[1]):
        number = at(plan.bond_at, (i + row) * at(plan.sides, 1).length + k + column)
        if number < 0:
            continue
        bond, following = at(plan.bonds, number), at(plan.bonds, number + 1)
        here = cell(box, HYBRIDS, row, column)
        if stage == _LEAVE:
            for step in range(bond.steps, following.steps if present(tape, quad(here + _GROWING)) else 0):
                down, across = at(plan.steps, 2 * step), at(plan.steps, 2 * step + 1)
                if row + down < box.size[0] and column + across < box.size[1]:
                    later = quad(cell(box, HYBRIDS, row + down, column + across) + _LATER)
                    flow(tape, 1, later, quad(here + _GROWING), None, quad(parts.steps + QUAD * step))
        elif stage == _BEGIN:
            for second in EXTERIOR, UNKISSED, KISSED:
                for first in EXTERIOR, UNKISSED, KISSED:
                    series = scalar(cell(box, HYBRID_ENTRY, row, column) + QUAD * second + first)
                    lane = 2 * (second != EXTERIOR) + (first != EXTERIOR)
                    flow(
                        tape, 1, quad(here + _FIRST), series, quad(bond.constants), quad(MASKS + QUAD * lane)
                    )
        elif stage == _STACK:
            for stacks in range(min(following.helices - bond.helices, row + 1, column + 1)):
                helix, begun = bond.helices + stacks, cell(box, HYBRIDS, row - stacks, column - stacks)
                factor, stacking = scalar(parts.bond_helices + helix), quad(parts.bond_stacks + QUAD * helix)
                for before, after in (_FIRST, _COMPLETE if stacks else _GROWING), (_LATER, _COMPLETE):
                    flow(tape, 1, quad(here + after), quad(begun + before), factor, stacking)
        else:
            add(tape, 1, quad(here + _GROWING), quad(here + _COMPLETE))
            for lane in range(QUAD):
                ended = quad(cell(box, HYBRID_LAST, row, column) + QUAD * KISSED * (lane // 2))
                mask = quad(MASKS + QUAD * KISSED * (lane % 2))
                flow(
                    tape, 1, ended, scalar(here + _COMPLETE + lane), scalar(bond.constants + HYBRID_END), mask
                )

"""Blocks: the arcs of one side around a series, or around a smaller block.

Each call works on the quads of all ends on the other side at once. Their lanes are that side's loop. The
equations leave out that side, whose interval is the same throughout. `any`, `stems` and u are those of
`strand`, and `contents` is the `core` of `series`, to which side 1 adds the lone blocks of side 0. From a
start x up to the position q at which an arc closes:

    kissing(x, q)   = sum over z of contents_kissed(x, z) * any_kissed(z + 1, q)
    multiloop(x, q) = sum over z of contents_multi(x, z) * any_multi(z + 1, q)
                      + sum over z of block(x, z) * branch_multi * stems_multi(z + 1, q)
    lacking(x, q)   = sum over z of block(x, z) * branch_multi * u_multi^(q - z - 1)

Then for an arc (p, q):

    unstacked(p, q) = sum over x of closing_kissed * any_kissed(p + 1, x) * kissing(x, q)
                      + sum over x of closing_multi * any_multi(p + 1, x) * multiloop(x, q)
                      + sum over x of closing_multi * stems_multi(p + 1, x) * lacking(x, q)
                      + sum over inner arcs that do not stack on it of interior * block(x, z)
    block(p, q)     = sum over h from 0 of stacks(p, q, h) * unstacked(p + h, q - h)
"""

from motifgraph._kernels.jit import helper, inline
from motifgraph._kernels.lanes import at
from motifgraph.folding.joint.recurrences.plan import (
    ANY,
    CELL,
    CLOSING,
    FOLLOWED,
    KISSED,
    LAST,
    MULTI,
    QUAD,
    STEMS,
    Plan,
    arcs_from,
    block,
    interval,
    plain,
    unstacked,
)
from motifgraph.folding.joint.recurrences.series import CORE, GRIDS, LONE, Box, cell
from motifgraph.folding.joint.recurrences.tape import (
    ONE,
    Tape,
    add,
    columns,
    flow,
    present,
    quad,
    quads,
    scalar,
)

#: Rows of quads for each position of a side: what ends there, in a kissing loop and in a multiloop. Then
#: with the gap up to an arc that closes there: the same two, and a multiloop that lacks a second branch.
_IN_KISSING, _IN_MULTI, _KISSING, _MULTILOOP, _LACKING, _ROWS = range(6)
#: The scratch space of a start, for each of its ends.
CELL_WEIGHTS = CELL * GRIDS + 2 * QUAD * _ROWS


@inline
def _row(box: Box, side: int, x: int, kind: int) -> int:
    return cell(box, GRIDS, 0, 0) + QUAD * box.size[1 - side] * ((side * box.size[side] + x) * _ROWS + kind)


@helper
def stack_blocks(tape: Tape, plan: Plan, box: Box, side: int) -> None:
    """Complete the blocks that have this start, each from the helix that its arc begins."""
    parts, x, y = at(plan.parts, 0), box.start[side], box.start[1 - side]
    for number in arcs_from(plan, side, x, x + 1):
        arc = at(plan.arcs, number)
        for helix in range(arc.helices, at(plan.arcs, number + 1).helices):
            inner = quads(unstacked(plan, side, at(plan.arcs, at(plan.helix_ends, helix)).slot, y), QUAD)
            factor, stacking = scalar(parts.arc_helices + helix), scalar(parts.arc_stacks + helix)
            flow(
                tape, box.size[1 - side], quads(block(plan, side, arc.slot, y), QUAD), inner, factor, stacking
            )


@helper
def take_contents(tape: Tape, box: Box, side: int) -> None:
    """Where arcs of both sides cover the same bonds, those of side 1 count as the outer."""
    for x in range(box.size[side]):
        for kind, loop in (_IN_KISSING, KISSED), (_IN_MULTI, MULTI):
            row = quads(_row(box, side, x, kind), QUAD)
            if side == 0:
                add(tape, box.size[1], row, columns(cell(box, CORE, x, 0) + loop, CELL))
            else:
                for grid in CORE, LONE:
                    add(
                        tape, box.size[0], row, quads(cell(box, grid, 0, x) + QUAD * loop, CELL * box.size[1])
                    )


@helper
def reach_closing(tape: Tape, plan: Plan, box: Box, side: int, with_series: bool) -> None:
    """Add the gap between the contents and each position at which an arc may close."""
    start, size, count = box.start[side], box.size[side], box.size[1 - side]
    for last in range(1, size if with_series else 0):
        for source, kind, loop in (_IN_KISSING, _KISSING, KISSED), (_IN_MULTI, _MULTILOOP, MULTI):
            contents = quads(_row(box, side, last, source), QUAD)
            for x in range(last + 1, size if _any_present(tape, contents[0], count) else 0):
                gap = scalar(interval(plan, side, ANY, start + last + 1, start + x) + loop)
                flow(tape, count, quads(_row(box, side, x, kind), QUAD), contents, gap, quad(ONE))
    for number in arcs_from(plan, side, start, start + 1):
        arc = at(plan.arcs, number)
        if arc.slot < 0:
            continue
        branch, after = quads(block(plan, side, arc.slot, box.start[1 - side]), QUAD), arc.end + 1
        for x in range(after, start + size):
            for kind, gaps, term in (
                (_MULTILOOP, interval(plan, side, STEMS, after, x), FOLLOWED),
                (_LACKING, plain(plan, side, x - after), LAST),
            ):
                row = quads(_row(box, side, x - start, kind), QUAD)
                if present(tape, scalar(gaps + MULTI)):
                    flow(tape, count, row, branch, scalar(gaps + MULTI), scalar(arc.constants + term))


@inline
def _any_present(tape: Tape, address: int, count: int) -> bool:
    n = 0
    while n < count and not present(tape, quad(address + QUAD * n)):
        n += 1
    return n < count


@helper
def close_arcs(tape: Tape, plan: Plan, box: Box, side: int) -> None:
    """Pass what starts here to each arc that opens earlier."""
    x, y, count = box.start[side], box.start[1 - side], box.size[1 - side]
    for number in arcs_from(plan, side, max(0, x - at(plan.sides, side).reach), x):
        arc = at(plan.arcs, number)
        if arc.slot < 0 or arc.end <= x + 1:
            continue
        closed = quads(unstacked(plan, side, arc.slot, y), QUAD)
        for kind, table, loop in (_KISSING, ANY, KISSED), (_MULTILOOP, ANY, MULTI), (_LACKING, STEMS, MULTI):
            gap, row = (
                scalar(interval(plan, side, table, arc.start + 1, x) + loop),
                _row(box, side, arc.end - x, kind),
            )
            if present(tape, gap):
                flow(tape, count, closed, quads(row, QUAD), gap, scalar(arc.constants + CLOSING + loop))
    for number in arcs_from(plan, side, x, x + 1):
        arc = at(plan.arcs, number)
        if arc.slot < 0:
            continue
        inner = quads(block(plan, side, arc.slot, y), QUAD)
        for link in range(arc.links, at(plan.arcs, number + 1).links):
            outer = at(plan.arcs, at(plan.links, link))
            if outer.slot >= 0 and outer.end - outer.start > arc.end - arc.start + 2:
                closed = quads(unstacked(plan, side, outer.slot, y), QUAD)
                flow(tape, count, closed, inner, None, scalar(at(plan.parts, 0).links + link))

"""Blocks: the arcs of one side around a series, or around a smaller block.

Each call works on the quads of all ends on the other side at once. Their lanes are that side's loop.
"""

from motifgraph.folding.joint.plan import (
    ANY,
    CLOSING,
    FOLLOWED,
    KISSED,
    LAST,
    MULTI,
    STEMS,
    Plan,
    arcs_from,
    block,
    interval,
    plain,
    unstacked,
)
from motifgraph.folding.joint.series import CORE, GRIDS, LONE, Box, cell
from motifgraph.folding.joint.tape import ONE, Tape, add, columns, flow, present, quad, quads, scalar
from motifgraph.folding.lanes import at
from motifgraph.jit import helper, inline

#: Rows of quads for each position of a side: what ends there, in a kissing loop and in a multiloop. Then
#: with the gap up to an arc that closes there: the same two, and a multiloop that lacks a second branch.
_IN_KISSING, _IN_MULTI, _KISSING, _MULTILOOP, _LACKING, _ROWS = range(6)
#: The scratch space of a start, for each of its ends.
CELL_WEIGHTS = 16 * GRIDS + 2 * 4 * _ROWS


@inline
def _row(box: Box, side: int, x: int, kind: int) -> int:
    return cell(box, GRIDS, 0, 0) + 4 * box.size[1 - side] * ((side * box.size[side] + x) * _ROWS + kind)


@helper
def stack_blocks(tape: Tape, plan: Plan, box: Box, side: int) -> None:
    """Complete the blocks that have this start, each from the helix that its arc begins."""
    parts, x, y = at(plan.parts, 0), box.start[side], box.start[1 - side]
    for number in arcs_from(plan, side, x, x + 1):
        arc = at(plan.arcs, number)
        for helix in range(arc.helices, at(plan.arcs, number + 1).helices):
            inner = quads(unstacked(plan, side, at(plan.arcs, at(plan.helix_ends, helix)).slot, y), 4)
            factor, stacking = scalar(parts.arc_helices + helix), scalar(parts.arc_stacks + helix)
            flow(tape, box.size[1 - side], quads(block(plan, side, arc.slot, y), 4), inner, factor, stacking)


@helper
def take_contents(tape: Tape, box: Box, side: int) -> None:
    """Where arcs of both sides cover the same bonds, those of side 1 count as the outer."""
    for x in range(box.size[side]):
        for kind, loop in (_IN_KISSING, KISSED), (_IN_MULTI, MULTI):
            row = quads(_row(box, side, x, kind), 4)
            if side == 0:
                add(tape, box.size[1], row, columns(cell(box, CORE, x, 0) + loop, 16))
            else:
                for grid in CORE, LONE:
                    add(tape, box.size[0], row, quads(cell(box, grid, 0, x) + 4 * loop, 16 * box.size[1]))


@helper
def reach_closing(tape: Tape, plan: Plan, box: Box, side: int, with_series: bool) -> None:
    """Add the gap between the contents and each position at which an arc may close."""
    start, size, count = box.start[side], box.size[side], box.size[1 - side]
    for last in range(1, size if with_series else 0):
        for source, kind, loop in (_IN_KISSING, _KISSING, KISSED), (_IN_MULTI, _MULTILOOP, MULTI):
            contents = quads(_row(box, side, last, source), 4)
            for x in range(last + 1, size if _any_present(tape, contents[0], count) else 0):
                gap = scalar(interval(plan, side, ANY, start + last + 1, start + x) + loop)
                flow(tape, count, quads(_row(box, side, x, kind), 4), contents, gap, quad(ONE))
    for number in arcs_from(plan, side, start, start + 1):
        arc = at(plan.arcs, number)
        if arc.slot < 0:
            continue
        branch, after = quads(block(plan, side, arc.slot, box.start[1 - side]), 4), arc.end + 1
        for x in range(after, start + size):
            for kind, gaps, term in (
                (_MULTILOOP, interval(plan, side, STEMS, after, x), FOLLOWED),
                (_LACKING, plain(plan, side, x - after), LAST),
            ):
                row = quads(_row(box, side, x - start, kind), 4)
                if present(tape, scalar(gaps + MULTI)):
                    flow(tape, count, row, branch, scalar(gaps + MULTI), scalar(arc.constants + term))


@inline
def _any_present(tape: Tape, address: int, count: int) -> bool:
    n = 0
    while n < count and not present(tape, quad(address + 4 * n)):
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
        closed = quads(unstacked(plan, side, arc.slot, y), 4)
        for kind, table, loop in (_KISSING, ANY, KISSED), (_MULTILOOP, ANY, MULTI), (_LACKING, STEMS, MULTI):
            gap, row = (
                scalar(interval(plan, side, table, arc.start + 1, x) + loop),
                _row(box, side, arc.end - x, kind),
            )
            if present(tape, gap):
                flow(tape, count, closed, quads(row, 4), gap, scalar(arc.constants + CLOSING + loop))
    for number in arcs_from(plan, side, x, x + 1):
        arc = at(plan.arcs, number)
        if arc.slot < 0:
            continue
        inner = quads(block(plan, side, arc.slot, y), 4)
        for link in range(arc.links, at(plan.arcs, number + 1).links):
            outer = at(plan.arcs, at(plan.links, link))
            if outer.slot >= 0 and outer.end - outer.start > arc.end - arc.start + 2:
                closed = quads(unstacked(plan, side, outer.slot, y), 4)
                flow(tape, count, closed, inner, None, scalar(at(plan.parts, 0).links + link))

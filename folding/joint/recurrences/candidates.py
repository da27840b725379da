"""Which blocks may join a series.

For a minimum, a block is left out if, whatever loops it lies in, a smaller block of its side with unpaired
bases around it is as good. That exchange keeps every loop's kind and parts the same hybrids, so it is exact.

In energies, for a box from x to v on the block's side and from y to w on the other, and in each two loops:

    smaller(x, v, y, w) = min(u + rival(x + 1, v, y, w), u + rival(x, v - 1, y, w),
                              u_other + rival(x, v, y + 1, w), u_other + rival(x, v, y, w - 1))
    rival(x, v, y, w)   = min(smaller(x, v, y, w), branch + block(x, v, y, w))

A block is a candidate if its own term is strictly the lower for some two loops. A sum lists every block.
"""

from motifgraph._kernels.algebra import plus, times
from motifgraph._kernels.jit import helper, inline
from motifgraph._kernels.lanes import at, put
from motifgraph.folding.joint.recurrences.plan import (
    BRANCH,
    QUAD,
    Blocks,
    Plan,
    arcs_from,
    block,
    plain,
    visit_number,
)
from motifgraph.folding.joint.recurrences.series import Box
from motifgraph.folding.joint.recurrences.tape import (
    FAINT,
    ZERO,
    Tape,
    add,
    any_beats,
    fetch,
    present,
    quad,
    quads,
    scalar,
    store_quad,
)

#: The two kinds of kissing loop treat a branch alike, so a box has three quads.
_RIVAL_LOOPS = 3
RIVAL_WEIGHTS = _RIVAL_LOOPS * QUAD


@helper
def list_blocks(tape: Tape, plan: Plan, blocks: Blocks, box: Box) -> None:
    visit = visit_number(plan, box.start[0], box.start[1])
    put(blocks.copy_bounds, visit + 1, at(blocks.copy_bounds, visit))
    for side in range(2):
        bound = 2 * visit + side + 1
        put(blocks.run_bounds, bound, at(blocks.run_bounds, bound - 1))
        if blocks.rivals.size:
            _list_candidates(tape, plan, blocks, box, side, visit)
        else:
            _list_all(tape, plan, blocks, box, side, bound)


@helper
def _list_all(tape: Tape, plan: Plan, blocks: Blocks, box: Box, side: int, bound: int) -> None:
    x, y = box.start[side], box.start[1 - side]
    for number in arcs_from(plan, side, x, x + 1):
        arc, first, stop = at(plan.arcs, number), 0, box.size[1 - side]
        if arc.slot < 0:
            continue
        address = block(plan, side, arc.slot, y)
        while first < stop and not present(tape, quad(address + QUAD * first)):
            first += 1
        while first < stop and not present(tape, quad(address + QUAD * stop - QUAD)):
            stop -= 1
        if first < stop:
            _start_run(plan, blocks, bound, number, y + first, stop - first, address + QUAD * first)


@inline
def _start_run(plan: Plan, blocks: Blocks, bound: int, arc: int, y: int, count: int, address: int) -> None:
    run = at(blocks.runs, at(blocks.run_bounds, bound))
    run.x, run.branch = at(plan.arcs, arc).end, at(plan.arcs, arc).constants + BRANCH
    run.y, run.count, run.arc, run.address = y, count, arc, address
    put(blocks.run_bounds, bound, at(blocks.run_bounds, bound) + 1)


@inline
def _rivals(plan: Plan, side: int, visit: int, x: int) -> int:
    """A row of boxes, in a ring that holds the starts back to the last position of side 0."""
    first, second = at(plan.sides, 0), at(plan.sides, 1)
    grid = 2 * (visit % (second.length + 1)) + side
    row: int = grid * first.reach * second.reach + x * at(plan.sides, 1 - side).reach
    return RIVAL_WEIGHTS * row


@helper
def _list_candidates(tape: Tape, plan: Plan, blocks: Blocks, box: Box, side: int, visit: int) -> None:
    values, rivals, bound = tape.values, blocks.rivals, 2 * visit + side + 1
    start, other_start = box.start[side], box.start[1 - side]
    later = visit - at(plan.sides, 1).length, visit - 1
    faint, other_base = fetch(values, quad(FAINT), 0), fetch(values, quad(plain(plan, 1 - side, 1)), 0)
    arcs = arcs_from(plan, side, start, start + 1)
    number = arcs.start
    for x in range(box.size[side]):
        arc = at(plan.arcs, number)
        paired = number < arcs.stop and arc.end == start + x
        covering = paired and arc.slot >= 0
        own = block(plan, side, arc.slot, other_start)
        row, shorter = _rivals(plan, side, visit, x), _rivals(plan, side, visit, x - 1)
        moved, other_moved = _rivals(plan, side, later[side], x - 1), _rivals(plan, side, later[1 - side], x)
        for y in range(box.size[1 - side]):
            wins = False
            for loop in range(_RIVAL_LOOPS):
                box_at, best = RIVAL_WEIGHTS * y + QUAD * loop, faint
                if x:
                    smaller = plus(
                        fetch(rivals, quad(shorter + box_at), 0), fetch(rivals, quad(moved + box_at), 0)
                    )
                    best = plus(best, times(smaller, fetch(values, scalar(plain(plan, side, 1) + loop), 0)))
                if y:
                    before = box_at - RIVAL_WEIGHTS
                    smaller = plus(
                        fetch(rivals, quad(row + before), 0), fetch(rivals, quad(other_moved + before), 0)
                    )
                    best = plus(best, times(smaller, other_base))
                if covering:
                    branch = fetch(values, scalar(arc.constants + BRANCH + loop), 0)
                    whole = times(fetch(values, quad(own + QUAD * y), 0), branch)
                    wins, best = wins or any_beats(whole, best), plus(best, whole)
                store_quad(rivals, row + box_at, best)
            if wins:
                copy = at(blocks.copy_bounds, visit + 1)
                put(blocks.copy_bounds, visit + 1, copy + QUAD)
                store_quad(values, copy, fetch(values, quad(ZERO), 0))
                _start_run(plan, blocks, bound, number, other_start + y, 1, copy)
        number += paired


@helper
def copy_candidates(tape: Tape, plan: Plan, blocks: Blocks, box: Box, side: int) -> None:
    """Side by side, candidates stay in the cache."""
    first, y = 2 * visit_number(plan, box.start[0], box.start[1]) + side, box.start[1 - side]
    for number in range(at(blocks.run_bounds, first), at(blocks.run_bounds, first + 1)):
        run = at(blocks.runs, number)
        origin = block(plan, side, at(plan.arcs, run.arc).slot, y) + QUAD * (run.y - y)
        add(tape, run.count, quads(run.address, QUAD), quads(origin, QUAD))

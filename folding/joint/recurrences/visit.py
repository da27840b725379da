"""All the work for one start: the first position (i, k) of a series on each side.

Starts run from the far ends, so that the blocks inside and after a series are complete before it. A visit
completes the blocks that begin there, fills `series`, and passes the results to the arcs around them. Each
series may also be the whole interacting region. With `around` and `any` of `strand`, summed over loops too:

    root(i, k) = sum over (x, y) of core(x, y) * around0(i, x + 1) * around1(k, y + 1)
    Q          = sum of root(i, k) + any0_exterior(0, n) * any1_exterior(0, m)
"""

from motifgraph._kernels.arrays import Array
from motifgraph._kernels.jit import helper, kernel
from motifgraph._kernels.lanes import at, put
from motifgraph.folding.joint.recurrences.candidates import copy_candidates, list_blocks
from motifgraph.folding.joint.recurrences.enclosing import (
    CELL_WEIGHTS,
    close_arcs,
    reach_closing,
    stack_blocks,
    take_contents,
)
from motifgraph.folding.joint.recurrences.plan import (
    AROUND,
    CELL,
    EMPTY,
    QUAD,
    ROOT_FACTORS,
    Blocks,
    Plan,
    interval,
    room,
    visit_number,
)
from motifgraph.folding.joint.recurrences.series import CORE, HYBRID_ENTRY, Box, cell, fill_series
from motifgraph.folding.joint.recurrences.tape import ONE, ZERO, Tape, flow, in_order, quad, quads, scalar

#: Stages between these write only to the scratch space, which the way back must make again.
_STACK, _COPY, _SERIES, _CONTENTS, _REACH, _CLOSE, _STAGES = range(7)


@kernel
def visit(tape: Tape, plan: Plan, blocks: Blocks, i: int, k: int) -> None:
    box = Box((i, k), (room(plan, 0, i), room(plan, 1, k)), at(plan.parts, 0).scratch)
    size = (CELL_WEIGHTS * box.size[1] + QUAD) * box.size[0]
    _clear(tape.values, box.scratch, size, at(tape.values, ZERO))
    for lane in range(CELL):
        put(tape.values, cell(box, HYBRID_ENTRY, 0, 0) + lane, at(tape.values, EMPTY + lane))
    if tape.backward:
        _clear(tape.adjoint, box.scratch, size, tape.adjoint.dtype.type(0))
        forward = Tape(tape.values, tape.adjoint, tape.trail, False)
        for stage in range(_SERIES, _CLOSE):
            _run_stage(forward, plan, blocks, box, stage)
    for stage in in_order(tape, _STAGES):
        if stage == _COPY and not tape.backward:
            list_blocks(tape, plan, blocks, box)
        _run_stage(tape, plan, blocks, box, stage)


@helper
def _clear(array: Array, start: int, size: int, value: float) -> None:
    for index in range(size):
        put(array, start + index, value)


@helper
def _run_stage(tape: Tape, plan: Plan, blocks: Blocks, box: Box, stage: int) -> None:
    i, k = box.start
    first = 2 * visit_number(plan, i, k)
    bonded = at(plan.bond_at, i * at(plan.sides, 1).length + k) >= 0
    with_series = bonded or at(blocks.run_bounds, first + 2) > at(blocks.run_bounds, first)
    if with_series and stage == _SERIES:
        fill_series(tape, plan, blocks, box)
    if with_series and stage >= _REACH:
        _surround(tape, plan, box, stage)
    for side in range(2):
        if stage == _STACK:
            stack_blocks(tape, plan, box, side)
        elif stage == _COPY and blocks.rivals.size:
            copy_candidates(tape, plan, blocks, box, side)
        elif stage == _CONTENTS and with_series:
            take_contents(tape, box, side)
        elif stage == _REACH:
            reach_closing(tape, plan, box, side, with_series)
        elif stage == _CLOSE:
            close_arcs(tape, plan, box, side)


@helper
def _surround(tape: Tape, plan: Plan, box: Box, stage: int) -> None:
    """Take each series as the whole interacting region, and add the rest of side 1, and then of side 0."""
    (i, k), (height, width) = box.start, box.size
    rows = box.scratch + CELL_WEIGHTS * height * width
    if stage == _REACH:
        for lanes in range(QUAD * width):
            column, loop = lanes // QUAD, lanes % QUAD
            series = quads(cell(box, CORE, 0, column) + QUAD * loop, CELL * width)
            rest = scalar(interval(plan, 1, AROUND, k, k + column + 1) + loop)
            flow(tape, height, quads(rows, QUAD), series, rest, quad(ROOT_FACTORS + QUAD * loop))
    else:
        root = quad(at(plan.parts, 0).roots + QUAD * visit_number(plan, i, k))
        flow(
            tape, height, root, quads(rows, QUAD), quads(interval(plan, 0, AROUND, i, i + 1), QUAD), quad(ONE)
        )

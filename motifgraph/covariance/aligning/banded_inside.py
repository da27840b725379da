"""The banded CYK and Inside algorithms, on odds that are rescaled at each node.

A node's cells are the pairs of boundaries (i, j) that the bands allow for its two inner gaps. For each
of the node's states a cell holds the weight of all that follows the state's own emission. The first and
last symbols are MISSING; at the boundaries outside them, a match state may emit without moving.
"""

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph.alphabet import MISSING
from motifgraph.covariance.guide_tree import BIF, END, IL, IR, MATP, ML, MP, MR, SILENT, SLOTS
from motifgraph.covariance.model_odds import ModelOdds, combine

#: Columns of `Chart.boxes`: the ranges of i and of j, the first cell, and the length of a row.
I_LOW, I_HIGH, J_LOW, J_HIGH, FIRST, STRIDE = range(6)


class Chart(NamedTuple):
    symbols: Ints
    boxes: Ints
    #: [cell, slot]. Cell 0 stays empty, and stands for everything outside the bands.
    cells: Floats
    #: [node]: its cells are to be multiplied by 2 to this power.
    scales: Floats
    #: [boundary, place]: a factor for putting the next symbol there, or no rows. See `place_of`.
    gains: Floats
    #: [i, j]: a factor for pairing these two symbols, or no rows.
    pairing: Floats
    #: [length]: the weight of a local end, and [boundary] the product of its gains so far.
    lengths: Floats
    skipped: Floats
    #: CYK, not Inside.
    best: bool


@kernel
def lay_out(inner: Ints, bands: Ints) -> Ints:
    """The boxes of a chart. The last row's FIRST is the number of cells."""
    boxes = np.ones((len(inner) + 1, 6), np.int64)
    for n in range(len(inner)):
        for column in range(FIRST):
            boxes[n, column] = bands[inner[n, column >> 1], column & 1]
        boxes[n, STRIDE] = boxes[n, J_HIGH] - boxes[n, J_LOW] + 1
        boxes[n + 1, FIRST] = boxes[n, FIRST] + (boxes[n, I_HIGH] - boxes[n, I_LOW] + 1) * boxes[n, STRIDE]
    return boxes


def with_free_root(boxes: Ints) -> Ints:
    """The boxes with a root that covers all others, so that a local parse may start in any of their cells."""
    free, low, high = boxes.copy(), boxes[0, I_LOW], boxes[0, J_HIGH]
    free[0, [I_HIGH, J_LOW, STRIDE]] = high, low, high - low + 1
    free[1:, FIRST] += boxes[0, FIRST] + (high - low + 1) ** 2 - boxes[1, FIRST]
    return free


@inline
def cell_at(boxes: Ints, n: int, i: int, j: int) -> int:
    inside = (
        (boxes[n, I_LOW] <= i) & (i <= boxes[n, I_HIGH]) & (boxes[n, J_LOW] <= j) & (j <= boxes[n, J_HIGH])
    )
    index = boxes[n, FIRST] + (i - boxes[n, I_LOW]) * boxes[n, STRIDE] + j - boxes[n, J_LOW]
    return np.uint64(index if inside & (i <= j) else 0)  # type: ignore[return-value]


@inline
def place_of(g: ModelOdds, n: int, slot: int, side: int) -> int:
    """Where a state puts its left or right residue: 2 x gap for an insert, 2 x column + 1 for a match."""
    place: int = 2 * g.inner[n, side] + (0 if slot >= IL else 2 * side - 1)
    return place


@inline
def emission(g: ModelOdds, chart: Chart, n: int, slot: int, i: int, j: int, left: int, right: int) -> float:
    """The weight of a state that moves `left` and `right` boundaries inwards from (i, j)."""
    x = chart.symbols[np.uint64(i)] if left else MISSING
    y = chart.symbols[np.uint64(j - 1)] if right else MISSING
    weight: float = g.pairs[n, x, y] if slot == MP else g.singles[n, slot, x if slot in (ML, IL) else y]
    if len(chart.gains):
        weight *= chart.gains[i, place_of(g, n, slot, 0)] if left else 1.0
        weight *= chart.gains[j - 1, place_of(g, n, slot, 1)] if right else 1.0
    if slot == MP and len(chart.pairing) and left and right:
        weight *= chart.pairing[i, j - 1]
    return weight


@inline
def can_move(chart: Chart, slot: int, i: int, j: int, left: int, right: int) -> bool:
    """A state moves on exactly the sides where it emits, except that a match may stay in a missing end."""
    last = len(chart.symbols)
    on_left, on_right = slot in (MP, ML, IL), slot in (MP, MR, IR)
    left_fits = left == on_left or (on_left and slot < IL and i in (0, last))
    right_fits = right == on_right or (on_right and slot < IL and j in (0, last))
    return left_fits and right_fits and left + right <= j - i


@inline
def _step(g: ModelOdds, chart: Chart, n: int, slot: int, i: int, j: int, left: int, right: int) -> float:
    onward: float = chart.cells[cell_at(chart.boxes, n, i + left, j - right), slot]
    return onward * emission(g, chart, n, slot, i, j, left, right) if onward else 0.0


@helper
def state_weight(g: ModelOdds, chart: Chart, n: int, slot: int, i: int, j: int) -> float:
    """The weight of a state, with its emission, for the symbols between i and j."""
    if slot == SILENT:
        return float(chart.cells[cell_at(chart.boxes, n, i, j), SILENT])
    total = 0.0
    for move in range(4):
        if can_move(chart, slot, i, j, move & 1, move >> 1):
            total = combine(total, _step(g, chart, n, slot, i, j, move & 1, move >> 1), chart.best)
    return total


@inline
def local_end(chart: Chart, i: int, j: int) -> float:
    weight: float = chart.lengths[np.uint64(j - i)]
    return weight * chart.skipped[j] / chart.skipped[i] if len(chart.gains) else weight


@inline
def mix(t: Floats, slot: int, a: tuple[float, float, float, float, float, float], best: bool) -> float:
    p, q = t[slot, 0] * a[0], t[slot, 1] * a[1]
    r, s = t[slot, 2] * a[2], t[slot, 3] * a[3]
    u, v = t[slot, 4] * a[4], t[slot, 5] * a[5]
    total: float = max(max(max(p, q), max(r, s)), max(u, v)) if best else (((p + q) + (r + s)) + u) + v
    return total


@helper
def _fill_node(g: ModelOdds, chart: Chart, n: int, shrink: float, started: Floats) -> float:
    boxes, cells, best, t = chart.boxes, chart.cells, chart.best, g.transitions[n]
    last, paired, main = len(chart.symbols), g.kinds[n + 1] == MATP, g.main[n]
    has_left, has_right = g.outer[n + 1, 0] != g.inner[n + 1, 0], g.outer[n + 1, 1] != g.inner[n + 1, 1]
    inserts_left, inserts_right = g.singles[n, IL, MISSING] > 0, g.singles[n, IR, MISSING] > 0
    leaving, peak = g.exits[n] * 2.0 ** -chart.scales[n] if g.local else 0.0, 0.0
    for i in range(boxes[n, I_HIGH], boxes[n, I_LOW] - 1, -1):
        for j in range(max(i, boxes[n, J_LOW]), boxes[n, J_HIGH] + 1):
            if i == 0 or j == last:
                mp = state_weight(g, chart, n + 1, MP, i, j)
                ml = state_weight(g, chart, n + 1, ML, i, j)
                mr = state_weight(g, chart, n + 1, MR, i, j)
            else:
                mp = _step(g, chart, n + 1, MP, i, j, 1, 1) if paired else 0.0
                ml = _step(g, chart, n + 1, ML, i, j, 1, 0) if has_left else 0.0
                mr = _step(g, chart, n + 1, MR, i, j, 0, 1) if has_right else 0.0
            silent = cells[cell_at(boxes, n + 1, i, j), SILENT]
            il = _step(g, chart, n, IL, i, j, 1, 0) if inserts_left else 0.0
            ir = _step(g, chart, n, IR, i, j, 0, 1) if inserts_right else 0.0
            onward, here = (
                (mp * shrink, ml * shrink, mr * shrink, silent * shrink, il, ir),
                cell_at(boxes, n, i, j),
            )
            for slot in range(SLOTS):
                cells[here, slot] = mix(t, slot, onward, best)
            if n == 0:
                for slot in range(SILENT, SLOTS):
                    cells[here, slot] = combine(cells[here, slot], g.root_entries[slot] * started[here], best)
            if leaving:
                cells[here, main] = combine(cells[here, main], leaving * local_end(chart, i, j), best)
            peak = max(peak, cells[here, main], cells[here, SILENT])
    return peak


@inline
def overlap(g: ModelOdds, boxes: Ints, n: int) -> tuple[int, int, int, int]:
    """The ranges of i and j, as for `range`, at which a local parse may start in node n."""
    left, right = g.inner[n, 0] - g.outer[n, 0], g.outer[n, 1] - g.inner[n, 1]
    return (
        max(boxes[0, I_LOW], boxes[n, I_LOW] - left),
        min(boxes[0, I_HIGH], boxes[n, I_HIGH]) + 1,
        max(boxes[0, J_LOW], boxes[n, J_LOW]),
        min(boxes[0, J_HIGH], boxes[n, J_HIGH] + right) + 1,
    )


@helper
def _add_local_starts(g: ModelOdds, chart: Chart, started: Floats) -> None:
    """For each cell of the root, the weight of the parses that enter below it."""
    boxes, best = chart.boxes, chart.best
    for n in range(1, len(g.kinds)):
        if g.entries[n]:
            weight = g.entries[n] * 2.0 ** (chart.scales[n] - chart.scales[0])
            i_low, i_stop, j_low, j_stop = overlap(g, boxes, n)
            for i in range(i_low, i_stop):
                for j in range(max(i, j_low), j_stop):
                    here = cell_at(boxes, 0, i, j)
                    started[here] = combine(
                        started[here], weight * state_weight(g, chart, n, g.main[n], i, j), best
                    )


@helper
def _fill_bifurcation(chart: Chart, n: int, right: int, left_shrink: float, right_shrink: float) -> float:
    boxes, cells, left, peak = chart.boxes, chart.cells, n + 1, 0.0
    for i in range(boxes[n, I_LOW], boxes[n, I_HIGH] + 1):
        for k in range(max(i, boxes[left, J_LOW]), boxes[left, J_HIGH] + 1):
            weight = cells[cell_at(boxes, left, i, k), SILENT] * left_shrink * right_shrink
            low = max(k, boxes[n, J_LOW])
            here, there = cell_at(boxes, n, i, low), cell_at(boxes, right, k, low)
            for step in range(np.uint64(max(boxes[n, J_HIGH] + 1 - low, 0) if weight else 0)):
                value = combine(cells[here + step, SILENT], weight * cells[there + step, SILENT], chart.best)
                cells[here + step, SILENT], peak = value, max(peak, value)
    return peak


@kernel
def fill_inside(g: ModelOdds, chart: Chart) -> None:
    boxes, scales = chart.boxes, chart.scales
    # How many bits each node's cells ought to shrink. Local scales never fall, or ends would overflow.
    excess = np.zeros(len(g.kinds))
    for n in range(len(g.kinds) - 1, -1, -1):
        if g.kinds[n] == END:
            for i in range(boxes[n, I_LOW], boxes[n, I_HIGH] + 1):
                chart.cells[cell_at(boxes, n, i, i), SILENT] = 1
            continue
        scales[n] = scales[n + 1] + excess[n + 1]
        if g.kinds[n] == BIF:
            right = g.right_child[n]
            scales[n] += scales[right] + excess[right]
            peak = _fill_bifurcation(chart, n, right, 2.0 ** -excess[n + 1], 2.0 ** -excess[right])
        else:
            started = np.zeros(boxes[1, FIRST] if n == 0 else 0)
            if n == 0:
                _add_local_starts(g, chart, started)
            peak = _fill_node(g, chart, n, 2.0 ** -excess[n + 1], started)
        if peak > 1e20 or (0 < peak < 1e-20 and not g.local):
            excess[n] = np.log2(peak)

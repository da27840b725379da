"""Tracing the best parse back through a chart that CYK has filled."""

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph._kernels.jit import helper, kernel
from motifgraph.covariance.aligning.banded_inside import (
    J_HIGH,
    J_LOW,
    Chart,
    can_move,
    cell_at,
    emission,
    local_end,
    place_of,
    state_weight,
)
from motifgraph.covariance.guide_tree import BIF, END, IL, SILENT, SLOTS
from motifgraph.covariance.model_odds import ModelOdds

_LOCAL_END = -1


@helper
def _best_cut(chart: Chart, n: int, right: int, i: int, j: int) -> int:
    boxes, cut, most = chart.boxes, i, -1.0
    for k in range(max(i, boxes[n + 1, J_LOW]), min(j, boxes[n + 1, J_HIGH]) + 1):
        weight = (
            chart.cells[cell_at(boxes, n + 1, i, k), SILENT]
            * chart.cells[cell_at(boxes, right, k, j), SILENT]
        )
        if weight > most:
            cut, most = k, weight
    return cut


@helper
def _best_successor(g: ModelOdds, chart: Chart, n: int, slot: int, i: int, j: int) -> tuple[int, int]:
    node, state, most = _LOCAL_END, 0, 0.0
    if g.exits[n] and slot == g.main[n]:
        most = g.exits[n] * 2.0 ** -chart.scales[n] * local_end(chart, i, j)
    for option in range(SLOTS + (len(g.kinds) if n == 0 else 0)):
        if option < SLOTS:
            other, target, weight = n + (option < IL), option, g.transitions[n, slot, option]
        else:
            other = option - SLOTS
            target, weight = g.main[other], g.root_entries[slot] * g.entries[other]
        if weight:
            weight *= state_weight(g, chart, other, target, i, j) * 2.0 ** (
                chart.scales[other] - chart.scales[n]
            )
            if weight > most:
                node, state, most = other, target, weight
    return node, state


@kernel
def trace_back(g: ModelOdds, chart: Chart, start: int, stop: int, places: Ints) -> None:
    """Note the place of each symbol between two boundaries; in a local end, -2 - that of an insert."""
    pending, count = np.empty((len(g.kinds), 3), np.int64), 1
    pending[0, 0], pending[0, 1], pending[0, 2] = 0, start, stop
    while count:
        count -= 1
        n, i, j, slot = pending[count, 0], pending[count, 1], pending[count, 2], g.main[0]
        while g.kinds[n] != END:
            if g.kinds[n] == BIF:
                cut = _best_cut(chart, n, g.right_child[n], i, j)
                pending[count, 0], pending[count, 1], pending[count, 2] = g.right_child[n], cut, j
                n, j, count = n + 1, cut, count + 1
                continue
            gap = g.inner[n, 0]
            n, slot = _best_successor(g, chart, n, slot, i, j)
            if n == _LOCAL_END:
                for p in range(i, j):
                    places[p] = -2 - 2 * gap
                break
            chosen, most = 0, -1.0
            for move in range(4):
                left, right = move & 1, move >> 1
                if slot != SILENT and can_move(chart, slot, i, j, left, right):
                    weight = chart.cells[cell_at(chart.boxes, n, i + left, j - right), slot]
                    weight *= emission(g, chart, n, slot, i, j, left, right)
                    if weight > most:
                        chosen, most = move, weight
            if chosen & 1:
                places[i] = place_of(g, n, slot, 0)
                i += 1
            if chosen >> 1:
                j -= 1
                places[j] = place_of(g, n, slot, 1)

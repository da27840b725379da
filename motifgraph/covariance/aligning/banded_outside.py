"""The banded Outside algorithm, for posterior probabilities: `banded_inside.fill_inside` run backwards."""

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph.alphabet import MISSING
from motifgraph.covariance.aligning.banded_inside import (
    I_HIGH,
    I_LOW,
    J_HIGH,
    J_LOW,
    Chart,
    can_move,
    cell_at,
    emission,
    local_end,
    mix,
    overlap,
    place_of,
)
from motifgraph.covariance.guide_tree import BIF, END, IL, IR, MATP, ML, MP, MR, SILENT, SLOTS
from motifgraph.covariance.model_odds import ModelOdds

# Cells with less posterior chance pass nothing on.
_NEGLIGIBLE = 1e-11


@helper
def _pass_down(
    g: ModelOdds,
    chart: Chart,
    out: Floats,
    posterior: Floats,
    n: int,
    slot: int,
    i: int,
    j: int,
    weight: float,
) -> None:
    """Hand the outside weight of a state at (i, j) to the cells that it leads to, and credit its residues."""
    if slot == SILENT:
        out[cell_at(chart.boxes, n, i, j), SILENT] += weight
        return
    for move in range(4):
        if can_move(chart, slot, i, j, move & 1, move >> 1):
            _hand_on(g, chart, out, posterior, n, slot, i, j, move & 1, move >> 1, weight)


@inline
def _hand_on(
    g: ModelOdds,
    chart: Chart,
    out: Floats,
    posterior: Floats,
    n: int,
    slot: int,
    i: int,
    j: int,
    left: int,
    right: int,
    weight: float,
) -> None:
    there = cell_at(chart.boxes, n, i + left, j - right)
    if chart.cells[there, slot]:
        weight *= emission(g, chart, n, slot, i, j, left, right)
        out[there, slot] += weight
        if left:
            posterior[np.uint64(i), np.uint64(place_of(g, n, slot, 0))] += weight * chart.cells[there, slot]
        if right:
            posterior[np.uint64(j - 1), np.uint64(place_of(g, n, slot, 1))] += (
                weight * chart.cells[there, slot]
            )


@helper
def _outside_node(
    g: ModelOdds, chart: Chart, out: Floats, posterior: Floats, ended: Floats, seen: Floats, n: int
) -> None:
    boxes, cells, t, main = chart.boxes, chart.cells, g.transitions[n].T, g.main[n]
    last, paired = len(chart.symbols), g.kinds[n + 1] == MATP
    has_left, has_right = g.outer[n + 1, 0] != g.inner[n + 1, 0], g.outer[n + 1, 1] != g.inner[n + 1, 1]
    inserts_left, inserts_right = g.singles[n, IL, MISSING] > 0, g.singles[n, IR, MISSING] > 0
    leaving = g.exits[n] * 2.0 ** -chart.scales[n] if g.local else 0.0
    shrink = 2.0 ** (chart.scales[n + 1] - chart.scales[n])
    for i in range(boxes[n, I_LOW], boxes[n, I_HIGH] + 1):
        for j in range(boxes[n, J_HIGH], max(i, boxes[n, J_LOW]) - 1, -1):
            here = cell_at(boxes, n, i, j)
            o = (out[here, 0], out[here, 1], out[here, 2], out[here, 3], out[here, 4], out[here, 5])
            chance = mix(cells, here, o, False)
            if chance < _NEGLIGIBLE:
                continue
            seen[i, g.inner[n, 0]] = max(seen[i, g.inner[n, 0]], chance)
            seen[j, g.inner[n, 1]] = max(seen[j, g.inner[n, 1]], chance)
            mp, ml, mr = (
                mix(t, MP, o, False) * shrink,
                mix(t, ML, o, False) * shrink,
                mix(t, MR, o, False) * shrink,
            )
            if i == 0 or j == last:
                _pass_down(g, chart, out, posterior, n + 1, MP, i, j, mp)
                _pass_down(g, chart, out, posterior, n + 1, ML, i, j, ml)
                _pass_down(g, chart, out, posterior, n + 1, MR, i, j, mr)
            else:
                if paired:
                    _hand_on(g, chart, out, posterior, n + 1, MP, i, j, 1, 1, mp)
                if has_left:
                    _hand_on(g, chart, out, posterior, n + 1, ML, i, j, 1, 0, ml)
                if has_right:
                    _hand_on(g, chart, out, posterior, n + 1, MR, i, j, 0, 1, mr)
            out[cell_at(boxes, n + 1, i, j), SILENT] += mix(t, SILENT, o, False) * shrink
            if inserts_left:
                _hand_on(g, chart, out, posterior, n, IL, i, j, 1, 0, mix(t, IL, o, False))
            if inserts_right:
                _hand_on(g, chart, out, posterior, n, IR, i, j, 0, 1, mix(t, IR, o, False))
            if leaving:
                chance = out[here, main] * leaving * local_end(chart, i, j)
                ended[i] += chance
                ended[j] -= chance


@helper
def _outside_bifurcation(chart: Chart, out: Floats, n: int, right: int) -> None:
    boxes, cells, left = chart.boxes, chart.cells, n + 1
    shrink = 2.0 ** (chart.scales[left] + chart.scales[right] - chart.scales[n])
    for i in range(boxes[n, I_LOW], boxes[n, I_HIGH] + 1):
        for j in range(max(i, boxes[n, J_LOW]), boxes[n, J_HIGH] + 1):
            here = cell_at(boxes, n, i, j)
            if out[here, SILENT] * cells[here, SILENT] >= _NEGLIGIBLE:
                for k in range(max(i, boxes[left, J_LOW]), min(j, boxes[left, J_HIGH]) + 1):
                    first, second = cell_at(boxes, left, i, k), cell_at(boxes, right, k, j)
                    out[first, SILENT] += out[here, SILENT] * shrink * cells[second, SILENT]
                    out[second, SILENT] += out[here, SILENT] * shrink * cells[first, SILENT]


@kernel
def fill_outside(
    g: ModelOdds, chart: Chart, out: Floats, posterior: Floats, ended: Floats, seen: Floats
) -> None:
    """From the outside weights of the root, divided by the total weight, the posterior chances that...

    posterior[p, place]: symbol p is emitted there; the running sum of ended[p]: it is in a local end;
    seen[p, gap]: the parse passes through the likeliest of the cells with that gap at boundary p.
    """
    boxes = chart.boxes
    for n in range(len(g.kinds)):
        if g.entries[n]:
            weight = g.entries[n] * 2.0 ** (chart.scales[n] - chart.scales[0])
            i_low, i_stop, j_low, j_stop = overlap(g, boxes, n)
            for i in range(i_low, i_stop):
                for j in range(max(i, j_low), j_stop):
                    here, entering = cell_at(boxes, 0, i, j), 0.0
                    for slot in range(SILENT, SLOTS):
                        entering += out[here, slot] * g.root_entries[slot]
                    if entering:
                        _pass_down(g, chart, out, posterior, n, g.main[n], i, j, entering * weight)
        if g.kinds[n] == BIF:
            _outside_bifurcation(chart, out, n, g.right_child[n])
        elif g.kinds[n] != END:
            _outside_node(g, chart, out, posterior, ended, seen, n)

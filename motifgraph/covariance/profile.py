"""The profile HMM that imitates a covariance model without its pairing, and the bands that it gives."""

from typing import NamedTuple

import numpy as np

from motifgraph.arrays import Floats, Ints
from motifgraph.covariance.alphabet import MISSING, SHARES, SYMBOLS
from motifgraph.covariance.grammar import Grammar
from motifgraph.covariance.model import CovarianceModel
from motifgraph.covariance.tree import BIF, END, IL, ML, MP, MR, SILENT
from motifgraph.jit import kernel

MATCH, INSERT, DELETE = range(3)
#: [side, split slot, match or delete]: what a state does to the column on each side.
_FATES = np.array([[[1, 0], [1, 0], [0, 1], [0, 1]], [[1, 0], [0, 1], [1, 0], [0, 1]]], float)


class Profile(NamedTuple):
    """Index g holds the match and delete states of column g - 1, and the insert state of gap g."""

    #: [gap, from, to]
    transitions: Floats
    #: [symbol, gap]: the odds of the match state.
    odds: Floats
    #: [gap]: the weights of jumping there from the first gap, and from there to the last.
    entries: Floats
    exits: Floats
    #: The local ends: [end, side] the gaps between which each skips, and [end] its weight.
    skips: Ints
    skip_weights: Floats
    extension: float


def column_chances(model: CovarianceModel) -> Floats:
    """[column, base]: what each consensus column emits."""
    tree, used = model.tree, model.occupancy
    chances = np.zeros((len(model), 4))
    for side, slot in enumerate((ML, MR)):
        mixed = used[:, MP, None] * model.pairs.sum(2 - side) + used[:, slot, None] * model.singles[:, slot]
        chances[tree.columns[tree.emits[:, side], side]] = mixed[tree.emits[:, side]] + 1e-12
    result: Floats = chances / chances.sum(1, keepdims=True)
    return result


def gap_transitions(model: CovarianceModel) -> Floats:
    """[gap, from, to], from the joint fate of each gap and of the columns on either side of it."""
    tree, t, used, passages = model.tree, model.transitions, model.occupancy, model.passages
    fates = np.tile([1.0, 0.0], (len(model) + 2, 1))
    for side in (0, 1):
        fates[tree.columns[tree.emits[:, side], side] + 1] = used[tree.emits[:, side]] @ _FATES[side]
    # The chance of each passage through a node that inserts on the left, and on the right.
    looping = t[:, :IL, IL] / (1 - t[:, IL, IL, None])
    reaching = (t[:, :IL, IL], t[:, :IL, IL + 1] + looping * t[:, IL, IL + 1, None])
    joint, again = np.zeros((len(model) + 1, 2, 2, 2)), np.zeros(len(model) + 1)
    for side in (0, 1):
        beyond = np.zeros((len(tree), IL, 2))
        for node in reversed(range(len(tree))):
            if tree.emits[node, side]:
                beyond[node] = _FATES[side]
            elif tree.kinds[node] in (BIF, END):
                beyond[node] = fates[tree.outer[node, side] + 1 - side]
            else:
                beyond[node] = passages[node, :IL] @ beyond[node + 1]
        nodes = np.flatnonzero(tree.inserts[:, side])
        gaps = tree.inner[nodes, side]
        near = np.where(tree.emits[nodes, side, None, None], _FATES[side], fates[gaps + side, None])
        inserting = reaching[side][nodes, :, None] * passages[nodes, None, IL + side]
        ways = np.stack([passages[nodes, :IL] - inserting, inserting], 1) @ beyond[nodes + 1, None]
        flow = np.einsum("ns,nsa,nisb->naib", used[nodes], near, ways)
        joint[gaps], again[gaps] = flow.swapaxes(1, 3) if side else flow, t[nodes, IL + side, IL + side]
    joint = np.maximum(joint, 0) + 1e-12
    result = np.zeros((len(joint), 3, 3))
    result[:, ::2, ::2], result[:, ::2, INSERT] = joint[:, :, 0], joint[:, :, 1].sum(2)
    result[:, INSERT, ::2] = joint[:, :, 1].sum(1)
    result /= result.sum(2, keepdims=True)
    result[:, INSERT] *= 1 - again[:, None]
    result[:, INSERT, INSERT] = again
    return result


def make_profile(model: CovarianceModel, grammar: Grammar) -> Profile:
    size, transitions = len(model) + 1, gap_transitions(model)
    odds = np.zeros((SYMBOLS, size))
    odds[:, 1:] = np.exp(SHARES @ np.log(column_chances(model) / model.null).T)
    odds[MISSING, 1:] = 1
    if not grammar.transitions[0, SILENT].any():
        transitions[[0, -1]] = [[1, 0, 0], [0, 0, 0], [0, 0, 0]]
        transitions[-1, DELETE, MATCH] = 1
    # One local start of the grammar is two jumps here, which share its cost generously.
    jumps = np.where(np.arange(len(grammar.kinds)) > 1, grammar.entries, 0) ** 0.8
    entries, exits = (np.bincount(grammar.outer[:, side], jumps, size).astype(float) for side in (0, 1))
    entries[0] = exits[-1] = 0
    ends = np.flatnonzero(grammar.exits)
    return Profile(
        transitions, odds, entries, exits, grammar.inner[ends], grammar.exits[ends], grammar.extension
    )


@kernel
def gap_posteriors(
    profile: Profile, symbols: Ints, starts: Floats, stops: Floats, least: float
) -> tuple[float, Floats]:
    """The Forward score in bits and, if it reaches `least`, [boundary, gap] the chance of being there.

    Boundary p lies before symbol p. A parse runs between any two, with weights `starts` and `stops`. The
    first and last boundaries stand for missing ends, in which any number of columns may pass.
    """
    t, odds, entries, exits, skips, skip_weights, extension = profile
    last, size, count = len(symbols), len(t), len(skips)
    first_row, last_row = (0 if starts[0] else 1), (last if stops[last] else last - 1)
    forward = np.empty((last + 1, size, 3))
    scales, jumps, skipping = np.zeros(last + 2), np.zeros(size), np.zeros(count)
    forward[0], forward[last] = 0.0, 0.0
    forward[0, :, MATCH] = starts[0]
    total, shrink = -np.inf, 1.0
    for p in range(1, last_row + 1):
        before, row, emitted = forward[p - 1], forward[p], odds[symbols[p - 1]]
        jumps[:] = 0
        for e in range(count):
            skipping[e] = (skipping[e] + skip_weights[e] * before[skips[e, 0], MATCH]) * extension * shrink
            jumps[skips[e, 1]] += skipping[e]
        arriving, deleting, leaving, origin, peak = 0.0, 0.0, 0.0, 0.0, 1e-300
        jumps[0] += starts[p] * 2.0 ** -scales[p]
        for g in range(size):
            m, i, d = before[g, MATCH] * shrink, before[g, INSERT] * shrink, before[g, DELETE] * shrink
            match = (
                arriving * emitted[g] + jumps[g] + entries[g] * origin + (leaving if g == size - 1 else 0.0)
            )
            insert = m * t[g, MATCH, INSERT] + i * t[g, INSERT, INSERT] + d * t[g, DELETE, INSERT]
            arriving = m * t[g, MATCH, MATCH] + i * t[g, INSERT, MATCH] + d * t[g, DELETE, MATCH]
            row[g, MATCH], row[g, INSERT], row[g, DELETE] = match, insert, deleting
            deleting = (
                match * t[g, MATCH, DELETE] + insert * t[g, INSERT, DELETE] + deleting * t[g, DELETE, DELETE]
            )
            if g == 0:
                origin = match + insert
            leaving += match * exits[g]
            peak = max(peak, match + insert)
        ending = 0.0
        if p == last:
            for g in range(size):
                ending += row[g, MATCH]
        else:
            for state in range(3):
                ending += row[size - 1, state] * (1 - t[size - 1, state, INSERT])
        if ending * stops[p] > 0:
            total = np.logaddexp2(total, np.log2(ending * stops[p]) + scales[p])
        step = np.log2(peak) if peak > 1e20 or 1e-300 < peak < 1e-20 else 0.0
        scales[p + 1], shrink = scales[p] + step, 2.0**-step
    if not total >= least:
        return total, np.zeros((0, size))

    chances = np.zeros((last + 1, size))
    after, row = np.zeros((size, 3)), np.zeros((size, 3))
    skipping[:] = 0
    scale, shrink = 0.0, 1.0
    for p in range(last_row, first_row - 1, -1):
        after, row = row, after
        emitted, stop = odds[symbols[min(p, last - 1)]], stops[p] * 2.0**-scale
        jumps[:] = 0
        for e in range(count):
            skipping[e] = (skipping[e] + after[skips[e, 1], MATCH]) * extension * shrink
            jumps[skips[e, 0]] += skip_weights[e] * skipping[e]
        matching, deleting, entering, final, peak = stop, stop, 0.0, 0.0, 1e-300
        weight = 2.0 ** min(scales[p] + scale - total, 900.0)
        for g in range(size - 1, -1, -1):
            inserting = after[g, INSERT] * shrink
            m = (
                t[g, MATCH, MATCH] * matching
                + t[g, MATCH, INSERT] * inserting
                + t[g, MATCH, DELETE] * deleting
            )
            i = (
                t[g, INSERT, MATCH] * matching
                + t[g, INSERT, INSERT] * inserting
                + t[g, INSERT, DELETE] * deleting
            )
            d = (
                t[g, DELETE, MATCH] * matching
                + t[g, DELETE, INSERT] * inserting
                + t[g, DELETE, DELETE] * deleting
            )
            m += jumps[g] + exits[g] * final
            if g == 0:
                m, i = m + entering, i + entering
            if p == last:
                m, i, d = stop, 0.0, 0.0
            elif p == 0:
                m = t[g, MATCH, MATCH] * matching if g < size - 1 else 0.0
            if g == size - 1:
                final = m
            entering += entries[g] * m
            row[g, MATCH], row[g, INSERT], row[g, DELETE] = m, i, d
            matching, deleting = after[g, MATCH] * shrink * emitted[g], d
            here = forward[p, g, MATCH] * m + forward[p, g, INSERT] * i + forward[p, g, DELETE] * d
            chances[p, g] = here * weight
            peak = max(peak, m + i)
        step = np.log2(peak) if peak > 1e20 or 1e-300 < peak < 1e-20 else 0.0
        scale, shrink = scale + step, 2.0**-step
    # Whichever column a partial parse starts or stops at, its outermost gap is in the missing end.
    chances[0, 0], chances[last, size - 1] = chances[0].sum(), chances[last].sum()
    return total, chances


@kernel
def bands_above(chances: Floats, threshold: float) -> Ints:
    """[gap, end]: the first and last boundary likelier than `threshold`, widened until a parse must exist."""
    rows, size = chances.shape
    low, high = np.full(size, rows), np.full(size, -1)
    for p in range(rows):
        for g in range(size):
            if chances[p, g] > threshold:
                low[g], high[g] = min(low[g], p), p
    for g in (0, size - 1):
        # The likeliest start and stop, and room for the outermost columns, which a hit cannot delete.
        best = 0
        for p in range(rows):
            if chances[p, g] > chances[best, g]:
                best = p
        for step in range(2):
            gap, p = (g - step, max(best - step, 0)) if g else (step, min(best + step, rows - 1))
            low[gap], high[gap] = min(low[gap], p), max(high[gap], p)
    bands = np.empty((size, 2), np.int64)
    for g in range(size - 2, -1, -1):
        low[g] = min(low[g], low[g + 1])
    for g in range(size):
        high[g] = max(high[g], low[g], high[max(g - 1, 0)], low[min(g + 1, size - 1)] - 1)
        bands[g, 0], bands[g, 1] = low[g], high[g]
    return bands

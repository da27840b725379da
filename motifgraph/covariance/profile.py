"""The profile HMM that imitates a covariance model without its pairing."""

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.alphabet import IUPAC_CODES, MISSING, SHARES
from motifgraph.covariance.covariance_model import CovarianceModel
from motifgraph.covariance.guide_tree import BIF, END, IL, ML, MP, MR, SILENT
from motifgraph.covariance.model_odds import ModelOdds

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


def make_profile(model: CovarianceModel, grammar: ModelOdds) -> Profile:
    size, transitions = len(model) + 1, gap_transitions(model)
    odds = np.zeros((IUPAC_CODES, size))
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

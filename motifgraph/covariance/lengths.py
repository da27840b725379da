"""How long a stretch each state generates, and the bands that follow (Nawrocki and Eddy 2007)."""

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.covariance.guide_tree import BIF, END, IL, IR, SILENT, SLOTS, GuideTree

#: The share of a model's sequences that may be longer than its window.
WINDOW_LOSS = 1e-7
_EMITTED = (2, 1, 1, 0)
_LONGEST = 1 << 16


def length_distributions(tree: GuideTree, transitions: Floats, size: int) -> Floats:
    """[node, slot, length]: the chance that a state and all below it emit so many residues."""
    chances = np.zeros((len(tree), SLOTS, size))
    for node in reversed(range(len(tree))):
        own, t = chances[node], transitions[node]
        if tree.kinds[node] == END:
            own[SILENT, 0] = 1
        elif tree.kinds[node] == BIF:
            own[SILENT] = np.convolve(*chances[[node + 1, tree.right_child[node]], SILENT])[:size]
        else:
            onward = t[:, :IL] @ chances[node + 1, :IL]
            for slot in (IR, IL):
                if tree.states[node, slot]:
                    own[slot, 1:] = _loop(onward[slot, :-1], t[slot, slot])
                    onward += t[:, slot, None] * own[slot]
            for slot, emitted in enumerate(_EMITTED):
                own[slot, emitted:] = onward[slot, : size - emitted]
    return chances


def _loop(values: Floats, again: float) -> Floats:
    """Convolve with a geometric series, doubling the number of its terms in each step."""
    values, step = values.copy(), 1
    while step < len(values) and again > 1e-20:
        values[step:] += again * values[:-step]
        again, step = again * again, 2 * step
    return values


def length_bands(tree: GuideTree, transitions: Floats, losses: tuple[float, ...]) -> Ints:
    """[loss, node, slot, end]: the range of lengths that leaves out so much probability on each side."""
    size = tree.length + 400
    while True:
        chances = length_distributions(tree, transitions, size)
        if chances[0, SILENT, -20:].sum() < min(losses) / 10 or size * max(len(tree), 400) > 400 * _LONGEST:
            break
        size += size // 2
    bands = np.zeros((len(losses), len(tree), SLOTS, 2), np.int64)
    for node, own in enumerate(chances):
        below, above = own.cumsum(1), own[:, ::-1].cumsum(1)
        for index, loss in enumerate(losses):
            bands[index, node, :, 0] = (below > loss).argmax(1)
            bands[index, node, :, 1] = size - 1 - (above > loss).argmax(1)
    return bands * tree.states[:, :, None]

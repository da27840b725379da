"""E-values: how many placements would score as well in a random sequence of the same length and composition.

The tail is far too thin to reach with random sequences. So sequences are drawn from the module itself, and
weighted by how much rarer they are by chance.
"""

import math

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph.alphabet import MODULE_GAP
from motifgraph.modules.rmdetect.bayesian_network import COMPLEMENTARY, Module

_SAMPLES = 5000


class ScoreTail:
    def __init__(self, module: Module) -> None:
        self._module, random = module, np.random.default_rng(0)
        rows, drawn = np.zeros((_SAMPLES, len(module)), np.int64), np.zeros(_SAMPLES)
        for node in module.order:
            first, second = module.parents[node]
            chances = module.tables[node, rows[:, first], rows[:, second]]
            chances /= chances.sum(axis=1, keepdims=True)
            variates = random.random((_SAMPLES, 1)) * (1 - 1e-9)
            rows[:, node] = (chances.cumsum(axis=1)[:, :-1] < variates).sum(axis=1)
            drawn += np.log2(chances[np.arange(_SAMPLES), rows[:, node]])
        kept = np.ones(_SAMPLES, bool)
        for i, j in module.required:
            kept &= COMPLEMENTARY[rows[:, i], rows[:, j]]
        rows, self._drawn = rows[kept], drawn[kept]
        bases = rows[..., None] == np.arange(MODULE_GAP)
        self._counts = bases.sum(axis=1).astype(float)
        self._scored_counts = bases[:, ~module.is_background].sum(axis=1).astype(float)
        self._even_scores = module.scores(rows, np.full(4, 0.25))

    def chance(self, score: float, composition: Floats) -> float:
        """That random bases at given strand starts score at least this, summed over the choices of gaps."""
        bits = np.log2(composition)
        reached = self._even_scores - self._scored_counts @ (bits + 2) >= score - 1e-6
        total = np.exp2(self._counts[reached] @ bits - self._drawn[reached]).sum() / _SAMPLES
        # Beyond the best sample, the weight that one more would have.
        return float(total) or 2.0**-score / _SAMPLES

    def placements(self, length: int, window: int, step: int) -> float:
        """How many sets of strand starts the windows of a sequence hold."""
        module = self._module
        count = len(module.strands)
        taken = len(module) - int(module.may_be_gap.sum()) + module.separation * (count - 1)

        def within(size: int) -> float:
            return math.perm(max(size - taken + count, 0), count) / (1 + module.symmetric)

        later = max(length - window, 0) / step
        return within(min(length, window)) + later * (within(window) - within(window - step))

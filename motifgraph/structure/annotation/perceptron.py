"""The last step of a classifier: a network with one hidden layer that weighs measured margins."""

import functools
import json
from typing import Any, NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph.data import DATA

ABSENT, NEAR, TRUE = range(3)


class Perceptron(NamedTuple):
    #: (features + 1, hidden) and (hidden + 1, 3). The last row of each is the bias.
    hidden: Floats
    output: Floats

    def probabilities(self, features: Floats) -> Floats:
        """(3, n): absent, near and true, for (features, n)."""
        hidden = np.maximum(self.hidden[:-1].T @ features + self.hidden[-1][:, None], 0)
        logits = self.output[:-1].T @ hidden + self.output[-1][:, None]
        weights: Floats = np.exp(logits - logits.max(axis=0))
        weights /= weights.sum(axis=0)
        return weights


@functools.cache
def bundled_parameters() -> dict[str, Any]:
    parameters: dict[str, Any] = json.loads((DATA / "annotation.json").read_text("utf-8"))
    return parameters


def load_perceptron(layers: dict[str, list[list[float]]]) -> Perceptron:
    return Perceptron(np.array(layers["hidden"], np.float32), np.array(layers["output"], np.float32))


def soften(margins: Floats) -> Floats:
    """Keep small margins sharp and large ones small."""
    softened: Floats = np.arcsinh(6 * margins)
    return softened

"""Dirichlet priors: mixtures for emissions, and one for each kind of transition. `fitting/` fits them."""

import functools
import json
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph.covariance.guide_tree import NODE_NAMES, SLOTS, STATE_NAMES
from motifgraph.data import DATA

PRIORS_FILE = DATA / "covariance_priors.json"


def log_gamma(x: Floats) -> Floats:
    """Stirling's series, four steps up the recurrence; good to 1e-8."""
    z = x + 4
    series = (1 / 12 - (1 / 360 - 1 / (1260 * z * z)) / (z * z)) / z
    result: Floats = (
        (z - 0.5) * np.log(z) - z + series + np.log(np.sqrt(2 * np.pi) / (x * (x + 1) * (x + 2) * (x + 3)))
    )
    return result


class Mixture(NamedTuple):
    weights: Floats
    #: [component, outcome]
    alphas: Floats

    def memberships(self, counts: Floats) -> Floats:
        """[row, component]: the chance that each component gave a row of counts."""

        def log_beta(alphas: Floats) -> Floats:
            result: Floats = log_gamma(alphas).sum(-1) - log_gamma(alphas.sum(-1))
            return result

        logs = np.log(self.weights) + log_beta(counts[:, None] + self.alphas) - log_beta(self.alphas)
        chances = np.exp(logs - logs.max(1, keepdims=True))
        result: Floats = chances / chances.sum(1, keepdims=True)
        return result

    def estimate(self, counts: Floats) -> Floats:
        """[row, outcome]: the posterior mean probabilities."""
        shares = self.memberships(counts) / (counts.sum(1, keepdims=True) + self.alphas.sum(1))
        result: Floats = counts * shares.sum(1, keepdims=True) + shares @ self.alphas
        return result


class Priors(NamedTuple):
    pairs: Mixture
    singles: Mixture
    #: [kind of node, kind of the next node, slot, target]
    transitions: Floats


@functools.cache
def bundled_priors() -> Priors:
    entries = json.loads(PRIORS_FILE.read_text("utf-8"))
    pairs, singles = (
        Mixture(*(np.array(entries.pop(f"{name}_{part}")) for part in Mixture._fields))
        for name in ("pair", "single")
    )
    transitions = np.zeros((len(NODE_NAMES), len(NODE_NAMES), SLOTS, SLOTS))
    for key, alphas in entries.items():
        node, state, following = key.split()
        kind = NODE_NAMES.index(node)
        transitions[kind, NODE_NAMES.index(following), STATE_NAMES[kind].index(state)] = alphas
    return Priors(pairs, singles, transitions)

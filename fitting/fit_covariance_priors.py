"""Fit the Dirichlet priors of covariance models to Rfam seed alignments, by maximum likelihood.

python -m fitting.fit_covariance_priors
"""

import json

import numpy as np

from fitting.reference_data import reference_folder
from motifgraph.alignments import read_alignment
from motifgraph.alphabet import encode_rows
from motifgraph.covariance.building import counting
from motifgraph.covariance.building.from_alignment import match_counts
from motifgraph.covariance.building.priors import PRIORS_FILE, Mixture, Priors, log_gamma
from motifgraph.covariance.guide_tree import (
    BEGL,
    BEGR,
    BIF,
    END,
    MATL,
    MATP,
    MATR,
    NODE_NAMES,
    ROOT,
    SLOTS,
    STATE_NAMES,
    GuideTree,
)

# The rows of a seed are related, so none counts as more than this many independent ones.
MOST_ROWS = 30
COMPONENTS = 8
# A weak gamma prior on each parameter, which decides only where there are hardly any counts.
SHAPE, RATE = 0.2, 0.1


def family_counts(alignment):
    codes = encode_rows(alignment.rows)
    weights = counting.sequence_weights(codes)
    consensus = counting.consensus_columns(codes, weights)
    tree = GuideTree.from_pairs(counting.consensus_pairs(alignment.partner(), consensus))
    return tree, counting.count_parses(tree, codes, consensus, weights * min(1, MOST_ROWS / len(codes)))


def digamma(x):
    return (log_gamma(x * 1.0001) - log_gamma(x * 0.9999)) / (0.0002 * x)


def improve(alphas, counts, shares):
    """One step of Minka's fixed-point iteration, for [component, outcome] with [row, component] shares."""
    gain = np.einsum("rk,rko->ko", shares, digamma(counts[:, None] + alphas) - digamma(alphas))
    totals = alphas.sum(1)
    cost = (shares * (digamma(counts.sum(1, keepdims=True) + totals) - digamma(totals))).sum(0)
    return (alphas * gain + SHAPE) / (cost[:, None] + RATE)


def fit_mixture(counts, steps):
    """Expectation maximisation, from a component for each of the commonest outcomes and some broad ones."""
    mean = counts.sum(0) / counts.sum()
    alphas = np.outer(np.geomspace(0.5, 20, COMPONENTS), mean) + 0.02
    alphas[np.arange(4), np.argsort(-mean)[:4]] += 4
    mixture = Mixture(np.full(COMPONENTS, 1 / COMPONENTS), alphas)
    for _ in range(steps):
        shares = mixture.memberships(counts)
        mixture = Mixture(shares.mean(0) + 1e-4, improve(mixture.alphas, counts, shares))
    return mixture


def fit_priors(families, steps=150):
    """`families` are results of `family_counts`."""
    pairs, singles = map(np.vstack, zip(*(match_counts(tree.kinds, counts) for tree, counts in families)))
    kinds = np.concatenate([tree.kinds for tree, _ in families])
    observed = np.concatenate([counts.transitions for _, counts in families])
    transitions = np.zeros((END + 1, END + 1, SLOTS, SLOTS))
    for kind in (ROOT, MATP, MATL, MATR, BEGL, BEGR):
        for following in (MATP, MATL, MATR, BIF, END):
            links = GuideTree(np.array([kind, following])).links[0]
            alike = observed[(kinds == kind) & (np.roll(kinds, -1) == following)]
            for slot in np.flatnonzero(links.any(1)):
                counts = alike[alike[:, slot].any(1), slot][:, links[slot]]
                alphas = np.ones((1, links[slot].sum()))
                for _ in range(steps):
                    alphas = improve(alphas, counts, np.ones((len(counts), 1)))
                transitions[kind, following, slot, links[slot]] = alphas[0]
    return Priors(fit_mixture(pairs, steps), fit_mixture(singles, steps), transitions)


def format_priors(priors):
    def rounded(values):
        return np.round(values, 5).tolist()

    entries = {
        f"{name}_{part}": rounded(values)
        for name, mixture in (("pair", priors.pairs), ("single", priors.singles))
        for part, values in mixture._asdict().items()
    }
    for kind, following, slot in np.argwhere(priors.transitions.any(3)).tolist():
        key = f"{NODE_NAMES[kind]} {STATE_NAMES[kind][slot]} {NODE_NAMES[following]}"
        entries[key] = rounded(priors.transitions[kind, following, slot])
    return "{\n" + ",\n".join(f'"{key}": {json.dumps(value)}' for key, value in entries.items()) + "\n}\n"


def main():
    seeds = sorted((reference_folder() / "families" / "seeds").glob("*.sto"))
    PRIORS_FILE.write_text(format_priors(fit_priors([family_counts(read_alignment(seed)) for seed in seeds])))


if __name__ == "__main__":
    main()

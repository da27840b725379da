"""Every parse of a sequence by a covariance model, one at a time, and small random models to try it on."""

from dataclasses import replace

import numpy as np

from motifgraph.covariance.covariance_model import CovarianceModel
from motifgraph.covariance.guide_tree import (
    BEGL,
    BEGR,
    BIF,
    END,
    IL,
    IR,
    MAIN_SLOT,
    ML,
    MP,
    MR,
    SILENT,
    GuideTree,
)
from motifgraph.graph.formats.dot_bracket import parse_brackets


def random_model(structure, seed):
    random, tree = np.random.default_rng(seed), GuideTree.from_pairs(np.array(parse_brackets(structure)))
    transitions = random.uniform(0.1, 1, tree.links.shape) * tree.open_links
    transitions /= np.maximum(transitions.sum(2, keepdims=True), 1e-9)
    pairs = random.dirichlet(np.ones(16), len(tree)).reshape(-1, 4, 4) * tree.states[:, MP, None, None]
    singles = random.dirichlet(np.ones(4), tree.states.shape) * tree.states[:, :, None]
    singles[:, [MP, SILENT]] = 0
    return replace(CovarianceModel("tiny", tree, transitions, pairs, singles, 40), entry=0.3, exit=0.4)


def parses(model, bases, local=False):
    """(odds, the place of each residue) of each parse. Local ones start and end as hits do."""
    tree, kinds = model.tree, model.tree.kinds
    emitting = tree.emits.any(1)
    starts = [n for n in range(2, len(tree)) if emitting[n] or kinds[n] == BIF]
    stops = [
        n for n in range(len(tree) - 1) if (emitting[n] or kinds[n] in (BEGL, BEGR)) and kinds[n + 1] != END
    ]

    def below(n, slot, x):
        if kinds[n] == END:
            yield from [] if x else [(1.0, [])]
        elif kinds[n] == BIF:
            for cut in range(len(x) + 1):
                for a, first in below(n + 1, SILENT, x[:cut]):
                    for b, second in below(tree.right_child[n], SILENT, x[cut:]):
                        yield a * b, first + second
        elif len(x) >= (left := int(slot in (MP, ML, IL))) + (right := int(slot in (MP, MR, IR))):
            odds = 16 * model.pairs[n, x[0], x[-1]] if slot == MP else 1.0
            odds *= 4 * model.singles[n, slot, x[0] if left else x[-1]] if left != right else 1
            before, after = (2 * tree.inner[n] if slot >= IL else 2 * tree.columns[n] + 1).tolist()
            rest = x[left : len(x) - right]
            ending = model.exit / len(stops) if local and n in stops and slot == MAIN_SLOT[kinds[n]] else 0
            if ending:
                skipped = [2 * tree.inner[n, 0]] * len(rest)
                yield (
                    odds * ending * model.extension ** len(rest),
                    [before] * left + skipped + [after] * right,
                )
            for target in np.flatnonzero(model.transitions[n, slot]):
                step = odds * model.transitions[n, slot, target] / (1 + ending)
                for weight, places in below(n + (target < IL), target, rest):
                    yield step * weight, [before] * left + places + [after] * right

    if not local:
        return list(below(0, SILENT, list(bases)))
    entries = {1: 1 - model.entry} | {n: model.entry / len(starts) for n in starts}
    return [
        (entry * w, places)
        for n, entry in entries.items()
        for w, places in below(n, MAIN_SLOT[kinds[n]], list(bases))
    ]

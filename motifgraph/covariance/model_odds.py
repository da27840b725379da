"""A model as the kernels take it: odds against the null, in one of its modes."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import inline
from motifgraph.alphabet import MISSING, SHARES
from motifgraph.covariance.covariance_model import CovarianceModel
from motifgraph.covariance.guide_tree import BEGL, BEGR, BIF, END, IL, IR, MAIN_SLOT, ML, MR, SILENT, SLOTS

Purpose: TypeAlias = Literal["align", "search"]


class ModelOdds(NamedTuple):
    kinds: Ints
    right_child: Ints
    #: [node, side], as in `GuideTree`.
    outer: Ints
    inner: Ints
    transitions: Floats
    #: [node, left symbol, right symbol]
    pairs: Floats
    #: [node, slot, symbol]
    singles: Floats
    #: The slot of each node by which local parses enter and leave.
    main: Ints
    #: [node]: the chance of starting there, and [slot]: the weight of doing so from each state of the root.
    entries: Floats
    root_entries: Floats
    #: [node]: the chance of a local end after the node's main state.
    exits: Floats
    extension: float
    local: bool

    def flattened(self, power: float) -> "ModelOdds":
        """With every weight raised to a power."""
        names = ("transitions", "pairs", "singles", "entries", "root_entries", "exits", "extension")
        return self._replace(**{name: getattr(self, name) ** power for name in names})


def make_grammar(model: CovarianceModel, local: bool, purpose: Purpose = "align") -> ModelOdds:
    """A hit has no flanks, so in a search the root of a local model leads only to local starts."""
    tree, transitions = model.tree, model.transitions.copy()
    nodes, main = np.arange(len(tree)), MAIN_SLOT[tree.kinds]
    entries, exits, root_entries = np.zeros(len(tree)), np.zeros(len(tree)), np.zeros(SLOTS)
    if local:
        starts = (tree.emits.any(1) | (tree.kinds == BIF)) & (nodes > 1)
        stops = (tree.emits.any(1) | np.isin(tree.kinds, (BEGL, BEGR))) & (np.roll(tree.kinds, -1) != END)
        entries[starts] = model.entry / max(starts.sum(), 1)
        exits[stops] = model.exit / max(stops.sum(), 1)
        transitions[nodes, main] /= 1 + exits[:, None]
        if purpose == "search":
            transitions[0], entries[1], root_entries[SILENT] = 0, 1 - model.entry, 1
        else:
            root_entries = transitions[0, :, :IL].sum(1)
            transitions[0, :, :IL] *= 1 - model.entry
    pairs, singles = _odds(model)
    return ModelOdds(
        tree.kinds,
        tree.right_child,
        tree.outer,
        tree.inner,
        transitions,
        np.ascontiguousarray(pairs),
        np.ascontiguousarray(singles),
        main,
        entries,
        root_entries,
        exits,
        float(model.extension),
        bool(local),
    )


def _odds(model: CovarianceModel) -> tuple[Floats, Floats]:
    """An IUPAC code gets the mean of its bases' scores, and a missing residue the sum of their chances."""
    null, tree = model.null, model.tree

    def by_symbol(odds: Floats) -> Floats:
        result: Floats = np.exp(np.log(np.maximum(odds, 1e-300)) @ SHARES.T)
        result[..., :4] = odds
        result[..., MISSING] = odds @ null
        return result

    singles = by_symbol(model.singles / null)
    pairs = by_symbol(by_symbol(model.pairs / np.outer(null, null)).swapaxes(1, 2)).swapaxes(1, 2)
    # Nothing is inserted in a missing stretch, so each of its columns is spared the cost of not inserting.
    spared = 1 / np.maximum(
        1 - np.einsum("ns,nst->nt", model.occupancy, model.transitions[:, :IL, IL:]), 0.05
    )
    singles[:, ML, MISSING] *= spared[:, 0]
    singles[:, MR, MISSING] *= spared[:, 1]
    pairs[:, MISSING] *= spared[:, :1]
    pairs[:, :, MISSING] *= spared[:, 1:]
    singles[:, [IL, IR]] *= tree.inserts[:, :, None]
    return pairs, singles


@inline
def combine(a: float, b: float, best: bool) -> float:
    """Two alternatives, for the best parse or for the sum of all."""
    return max(a, b) if best else a + b

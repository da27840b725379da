"""How close a model is to a reference: RMSD, and interaction network fidelity (Parisien et al. 2009)."""

import math
from typing import NamedTuple

import numpy as np

from motifgraph.arrays import Ints
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.geometry import FIRST_BASE_SLOT
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.superposition import superpose


class Scores(NamedTuple):
    """Over the nucleotides that both structures have."""

    #: In angstroms, over the heavy atoms that both have.
    rmsd: float
    #: The geometric mean of precision and recall, with exact labels; 1 where neither has any. For canonical
    #: pairs, other pairs, stacks, and all three together.
    inf_wc: float
    inf_nwc: float
    inf_stack: float
    inf_all: float


def score_model(reference: InteractionGraph, model: InteractionGraph, partner: Ints) -> Scores:
    """`partner` gives each reference nucleotide's index in the model, or -1."""
    own = np.flatnonzero(partner >= 0)
    fixed, moving = reference.coordinates.atoms[own], model.coordinates.atoms[partner[own]]
    shared = np.isfinite(fixed[..., 0] + moving[..., 0])
    shared[reference.bases[own] != model.bases[partner[own]], FIRST_BASE_SLOT:] = False
    if not shared.any():
        raise InputError(f"has no atom in common with {reference.name}")
    in_reference = np.full(len(model), -1)
    in_reference[partner[own]] = own
    expected = _by_class(reference, np.where(partner >= 0, np.arange(len(reference)), -1), len(reference))
    found = _by_class(model, in_reference, len(reference))
    rmsd = superpose(fixed[shared], moving[shared]).rmsd
    return Scores(round(rmsd, 3), *map(_fidelity, expected, found))


def _by_class(graph: InteractionGraph, numbers: Ints, size: int) -> list[set[int]]:
    i, j = numbers[graph.source], numbers[graph.target]
    low, high = np.minimum(i, j), np.maximum(i, j)
    keys = (low * size + high) * len(labels.NAMES) + np.where(i < j, graph.label, labels.REVERSE[graph.label])
    pairs, stacks = labels.IS_PAIR[graph.label], labels.IS_STACK[graph.label]
    return [
        set(keys[chosen & (low >= 0)].tolist())
        for chosen in (graph.canonical, pairs & ~graph.canonical, stacks, pairs | stacks)
    ]


def _fidelity(expected: set[int], found: set[int]) -> float:
    if not expected or not found:
        return float(expected == found)
    return round(len(expected & found) / math.sqrt(len(expected) * len(found)), 4)

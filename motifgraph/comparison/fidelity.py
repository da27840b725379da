"""How close a model is to a reference: RMSD, and interaction network fidelity (Parisien et al. 2009)."""

import math
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.coordinates import FIRST_BASE_SLOT
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.geometry.superposition import superpose

#: A missing base is charged with as many false interactions of each class as a misplaced one can make.
#: Otherwise a model would gain precision by dropping the nucleotides that it has placed wrongly.
_CHARGES = (1, 2, 4, 5)


class Scores(NamedTuple):
    """How close a model is to a reference as a whole.

    Interaction network fidelity (Parisien et al. 2009) is the geometric mean of precision and recall, from 0
    to 1, with exact labels. It is None if the reference has none of the class, or the model has no bases.

    Attributes
    ----------
    rmsd
        In angstroms, over the heavy atoms that both structures have.
    inf_wc, inf_nwc, inf_stack, inf_all
        The fidelity of canonical pairs, of other pairs, of stacks, and of all three together.

    Examples
    --------
    >>> scores = mg.compare("structures/1ehz.cif.gz", "structures/6tna.cif.gz")[0].scores
    >>> round(scores.rmsd, 1), round(scores.inf_all, 1)
    (1.1, 1.0)
    """

    rmsd: float
    inf_wc: float | None
    inf_nwc: float | None
    inf_stack: float | None
    inf_all: float | None


def has_base(graph: InteractionGraph) -> Bools:
    """Per nucleotide: it has the atoms for a base frame, without which it makes no pair or stack."""
    return np.isfinite(graph.coordinates.centres[:, 0])


def shared_atoms(reference: InteractionGraph, model: InteractionGraph, partner: Ints) -> Bools:
    """Which of the reference's atoms the model has. Where their bases differ, only the backbone can be."""
    shared: Bools = np.isfinite(reference.coordinates.atoms[..., 0] + model.coordinates.atoms[partner, :, 0])
    shared[partner < 0] = False
    shared[reference.bases != model.bases[partner], FIRST_BASE_SLOT:] = False
    return shared


def score_model(
    reference: InteractionGraph,
    model: InteractionGraph,
    partner: Ints,
    *,
    spare: Bools | None = None,
    mirrored: Bools | None = None,
) -> Scores:
    """`partner` gives each reference nucleotide's index in the model, or -1.

    Nucleotides of the reference that are `spare` do not count. Any other that the model lacks counts against
    it, and so does every interaction of one that it has `mirrored`.
    """
    shared = shared_atoms(reference, model, partner)
    if not shared.any():
        raise InputError(f"has no atom in common with {reference.name}")
    rmsd = superpose(reference.coordinates.atoms[shared], model.coordinates.atoms[partner][shared]).rmsd
    size, counted = len(reference), has_base(reference) & (True if spare is None else ~spare)
    own = np.flatnonzero(counted & (partner >= 0) & has_base(model)[partner])
    if not own.size:
        return Scores(round(rmsd, 3), None, None, None, None)
    # A mirrored nucleotide gets a number of its own, so that none of its interactions is the reference's.
    in_reference = np.full(len(model), -1)
    in_reference[partner[own]] = own if mirrored is None else own + size * mirrored[own]
    expected = _by_class(reference, np.where(counted, np.arange(size), -1), 2 * size)
    found = _by_class(model, in_reference, 2 * size)
    charges = [charge * (int(counted.sum()) - len(own)) for charge in _CHARGES]
    return Scores(round(rmsd, 3), *map(_fidelity, expected, found, charges))


def _by_class(graph: InteractionGraph, numbers: Ints, size: int) -> list[set[int]]:
    i, j = numbers[graph.source], numbers[graph.target]
    low, high = np.minimum(i, j), np.maximum(i, j)
    keys = (low * size + high) * len(labels.NAMES) + np.where(i < j, graph.label, labels.REVERSE[graph.label])
    pairs, stacks = labels.IS_PAIR[graph.label], labels.IS_STACK[graph.label]
    return [
        set(keys[chosen & (low >= 0)].tolist())
        for chosen in (graph.canonical, pairs & ~graph.canonical, stacks, pairs | stacks)
    ]


def _fidelity(expected: set[int], found: set[int], charge: int) -> float | None:
    if not expected:
        return None
    return round(len(expected & found) / math.sqrt(len(expected) * max(len(found) + charge, 1)), 4)

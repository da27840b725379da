"""The free energy of a given structure, loop by loop."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Unpack

import numpy as np

from motifgraph._kernels.algebra import from_log, log_of, settled, times
from motifgraph._kernels.arrays import Array, Floats, Ints
from motifgraph._kernels.jit import kernel
from motifgraph._kernels.lanes import at, put
from motifgraph.errors import InputError
from motifgraph.folding.kernels.loop_weights import hairpin, interior, multiloop_closing, probed_stack, stem
from motifgraph.folding.minimum import Fold
from motifgraph.folding.model import EXTERIOR, LONGEST_LOOP, MULTI, Algebra, extrapolation, loop_weights
from motifgraph.folding.problem import Conditions, FoldingProblem
from motifgraph.sequences import Record

_KINDS = ("exterior", "hairpin", "stack", "bulge", "interior", "multiloop")
_EXTERIOR, _HAIRPIN, _STACK, _BULGE, _INTERIOR, _MULTILOOP = range(6)


class LoopEnergy(NamedTuple):
    #: exterior, hairpin, stack, bulge, interior or multiloop.
    kind: str
    #: The pair that closes it, from 0. For the exterior loop, the first and last base.
    start: int
    end: int
    #: In kcal/mol, with the bonus of that pair.
    energy: float


@dataclass(frozen=True)
class Evaluation(Fold):
    #: The exterior loop, and then the others from 5' to 3'.
    loops: tuple[LoopEnergy, ...]


def evaluate(sequence: str | Record, structure: str, **conditions: Unpack[Conditions]) -> Evaluation:
    """The energy of a structure in dot-bracket notation. Its interior loops may be of any size."""
    problem = FoldingProblem(sequence, **conditions)
    partner = problem.parse(structure)
    if (position := problem.violation(partner)) is not None:
        raise InputError(f"the structure breaks the constraint at position {position + 1}")
    kinds, energies = score_loops(problem, partner, Algebra.ENERGY)
    starts = [0, *np.flatnonzero(partner > np.arange(len(partner))).tolist()]
    ends = [problem.length - 1, *partner[starts[1:]].tolist()]
    loops = tuple(map(LoopEnergy, map(_KINDS.__getitem__, kinds), starts, ends, energies.round(2).tolist()))
    return Evaluation(problem.id, problem.sequence, structure, round(float(energies.sum()), 2) + 0.0, loops)


def score_loops(problem: FoldingProblem, partner: Ints, algebra: Algebra) -> tuple[Ints, Floats]:
    """The kind of each loop, and its energy in kcal/mol, by one of the integer algebras."""
    model, first = problem.model, np.flatnonzero(partner > np.arange(len(partner)))
    kinds, sizes = np.empty((2, len(first) + 1), np.int64)
    weights = np.empty(len(kinds), algebra.dtype)
    record = loop_weights(model, algebra)
    probing = weights[:0] if problem.probing is None else algebra.weigh(problem.probing, model)
    padded = np.concatenate([[problem.length], partner]) + 1
    if not _score(record, problem.sites, probing, padded, kinds, sizes, weights):
        raise InputError(f"a hairpin loop is longer than the limit of {LONGEST_LOOP - 1:,} bases")
    energies = np.where(weights == record["zero"], math.inf, weights * algebra.unit(model))
    energies += extrapolation(model, sizes, algebra is Algebra.ENERGY or not model.smooth)
    if problem.bonus is not None:
        _, rows, listed = np.intersect1d(problem.cell(first, partner[first]), problem.bonus[0], True, True)
        energies[rows + 1] += problem.bonus[1][listed]
    return kinds, energies


@kernel
def _score(
    weights: Array, sites: Array, probing: Array, partner: Ints, kinds: Ints, sizes: Ints, out: Array
) -> bool:
    """`partner` counts from 1, with 0 for none. Position 0 closes the exterior loop."""
    w, count = at(weights, 0), 0
    for i in range(partner.size):
        j = at(partner, i)
        if j <= i:
            continue
        stems, branches, unpaired, left, size, p = w.one, 0, 0, 0, 0, i + 1
        while p < j:
            if at(partner, p):
                stems = times(stems, stem(w, sites, p, at(partner, p), MULTI if i else EXTERIOR))
                branches, left, p = branches + 1, unpaired, at(partner, p)
            else:
                unpaired += 1
            p += 1
        if i == 0:
            kind, weight = _EXTERIOR, stems
        elif branches == 0:
            if unpaired >= LONGEST_LOOP:
                return False
            kind, weight = _HAIRPIN, hairpin(w, sites, i, j)
        elif branches > 1:
            stems = times(stems, from_log(log_of(w.unpaired) * unpaired, stems))
            kind, weight = _MULTILOOP, times(stems, multiloop_closing(w, sites, i, j))
        elif unpaired == 0:
            kind, weight = _STACK, probed_stack(w, sites, probing, i, j)
        else:
            kind, size = _INTERIOR if 0 < left < unpaired else _BULGE, unpaired
            weight = interior(w, sites, i, j, left, unpaired - left)
        put(kinds, count, kind)
        put(sizes, count, size)
        put(out, count, settled(weight))
        count += 1
    return True

"""A structure with its free energy, and that energy loop by loop."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Unpack

import numpy as np

from motifgraph._kernels.algebra import from_log, log_of, settled, times
from motifgraph._kernels.arrays import Array, Floats, Ints
from motifgraph._kernels.jit import kernel
from motifgraph._kernels.lanes import at, put
from motifgraph.errors import InputError
from motifgraph.folding.conditions import Conditions
from motifgraph.folding.kernels.loop_weights import hairpin, interior, multiloop_closing, probed_stack, stem
from motifgraph.folding.model import EXTERIOR, LONGEST_LOOP, MULTI, Algebra, extrapolation, loop_weights
from motifgraph.folding.problem import FoldingProblem
from motifgraph.folding.restraints import parse_nested
from motifgraph.sequences import Record
from motifgraph.tables import Table

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph

_KINDS = ("exterior", "hairpin", "stack", "bulge", "interior", "multiloop")
_EXTERIOR, _HAIRPIN, _STACK, _BULGE, _INTERIOR, _MULTILOOP = range(6)


@dataclass(frozen=True)
class Fold:
    """A secondary structure and its free energy.

    Attributes
    ----------
    id, sequence
        The name and the bases, in upper case with U for T.
    structure
        In dot-bracket notation.
    energy
        In kcal/mol, with any bonuses and SHAPE terms.

    Examples
    --------
    >>> found = mg.fold("GGGAAACCC")
    >>> found.partner.tolist()
    [8, 7, 6, -1, -1, -1, 2, 1, 0]
    >>> found.table().rows()
    [{'id': 'sequence', 'sequence': 'GGGAAACCC', 'structure': '(((...)))', 'energy': -1.2}]
    """

    id: str
    sequence: str
    structure: str
    energy: float

    @property
    def partner(self) -> Ints:
        """Each base's partner, from 0, or -1."""
        return parse_nested(self.structure, len(self.sequence))

    def table(self) -> Table:
        """One row, as from `motifgraph fold --format tsv`."""
        return Table(id=[self.id], sequence=[self.sequence], structure=[self.structure], energy=[self.energy])

    def to_graph(self) -> "InteractionGraph":
        """The structure as an `InteractionGraph`, with a cWW edge for each pair."""
        from motifgraph.graph.secondary import secondary_graph

        return secondary_graph(self.sequence, self.partner, name=self.id)


class LoopEnergy(NamedTuple):
    """One loop of a structure, and its free energy.

    Attributes
    ----------
    kind
        exterior, hairpin, stack, bulge, interior or multiloop.
    start, end
        The pair that closes it, from 0. For the exterior loop, the first and last base.
    energy
        In kcal/mol, with the bonus of that pair.

    Examples
    --------
    >>> mg.evaluate("GGGGAAAACCCC", "((((....))))").loops[-1]
    LoopEnergy(kind='hairpin', start=3, end=8, energy=4.5)
    """

    kind: str
    start: int
    end: int
    energy: float


@dataclass(frozen=True)
class Evaluation(Fold):
    """A `Fold` that also has the energy of each loop.

    Attributes
    ----------
    id, sequence, structure, energy
        As in `Fold`.
    loops
        A `LoopEnergy` for the exterior loop, and then for the others from 5' to 3'.

    Examples
    --------
    >>> table = mg.evaluate("GGGGAAAACCCC", "((((....))))").table(loops=True)
    >>> table["start"], table["energy"]
    ([1, 1, 2, 3, 4], [0.0, -3.3, -3.3, -3.3, 4.5])
    """

    loops: tuple[LoopEnergy, ...]

    def table(self, loops: bool = False) -> Table:
        """One row, as for a `Fold`. With `loops`, a row for each loop, as from `motifgraph fold --loops`."""
        if not loops:
            return super().table()
        rows = ((self.id, kind, start + 1, end + 1, energy) for kind, start, end, energy in self.loops)
        return Table.from_rows(("id", "loop", "start", "end", "energy"), rows)


def evaluate(
    sequence: str | Record, structure: str | None = None, **conditions: Unpack[Conditions]
) -> Evaluation:
    """The free energy of a given structure, loop by loop.

    Parameters
    ----------
    sequence
        The bases of one strand, as text or a record. T is read as U, and other IUPAC codes never pair.
    structure
        In dot-bracket notation, without pseudoknots. Its interior loops may be of any size. By default,
        the structure below the record's sequence.
    **conditions
        The energy model and the restraints, as for `fold`.

    Returns
    -------
    Evaluation
        The energy of the whole and of each loop, in kcal/mol.

    Raises
    ------
    InputError
        If the model cannot form one of the pairs, or the structure breaks the constraint.

    Examples
    --------
    >>> mg.evaluate("GGGGAAAACCCC", ".(((....))).").energy
    -3.1
    """
    problem = FoldingProblem(sequence, **conditions)
    if structure is None and not (structure := getattr(sequence, "structure", "")):
        raise InputError("has no structure below its sequence")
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

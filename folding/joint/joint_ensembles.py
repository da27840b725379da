"""The exact sum over all joint structures."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph.errors import InputError
from motifgraph.folding.joint.cost import affordable
from motifgraph.folding.joint.joint_results import Joint, end_to_end, question
from motifgraph.folding.joint.recurrences.filling import Minimum, Sum
from motifgraph.folding.joint.recurrences.tape_layout import Layout
from motifgraph.folding.joint.strands import JointConditions, Strands
from motifgraph.folding.joint.terms import ENERGY_UNIT
from motifgraph.sequences import Record

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph

# No base pair gains more than this many kcal/mol, so that short strands need no scale.
_STRONGEST_PAIR, _SAFE_LOG = 6.5, 600


@dataclass(frozen=True, eq=False)
class JointPartition(Joint):
    """Natural logarithms of partition functions. Alike strands still count as distinct."""

    #: Of all joint structures, those without a bond included.
    log_q: float
    #: Of those with a bond.
    log_q_bonded: float
    #: Of each strand alone.
    log_q1: float
    log_q2: float

    @property
    def log_association(self) -> float:
        """Of the equilibrium constant of binding, in L/mol. A strand with itself has half as many states."""
        return (
            self.log_q_bonded - self.log_q1 - self.log_q2 - math.log(2) * (self.sequence1 == self.sequence2)
        )


@dataclass(frozen=True, eq=False)
class JointEnsemble(JointPartition):
    #: Of each pair (i, j) with i < j, over both strands end to end, from 0.
    probabilities: Floats

    @property
    def bonds(self) -> Floats:
        """The probability of each bond, by its position on the first strand and on the second."""
        return self.probabilities[: len(self.sequence1), len(self.sequence1) :]

    def to_graph(self, cutoff: float = 0.01) -> "InteractionGraph":
        """A graph with a cWW edge for each pair of at least this probability, which is the edge's score."""
        return self._graph(self.probabilities, cutoff)


def joint_partition(
    first: str | Record, second: str | Record, **conditions: Unpack[JointConditions]
) -> JointPartition:
    """The partition function alone, in a quarter of the time of `joint_ensemble`."""
    strands = Strands(first, second, **conditions)
    with affordable(strands, "sum"):
        return JointPartition(*_totals(summed(Layout(strands))))


def joint_ensemble(
    first: str | Record, second: str | Record, **conditions: Unpack[JointConditions]
) -> JointEnsemble:
    """The partition function, with the probability of every bond and arc."""
    strands = Strands(first, second, **conditions)
    with affordable(strands, "probabilities"):
        tables = summed(Layout(strands))
        return JointEnsemble(*_totals(tables), end_to_end(tables.probabilities()).clip(0, 1))


def _totals(tables: Sum) -> tuple[str, str, str, str, int | None, float, float, float, float]:
    logs = tables.log_total(), tables.log_bonded(), tables.log_free(0), tables.log_free(1)
    return *question(tables.layout.strands), *logs


def summed(layout: Layout, joint: bool = True) -> Sum:
    """Filled tables, of the single strands alone unless `joint`."""
    for with_bonds in (False, True)[: 1 + joint]:
        tables = Sum(layout, _scales(layout, with_bonds))
        tables.fill_strands()
        if joint:
            tables.fill_joint()
        if tables.in_range(joint):
            return tables
        del tables
    raise InputError("the partition function is beyond the range of a float; give shorter strands")


def _scales(layout: Layout, with_bonds: bool) -> tuple[float, float]:
    """For each side, in RT: a base's share of the least energy."""
    lengths, rt = np.array(layout.strands.lengths), layout.strands.model.rt
    if not with_bonds and lengths.sum() / 2 * _STRONGEST_PAIR < _SAFE_LOG * rt:
        return 0, 0
    tables = Minimum(layout)
    tables.fill_strands()
    apart = np.array([tables.free_energy(0), tables.free_energy(1)])
    shares = apart / lengths
    if with_bonds:
        tables.fill_joint()
        # Half, since the structures without bonds must stay in range too.
        shares += min(tables.bonded_energy() - apart.sum(), 0) / lengths.sum() / 2
    first, second = -shares * ENERGY_UNIT / rt
    return first, second

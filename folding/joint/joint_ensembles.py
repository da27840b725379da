"""The exact sum over all joint structures."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph.errors import InputError
from motifgraph.folding.columns import rounded
from motifgraph.folding.joint.cost import affordable
from motifgraph.folding.joint.joint_results import Joint, WeighsBonds, end_to_end, question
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
    """The partition functions of two strands, as natural logarithms.

    Strands that are alike still count as distinct.

    Attributes
    ----------
    id1, id2, sequence1, sequence2, max_region
        As in `JointFold`.
    log_q
        Of all joint structures, those without a pair between the strands included.
    log_q_bonded
        Of those with such a pair.
    log_q1, log_q2
        Of each strand alone.

    Examples
    --------
    >>> round(mg.joint_partition("GGAGGU", "ACCUCC").log_association, 2)
    13.19
    """

    log_q: float
    log_q_bonded: float
    log_q1: float
    log_q2: float

    @property
    def log_association(self) -> float:
        """The log of the constant of binding, in L/mol. A strand with itself has half as many states."""
        return (
            self.log_q_bonded - self.log_q1 - self.log_q2 - math.log(2) * (self.sequence1 == self.sequence2)
        )

    def _columns(self) -> dict[str, object]:
        association = rounded(self.log_association) if self.log_q_bonded > -math.inf else None
        return {"log_q": rounded(self.log_q), "log_association": association}


@dataclass(frozen=True, eq=False)
class JointEnsemble(JointPartition, WeighsBonds):
    """A `JointPartition` that also has the probability of every pair.

    Attributes
    ----------
    id1, id2, sequence1, sequence2, max_region
        As in `JointFold`.
    log_q, log_q_bonded, log_q1, log_q2
        As in `JointPartition`.
    probabilities
        The matrix of each pair (i, j) with i < j, over both strands end to end, from 0.

    Examples
    --------
    >>> table = mg.joint_ensemble("GGAGGU", "ACCUCC").table(pairs=True, min_probability=0.9)
    >>> table["i"], table["j"]
    ([1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1])
    """

    probabilities: Floats

    @property
    def bonds(self) -> Floats:
        """The probability of each bond, by its position on the first strand and on the second."""
        return self.probabilities[: len(self.sequence1), len(self.sequence1) :]

    def _bonds(self) -> tuple[str, Floats]:
        return "probability", self.bonds

    def to_graph(self, cutoff: float = 0.01) -> "InteractionGraph":
        """A graph with a cWW edge for each pair of at least this probability, which is the edge's score."""
        return self._graph(self.probabilities, cutoff)


def joint_partition(
    first: str | Record, second: str | Record, **conditions: Unpack[JointConditions]
) -> JointPartition:
    """The partition function of two strands alone, in a quarter of the time of `joint_ensemble`.

    Parameters
    ----------
    first, second
        The two strands, each from 5' to 3', as text or a record.
    **conditions
        The energy model, `terms` and `max_region`, as for `interact`.

    Returns
    -------
    JointPartition
        log Q of the two together and apart, and their constant of binding.

    Examples
    --------
    >>> round(mg.joint_partition("GGCGCAGGAGGAGCGCC", "GCUGCACCUCCAGCAGC").log_q, 2)
    45.52
    """
    strands = Strands(first, second, **conditions)
    with affordable(strands, "sum"):
        return JointPartition(*_totals(summed(Layout(strands))))


def joint_ensemble(
    first: str | Record, second: str | Record, **conditions: Unpack[JointConditions]
) -> JointEnsemble:
    """The exact sum over all joint structures, with the probability of every pair.

    Parameters
    ----------
    first, second
        The two strands, each from 5' to 3', as text or a record.
    **conditions
        The energy model, `terms` and `max_region`, as for `interact`.

    Returns
    -------
    JointEnsemble
        Its tables are those of `motifgraph interact --pairs` and `--sites`.

    Examples
    --------
    >>> round(float(mg.joint_ensemble("GGCGCAGGAGGAGCGCC", "GCUGCACCUCCAGCAGC").bonds[8, 8]), 2)
    1.0
    """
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

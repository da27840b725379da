"""Bounds on the joint log Q, from sparse minima with one random draw for each helix."""

import math
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from motifgraph._kernels.arrays import Array, Floats
from motifgraph._runtime.progress import track
from motifgraph.folding.confidence import ROUNDING, Limits, Sampling
from motifgraph.folding.ensembles import generator
from motifgraph.folding.joint.cost import USUAL_SAMPLES, affordable
from motifgraph.folding.joint.joint_ensembles import summed
from motifgraph.folding.joint.joint_results import WeighsBonds, question
from motifgraph.folding.joint.recurrences.filling import Minimum
from motifgraph.folding.joint.recurrences.plan import (
    ANY,
    AROUND,
    CELL,
    FOLLOWED,
    LAST,
    QUAD,
    ROOT_FACTORS,
    STEMS,
)
from motifgraph.folding.joint.recurrences.tape_layout import JointPairs, Layout
from motifgraph.folding.joint.strands import JointConditions, Strands
from motifgraph.folding.joint.terms import ENERGY_UNIT
from motifgraph.sequences import Record


@dataclass(frozen=True, eq=False)
class JointBound(Limits, WeighsBonds):
    """Bounds on `log_q` of `joint_partition`.

    Attributes
    ----------
    id1, id2, sequence1, sequence2, max_region
        As in `JointFold`.
    log_q_lower
        Certain: the exact sum over the structures whose interacting region has only pairs that samples
        used.
    log_q_estimate, log_q_upper, samples, precise
        As in `Bound`.
    estimated_bonds
        The share of the samples that have each pair between the strands, by its position on the first and
        on the second, from 0. It only estimates the probability, however many samples there are.

    Examples
    --------
    >>> found = mg.joint_bound("GGAGGU", "ACCUCC", mg.folding.Sampling(samples=5))
    >>> found.table(sites=True)["position"]
    [1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6]
    """

    estimated_bonds: Floats

    def _bonds(self) -> tuple[str, Floats]:
        return "estimated_probability", self.estimated_bonds


class HelixPerturbation:
    """Each draw is a structure whose interacting region is perturbed, and whose other parts are summed."""

    def __init__(self, layout: Layout, seed: int) -> None:
        self._layout, self._tables = layout, Minimum(layout)
        self._random = generator("&".join(layout.strands.sequences), seed)
        self._per_nat = layout.strands.model.rt / ENERGY_UNIT
        self._log_free = self._take_summed_strands()
        self._list_variables()
        self._plain = self._tables.values[self._addresses]
        first, second = layout.strands.lengths
        #: How many draws used each pair.
        self.counts = JointPairs(
            np.zeros((first, first)), np.zeros((second, second)), np.zeros((first, second))
        )
        _, self._uses, self.best = self._solve(np.zeros(len(self._addresses)))
        self._solved = 1

    def _take_summed_strands(self) -> float:
        sums = summed(self._layout, joint=False)
        for side, length in enumerate(self._layout.strands.lengths):
            inside = np.arange(length + 1) - np.arange(length + 1)[:, None]
            for table, bases in (ANY, inside), (STEMS, inside), (AROUND, length - inside):
                with np.errstate(divide="ignore"):
                    logs = np.log(sums.intervals(side)[table]) + sums.scales[side] * bases[..., None]
                # Rounded down, so that rounding cannot lower the bound.
                self._tables.intervals(side)[table] = Minimum.units(np.floor(-logs * self._per_nat))
        return sums.log_free(0) + sums.log_free(1)

    def _list_variables(self) -> None:
        """Each perturbed weight is one value of a variable. Sites of both sides number the variables."""
        layout, plan = self._layout, self._layout.plan
        arcs, sites = plan.arcs[:-1], len(plan.sites)
        opening = arcs["start"] + plan.sides["sites"][1] * (np.arange(len(arcs)) >= layout.side_arcs(1).start)
        partings = plan.sites["parting"][layout.side_sites(0)]
        groups: list[tuple[Array, Array]] = [
            (ROOT_FACTORS + np.arange(CELL), np.zeros(CELL, int)),
            # Which helix ends or begins at a base.
            *(
                (layout.part(name) + np.arange(len(helices.last)), np.repeat(owners, np.diff(helices.bounds)))
                for name, helices, owners in (
                    ("bond_helices", layout.bond_helices, plan.bonds["x"][:-1]),
                    ("arc_helices", layout.arc_helices, opening),
                )
            ),
            # Where the grammar tells apart gaps that are summed: after a hybrid, and around a lone branch.
            ((partings[:, None] + [0, 1]).ravel(), np.repeat(np.arange(len(partings)), 2)),
            ((arcs["constants"][:, None] + [FOLLOWED, LAST]).ravel(), np.repeat(opening, 2)),
        ]
        self._addresses = np.concatenate([addresses for addresses, _ in groups])
        self._variables = np.concatenate(
            [owners + number * sites for number, (_, owners) in enumerate(groups)]
        )
        self._variable_count = len(groups) * sites

    def _solve(self, gains: Floats) -> tuple[float, Floats, JointPairs]:
        """The best value in nats, which of the perturbed weights it uses, and its pairs."""
        tables = self._tables
        tables.values[self._addresses] = self._plain - np.rint(gains * self._per_nat).astype(np.int32)
        tables.fill_joint()
        value = -tables.bonded_energy() / self._per_nat
        if value <= self._log_free:
            return self._log_free, np.zeros(len(gains)), JointPairs(*map(np.zeros_like, self.counts))
        tape = tables.trace_region()
        used = (tape.adjoint[self._addresses] > 0).astype(float)
        (second_loop,) = np.nonzero(tables.intervals(1, tape.adjoint)[AROUND])[2]
        used[QUAD * second_loop + tables.roots.argmin() % QUAD] = 1
        return value, used, tables.marked_pairs(tape)

    def draw(self) -> float:
        """One sample, in nats."""
        unused = self._random.gumbel(size=self._variable_count)
        gains = self._random.gumbel(size=len(self._addresses)) - unused[self._variables]
        value, used, pairs = self._solve(gains)
        # Weighted by earlier draws alone, the gains have mean zero. Taking them off only steadies the value.
        value -= float(gains @ self._uses) / self._solved
        self._uses += used
        self._solved += 1
        for total, found in zip(self.counts, pairs):
            total += found
        return value


def joint_bound(
    first: str | Record,
    second: str | Record,
    sampling: Sampling | None = None,
    seed: int = 0,
    **conditions: Unpack[JointConditions],
) -> JointBound:
    """Enclose log Q of two strands by folding them with random perturbations.

    It needs less memory than the exact sum, and so reaches longer strands.

    Parameters
    ----------
    first, second
        The two strands, each from 5' to 3', as text or a record.
    sampling
        When to stop sampling; by default, as `Sampling()` says.
    seed
        The same seed gives the same result.
    **conditions
        The energy model, `terms` and `max_region`, as for `interact`.

    Returns
    -------
    JointBound
        A certain lower bound, an upper one at 99% confidence, and estimated probabilities.

    Examples
    --------
    >>> found = mg.joint_bound("GGAGGU", "ACCUCC")
    >>> found.log_q_lower <= mg.joint_partition("GGAGGU", "ACCUCC").log_q <= found.log_q_upper
    True
    """
    strands, sampling = Strands(first, second, **conditions), sampling or Sampling()
    with affordable(strands, "bound", sampling.samples or min(sampling.budget, USUAL_SAMPLES)):
        perturbation = HelixPerturbation(Layout(strands), seed)
        draws = iter(track(iter(perturbation.draw, None), "sampling", sampling.samples))
        estimate = sampling.estimate(draws.__next__)
        counts, best = perturbation.counts, perturbation.best
        del perturbation, draws
        seen = JointPairs(*(drawn + optimal > 0 for drawn, optimal in zip(counts, best)))
        lower = summed(Layout(strands, seen)).log_total()
    lower = max(lower - ROUNDING * (sum(strands.lengths) + math.fabs(lower)), 0)
    return JointBound(*question(strands), *estimate._above(lower), counts.bonds[:, ::-1] / estimate.samples)

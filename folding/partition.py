"""The partition function, kept within the range of its numbers.

Each base of an interval is charged the same amount, to cancel the growth of the sum. A typical amount is
tried first, then one from the minimum free energy. No one amount suits a long sequence whose parts differ
greatly in stability, and that is summed in logarithms.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Array, Floats, Ints, aligned
from motifgraph.folding.kernels.layout import Tables
from motifgraph.folding.kernels.outside import sweep_rows
from motifgraph.folding.model import Algebra
from motifgraph.folding.problem import FoldingProblem, fill, slices
from motifgraph.folding.workers import stop_if_abandoned

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph

#: Pairs that are less probable than this are not listed.
LEAST_PROBABILITY = 1e-13
# In RT per base: log Q of a typical RNA, and how far log Q exceeds the best structure's share.
_TYPICAL_SCALE, _ENTROPY = 0.5, 0.03
# At the typical scale, unpaired bases stay in range up to the first length, and structures to the second.
_TYPICAL_SPAN, _SAFE_SPAN = 1000, 300
_NEAR_UNDERFLOW = 1e-280
_MODEST_BONUS = 30


class Pairs(NamedTuple):
    """Pairs with their probabilities. Positions count from 0, and rows are sorted."""

    first: Ints
    second: Ints
    probability: Floats

    def at_least(self, cutoff: float) -> "Pairs":
        kept = self.probability >= cutoff
        return Pairs(self.first[kept], self.second[kept], self.probability[kept])

    def to_graph(self, name: str, *strands: str) -> "InteractionGraph":
        """With a cWW edge for each pair, whose score is its probability. Positions run on across strands."""
        from motifgraph.graph.labels import CWW
        from motifgraph.graph.secondary import secondary_graph

        bases, (first, second, score) = "".join(strands), self
        bare = secondary_graph(bases, [-1] * len(bases), [len(each) for each in strands[:-1]], name)
        return replace(bare, source=first, target=second, label=np.full(len(score), CWW), score=score)


class _Scaling(NamedTuple):
    algebra: Algebra
    scale: float = 0.0
    #: A lesser log Q shows that something has underflowed.
    floor: float = -math.inf


class Summation:
    """Sums over the structures of a problem. After `run`, `tables` are filled."""

    def __init__(self, problem: FoldingProblem) -> None:
        self.problem = problem
        self._scalings = _scalings(problem)
        self._rescale()

    def _rescale(self) -> None:
        # Dropped first, so that two sets of tables never exist together.
        self.__dict__.pop("tables", None)
        self.algebra, self._scale, self._floor = next(self._scalings)
        self.tables: Tables = self.problem.tables(self.algebra, self._scale)

    def weigh(self, factors: Floats) -> Array:
        """Plain factors as weights."""
        if self.algebra is Algebra.BOLTZMANN:
            return factors
        return self.algebra.weigh(-self.problem.model.rt * np.log(factors), self.problem.model)

    def run(self, noise: tuple[Ints, Floats] | None = None) -> float:
        """log Q. With factors for the multiloop branches in some cells, the perturbed value instead."""
        model = self.problem.model
        while True:
            if noise is not None:
                if not self.tables.noise.size:
                    empty = np.full(self.problem.cells, self.tables.weights["one"][0])
                    self.tables = self.tables._replace(noise=empty, sparse=True)
                self.tables.noise[noise[0]] = self.weigh(noise[1])
            log_q = (
                fill(self.tables) * self.algebra.unit(model) / model.rt + self._scale * self.problem.length
            )
            if self.algebra is Algebra.LOGARITHM or self._is_sound(log_q):
                return log_q
            self._rescale()

    def _is_sound(self, log_q: float) -> bool:
        problem, multi = self.problem, self.tables.multi
        if not self._floor < log_q < math.inf:
            return False
        if problem.span <= _SAFE_SPAN and not problem.gated and problem.bonuses is None and not problem.shape:
            return True
        # Sums shrink gradually as intervals grow, so some would stop here on their way to underflow.
        for start in range(0, len(multi), 1 << 20):
            part = multi[start : start + (1 << 20)]
            if ((part < _NEAR_UNDERFLOW) & (part > 0)).any():
                return False
        return True

    def checked_run(self) -> float:
        """log Q, or an error if the constraint leaves no structure."""
        log_q = self.run()
        if log_q == -math.inf:
            raise self.problem.impossible(Algebra.FINE_ENERGY)
        # The open chain alone weighs 1, whatever the rounding.
        return log_q if self.problem.gated else max(log_q, 0.0)

    def pairs(self) -> Pairs:
        """The pair probabilities, after a run without noise."""
        while (pairs := self._sweep()) is None:
            self._rescale()
            self.run()
        return pairs

    def _sweep(self) -> Pairs | None:
        """None if a sum has overflowed."""
        tables, model, sites = self.tables, self.problem.model, self.problem.sites
        around = aligned(self.problem.cells, self.algebra.dtype)
        for start in range(0, len(around), 1 << 24):
            around[start : start + (1 << 24)] = tables.weights["zero"][0]
        most = int((sites["stop"] - sites["first"]).sum())
        positions, shares, count = np.empty(2 * most, np.int32), np.empty(most, around.dtype), 0
        least = self.weigh(np.array([LEAST_PROBABILITY]))[0]
        for first, last in slices(tables):
            stop_if_abandoned()
            count = sweep_rows(tables, around, first, last, least, positions, shares, count)
        shares = shares[:count]
        if self.algebra is Algebra.LOGARITHM:
            shares = np.exp(-shares * self.algebra.unit(model) / model.rt)
        if not np.isfinite(shares).all():
            return None
        # Rounding can carry a certain pair just past 1.
        shares = np.minimum(shares, 1)
        return Pairs(positions[: 2 * count : 2].copy(), positions[1 : 2 * count : 2].copy(), shares)


def _scalings(problem: FoldingProblem) -> Iterator[_Scaling]:
    bonuses = None if problem.bonus is None else problem.bonus[1]
    if bonuses is None or (abs(bonuses[np.isfinite(bonuses)]) <= _MODEST_BONUS).all():
        if problem.span <= _TYPICAL_SPAN:
            yield _Scaling(Algebra.BOLTZMANN, _TYPICAL_SCALE)
        # The same energies as the sum, each rounded down by less than one unit, and a few for each base.
        unit = Algebra.FINE_ENERGY.unit(problem.model) / problem.model.rt
        gain = fill(problem.tables(Algebra.FINE_ENERGY)) * unit
        if gain > -math.inf:
            scale = round(gain / problem.length + _ENTROPY, 3)
            yield _Scaling(Algebra.BOLTZMANN, scale, gain - 4 * unit * problem.length - 50)
    yield _Scaling(Algebra.LOGARITHM)

"""Bounds on log Q from perturbed sparse folds (Hazan and Jaakkola 2012). docs/methods.md has the proofs."""

import abc
import math
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias, Unpack

import numpy as np

from motifgraph._kernels.arrays import Ints, ranges
from motifgraph.errors import InputError
from motifgraph.folding.batches import Batch
from motifgraph.folding.columns import broadcast
from motifgraph.folding.conditions import Conditions, map_under
from motifgraph.folding.confidence import ROUNDING, Limits, Sampling, warn_if_imprecise
from motifgraph.folding.ensembles import draw_structures, generator
from motifgraph.folding.minimum import minimise
from motifgraph.folding.model import Algebra
from motifgraph.folding.partition import Summation
from motifgraph.folding.problem import FoldingProblem, fill, trace_structures
from motifgraph.sequences import Record, SequenceInput
from motifgraph.tables import Table

Scheme: TypeAlias = Literal["branch", "pair"]
# The lower bound gains little from later samples.
_TRACED_SAMPLES = 40
# A sample of the branch scheme holds many structures, and drawing several together is cheaper.
_TRACED_SUMS, _DRAWS_PER_SUM = 6, 6


@dataclass(frozen=True)
class Bound(Limits):
    """Bounds on log Q, the natural logarithm of the partition function.

    Attributes
    ----------
    id
        The name of the sequence.
    log_q_lower
        Certain: the exact sum over the structures made of pairs that the samples used.
    log_q_estimate
        The mean of the samples. Its expectation is at least log Q, but it can itself fall below.
    log_q_upper
        A one-sided 99% confidence limit of that expectation.
    samples
        How many samples were drawn.
    precise
        False if the samples ran out before the limit came within the precision of the mean.

    Examples
    --------
    >>> found = mg.bound("GGGGAAAACCCC")
    >>> round(found.log_q_estimate, 2), found.samples, found.precise
    (8.94, 20, True)
    """

    id: str

    def table(self) -> Table:
        """One row, as from `motifgraph ensemble --bound`. The bounds are rounded outwards."""
        return broadcast(id=self.id, **self._columns())


class Perturbation(abc.ABC):
    """Draws perturbed values of log Q, and remembers the pairs of the structures behind them."""

    def __init__(self, problem: FoldingProblem, seed: int) -> None:
        self.problem, self._random = problem, generator(problem.sequence, seed)
        self._rows, listed = ranges(problem.sites["first"], problem.sites["stop"])
        self._cells = problem.sites["row"][self._rows] + problem.partners[listed]
        self.traced: list[Ints] = []

    @abc.abstractmethod
    def draw(self) -> float:
        """One sample, in nats."""


class BranchPerturbation(Perturbation):
    """Loops are summed. The branches of a multiloop compete, each with its Gumbel variable."""

    def __init__(self, problem: FoldingProblem, seed: int) -> None:
        super().__init__(problem, seed)
        self._summation = Summation(problem)

    def draw(self) -> float:
        # exp(g) is 1 / e for a Gumbel g and an exponential e, up to a factor that the difference cancels.
        unpaired = self._random.standard_exponential(self.problem.length + 2)
        factors = unpaired[self._rows] / self._random.standard_exponential(len(self._cells))
        value = self._summation.run((self._cells, factors))
        if len(self.traced) < _TRACED_SUMS and value > -math.inf:
            self.traced.append(draw_structures(self._summation, self._random, _DRAWS_PER_SUM)[0])
        return value


class PairPerturbation(Perturbation):
    """A minimum free energy fold, with a logistic variable for every pair."""

    def __init__(self, problem: FoldingProblem, seed: int) -> None:
        super().__init__(problem, seed)
        tables = problem.tables(Algebra.FINE_ENERGY)
        self._tables = (
            tables if tables.bonus.size else tables._replace(bonus=np.zeros(problem.cells, np.int32))
        )
        self._bonus = self._tables.bonus[self._cells]
        self._unit = Algebra.FINE_ENERGY.unit(problem.model) / problem.model.rt

    def draw(self) -> float:
        # Single precision is three times faster. It cuts the tails at 17 RT, equally on both sides.
        uniform = self._random.random(len(self._cells), np.float32)
        noise = np.log((uniform + np.float32(2**-25)) / (1 - uniform - np.float32(2**-25)))
        self._tables.bonus[self._cells] = self._bonus + np.rint(noise / self._unit).astype(np.int32)
        value = fill(self._tables) * self._unit
        if len(self.traced) < _TRACED_SAMPLES and value > -math.inf:
            self.traced.append(trace_structures(self._tables)[0])
        return value


SCHEMES = {"branch": BranchPerturbation, "pair": PairPerturbation}


def bound(
    sequence: str | Record,
    scheme: Scheme = "branch",
    sampling: Sampling | None = None,
    seed: int = 0,
    **conditions: Unpack[Conditions],
) -> Bound:
    """Enclose log Q by folding with random perturbations (Hazan and Jaakkola 2012).

    Parameters
    ----------
    sequence
        The bases of one strand, as text or a record. T is read as U, and other IUPAC codes never pair.
    scheme
        What is perturbed: "branch" sums loops exactly and perturbs the branches of multiloops; "pair"
        perturbs every pair, and gives a looser bound.
    sampling
        When to stop sampling; by default, as `Sampling()` says.
    seed
        The same seed gives the same result.
    **conditions
        The energy model and the restraints, as for `fold`.

    Returns
    -------
    Bound
        A certain lower bound, and an upper one at 99% confidence. A warning is logged if the samples run
        out.

    Examples
    --------
    >>> found = mg.bound("GGGGAAAACCCC", scheme="pair")
    >>> found.log_q_lower < mg.folding.log_partition("GGGGAAAACCCC") < found.log_q_upper
    True
    """
    if scheme not in SCHEMES:
        raise InputError(f"the scheme must be one of {', '.join(SCHEMES)}, not {scheme!r}")
    problem = FoldingProblem(sequence, **conditions)
    problem.check_memory(Algebra.BOLTZMANN, 5)
    structures = [trace_structures(minimise(problem, Algebra.FINE_ENERGY)[0])[0]]
    perturbation = SCHEMES[scheme](problem, seed)
    estimate = (sampling or Sampling()).estimate(perturbation.draw)
    structures += perturbation.traced
    del perturbation
    lower = _restricted_sum(problem, np.concatenate(structures).reshape(-1, problem.length))
    found = Bound(*estimate._above(lower), problem.id)
    warn_if_imprecise(found.id, found, sampling)
    return found


def bound_all(
    sequences: SequenceInput,
    scheme: Scheme = "branch",
    sampling: Sampling | None = None,
    seed: int = 0,
    threads: int | None = None,
    **conditions: Unpack[Conditions],
) -> Batch[Bound]:
    """`bound` for each record of a file or list, in order, on all cores.

    Parameters
    ----------
    sequences
        A file, or any other source that `read_sequences` takes.
    scheme, sampling, seed
        As for `bound`. A record's result does not depend on its place in the file.
    threads
        The most cores to use; by default, all.
    **conditions
        The energy model and the restraints, as for `fold`.

    Returns
    -------
    Batch of Bound
        Its `table()` is that of `motifgraph ensemble --bound`.

    Examples
    --------
    >>> mg.bound_all(["GGGGAAAACCCC", "AAAA"]).table()["log_q_estimate"]
    [8.936, 0.0]
    """
    return map_under(
        conditions, partial(bound, scheme=scheme, sampling=sampling, seed=seed), sequences, threads
    )


def _restricted_sum(problem: FoldingProblem, structures: Ints) -> float:
    """log Q over the structures whose pairs all occur in these."""
    rows, first = np.nonzero(structures > np.arange(problem.length))
    log_q = Summation(problem.restricted(first, structures[rows, first])).run()
    return max(log_q - ROUNDING * (problem.length + abs(log_q)), -math.inf if problem.gated else 0.0)

"""The Boltzmann ensemble of a sequence."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Unpack

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.errors import InputError
from motifgraph.folding.batches import Batch
from motifgraph.folding.columns import LEAST_LISTED, at_most_one, broadcast, rounded, significant
from motifgraph.folding.conditions import Conditions, map_under
from motifgraph.folding.evaluation import score_loops
from motifgraph.folding.model import MAX_INTERIOR, Algebra
from motifgraph.folding.nussinov_pairs import best_nesting, format_brackets
from motifgraph.folding.partition import Pairs, Summation
from motifgraph.folding.problem import FoldingProblem, trace_structures
from motifgraph.folding.restraints import parse_nested
from motifgraph.folding.suboptima import MAX_SYMBOLS
from motifgraph.folding.workers import stop_if_abandoned
from motifgraph.sequences import Record, SequenceInput
from motifgraph.tables import Table

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph

_BASES_PER_SLICE = 100_000
_LARGEST_MATRIX = 30_000


@dataclass(frozen=True, eq=False)
class Ensemble:
    """All structures of a sequence, weighted by their Boltzmann factors.

    Positions count from 0, except in tables.

    Attributes
    ----------
    id, sequence
        The name and the bases, in upper case with U for T.
    log_q
        The natural logarithm of the partition function.
    pairs
        The arrays `first`, `second` and `probability`, of every pair whose probability exceeds 1e-13.

    Examples
    --------
    >>> found = mg.ensemble("GGGGAAAACCCC")
    >>> found.centroid, round(found.probability("((((....))))"), 2)
    ('((((....))))', 0.84)
    >>> found.table(pairs=True, min_probability=0.5)["j"]
    [12, 11, 10, 9]
    """

    id: str
    sequence: str
    log_q: float
    pairs: Pairs = field(repr=False)
    _problem: FoldingProblem = field(repr=False)

    @property
    def energy(self) -> float:
        """The free energy of the ensemble, -RT log Q, in kcal/mol."""
        return -self._problem.model.rt * self.log_q + 0.0

    @cached_property
    def probabilities(self) -> Floats:
        """The symmetric matrix of pair probabilities."""
        length, (first, second, probability) = len(self.sequence), self.pairs
        if length > _LARGEST_MATRIX:
            raise InputError(
                f"a matrix is limited to {_LARGEST_MATRIX:,} bases; `pairs` lists the same values"
            )
        matrix = np.zeros((length, length))
        matrix[first, second] = matrix[second, first] = probability
        return matrix

    @cached_property
    def unpaired(self) -> Floats:
        """The probability that each base is unpaired."""
        length, (first, second, probability) = len(self.sequence), self.pairs
        paired = np.bincount(first, probability, length) + np.bincount(second, probability, length)
        return np.maximum(1.0 - paired, 0)

    @property
    def diversity(self) -> float:
        """The mean number of pairs by which two structures differ."""
        return float(2 * self.pairs.probability @ (1 - self.pairs.probability))

    @property
    def centroid(self) -> str:
        """The structure nearest to all others: the pairs that are more likely than not."""
        # With a margin, lest rounding admit both of two rivals at one half.
        likely = self.pairs.probability > 0.5 + 1e-9
        partner = np.full(len(self.sequence), -1)
        partner[self.pairs.first[likely]] = self.pairs.second[likely]
        partner[self.pairs.second[likely]] = self.pairs.first[likely]
        return format_brackets(partner)

    def mea(self, gamma: float = 1.0) -> str:
        """The structure of maximum expected accuracy, in which a paired base counts `gamma` times."""
        if not 0 < gamma < math.inf:
            raise InputError(f"gamma must be positive, not {gamma}")
        first, second, probability = self.pairs
        gains = 2 * gamma * probability - self.unpaired[first] - self.unpaired[second]
        useful = gains > 0
        return format_brackets(
            best_nesting(len(self.sequence), first[useful], second[useful], gains[useful])[0]
        )

    def sample(self, count: int, seed: int = 0) -> list[str]:
        """Independent structures, each drawn with its probability."""
        length = len(self.sequence)
        if not 0 <= count <= MAX_SYMBOLS // length:
            raise InputError(
                f"the number of samples must be from 0 to {MAX_SYMBOLS // length:,}, not {count:,}"
            )
        summation = Summation(self._problem)
        summation.run()
        random, step, structures = generator(self.sequence, seed), max(1, _BASES_PER_SLICE // length), []
        for done in range(0, count, step):
            stop_if_abandoned()
            text = draw_structures(summation, random, min(step, count - done))[1]
            structures += [text[start : start + length] for start in range(0, len(text), length)]
        return structures

    def probability(self, structure: str) -> float:
        """The probability of exactly this structure; 0 if the ensemble does not hold it."""
        problem = self._problem
        partner = parse_nested(structure, problem.length)
        if not _holds(problem, structure, partner):
            return 0.0
        energy = score_loops(problem, partner, Algebra.LOGARITHM)[1].sum()
        return math.exp(min(-energy / problem.model.rt - self.log_q, 0))

    def joint_probability(self, pairs: Iterable[tuple[int, int]] = (), unpaired: Iterable[int] = ()) -> float:
        """The probability that all these pairs form while all these bases stay unpaired."""
        problem = self._problem
        wanted = {(min(pair), max(pair)) for pair in pairs}
        demands = [(i, "x") for i in set(unpaired)] + [end for i, j in wanted for end in ((i, "("), (j, ")"))]
        if outside := [position for position, _ in demands if not 0 <= position < problem.length]:
            raise InputError(f"{self.id} has no index {outside[0]}; they run from 0 to {problem.length - 1}")
        symbols = list(problem.constraint or "." * problem.length)
        if problem.constraint:
            forced = problem.parse(problem.constraint, "constraint").tolist()
            wanted |= {(i, j) for i, j in enumerate(forced) if j > i}
        for position, symbol in demands:
            if symbols[position] not in {"x": ".x", "(": ".|<(", ")": ".|>)"}[symbol]:
                return 0.0
            symbols[position] = symbol
        try:
            partner = problem.parse("".join(symbols), "constraint")
        except InputError:
            return 0.0
        # Pairs that cross or share a base read back as others.
        if any(partner[i] != j for i, j in wanted):
            return 0.0
        return math.exp(min(Summation(problem.constrained("".join(symbols))).run() - self.log_q, 0))

    def table(
        self,
        *,
        pairs: bool = False,
        unpaired: bool = False,
        samples: int | None = None,
        structure: str | None = None,
        contains: str | None = None,
        min_probability: float = LEAST_LISTED,
        gamma: float = 1.0,
        seed: int = 0,
    ) -> Table:
        """The summary that `motifgraph ensemble` prints, or the table of one of its options.

        Parameters
        ----------
        pairs
            List the probability of each pair, down to `min_probability`.
        unpaired
            List each base's probability of being unpaired.
        samples
            Draw this many structures, with `seed`.
        structure
            Give the probability of this structure.
        contains
            Give the probability of this pattern, with a symbol per base: ( ) pairs, x unpaired, . free.
        gamma
            The weight of pairs in the summary's MEA structure.
        """
        listings = {"pairs": pairs, "unpaired": unpaired, "samples": samples}
        at_most_one(listings | {"structure": structure, "contains": contains})
        table = partial(broadcast, id=self.id)
        if pairs:
            i, j, shares = self.pairs.at_least(min_probability)
            return table(i=(i + 1).tolist(), j=(j + 1).tolist(), probability=significant(shares.tolist()))
        if unpaired:
            positions = list(range(1, len(self.sequence) + 1))
            return table(position=positions, base=list(self.sequence), probability=significant(self.unpaired))
        if samples is not None:
            drawn = self.sample(samples, seed)
            return table(sample=list(range(1, samples + 1)), structure=drawn)
        if structure is not None:
            return table(structure=structure, probability=significant([self.probability(structure)]))
        if contains is not None:
            partner = parse_nested(contains, len(self.sequence), "pattern").tolist()
            paired = [(i, j) for i, j in enumerate(partner) if j > i]
            share = self.joint_probability(paired, [i for i, symbol in enumerate(contains) if symbol == "x"])
            return table(pattern=contains, probability=significant([share]))
        log_q, energy, diversity = map(rounded, (self.log_q, self.energy, self.diversity))
        return table(
            log_q=log_q, energy=energy, centroid=self.centroid, mea=self.mea(gamma), diversity=diversity
        )

    def to_graph(self, cutoff: float = 0.01) -> "InteractionGraph":
        """A graph with a cWW edge for each pair of at least this probability, which is the edge's score."""
        return self.pairs.at_least(cutoff).to_graph(self.id, self.sequence)


def ensemble(sequence: str | Record, **conditions: Unpack[Conditions]) -> Ensemble:
    """The partition function and the probability of every pair (McCaskill 1990).

    Parameters
    ----------
    sequence
        The bases of one strand, as text or a record. T is read as U, and other IUPAC codes never pair.
    **conditions
        The energy model and the restraints, as for `fold`.

    Returns
    -------
    Ensemble
        It also gives representative structures, samples, and the probability of any structure.

    Examples
    --------
    >>> found = mg.ensemble("GGGGAAAACCCC", temperature=50)
    >>> round(found.energy, 2), found.mea(), round(float(found.probabilities[0, 11]), 2)
    (-4.06, '((((....))))', 0.83)
    """
    problem = FoldingProblem(sequence, **conditions)
    problem.check_memory(Algebra.BOLTZMANN, 3)
    summation = Summation(problem)
    log_q = summation.checked_run()
    return Ensemble(problem.id, problem.sequence, log_q, summation.pairs(), problem)


def ensemble_all(
    sequences: SequenceInput, threads: int | None = None, **conditions: Unpack[Conditions]
) -> Batch[Ensemble]:
    """`ensemble` for each record of a file or list, in order, on all cores.

    Parameters
    ----------
    sequences
        A file, or any other source that `read_sequences` takes.
    threads
        The most cores to use; by default, all.
    **conditions
        The energy model and the restraints, as for `fold`.

    Returns
    -------
    Batch of Ensemble
        Its `table` takes the options of `Ensemble.table`, and gives what `motifgraph ensemble` prints.

    Examples
    --------
    >>> mg.ensemble_all(["GGGGAAAACCCC", "AAAA"]).table()["centroid"]
    ['((((....))))', '....']
    """
    return map_under(conditions, ensemble, sequences, threads)


def log_partition(sequence: str | Record, **conditions: Unpack[Conditions]) -> float:
    """The logarithm of the partition function alone, in under half the time of `ensemble`.

    Parameters
    ----------
    sequence
        The bases of one strand, as text or a record. T is read as U, and other IUPAC codes never pair.
    **conditions
        The energy model and the restraints, as for `fold`.

    Returns
    -------
    float
        log Q, a natural logarithm. The open chain alone weighs 1.

    Examples
    --------
    >>> round(mg.folding.log_partition("GGGGAAAACCCC"), 2)
    8.94
    """
    return Summation(FoldingProblem(sequence, **conditions)).checked_run()


def generator(sequence: str, seed: int) -> np.random.Generator:
    """Random numbers that differ between sequences, and do not depend on a record's place in its file."""
    return np.random.default_rng([seed, zlib.crc32(sequence.encode())])


def draw_structures(summation: Summation, random: np.random.Generator, count: int) -> tuple[Ints, str]:
    variates = summation.weigh(1 - random.random(2 * summation.problem.length * count))
    return trace_structures(summation.tables, variates, count)


def _holds(problem: FoldingProblem, structure: str, partner: Ints) -> bool:
    try:
        problem.parse(structure)
    except InputError:
        return False
    paired = np.flatnonzero(partner >= 0)
    # An interior loop lies between two neighbouring pairs whose partners are neighbours too.
    outer, inner = paired[:-1], paired[1:]
    rank = np.cumsum(partner >= 0)
    nested = (partner[outer] > inner) & (rank[partner[outer]] == rank[partner[inner]] + 1)
    sizes = inner - outer + partner[outer] - partner[inner] - 2
    return (
        problem.violation(partner) is None
        and not (nested & (sizes > MAX_INTERIOR)).any()
        and (
            problem.model.lonely_pairs
            or all(problem.may_pair(i, partner[i]) for i in paired.tolist() if partner[i] > i)
        )
    )

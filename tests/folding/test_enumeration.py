"""Every result against the list of all structures, under random mixtures of the options."""

import collections
import functools
import math

import numpy as np
import pytest

from motifgraph import InputError
from motifgraph.folding import Model, ensemble, evaluate, fold, partition, suboptimal
from motifgraph.folding.model import Algebra
from tests.reference import folding as slow

SEEDS = range(60)
# So short a sequence forms these only with bonuses.
MULTILOOPS = ["((.((...)).((...))..))", ".((...)(...).(....).).", "((((...))((...)))(...))"]


@functools.cache
def case(seed):
    random = np.random.default_rng(seed)
    length = int(random.integers(16, 25))
    sequence = slow.random_sequence(seed, length, "GGGCCCAUUN" if seed % 3 else "ACGU")
    planted = sorted(slow.pairs_of(MULTILOOPS[seed % 3])) if seed % 2 else []
    if planted:
        ends = dict(zip("()", "GC"))
        sequence = "".join(ends.get(symbol, base) for symbol, base in zip(MULTILOOPS[seed % 3], sequence * 2))
        length = len(sequence)
    span = int(random.integers(8, 20)) if random.random() < 0.25 else None
    model = Model(random.choice([37, 10, 65.5]), random.choice([0, 2]), max_span=span, smooth=False)
    conditions = {"model": model}
    if random.random() < 0.5:
        # Taken from a structure, so that it can be met.
        possible = list(slow.energies(sequence, model))
        guide = possible[random.integers(len(possible))]
        symbols = ["x" if symbol == "." and random.random() < 0.1 else "." for symbol in guide]
        for i, j in sorted(slow.pairs_of(guide)):
            symbols[i], symbols[j] = random.choice(["..", "..", "..", "..", "()", "|.", ".|", "<.", ".>"])
        conditions["constraint"] = "".join(symbols)
    if planted or random.random() < 0.5:
        pairs = [(i, j) for j in range(length) for i in range(j)]
        conditions["bonuses"] = {
            pair: round(random.normal(-6 if pair in planted else 0, 2), 2) for pair in pairs
        }
    if random.random() < 0.3:
        conditions["shape"] = random.uniform(-0.3, 1.5, length).tolist()
    return sequence, conditions, slow.energies(sequence, **conditions)


@pytest.fixture(params=["scaled", "logarithms"])
def either_sum(request, monkeypatch):
    if request.param == "logarithms":
        monkeypatch.setattr(partition, "_scalings", lambda _: iter([partition._Scaling(Algebra.LOGARITHM)]))


def test_the_cases_include_multiloops():
    best = [evaluate(s, min(found, key=found.get), **conditions) for s, conditions, found in map(case, SEEDS)]
    assert sum(any(loop.kind == "multiloop" for loop in result.loops) for result in best) >= 10


@pytest.mark.parametrize("seed", SEEDS)
def test_minimum_suboptima_and_evaluation(seed):
    sequence, conditions, energies = case(seed)
    best = fold(sequence, **conditions)
    assert best.energy == min(energies.values()) == energies[best.structure]
    listed = suboptimal(sequence, 6, **conditions)
    expected = sorted((e, s) for s, e in energies.items() if e <= best.energy + 6.001)
    assert [(result.energy, result.structure) for result in listed] == expected
    for structure in list(energies)[:: len(energies) // 20 + 1]:
        assert evaluate(sequence, structure, **conditions).energy == energies[structure]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_lonely_pairs(seed):
    sequence, conditions, energies = case(seed)
    model = conditions["model"]
    strict = conditions | {"model": Model(model.temperature, model.dangles, False, model.max_span)}
    stacked = {s: e for s, e in energies.items() if not slow.has_lonely_pair(s)}
    if not stacked:
        with pytest.raises(InputError, match="no structure can meet"):
            fold(sequence, **strict)
        return
    best = fold(sequence, **strict)
    assert best.energy == min(stacked.values()) == stacked[best.structure]
    listed = [result.structure for result in suboptimal(sequence, 8, **strict)]
    assert sorted(listed) == sorted(s for s, e in stacked.items() if e <= best.energy + 8.001)


@pytest.mark.parametrize("seed", SEEDS)
def test_sums(seed, either_sum):
    sequence, conditions, energies = case(seed)
    log_q, probabilities = slow.boltzmann(energies, conditions["model"].rt)
    found = ensemble(sequence, **conditions)
    matrix = slow.pair_probabilities(probabilities, len(sequence))
    assert found.log_q == pytest.approx(log_q, abs=1e-7)
    assert found.probabilities == pytest.approx(matrix, abs=1e-7)
    assert found.unpaired == pytest.approx(1 - matrix.sum(1), abs=1e-7)
    for structure in list(energies)[:: len(energies) // 5 + 1]:
        assert found.probability(structure) == pytest.approx(probabilities[structure], rel=1e-6)
        pairs, free = sorted(slow.pairs_of(structure))[::2], [seed % len(sequence)]
        holding = (
            p for s, p in probabilities.items() if set(pairs) <= slow.pairs_of(s) and s[free[0]] == "."
        )
        assert found.joint_probability(pairs, free) == pytest.approx(sum(holding), rel=1e-6)


@pytest.mark.parametrize("seed", SEEDS[:30])
def test_samples_follow_the_probabilities(seed, either_sum):
    sequence, conditions, energies = case(seed)
    probabilities = slow.boltzmann(energies, conditions["model"].rt)[1]
    counts = collections.Counter(ensemble(sequence, **conditions).sample(4000, seed))
    assert set(counts) <= set(energies)
    for structure, p in probabilities.items():
        assert abs(counts[structure] - 4000 * p) < 4.5 * math.sqrt(4000 * p * (1 - p)) + 3


@pytest.mark.parametrize("seed", SEEDS[:20])
def test_centroid_mea_and_diversity(seed):
    sequence, conditions, energies = case(seed)
    probabilities = slow.boltzmann(energies, conditions["model"].rt)[1]
    found, matrix = ensemble(sequence, **conditions), slow.pair_probabilities(probabilities, len(sequence))

    def distance(structure):
        return matrix.sum() / 2 + sum(1 - 2 * matrix[pair] for pair in slow.pairs_of(structure))

    def accuracy(structure):
        free = sum(1 - matrix[i].sum() for i, symbol in enumerate(structure) if symbol == ".")
        return free + sum(2 * 2.5 * matrix[pair] for pair in slow.pairs_of(structure))

    assert distance(found.centroid) <= min(map(distance, energies)) + 1e-9
    assert accuracy(found.mea(2.5)) >= max(map(accuracy, energies)) - 1e-9
    assert found.diversity == pytest.approx(sum(p * distance(s) for s, p in probabilities.items()), abs=1e-6)

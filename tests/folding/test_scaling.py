"""Sums that leave the range of a float."""

import math

import numpy as np
import pytest

from motifgraph._kernels.arrays import aligned
from motifgraph.folding import Model, ensemble, fold, log_partition, partition
from motifgraph.folding.model import Algebra
from motifgraph.folding.problem import FoldingProblem
from tests.reference.folding import random_sequence

UNEVEN = {
    "repeats": ("GC" * 300, Model(), Algebra.BOLTZMANN),
    "cold": (random_sequence(0, 700), Model(temperature=-20), Algebra.BOLTZMANN),
    "one rich half": ("GC" * 400 + "A" * 800, Model(), Algebra.LOGARITHM),
    "an empty middle": ("G" * 300 + "A" * 1000 + "C" * 300, Model(), Algebra.LOGARITHM),
    "local": ("GC" * 900 + random_sequence(1, 1500) + "A" * 2000, Model(max_span=80), Algebra.BOLTZMANN),
}


@pytest.mark.parametrize("name", UNEVEN)
def test_scaling_loses_nothing(name, monkeypatch):
    sequence, model, algebra = UNEVEN[name]
    summation = partition.Summation(FoldingProblem(sequence, model=model))
    log_q, least = summation.run(), -fold(sequence, model=model).energy / model.rt
    assert summation.algebra is algebra
    assert least - 0.01 * len(sequence) < log_q < least + 0.1 * len(sequence)
    found = ensemble(sequence, model=model)
    assert (
        np.array([[symbol == "." for symbol in s] for s in found.sample(200)]).mean(0) - found.unpaired
    ).max() < 0.2
    if algebra is Algebra.BOLTZMANN:
        monkeypatch.setattr(partition, "_scalings", lambda _: iter([partition._Scaling(Algebra.LOGARITHM)]))
        exact = ensemble(sequence, model=model)
        assert found.log_q == pytest.approx(exact.log_q, abs=1e-5)
        assert found.unpaired == pytest.approx(exact.unpaired, abs=1e-5)


def test_what_memory_held_before_changes_nothing(monkeypatch):
    def dirty(size, dtype):
        memory = aligned(size, dtype)
        memory[:] = 1e-300
        return memory

    sequence = random_sequence(1, 400)
    clean = log_partition(sequence)
    monkeypatch.setattr("motifgraph.folding.problem.aligned", dirty)
    assert log_partition(sequence) == clean


@pytest.mark.parametrize("bonus", [-5000, -400, 25, 600])
def test_extreme_bonuses(bonus):
    constraint = "(..........)"
    plain = log_partition("GGGGAAAACCCC", constraint=constraint)
    found = ensemble("GGGGAAAACCCC", constraint=constraint, bonuses={(0, 11): bonus})
    assert found.log_q == pytest.approx(plain - bonus / Model().rt, abs=1e-6)
    assert found.probabilities[0, 11] == pytest.approx(1)


def test_an_infinite_bonus_forbids_the_pair():
    bonuses = {(1, 10): math.inf}
    assert fold("GGGGAAAACCCC", bonuses=bonuses).partner[1] != 10
    assert ensemble("GGGGAAAACCCC", bonuses=bonuses).probabilities[1, 10] == 0

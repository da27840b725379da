import math

import numpy as np
import pytest

from motifgraph import InputError
from motifgraph.folding import Model, Sampling, bound, bound_all, log_partition, partition
from motifgraph.folding.bounds import SCHEMES
from motifgraph.folding.confidence import student_quantile
from motifgraph.folding.model import Algebra
from motifgraph.folding.problem import FoldingProblem, fill
from tests.reference import folding as slow

TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
# Only one multiloop is possible, so its noise must average out exactly.
FORCED = "GGAGGAAACCAGGAAACCACC", "((x((xxx))x((xxx))x))"


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    "sequence, constraint", [(TRNA, None), ("GGGAAAUCC", None), FORCED, (TRNA[:45], "|" + "." * 44)]
)
def test_the_expectation_is_at_least_log_q(scheme, sequence, constraint):
    perturbation = SCHEMES[scheme](FoldingProblem(sequence, constraint=constraint), 0)
    values = np.array([perturbation.draw() for _ in range(4000)])
    gap, error = (
        values.mean() - log_partition(sequence, constraint=constraint),
        values.std() / math.sqrt(4000),
    )
    assert gap > -3 * error - 1e-9
    if (sequence, constraint) == FORCED:
        assert error > 0.01
        assert gap < 3 * error + 0.05


@pytest.mark.parametrize("seed", range(8))
def test_pruning_changes_nothing(seed):
    problem = FoldingProblem(
        slow.random_sequence(seed, 200, "ACGU" if seed % 2 else "GC"),
        constraint="." * 99 + ".|"[seed % 2] + "." * 100,
    )
    branches, pairs = SCHEMES["branch"](problem, seed), SCHEMES["pair"](problem, seed)
    branches.draw()
    pairs.draw()
    for tables in problem.tables(Algebra.ENERGY), pairs._tables, branches._summation.tables:
        assert tables.sparse
        sparse, multi = fill(tables), tables.multi.copy()
        assert fill(tables._replace(sparse=False)) == pytest.approx(sparse, abs=1e-9)
        np.testing.assert_allclose(tables.multi, multi, rtol=1e-12)


def test_a_pair_sample_is_the_best_perturbed_structure():
    sequence, model = "GGGCGCAUAGCGCAUUGCCC", Model(smooth=False)
    problem, energies = FoldingProblem(sequence, model=model), slow.energies(sequence, model)
    perturbation = SCHEMES["pair"](problem, 0)
    for _ in range(10):
        value, bonus = perturbation.draw(), perturbation._tables.bonus

        def score(structure, bonus=bonus):
            noise = sum(bonus[problem.cell(i, j)] for i, j in slow.pairs_of(structure)) / 256
            return -energies[structure] / model.rt - noise

        assert -1e-9 <= value - max(map(score, energies)) < 0.05


def test_logarithms_give_the_same_samples(monkeypatch):
    scaled = bound(TRNA)
    monkeypatch.setattr(partition, "_scalings", lambda _: iter([partition._Scaling(Algebra.LOGARITHM)]))
    assert bound(TRNA).log_q_estimate == pytest.approx(scaled.log_q_estimate, abs=1e-6)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_bounds_enclose_log_q(scheme):
    covered = []
    for seed, length in enumerate([1, 4, 5, *range(8, 120)]):
        sequence = slow.random_sequence(seed, length)
        model = Model(lonely_pairs=seed % 3 > 0, max_span=40 if seed % 5 == 0 else None)
        found, log_q = bound(sequence, scheme, seed=seed, model=model), log_partition(sequence, model=model)
        assert log_q - 2 < found.log_q_lower <= log_q
        assert found.precise
        assert 0 < found.log_q_upper - found.log_q_estimate <= 1
        covered.append(found.log_q_upper >= log_q)
    assert np.mean(covered) >= 0.99


def test_results_depend_on_the_seed_alone():
    sequences = [slow.random_sequence(seed, 90) for seed in range(6)]
    one, several = (list(bound_all(sequences, seed=3, threads=threads)) for threads in (1, 3))
    assert one == several != list(bound_all(sequences, seed=4))


def test_a_budget_ends_with_a_wider_limit():
    found = bound(TRNA, "pair", Sampling(precision=0.1, max_samples=30))
    assert (found.samples, found.precise) == (30, False)
    assert found.log_q_upper - found.log_q_estimate > 1
    assert bound(TRNA, sampling=Sampling(samples=77)).samples == 77


@pytest.mark.parametrize("shape", ["gumbel", "rare"])
def test_the_limit_covers_skewed_distributions(shape):
    random = np.random.default_rng(0)
    mean, draw = {
        "gumbel": (2 * np.euler_gamma, lambda: random.gumbel(scale=2)),
        "rare": (math.log1p(math.exp(-3)), lambda: max(0, random.logistic() - 3)),
    }[shape]
    assert np.mean([Sampling().estimate(draw).log_q_upper >= mean for _ in range(4000)]) >= 0.99


def test_quantiles_match_the_published_table():
    table = {1: 31.821, 4: 3.747, 5: 3.365, 10: 2.764, 19: 2.539, 120: 2.358}
    assert {freedom: student_quantile(freedom) for freedom in table} == pytest.approx(table, abs=3e-3)


def test_bad_requests():
    for request in lambda: Sampling(precision=0), lambda: Sampling(samples=1), lambda: bound(TRNA, "helix"):
        with pytest.raises(InputError):
            request()

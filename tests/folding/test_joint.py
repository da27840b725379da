import logging
import math

import numpy as np
import pytest

from motifgraph import folding
from motifgraph.errors import InputError
from motifgraph.folding.joint import joint_ensembles
from motifgraph.folding.joint.equilibrium import _solve
from motifgraph.graph.formats import format_graphs

KISSING = "GGCGCAAGCUCAGCGCC", "GCACCUGAGCUUGGUGC"
DUPLEX = "GACUGACUG", "CAGUCAGUC"


def test_the_evaluator_by_hand():
    # Two G-C steps of -3.3, weakened by 5%, after a start of 4.1.
    assert folding.evaluate_joint("GGG", "CCC", "[[[", "]]]") == pytest.approx(4.1 - 2 * 3.3 * 0.95)
    # Under an arc: a start of 5.1, a step of -0.9 weakened by 8%, two A-U ends, the arc and one free base.
    expected = 5.1 - 0.9 * 0.92 + 2 * 0.45 + 0.1 + 0.1
    assert folding.evaluate_joint("GAACC", "UU", "([[.)", "]]") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (("GAANAACAA", "GUUNUUCUU", "([[.[[)[[", "(]].]])]]"), "zigzag"),
        (("GG", "CC", "[.", ".]"), "alone"),
        (("GG", "CC", "[[", ".]"), "2 bonded bases and the second 1"),
        (("GG", "CA", "[[", "]]"), "G at position 1 cannot pair with A at position 2"),
        (("G" + "A" * 14 + "G", "CC", "[" + "." * 14 + "[", "]]"), "skips more than 13"),
        (("GG", "CC", "[[.", "]]"), "3 symbols"),
    ],
)
def test_structures_outside_the_model(given, cause):
    with pytest.raises(InputError, match=cause):
        folding.evaluate_joint(*given)


def test_kissing_hairpins_as_a_graph():
    found = folding.interact("GGCGCAGGAGGAGCGCC", "GCUGCACCUCCAGCAGC")
    assert (found.structure1, found.structure2) == ("(((((.[[[[[.)))))", "(((((.]]]]].)))))")
    apart = sum(folding.fold(sequence).energy for sequence in (found.sequence1, found.sequence2))
    assert found.binding_energy == pytest.approx(found.energy - apart)
    graph = found.to_graph()
    assert [unit.chain for unit in graph.units] == ["A"] * 17 + ["B"] * 17
    assert (6, 27) in zip(graph.source.tolist(), graph.target.tolist())
    assert "&" in format_graphs([graph], "dbn")


@pytest.mark.parametrize("other", ["A", "N" * 9])
def test_a_strand_that_cannot_bind_folds_as_alone(other):
    sequence = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
    found, summed = folding.interact(sequence, other), folding.joint_ensemble(other, sequence)
    assert (found.energy, found.binding_energy, found.bonds) == (folding.fold(sequence).energy, 0, [])
    alone = folding.ensemble(sequence, model=folding.Model(smooth=False))
    assert summed.log_q == summed.log_q2 == pytest.approx(alone.log_q, abs=1e-3)
    first, second, probability = alone.pairs.at_least(0.01)
    assert summed.probabilities[first + len(other), second + len(other)] == pytest.approx(
        probability, abs=1e-3
    )
    bounds = folding.joint_bound(other, sequence)
    assert bounds.log_q_lower <= summed.log_q <= bounds.log_q_upper


def test_scales_change_nothing(monkeypatch):
    plain, bounds = folding.joint_ensemble(*KISSING), folding.joint_bound(*KISSING)
    monkeypatch.setattr(joint_ensembles, "_scales", lambda layout, with_bonds: (0.7, 1.9))
    scaled = folding.joint_ensemble(*KISSING)
    assert (scaled.log_q, scaled.log_q1) == pytest.approx((plain.log_q, plain.log_q1), abs=1e-10)
    assert scaled.probabilities == pytest.approx(plain.probabilities, abs=1e-10)
    assert folding.joint_bound(*KISSING).log_q_estimate == pytest.approx(bounds.log_q_estimate, abs=1e-3)


def test_a_sum_beyond_the_range_of_a_float():
    conditions = {"model": folding.Model(temperature=-50), "terms": folding.Terms(exterior_weakening=-5)}
    least = folding.interact("G" * 14, "C" * 14, **conditions).energy / -conditions["model"].rt
    assert least > 750
    assert folding.joint_partition("G" * 14, "C" * 14, **conditions).log_q == pytest.approx(least, abs=1e-3)


@pytest.mark.parametrize("region", [None, 6])
def test_the_bound_encloses_log_q(region):
    summed, found = (f(*KISSING, max_region=region) for f in (folding.joint_ensemble, folding.joint_bound))
    assert summed.log_q - 1 < found.log_q_lower <= summed.log_q <= found.log_q_upper < summed.log_q + 3
    assert found.precise and found.max_region == summed.max_region == region
    assert np.abs(found.estimated_bonds.sum(1) - summed.bonds.sum(1)).mean() < 0.1
    again, other = (folding.joint_bound(*KISSING, seed=seed, max_region=region) for seed in (0, 1))
    assert again.log_q_estimate == found.log_q_estimate != other.log_q_estimate


def test_a_limit_is_stated_if_it_can_exclude_anything():
    assert folding.interact(*KISSING, max_region=9).to_graph().units[0].entry.endswith("max_region_9")
    assert folding.interact(*KISSING, max_region=17).max_region is None


@pytest.mark.parametrize("seed", range(40))
def test_equilibria_conserve_both_strands(seed):
    draws = np.random.default_rng(seed)
    logs, totals = draws.uniform(-20, 60, 3) * draws.choice([1, 10]), 10 ** draws.uniform(-12, -2, 2)
    a, b, aa, bb, ab = _solve(tuple(logs), tuple(totals))
    assert (a + 2 * aa + ab, b + 2 * bb + ab) == pytest.approx(totals, rel=1e-6, abs=0)
    assert ab == pytest.approx(math.exp(logs[2] + math.log(a) + math.log(b)), rel=1e-6, abs=1e-300)


def test_a_tight_dimer_leaves_the_right_trace_of_monomer():
    a, b, *_ = _solve((-math.inf, -math.inf, 100), (1e-6, 1e-6))
    assert (a, b) == pytest.approx([math.sqrt(1e-6 / math.exp(100))] * 2, rel=1e-6, abs=0)


def test_alike_strands_are_one_pool():
    found = folding.equilibrium("GACGUC", "GACGUC", (3e-5, 1e-5))
    monomer, dimer = found.monomer1 + found.monomer2, found.dimer11 + found.dimer22 + found.dimer12
    summed = folding.joint_partition("GACGUC", "GACGUC")
    assert dimer / monomer**2 == pytest.approx(math.exp(summed.log_q_bonded - 2 * summed.log_q1) / 2)
    assert found.fraction_bound == pytest.approx(2 * dimer / 4e-5)


def test_melting():
    weak, strong = (folding.melting_curve(*DUPLEX, (c, c), range(0, 101, 20)) for c in (1e-6, 1e-4))
    assert weak.curve[0].fraction_bound > 0.9 > 0.01 > weak.curve[-1].fraction_bound
    assert weak.melting_temperature + 5 < strong.melting_temperature
    midpoint = folding.equilibrium(*DUPLEX, model=folding.Model(weak.melting_temperature))
    assert midpoint.fraction_bound == pytest.approx(0.5, abs=0.02)
    assert folding.melting_curve("AAAA", "CCCC", temperatures=[0, 50]).melting_temperature is None


@pytest.mark.parametrize("function", [folding.interact, folding.joint_ensemble, folding.joint_bound])
def test_what_cannot_fit_is_refused_with_an_option_that_does(function):
    with pytest.raises(InputError, match=r"400 x 400 bases need about .* --max-region \d+, about"):
        function("ACGU" * 100, "UGCA" * 100)


@pytest.mark.parametrize(
    ("first", "conditions", "cause"),
    [
        ("A" * 3001, {}, "limit of 3,000"),
        ("GC" * 1500, {}, "--max-span"),
        ("ACGU", {"max_region": 1}, "at least 2 bases"),
        ("ACGU", {"model": folding.Model(lonely_pairs=False)}, "lonely"),
        ("AC-GU", {}, "position 3"),
    ],
    ids=range(5),
)
def test_bad_questions(first, conditions, cause):
    with pytest.raises(InputError, match=cause):
        folding.interact(first, "ACGU", **conditions)


def test_long_work_is_announced(monkeypatch, caplog):
    monkeypatch.setattr("motifgraph.folding.joint.cost._NOTED_SECONDS", 0)
    with caplog.at_level(logging.INFO, "motifgraph"):
        folding.interact(*KISSING)
    assert "17 x 17 bases will take about" in caplog.text

import math
import random

import numpy as np
import pytest

from motifgraph import folding
from motifgraph.folding.joint.joint_minimum import best_interaction
from motifgraph.folding.joint.recurrences.filling import Minimum
from motifgraph.folding.joint.recurrences.tape_layout import Layout
from motifgraph.folding.joint.strands import Strands
from tests.reference.joint import arcs_of, joint_structures, region_of

# To reach deep into the grammar with few structures, only the lower-case bases bond, each with one partner.
DESIGNED = {
    "kissing hairpins": ("GGaaaCC", "GGNuuuCC"),
    "hybrids parted by hairpins": ("aaGNNNCaa", "uuCNNNGuu"),
    "two kissing loops in a multiloop": ("GGaaNCGNaaCC", "GuuNuuC"),
    "multiloops on both strands": ("GGaaNCGNaaCC", "CCuuNGCuuNGG"),
    "a kissing loop that holds another": ("GaaGNaaCNC", "GGuuNCNuuC"),
    "a block with a branch on either hand": ("GGNNNCGaaNCGNNNCC", "uu"),
    "interior loops around a block": ("GNGGaaNCNCCaa", "uuCCNuuGNG"),
    "blocks in blocks": ("GGaaNCaaCaa", "GuuCuuNuuGC"),
    "a multiloop in a block": ("GGNNNCGaaNCNCaa", "uuCCuuNGCNNNGG"),
    "three blocks": ("GaaNCGaaNCaa", "CuuNGCuuNuuG"),
    "a long step": ("a" + "N" * 13 + "aa", "uu" + "N" * 13 + "u"),
    "too long a step": ("aa" + "N" * 14 + "aa", "uuuu"),
}
DRAWS = random.Random(1)
RANDOM = {
    f"random {number}": tuple("".join(DRAWS.choices("ACGU", k=DRAWS.randint(5, 8))) for _ in range(2))
    for number in range(12)
}
CASES = DESIGNED | RANDOM


def only_bonds(monkeypatch, first, second):
    """The bonds between lower-case bases, now the only ones possible. None if there is no such base."""
    if first.isupper():
        return None
    ends = [[x for x, base in enumerate(strand) if base.islower()] for strand in (first, second[::-1])]
    possible = np.zeros((len(first), len(second)), bool)
    possible[tuple(ends)] = True
    monkeypatch.setattr(Strands, "possible_bonds", lambda _: possible)
    return [(x, len(second) - 1 - y) for x, y in zip(*ends)]


def check(first, second, listed, **conditions):
    rt = (conditions.get("model") or folding.Model()).rt
    weights = np.array([math.exp(-energy / rt) for energy, _, _ in listed])
    expected = np.zeros((len(first + second),) * 2)
    for weight, (_, structures, bonds) in zip(weights / weights.sum(), listed):
        for pair in [*arcs_of("".join(structures)), *((i, len(first) + j) for i, j in bonds)]:
            expected[pair] += weight
    found = folding.joint_ensemble(first, second, **conditions)
    assert found.log_q == pytest.approx(math.log(weights.sum()), abs=1e-11)
    bonded = sum(weight for weight, (_, _, bonds) in zip(weights, listed) if bonds)
    assert math.exp(found.log_q_bonded) == pytest.approx(bonded, rel=1e-11, abs=0)
    assert found.probabilities == pytest.approx(expected, abs=1e-11)
    best = folding.interact(first, second, **conditions)
    assert best.energy == min(energy for energy, _, _ in listed)
    assert (best.energy, (best.structure1, best.structure2), tuple(best.bonds)) in listed


@pytest.mark.parametrize("case", CASES)
def test_equal_to_enumeration(case, monkeypatch):
    check(*CASES[case], list(joint_structures(*CASES[case], only_bonds(monkeypatch, *CASES[case]))))


@pytest.mark.parametrize("case", CASES)
def test_equal_to_enumeration_where_every_loop_counts(case, cheap_loops, monkeypatch):
    first, second = CASES[case]
    listed = list(joint_structures(first, second, only_bonds(monkeypatch, first, second), **cheap_loops))
    swapped = [
        (energy, (two.replace("]", "["), one.replace("[", "]")), tuple((j, i) for i, j in bonds[::-1]))
        for energy, (one, two), bonds in listed
    ]
    for region in (None, 4, 7, 10):
        for strands, structures in ((first, second), listed), ((second, first), swapped):
            only_bonds(monkeypatch, *strands)
            kept = [each for each in structures if not region or region_of(*each[1:]) <= region]
            check(*strands, kept, max_region=region, **cheap_loops)


@pytest.mark.parametrize(
    "model", [{"temperature": 61.5}, {"dangles": 0}, {"max_span": 6}, {"parameters": "dna"}], ids=str
)
def test_other_models(model):
    strands, model = ("GCAAAGC", "GCUUAGC"), folding.Model(**model)
    check(*strands, list(joint_structures(*strands, model=model)), model=model)


@pytest.mark.parametrize("seed", range(12))
def test_sparse_equals_dense_and_swapping_changes_nothing(seed, cheap_loops):
    draws = random.Random(seed)
    first, second = ("".join(draws.choices("ACGGCU", k=draws.randint(18, 32))) for _ in range(2))
    conditions = {"max_region": draws.choice([None, 14, 22]), **(cheap_loops if seed % 2 else {})}
    layout = Layout(Strands(first, second, **conditions))
    sparse = Minimum(layout)
    found, dense = best_interaction(sparse), Minimum(layout, sparse=False)
    swapped = folding.interact(second, first, **conditions)
    assert found.energy == best_interaction(dense).energy == swapped.energy
    assert candidates(sparse) < candidates(dense)
    given = {name: conditions.get(name) for name in ("model", "terms")}
    assert found.energy == folding.evaluate_joint(first, second, found.structure1, found.structure2, **given)
    one, other = (folding.joint_ensemble(*pair, **conditions) for pair in ((first, second), (second, first)))
    assert one.log_q == pytest.approx(other.log_q, abs=1e-9)
    assert one.bonds == pytest.approx(other.bonds.T, abs=1e-9)


@pytest.mark.parametrize("case", DESIGNED)
def test_the_samples_average_at_least_log_q(case, cheap_loops, monkeypatch):
    """With so few structures the bound is tight, and any that shared its random draws would show."""
    only_bonds(monkeypatch, *DESIGNED[case])
    log_q = folding.joint_partition(*DESIGNED[case], **cheap_loops).log_q
    found = folding.joint_bound(*DESIGNED[case], folding.Sampling(samples=300), **cheap_loops)
    assert log_q - 0.1 < found.log_q_lower <= log_q
    assert found.log_q_estimate + 1.5 * (found.log_q_upper - found.log_q_estimate) > log_q


def candidates(tables):
    return tables._blocks.runs["count"][: tables._blocks.run_bounds[-1]].sum()

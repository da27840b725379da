import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph.comparison import correspondence
from motifgraph.comparison.copy_assignment import cheapest_matching
from motifgraph.comparison.correspondence import match_nucleotides
from motifgraph.data import EXAMPLES
from motifgraph.graph.packing import concatenate
from motifgraph.structure.geometry.superposition import superpose
from tests.structure.altered_models import joined, relabelled, scattered, shaken

seeds = st.integers(0, 2**32 - 1)
few = settings(max_examples=15)


@pytest.fixture(scope="module")
def hairpin():
    return mg.annotate(EXAMPLES / "1q9a.cif.gz")


@pytest.fixture(scope="module")
def trna():
    return mg.annotate(EXAMPLES / "1ehz.cif.gz")


def is_true_assignment(reference, model, origin):
    return match_nucleotides(reference, model).partner[origin].tolist() == list(range(len(model)))


@given(seeds, st.integers(1, 5), st.integers(1, 5))
def test_the_cheapest_matching_equals_the_best_of_all_permutations(seed, height, width):
    random = np.random.default_rng(seed)
    costs = np.where(random.random((height, width)) < 0.3, np.inf, random.integers(-9, 9, (height, width)))
    size = max(height, width)
    square = np.pad(costs, ((0, size - height), (0, size - width)), constant_values=np.inf)
    ways = (square[range(size), way] for way in itertools.permutations(range(size)))
    rows, columns = cheapest_matching(costs)
    assert len(set(rows)) == len(set(columns)) == len(rows)
    assert (-len(rows), costs[rows, columns].sum()) == min(
        (-np.isfinite(way).sum(), way[np.isfinite(way)].sum()) for way in ways
    )


@given(seeds, st.integers(2, 5), st.integers(2, 5))
def test_unrelated_arrangements_get_the_lowest_rmsd_of_all_assignments(hairpin, seed, count, model_count):
    random = np.random.default_rng(seed)
    reference, model = (
        joined([scattered(hairpin, random, 20) for _ in range(n)]) for n in (count, model_count)
    )
    own, other = (np.nanmean(graph.geometry.atoms, axis=1) for graph in (reference, model))
    fewer, more = sorted((points.reshape(-1, len(hairpin), 3) for points in (own, other)), key=len)
    lowest = min(
        superpose(np.vstack(fewer), np.vstack(more[list(way)])).rmsd
        for way in itertools.permutations(range(len(more)), len(fewer))
    )
    partner = match_nucleotides(reference, model).partner
    assert superpose(own[partner >= 0], other[partner[partner >= 0]]).rmsd == pytest.approx(lowest, abs=1e-3)


@pytest.mark.parametrize("count", [10, 200])
def test_many_copies_in_a_lattice_are_told_apart(hairpin, count):
    places = itertools.islice(np.ndindex(6, 6, 6), count)
    reference = joined(
        [replace(hairpin, geometry=hairpin.geometry.moved(np.eye(3), 50.0 * np.array(at))) for at in places]
    )
    assert is_true_assignment(reference, *shaken(reference, np.random.default_rng(count)))


@few
@given(seeds)
def test_several_kinds_with_copies_missing_on_either_side(hairpin, trna, seed):
    random = np.random.default_rng(seed)
    kinds = [hairpin] * 12 + [trna.subgraph(range(8))] * 14 + [trna] * 4
    whole = joined([scattered(kind, random, 60) for kind in kinds])
    # The reference lacks some hairpins, and the model some of the others.
    kept = np.flatnonzero(whole.chains >= 3)
    model, origin = shaken(whole, random, np.r_[0:12, random.choice(range(12, 30), 10, replace=False)])
    partner = match_nucleotides(whole.subgraph(kept), model).partner
    assert origin[partner[partner >= 0]].tolist() == np.intersect1d(kept, origin).tolist()


@few
@given(seeds)
def test_copies_that_lack_different_residues_are_still_matched_by_place(hairpin, seed):
    random = np.random.default_rng(seed)
    whole = joined([scattered(hairpin, random, 50) for _ in range(9)])
    own, other = (
        np.concatenate([27 * k + np.arange(random.integers(4), 27 - random.integers(4)) for k in range(9)])
        for _ in range(2)
    )
    model, origin = shaken(whole.subgraph(other), random)
    partner = match_nucleotides(whole.subgraph(own), model).partner
    assert other[origin[partner[partner >= 0]]].tolist() == np.intersect1d(own, other).tolist()


@pytest.mark.parametrize("kept", [3, 9])
def test_copies_may_be_merged_into_one_chain(hairpin, kept):
    random = np.random.default_rng(kept)
    reference = joined([scattered(hairpin, random, 50) for _ in range(9)])
    model, origin = shaken(reference, random, range(9 - kept, 9))
    assert is_true_assignment(reference, relabelled(model, "A" * len(model)), origin)
    assert is_true_assignment(relabelled(reference, "A" * len(reference)), model, origin)


def test_a_misplaced_chain_is_not_exchanged_for_a_fragment_or_a_mutant(hairpin):
    random = np.random.default_rng(0)
    first, second, elsewhere = (scattered(hairpin, random, 60) for _ in range(3))
    mutant = replace(second, sequence=second.sequence[:5] + "A" + second.sequence[6:])
    assert mutant.sequence != second.sequence
    for decoy in (second.subgraph(range(4)), mutant):
        partner = match_nucleotides(joined([first, second]), joined([first, elsewhere, decoy])).partner
        assert sorted(partner.tolist()) == list(range(54))


def test_a_deposited_chain_is_preferred_to_its_symmetry_copy(hairpin):
    for seed in range(5):
        random = np.random.default_rng(seed)
        copy = scattered(hairpin, random, 60)
        copy = replace(copy, units=tuple(unit._replace(symmetry="2_555") for unit in copy.units))
        reference = concatenate([hairpin, copy])
        assert is_true_assignment(reference, *shaken(hairpin, random))


def test_a_models_own_symmetry_copy_is_matched_only_where_it_fits(hairpin):
    random = np.random.default_rng(0)
    second, elsewhere = (scattered(hairpin, random, 80) for _ in range(2))
    for place, matched in ((second, 54), (elsewhere, 27)):
        copy = replace(place, units=tuple(unit._replace(symmetry="2_555") for unit in place.units))
        partner = match_nucleotides(joined([hairpin, second]), concatenate([hairpin, copy])).partner
        assert np.count_nonzero(partner >= 0) == matched


@pytest.mark.parametrize("gone", [[0], [0, 1], [4], [3, 7], [9]])
def test_gaps_in_a_run_of_one_base_are_placed_by_the_coordinates(hairpin, gone):
    run = replace(hairpin.subgraph(range(10)), sequence="U" * 10)
    reference = joined([scattered(run, np.random.default_rng(0), 20), hairpin])
    kept = np.delete(np.arange(37), gone)
    assert is_true_assignment(reference, reference.subgraph(kept), kept)


def test_a_surplus_dinucleotide_does_not_stand_in_for_a_missing_end(hairpin):
    random, end = np.random.default_rng(0), hairpin.subgraph([25, 26])
    ligand, another = (scattered(end, random, 40) for _ in range(2))
    model = joined([hairpin.subgraph(range(25)), ligand, another])
    assert match_nucleotides(joined([hairpin, ligand]), model).partner.tolist() == [
        *range(25),
        -1,
        -1,
        25,
        26,
    ]


def test_a_nucleotide_out_of_order_is_found_in_its_place(hairpin):
    order = np.r_[0:13, 14:27, 13]
    assert is_true_assignment(hairpin, hairpin.subgraph(order), order)


def test_too_many_chains_are_refused(hairpin, monkeypatch):
    monkeypatch.setattr(correspondence, "MAX_CHAINS", 2)
    with pytest.raises(mg.InputError, match="has 3 chains, and at most 2"):
        match_nucleotides(hairpin, joined([hairpin] * 3))

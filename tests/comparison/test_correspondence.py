from dataclasses import replace

import numpy as np
import pytest
from Bio.Align import PairwiseAligner
from hypothesis import given
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph.alphabet import encode_bases
from motifgraph.comparison import sequence_alignment as scores
from motifgraph.comparison.correspondence import match_nucleotides
from motifgraph.data import EXAMPLES
from motifgraph.graph.packing import concatenate
from tests.reference.geometry import random_rotation
from tests.structure.altered_models import relabelled

seeds = st.integers(0, 2**32 - 1)
sequences = st.text("ACGU", min_size=1, max_size=30)


@pytest.fixture(scope="module")
def graphs():
    return {name: mg.annotate(EXAMPLES / f"{name}.cif.gz") for name in ("1ehz", "1q9a", "1ykq", "4qk8")}


@given(sequences, sequences)
def test_alignment_scores_equal_biopythons(first, second):
    oracle = PairwiseAligner(match_score=scores.MATCH, mismatch_score=scores.MISMATCH)
    oracle.open_gap_score, oracle.extend_gap_score, oracle.end_gap_score = (
        scores.GAP_OPEN,
        scores.GAP_EXTEND,
        0,
    )
    arguments = [part for text in (first, second) for part in (encode_bases(text), np.ones(len(text), bool))]
    score, partner = scores.align_chains(*arguments, *np.zeros((2, 0, 3)))
    assert score == oracle.score(first, second)
    own = np.flatnonzero(partner >= 0)
    gaps = np.r_[np.diff(own), np.diff(partner[own])] - 1
    pairs = sum(scores.MATCH if first[i] == second[partner[i]] else scores.MISMATCH for i in own)
    assert pairs + sum(scores.GAP_OPEN + scores.GAP_EXTEND * (gap - 1) for gap in gaps if gap) >= score


@given(seeds)
def test_missing_residues_and_ends_are_found_in_either_structure(graphs, seed):
    random, whole = np.random.default_rng(seed), graphs["1ehz"]
    start = random.integers(20, 40)
    kept = np.r_[random.integers(5) : start, start + random.integers(1, 15) : 76 - random.integers(5)]
    part = relabelled(whole.subgraph(kept), "X" * 76)
    assert match_nucleotides(part, whole).partner.tolist() == kept.tolist()
    assert match_nucleotides(whole, part).partner[kept].tolist() == list(range(len(kept)))


@given(seeds, st.integers(2, 5))
def test_identical_chains_are_told_apart_by_their_places(graphs, seed, count):
    random, chain = np.random.default_rng(seed), graphs["1q9a"]
    copies = [
        replace(chain, geometry=chain.geometry.moved(random_rotation(random), random.normal(size=3) * 40))
        for _ in range(count)
    ]
    order, names = random.permutation(count), np.repeat(range(count), len(chain))
    reference, model = (
        relabelled(concatenate([copies[k] for k in way]), names) for way in (range(count), order)
    )
    partner = match_nucleotides(reference, model).partner
    assert (order[partner // len(chain)] == names).all()


def test_chains_may_be_swapped_and_merged(graphs):
    reference = graphs["1ykq"]
    order = np.argsort(-reference.chains, kind="stable")
    model = relabelled(reference.subgraph(order), "Z" * len(order))
    assert match_nucleotides(model, reference).partner.tolist() == order.tolist()
    assert order[match_nucleotides(reference, model).partner].tolist() == list(range(len(order)))


def test_a_second_copy_in_the_reference_is_spare(graphs):
    chain = graphs["1q9a"]
    both = relabelled(concatenate([chain, chain, graphs["1ehz"]]), "A" * 27 + "B" * 27 + "C" * 76)
    assert match_nucleotides(both, chain).spare.tolist() == [False] * 27 + [True] * 27 + [False] * 76


def test_another_molecule_is_refused(graphs):
    with pytest.raises(mg.InputError, match="not that of 1EHZ"):
        match_nucleotides(graphs["1ehz"], graphs["4qk8"])

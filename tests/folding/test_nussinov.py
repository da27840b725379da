import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifgraph import InputError
from motifgraph.folding import format_brackets, nussinov
from tests.reference.folding import best_score, pairs_of, structures


@given(st.integers(0, 40), st.integers(0, 4), st.booleans(), st.integers(0, 1000))
def test_the_score_is_the_best_and_the_structure_earns_it(length, min_loop, ties, seed):
    scores = np.random.default_rng(seed).normal(size=(length, length))
    scores = scores.round() if ties else scores
    partner, score = nussinov(scores, min_loop)
    pairs = pairs_of(format_brackets(partner))
    assert pairs == {(i, j) for i, j in enumerate(partner) if j > i}
    assert all(j - i > min_loop and scores[i, j] > 0 for i, j in pairs)
    assert score == pytest.approx(best_score(scores, min_loop)) == sum(scores[pair] for pair in pairs)


def test_the_twin_agrees_with_enumeration():
    scores = np.random.default_rng(0).normal(size=(11, 11))
    totals = [sum(scores[pair] for pair in pairs_of(s)) for s in structures(11, lambda i, j: True, 1)]
    assert best_score(scores, 1) == pytest.approx(max(totals))


def test_a_sequence_scores_its_canonical_pairs():
    partner, score = nussinov("gagaaaactc")
    assert (format_brackets(partner), score) == ("(((....)))", 3)


def test_a_long_planted_helix_is_found():
    scores = np.random.default_rng(0).random((1500, 1500)) + 10 * np.fliplr(np.eye(1500))
    assert format_brackets(nussinov(scores)[0]) == "(" * 748 + "...." + ")" * 748


@pytest.mark.parametrize(
    "scores, cause",
    [(np.ones((3, 4)), "square"), (np.full((6, 6), np.nan), r"\[0, 4\] is nan"), ("ACZ", "position 3")],
)
def test_bad_scores(scores, cause):
    with pytest.raises(InputError, match=cause):
        nussinov(scores)

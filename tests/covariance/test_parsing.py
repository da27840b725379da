import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifgraph import covariance
from motifgraph.alignments import Alignment
from motifgraph.alphabet import encode_iupac
from motifgraph.covariance.aligning.banded_parser import Parser
from motifgraph.covariance.guide_tree import SILENT
from motifgraph.covariance.lengths import length_distributions
from motifgraph.covariance.profile import DELETE, INSERT, MATCH
from motifgraph.covariance.searching.exact_scan import ExactScanner
from motifgraph.covariance.searching.forward_filter import END_SHARE, filter_table, find_peaks
from motifgraph.covariance.searching.window_filter import window_scores
from tests.covariance.families import ANCESTOR, STRUCTURE, members, random_dna
from tests.reference.alignment_accuracy import pair_accuracy
from tests.reference.covariance_parses import parses, random_model

TINY = st.builds(
    random_model, st.sampled_from([".", "()", "(.).", ".(.)", "()()", "(.)()"]), st.integers(0, 99)
)
SHORT = st.text("ACGU", min_size=1, max_size=4).map(encode_iupac)


@given(TINY, SHORT, st.booleans())
def test_scores_posteriors_and_alignments_equal_enumeration(model, bases, local):
    every, parser = parses(model, bases, local), Parser(model, local, "search")
    if not every:
        return
    total, target = sum(odds for odds, _ in every), parser.target(bases, (False, False))
    posterior = np.zeros((len(bases), 2 * len(model) + 1))
    for odds, places in every:
        posterior[np.arange(len(bases)), places] += odds / total
    best, accurate = parser.parse(target, banded=False, cyk=True), parser.parse(target, banded=False)
    assert accurate.score == pytest.approx(np.log2(total), abs=1e-9)
    assert best.score == pytest.approx(np.log2(max(odds for odds, _ in every)), abs=1e-9)
    assert max(odds for odds, places in every if places == best.places.tolist()) == pytest.approx(
        2**best.score
    )
    if not local:
        rows = np.arange(len(bases))
        assert accurate.confidence == pytest.approx(posterior[rows, accurate.places], abs=1e-7)
        most = max(posterior[rows, places].sum() for _, places in every)
        assert accurate.confidence.sum() == pytest.approx(most, abs=0.01)


@given(TINY, SHORT, st.booleans(), st.booleans())
def test_scanner_equals_enumeration(model, bases, local, cyk):
    scan = ExactScanner(model, local, boost=0 if local else 7).scan(bases, cyk)
    for start in range(len(bases)):
        stretches = [
            [odds for odds, _ in parses(model, bases[start:stop], local)]
            for stop in range(start + 1, len(bases) + 1)
        ]
        best = max(max(odds, default=0) if cyk else sum(odds) for odds in stretches)
        assert 2 ** scan.scores[start] == pytest.approx(best, rel=1e-4, abs=1e-20)


@given(TINY)
def test_length_distribution_equals_enumeration(model):
    chances = length_distributions(model.tree, model.transitions, 4)[0, SILENT]
    for length in range(3):
        sequences = itertools.product(range(4), repeat=length)
        assert chances[length] == pytest.approx(
            sum(w for x in sequences for w, _ in parses(model, x)) / 4**length
        )


@given(TINY, st.text("ACGUN", min_size=1, max_size=12).map(encode_iupac), st.booleans())
def test_each_residue_of_a_partial_sequence_is_somewhere(model, bases, local):
    parser = Parser(model, local)
    target = parser.target(bases, (True, True))
    posterior, ended, _ = parser.posteriors(parser.fill(target, parser.no_bands(target), False), target)
    assert (posterior.sum(1) + ended)[1:-2] == pytest.approx(1, abs=1e-6)


def test_filter_equals_a_plain_forward_algorithm(model):
    profile = Parser(model, True, "search").profile
    codes = encode_iupac(random_dna(1500) + ANCESTOR[5:35] + random_dna(2500, 1))
    t, odds, size = np.maximum(profile.transitions[1:], 1e-4), profile.odds[:, 1:], len(model)
    odds = odds * np.r_[1 + size * END_SHARE, np.ones(size - 2), 1 + size * END_SHARE]
    match, insert, delete, sums = np.zeros(size), np.zeros(size), np.zeros(size), []
    for code in codes:
        arriving = match * t[:, MATCH, MATCH] + insert * t[:, INSERT, MATCH] + delete * t[:, DELETE, MATCH]
        insert = match * t[:, MATCH, INSERT] + insert * t[:, INSERT, INSERT]
        match = (np.r_[0, arriving[:-1]] + 2 / (size * (size + 1))) * odds[code]
        for k in range(1, size):
            delete[k] = match[k - 1] * t[k - 1, MATCH, DELETE] + delete[k - 1] * t[k - 1, DELETE, DELETE]
        sums.append(match @ t[:, MATCH, MATCH])
    positions, scores = find_peaks(filter_table(profile, np.ones(4)), codes, 1.0)
    assert len(positions) > 5 and np.argmax(sums) in positions
    assert scores == pytest.approx(np.log2(sums)[positions], abs=0.01)


def test_windows_in_lanes_score_as_they_do_alone(model):
    parser, reach = Parser(model, True, "search"), 50
    codes = encode_iupac(
        random_dna(700)
        + ANCESTOR[5:20]
        + "NN"
        + ANCESTOR[22:35]
        + random_dna(700, 1)
        + "R"
        + random_dna(99, 2)
    )
    anchors, alone = np.arange(reach, 1380, 19), []
    for anchor in anchors:
        target = parser.target(codes[anchor + 1 - reach : anchor + reach], (False, False), anywhere=True)
        target.starts[reach + 1 :] = target.stops[: reach + 1] = 0
        alone.append(parser.chances(target, np.inf)[0])
    assert window_scores(parser.profile, codes, anchors, reach) == pytest.approx(alone, abs=0.001)
    unsure = np.array([reach - 1, 1400, len(codes) - reach])
    assert (window_scores(parser.profile, codes, unsure, reach) == np.inf).all()


def test_a_window_that_overflows_passes(model):
    profile = Parser(model, True, "search").profile
    codes = encode_iupac(random_dna(100) + ANCESTOR + random_dna(100, 1))
    assert window_scores(profile._replace(odds=profile.odds * 99), codes, np.array([130]), 60) == [np.inf]


@pytest.mark.parametrize("local", [False, True])
def test_bands_lose_nothing(model, local):
    sequences = [
        *members(10, seed=1).sequences,
        ANCESTOR[20:],
        ANCESTOR[:18] + random_dna(40) + ANCESTOR[18:],
    ]
    banded, free = (covariance.align(model, sequences, local=local, banded=flag) for flag in (True, False))
    assert banded.scores == pytest.approx(free.scores, abs=0.05)


def test_new_members_align_to_their_true_pairs(model):
    truth = members(30, seed=1)
    found = covariance.align(model, list(zip(truth.names, truth.sequences))).alignment
    assert found.sequences == truth.sequences
    assert min(pair_accuracy(truth, found)) > 0.99


@pytest.mark.parametrize(("start", "stop"), [(20, 59), (0, 35), (12, 47)])
@pytest.mark.parametrize("cyk", [False, True])
def test_partial_sequences_keep_their_columns(model, start, stop, cyk):
    (parse,) = covariance.align(model, ANCESTOR[start:stop], cyk=cyk).parses
    assert parse.places.tolist() == [2 * column + 1 for column in range(start, stop)]


def test_scores_beyond_the_range_of_doubles():
    row = "".join(members(30).rows).replace("c", "").replace(".", "").replace("-", "A")
    long = covariance.build(Alignment(("a",), (row,), {"SS_cons": STRUCTURE * 30}), entropy_weighting=False)
    (parse,) = covariance.align(long, row).parses
    assert parse.score > 1100 and parse.confidence.min() > 0.5 and (parse.places % 2).all()
    (hit,) = covariance.search(long, random_dna(300) + row + random_dna(300, 1), evalue=1e-6)
    assert (hit.start, hit.end) == (301, 300 + len(row))


def plain_profile(profile, symbols):
    """[boundary, gap, state] forward and backward weights of a whole sequence, by solving for all paths."""
    t, size = profile.transitions, len(profile.transitions)
    nodes = np.arange((len(symbols) + 1) * size * 3).reshape(-1, size, 3)
    links = np.zeros((nodes.size, nodes.size))
    for p, g in itertools.product(range(len(symbols) + 1), range(size)):
        if g + 1 < size:
            links[nodes[p, g], nodes[p, g + 1, DELETE]] = t[g, :, DELETE]
        if p < len(symbols):
            links[nodes[p, g], nodes[p + 1, g, INSERT]] = t[g, :, INSERT]
        if p < len(symbols) and g + 1 < size:
            links[nodes[p, g], nodes[p + 1, g + 1, MATCH]] = t[g, :, MATCH] * profile.odds[symbols[p], g + 1]
        links[nodes[p, 0, :DELETE], nodes[p, g, MATCH]] += profile.entries[g]
        links[nodes[p, g, MATCH], nodes[p, -1, MATCH]] += profile.exits[g]
    for (start, end), weight in zip(profile.skips, profile.skip_weights):
        for p, q in itertools.combinations(range(len(symbols) + 1), 2):
            links[nodes[p, start, MATCH], nodes[q, end, MATCH]] += weight * profile.extension ** (q - p)
    paths = np.linalg.inv(np.eye(nodes.size) - links)
    return paths[0][nodes], (paths[:, nodes[-1, -1]] @ (1 - t[-1, :, INSERT]))[nodes]


@pytest.mark.parametrize("local", [False, True])
@pytest.mark.parametrize("structure", ["(.)", "((...))(...)"])
def test_gap_posteriors_equal_the_sum_over_paths(structure, local):
    parser, codes = Parser(random_model(structure, 3), local), encode_iupac("GCAUUAGCN")
    forward, backward = plain_profile(parser.profile, codes)
    score, chances = parser.chances(parser.target(codes, (False, False)))
    assert score == pytest.approx(np.log2(backward[0, 0, MATCH]))
    assert chances[1:-1] == pytest.approx((forward * backward).sum(2) / backward[0, 0, MATCH], abs=1e-9)

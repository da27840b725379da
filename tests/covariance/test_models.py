import math
import re
from dataclasses import replace

import numpy as np
import pytest

from motifgraph import InputError, InteractionGraph, covariance
from motifgraph.alignments import Alignment
from motifgraph.alphabet import encode_rows
from motifgraph.covariance.building import counting
from motifgraph.covariance.building.priors import log_gamma
from motifgraph.covariance.guide_tree import GuideTree
from motifgraph.graph.formats.dot_bracket import parse_brackets
from tests.covariance.families import ANCESTOR, STRUCTURE, members


@pytest.mark.parametrize("structure", [".", "()", "..(.).", "(.)(.).(.)", "((.)((.)(.)).)", STRUCTURE])
def test_the_tree_keeps_the_structure_and_fills_each_gap_once(structure):
    tree = GuideTree.from_pairs(np.array(parse_brackets(structure)))
    assert tree.partner.tolist() == parse_brackets(structure) == parse_brackets(tree.wuss())
    assert sorted(tree.inner[tree.inserts]) == list(range(len(structure) + 1))


def test_counts_conserve_flow(model):
    codes = encode_rows(members(20).rows)
    counts = counting.count_parses(model.tree, codes, np.arange(60) != 30, np.ones(20)).transitions
    leads_on = model.tree.links.any((1, 2))
    assert counts[leads_on, :, :4].sum((1, 2)) == pytest.approx(20)
    assert counts[:, :, 4:].sum() == (codes[:, 30] < 4).sum() > 0


def test_copies_share_their_weight():
    assert counting.sequence_weights(encode_rows(("AAAA", "AAAA", "CCCC"))) == pytest.approx(
        [0.75, 0.75, 1.5]
    )


def test_log_gamma():
    values = np.geomspace(1e-4, 1e4, 30)
    assert log_gamma(values) == pytest.approx([math.lgamma(value) for value in values], abs=1e-7)


def test_the_consensus_is_a_graph(model):
    assert isinstance(model.consensus, InteractionGraph)
    sequence, structure = model.consensus.to_dot_bracket()
    assert structure == STRUCTURE and sum(a != b for a, b in zip(sequence, ANCESTOR)) <= 4
    assert (
        float(model.header["EFFN"])
        < 40
        == float(covariance.build(members(40), entropy_weighting=False).header["EFFN"])
    )


def test_structure_is_inferred_where_none_is_given():
    inferred = covariance.build(replace(members(40), columns={}))
    assert inferred.tree.partner.tolist() == parse_brackets(STRUCTURE)


def test_training_recovers_the_structure():
    sequences = members(40).sequences
    trained = covariance.train(sequences, starts=2, threads=1)
    assert trained.converged and trained.alignment.sequences == sequences
    assert trained.model.tree.partner.tolist() == parse_brackets(STRUCTURE)
    assert covariance.train(sequences, starts=2, threads=2).history == trained.history


def test_pseudoknots_dna_and_iupac_codes():
    plain = Alignment(("a", "b"), ("GGACNUACC", "GGRCAUACC"), {"SS_cons": "<<.....>>"})
    other = Alignment(("a", "b"), ("ggacntacc", "GGRCATACC"), {"SS_cons": "<<A_a__>>"})
    assert covariance.format_model(covariance.build(plain)) == covariance.format_model(
        covariance.build(other)
    )


def test_files_keep_the_model(model):
    text = covariance.format_model(model)
    first, second = covariance.parse_models("\ufeff" + text.replace("\n", "\r\n") + text)
    for name in ("transitions", "pairs", "singles"):
        assert getattr(first, name) == pytest.approx(getattr(model, name), abs=1e-3)
    assert (second.name, second.window, second.consensus) == (model.name, model.window, model.consensus)


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (r"CLEN +59", "CLEN 58", "CLEN disagrees"),
        (r"W +\d+", "W many", "'many' is not a number"),
        (r"ALPH +RNA", "ALPH amino", "must be RNA"),
        (r"(    MP +6 .*) \S+", r"\1", "expected 32 fields"),
        (r"(    MP +6 .*) \S+", r"\1 9.000", "sum to"),
        (r"(    MP +6 .*) \S+", r"\1 nan", "out of range"),
        (r"    MP +6 .*\n", "", "expected state MP 6"),
        (r"\[ MATP", "[ MAPT", "expected a node"),
        (r"(     B +\d+ +\d+ \d) +\d+", r"\1 0", "does not lead to a BEGL"),
        (r"INFERNAL1/a", "INFERNAL-1", "cmconvert"),
        (r"(?s)MP +12 .*", "MP", "cut short"),
    ],
)
def test_damage_is_reported_with_its_line(model, pattern, replacement, cause):
    text = covariance.format_model(model)
    line = text.count("\n", 0, re.search(pattern, text).start()) + 1
    with pytest.raises(InputError, match=f"line {line}: .*{cause}"):
        covariance.parse_models(re.sub(pattern, replacement, text, count=1))

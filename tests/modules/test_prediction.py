import itertools
import math
import zipfile
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifgraph.alignments import Alignment
from motifgraph.errors import InputError
from motifgraph.folding import ensemble
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.modules import idi_table, open_predictor, predict
from motifgraph.modules.instances import rotated
from motifgraph.modules.isostericity import substitutions
from motifgraph.modules.jar3d.loop_queries import common_loops
from motifgraph.motifs.library_files import bundled_library
from tests.reference.modules import best_parse, levenshtein

SARCIN = "CUCAGUAU*AGAACCG"
STEM = "GGGCCUCAGUAUGCGCGAAAGCGCAGAACCGGCCC"
FOLD = "(((((......(((((....))))).....)))))"


@given(st.integers(1, 3), st.data())
def test_scores_and_edits_match_their_twins(strands, data):
    panel = open_predictor().panel(strands)
    small = [index for index, grammar in enumerate(panel.grammars) if len(grammar.sequences[0]) <= 13]
    index = data.draw(st.sampled_from(small))
    grammar = panel.grammars[index]
    loop = data.draw(st.sampled_from(grammar.sequences))
    for at in data.draw(st.lists(st.integers(1, len(loop) - 2), max_size=2, unique=True).map(sorted))[::-1]:
        if "*" not in loop[at - 1 : at + 2]:
            loop = loop[:at] + data.draw(st.text("ACGU", max_size=2)) + loop[at + 1 :]
    scores, edits = (
        each([loop], np.array([index]))[0, :, 0] for each in (panel.parser.scores, panel.parser.edits)
    )
    for turn in range(strands):
        turned = rotated(loop, turn)
        assert scores[turn] == pytest.approx(best_parse(grammar, turned))
        assert edits[turn] == min(
            sum(levenshtein(a[1:-1], b[1:-1]) for a, b in zip(turned.split("*"), known.split("*")))
            for known in grammar.sequences
        )


def test_clusters_are_normalised():
    nodes = [node for grammar in open_predictor().panel(2).grammars for node in grammar.nodes]
    clusters = [node for node in nodes if 2 < node.left + node.right < 6]
    assert len(clusters) > 10
    for node in clusters:
        choices = itertools.product(range(4), repeat=node.left + node.right)
        total = sum(math.prod(table[x[i], x[j]] for i, j, table in node.factors) for x in choices)
        assert total == pytest.approx(node.norm)


def test_every_instance_is_parsed_and_most_align_as_in_3d():
    predictor, agreed = open_predictor(), []
    for motif in bundled_library():
        panel = predictor.panel(len(motif.strand_lengths))
        index = [grammar.motif_id for grammar in panel.grammars].index(motif.id)
        for instance in motif.instances:
            scores = panel.parser.scores([instance.loop.sequence], np.array([index]))[0, :, 0]
            assert np.isfinite(scores.max()), instance.loop.id
            agreed.append(panel.parser.align(instance.loop.sequence, scores.argmax(), index) == instance.core)
    assert np.mean(agreed) > 0.75


def test_isostericity():
    a, c, g, u = range(4)
    table = idi_table("cWW")
    assert table[g, c, a, u] < 1 < table[g, c, g, u] < table[g, u, u, g]
    assert np.array_equal(idi_table("tSH"), idi_table("tHS").transpose(1, 0, 3, 2), equal_nan=True)
    assert substitutions("tSH").sum(axis=(2, 3)) == pytest.approx(1)
    with pytest.raises(InputError, match="cWW or tHS"):
        idi_table("cXY")


def test_known_motifs_in_any_strand_order_and_spelling():
    assert predict("CGAAAG")[0].best.name == "GNRA"
    best, turned = (each.best for each in predict([SARCIN, "agaaccg*ctcagtat"]))
    assert (best.name, best.motif_id, best.score) == ("sarcin-ricin", turned.motif_id, turned.score)
    assert [(at + 7) % 15 for at in best.alignment] == list(turned.alignment)
    [found] = predict(SARCIN, top=None)
    assert sum(each.probability for each in found.candidates) + found.none_probability == pytest.approx(1)
    assert sum(each.share for each in found.candidates) == pytest.approx(1)


@given(st.text("ACGU", min_size=1, max_size=12), st.none() | st.text("ACGU", max_size=8))
def test_probabilities_follow_the_ranks_and_agree_with_acceptance(one, other):
    [found] = predict(f"C{one}G" + ("" if other is None else f"*C{other}G"), read_as="loop")
    chances = [each.probability for each in found.candidates]
    assert chances == sorted(chances, reverse=True)
    assert all(each.accepted or each.probability < 0.5 for each in found.candidates)
    assert found.best or found.none_probability > 0.5


def test_random_loops_are_seldom_accepted():
    predictor = open_predictor()
    panel, motif = predictor.panel(2), predict(SARCIN)[0].best.motif_id
    loops = panel.random_loops([grammar.motif_id for grammar in panel.grammars].index(motif), 1)[:100]
    found = predict(loops, top=1)
    assert sum(each.best is not None and each.best.motif_id == motif for each in found) <= 5
    assert predict("C" + "U" * 25 + "G*C" + "C" * 25 + "G")[0].best is None


def test_structures_graphs_and_folding_give_the_same_loops():
    given = predict(STEM, structure=FOLD)
    expected = [("sequence/5-12,25-31", (SARCIN,)), ("sequence/16-21", ("CGAAAG",))]
    assert [each.query[:2] for each in given] == expected
    assert predict(InteractionGraph.from_dot_bracket(STEM, FOLD, "sequence")) == given
    folded = {each.query.id: each.query.weight for each in predict(STEM)}
    assert folded["sequence/16-21"] > 0.9 and 0.1 <= min(folded.values()) < 0.9


def test_an_alignment_pools_its_rows():
    rows = (STEM, STEM.replace("CUCAG", "CUAAG"), STEM.replace("CGAAAG", "CGAGAG"), "-" * 20 + STEM[20:])
    loop, hairpin = predict(Alignment(tuple("abcd"), rows, {"SS_cons": FOLD.replace(".", "_")}))
    assert (len(loop.query.sequences), loop.query.weight, loop.best.name) == (2, 0.75, "sarcin-ricin")
    alone = [
        next(c.score for c in each.candidates if c.motif_id == hairpin.best.motif_id)
        for each in predict(hairpin.query.sequences, top=None)
    ]
    assert hairpin.best.score == pytest.approx(np.mean(alone))
    assert predict(Alignment(tuple("abc"), rows[:3]))[-1].query.id == hairpin.query.id


@pytest.mark.parametrize("loop", ["GAAA", "UCAGUA*GAACC", "CGAXAG", "CGANAG", "CAG*", "C*G", "*"])
def test_a_bad_loop_is_shown_the_right_form(loop):
    with pytest.raises(InputError, match=r"CUCAGUAU\*AGAACCG"):
        predict(loop)


EVEN = "{0} Length Distribution [0.9,0.1] | {0} Letter Distribution [0.25,0.25,0.25,0.25,0]"
SIDES = " | ".join(map(EVEN.format, ("Left", "Right")))
PAIR = [[0.5 * ((a, b) in ((1, 2), (2, 1))) for b in range(5)] for a in range(5)]
MODEL = f"""Character Definition | A,C,G,U,* // symbols
BasepairNode | Deletion Probability [0.2] | Pair Probability {PAIR} | {SIDES}
FixedNode | Deletion Probability [0.01] | Letter Distribution [0.1,0.1,0.7,0.1,0] | Position [1]
HairpinNode | Num Bases [2] | Norm Constant [0.5] // end
Interaction | Interacting Bases [1,2] | Pair Probability {PAIR}
Insertion | Location [1] | Length Distribution [0.25,0.75] | Letter Distribution [1,0,0,0,0]// one
"""


def release(path, model=MODEL):
    files = {"_model.txt": model, ".fasta": "> one\nCGCAGG\n", "_cutoffs.txt": "-23 5 3 1 13 10 -2"}
    with zipfile.ZipFile(path, "w") as archive:
        for ending, text in files.items():
            archive.writestr(f"HL/lib/HL_1.1{ending}", text)
    return path


def test_jar3d_models(tmp_path):
    [best] = predict("GGGACC", release(tmp_path / "models.zip"))[0].candidates
    assert best.score == pytest.approx(math.log(0.8 * 0.5 * 0.9**2 * 0.99 * 0.7 * 0.75))
    assert (best.edit_distance, best.accepted, best.alignment) == (2, True, (0, 1, 2, 4, 5))
    assert best.cutoff_score == pytest.approx(100 * (1 - (-2 - best.score + 6) / 10))
    assert predict(SARCIN, tmp_path / "models.zip")[0].candidates == ()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (MODEL.partition("HairpinNode")[0], "cut short"),
        (MODEL.replace("Bases [1,2]", "Bases [1,9]"), "line 5: an interaction lies outside"),
        (MODEL.replace("0.1,0.1,0.7", "0.1,0.7"), "line 3: a distribution"),
    ],
)
def test_damaged_jar3d_models(tmp_path, model, message):
    with pytest.raises(InputError, match=f"models.zip: HL/lib/HL_1.1_model.txt: .*{message}"):
        open_predictor(release(tmp_path / "models.zip", model))


@given(st.integers(0, 10**6))
def test_common_loops_are_the_elements_of_the_structures(seed):
    sequence = "".join(np.random.default_rng(seed).choice(list("ACGU"), 90))
    structures = ensemble(sequence).sample(8, seed)
    counts = Counter(
        element.strands
        for structure in structures
        for element in InteractionGraph.from_dot_bracket(sequence, structure).elements
        if element.type not in ("stem", "exterior")
    )
    assert common_loops(structures, 0.25) == {loop: n / 8 for loop, n in counts.items() if n >= 2}

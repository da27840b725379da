import itertools
import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifgraph.alignments import Alignment
from motifgraph.errors import InputError
from motifgraph.folding import ensemble
from motifgraph.modules import Module, open_modules, read_modules, scan, train_module, write_modules
from motifgraph.modules.rmdetect.bayesian_network import Variable
from motifgraph.modules.rmdetect.evalues import ScoreTail
from motifgraph.modules.rmdetect.placements import Placer
from motifgraph.motifs.library_files import bundled_library
from tests.reference.modules import module_score, placements

# Kt-7 of the large ribosomal subunit, and the sarcin-ricin loop.
KINK = "GGCGCGAAGAACCGCUUCGGCGGGGAGCGCC"
SARCIN = "GGGCCUCAGUACGCGCGAAAGCGCGGAACUGGCCC"
MODEL = """NAME  GA  1.0
NODE 0 0 0 -
NODE 1 0 1 -
NODE 2 0 2 -
NODE 3 1 0 2
NODE 4 1 1 -
NODE 5 1 2 0,1  # two parents
PROB 0 * GC
PROB 1 * A:0.9 C:- .:0.1
PROB 2 * G:0.5 C:0.5
PROB 3 G C:1.0
PROB 3 C G:1.0
PROB 4 * G:0.75 A:0.25
PROB 5 GA C:1.0
PROB 5 C. G:0.5 A:0.5
PAIRS 2 3 MUST
PAIRS 0 5 CAN
NO_PAIRING 1 4
ORDER 0 1 2 3 4 5
SEPARATION 3 -
"""


@given(st.integers(0, 10**6), st.lists(st.integers(1, 3), min_size=1, max_size=3))
def test_placements_match_their_twin(seed, lengths):
    random, size = np.random.default_rng(seed), sum(lengths)
    order, firsts = random.permutation(size).tolist(), set(itertools.accumulate(lengths, initial=0))
    variables = []
    for node in range(size):
        parents = tuple(order[: order.index(node)][-2:][: random.integers(3)])
        table = random.dirichlet(np.full(5, 0.5), (5,) * len(parents))
        table[..., 4] *= node not in firsts and random.random() < 0.3
        variables.append(Variable(parents, table if parents or random.random() < 0.8 else None))
    required = ((0, size - 1),) if size > 1 and random.random() < 0.5 else ()
    symmetric = len(lengths) == 2 and random.random() < 0.5
    module = Module("random", tuple(lengths), tuple(variables), required, (), (), seed % 3, symmetric, 0.25)
    codes, composition = random.choice(6, 11, p=[0.24] * 4 + [0, 0.04]), random.dirichlet(np.full(4, 9))
    may_pair, placer = random.random((11, 11)) < 0.6, Placer(module)
    places, scores, complete = placer.place(codes.astype(np.uint8), placer.tables(composition), may_pair, -1)
    expected = placements(module, "".join("ACGU.N"[code] for code in codes), composition, may_pair, -1)
    assert complete and dict(zip(map(tuple, places.tolist()), scores)) == pytest.approx(expected)


def test_the_tail_matches_enumeration(tmp_path):
    (tmp_path / "ga.model").write_text(MODEL)
    [module], composition = read_modules(tmp_path / "ga.model"), np.array([0.1, 0.2, 0.3, 0.4])
    assert module_score(module, "GAGCGC", [0.25] * 4) == pytest.approx(math.log2(3.6 * 2 * 4 * 3 * 4))
    exact = sum(
        math.prod(composition["ACGU".index(letter)] for letter in letters if letter != ".")
        for letters in itertools.product("ACGU", "ACGU.", *["ACGU"] * 4)
        if module_score(module, letters, composition) >= 5
    )
    assert ScoreTail(module).chance(5, composition) == pytest.approx(exact, rel=0.15)


def test_planted_modules_are_found_once_wherever_they_lie():
    [hit] = scan(KINK, "kink-turn")
    assert hit.sequence == "GCGAA.GAAC*GGGAGC"
    pairs = [(3, 27), (4, 26), (11, 22)]
    assert hit.probability == pytest.approx(
        ensemble(KINK).joint_probability(pairs, [*range(5, 11), 23, 24, 25])
    )
    for offset in (0, 70, 140, 400):
        found = scan("N" * offset + KINK + "N" * (400 - offset), threads=2)
        assert [each.starts for each in found if each.module == "kink-turn"] == [(offset + 3, offset + 22)]
    assert [each.module for each in scan(SARCIN)] == ["G-bulge"]
    assert scan(KINK[:16] + "A" * 15, min_score=0, modules="kink-turn") == [] == scan("A")


def test_a_genome_is_scanned_on_both_strands(monkeypatch):
    given = "N" * 200 + KINK + "N" * 30
    opposite = given[::-1].translate(str.maketrans("ACGU", "UGCA"))
    [forward] = scan(given, "kink-turn")
    assert scan(opposite, "kink-turn") == []
    monkeypatch.setattr("motifgraph.modules.rmdetect.scanning.LONGEST_TRANSCRIPT", 250)
    [hit] = scan([opposite, "ACGU"], "kink-turn")
    assert (hit.strand, hit.sequence, hit.score) == ("-", forward.sequence, forward.score)
    assert hit.evalue == pytest.approx(2 * forward.evalue)
    assert hit.strands == tuple(range(261 - each.stop, 261 - each.start) for each in forward.strands)
    assert scan(opposite, "kink-turn", both_strands=False) == []


def test_hits_cluster_by_column():
    rows = [
        "--" + KINK,
        KINK[:3] + "--" + KINK[3:],
        "AA" + KINK.lower().replace("u", "t"),
        "A" * 33,
        "-" * 33,
    ]
    alignment = Alignment(tuple("abcde"), tuple(rows))
    [cluster] = scan(alignment, "kink-turn")
    assert (cluster.strands, cluster.fraction) == ((range(5, 14), range(24, 30)), 0.6)
    assert [(hit.id, hit.starts[0]) for hit in cluster.hits] == [("a", 3), ("b", 3), ("c", 5)]
    assert scan(alignment, "kink-turn", min_fraction=0.7) == []


def test_any_motif_trains_and_alignments_teach():
    library = bundled_library()
    for motif in library.motifs[::5]:
        assert len(train_module(motif).strands) == len(motif.strand_lengths)
    motif = next(motif for motif in library if motif.name == "UNCG")
    loop = motif.exemplar.loop.sequence
    plain = train_module(motif)
    assert scan(f"GGCA{loop}UGCC", plain)[0].strands == (range(3, 5 + len(loop)),)
    motif = next(motif for motif in library if motif.name == "sarcin-ricin" and motif.type == "IL")
    one, other = motif.exemplar.loop.sequence.split("*")
    rows = [f"GGC{a}{one}{c}GCGAAAGC{d}{other}{b}GCC" for a, b, c, d in ("UAUA", "AUUA", "UAAU")]
    taught = train_module(motif, [Alignment(tuple("abc"), tuple(rows))])
    scores = [scan(rows[0], each, min_probability=1e-9)[0].score for each in (train_module(motif), taught)]
    assert scores[1] > scores[0] + 1


def test_files_round_trip_and_damage_is_named(tmp_path):
    path = tmp_path / "modules.json"
    write_modules(open_modules(), path)
    assert scan(KINK + SARCIN, path) == scan(KINK + SARCIN) != []
    whole = path.read_text()
    for text, message in [
        (whole[:500], "damaged"),
        (json.dumps(json.loads(whole) | {"version": 2}), "newer"),
        (MODEL[:200], "line 13"),
        (MODEL.partition("PAIRS")[0], "cut short"),
        (MODEL.replace("A:0.9", "A:lots"), "line 9"),
        (MODEL.replace("PAIRS 2 3", "PAIRS 2 30"), "does not exist"),
    ]:
        path.write_text(text)
        with pytest.raises(InputError, match=f"modules.json: .*{message}"):
            read_modules(path)


def test_a_search_that_stops_says_so(caplog):
    anything = Module("anything", (1, 1), (Variable((), None),) * 2, threshold=0)
    scan("A" * 100, replace(anything, separation=1))
    assert "hits may be missing" in caplog.text
    with pytest.raises(InputError, match="must be a number"):
        scan(KINK, min_score=math.nan)

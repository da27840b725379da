"""Restraints, energy files and limits: what reads, and what is refused with its cause."""

import gzip
import math
import os
import subprocess
import sys

import numpy as np
import pytest

from motifgraph import InputError, folding
from motifgraph.data import DATA
from motifgraph.folding import Model, Shape, bound, ensemble, evaluate, fold, read_bonuses, read_shape
from tests.reference.folding import random_sequence

HAIRPIN = "GGGGAAAACCCC"
TURNER = gzip.decompress((DATA / "energies" / "rna_turner2004.par.gz").read_bytes()).decode()
HEADER = "## RNAfold parameter file v2.0\n"


@pytest.mark.parametrize("function", [fold, ensemble, bound])
@pytest.mark.parametrize(
    "constraint, cause",
    [
        ("(...........", r"'\(' at position 1 .* never closed"),
        ("....).......", r"'\)' at position 5 .* closes nothing"),
        ("..?.........", r"'\?' at position 3"),
        ("...", "12 bases but the constraint 3"),
        ("(....)......", "G at position 1 cannot pair with A at 6"),
        (".....|......", r"'\|' at position 6"),
        ("||.|....xx..", r"'\|' at position 4"),
        (">...........", "'>' at position 1"),
    ],
)
def test_impossible_constraints(function, constraint, cause):
    with pytest.raises(InputError, match=cause):
        function(HAIRPIN, constraint=constraint)


@pytest.mark.parametrize(
    "conditions, cause",
    [
        ({"constraint": "(..........)", "model": Model(max_span=11)}, "maximum span is 11"),
        ({"bonuses": {(0, 12): 1}}, "positions 1 and 13"),
        ({"bonuses": {(0, 11): 1, (11, 0): 2}}, "two bonuses"),
        ({"bonuses": {(0, 11): math.nan}}, "must be a number"),
        ({"bonuses": np.full((12, 12), -1e4)}, "could add up"),
        ({"bonuses": np.zeros((3, 3))}, "shape"),
        ({"shape": [0.1] * 5}, "12 bases but the SHAPE data 5"),
        ({"shape": Shape([0.1, 0.2], bases="GC")}, "position 2 is G in the sequence but C"),
    ],
)
def test_bad_restraints(conditions, cause):
    with pytest.raises(InputError, match=cause):
        fold(HAIRPIN, **conditions)


def test_bad_structures():
    with pytest.raises(InputError, match=r"position 3 cannot pair with C at 5: a hairpin needs 3"):
        evaluate("GGGACCC", "(((.)))")
    with pytest.raises(InputError, match="breaks the constraint at position 2"):
        evaluate(HAIRPIN, "((((....))))", constraint=".x..........")


def test_what_the_ensemble_lacks_has_no_probability():
    found = ensemble(HAIRPIN, constraint="x...........", model=Model(lonely_pairs=False))
    assert found.probability(".(((....))).") > 0.5
    assert found.probability("((((....))))") == found.probability(".(....).....") == 0
    assert found.probability("...(....)...") > 0
    assert found.joint_probability([(1, 9), (2, 10)]) == found.joint_probability([(1, 9), (1, 10)]) == 0
    assert found.joint_probability() == pytest.approx(1)
    with pytest.raises(InputError, match="no index 12"):
        found.joint_probability([(0, 12)])


@pytest.mark.parametrize(
    "settings", [{"temperature": math.nan}, {"dangles": 1}, {"max_span": 0}, {"parameters": "nil"}]
)
def test_bad_models(settings):
    with pytest.raises(InputError):
        Model(**settings)


@pytest.mark.parametrize("span", [1, 3, 4])
def test_a_span_too_short_for_any_pair(span):
    model = Model(max_span=span)
    assert fold(HAIRPIN * 3, model=model).structure == ensemble(HAIRPIN * 3, model=model).mea() == "." * 36


def test_limits():
    with pytest.raises(InputError, match=r"50,000 bases need .*--max-span"):
        fold("ACGU" * 12_500)
    assert fold("GGGGAAAACCCCAAAA" * 4000, model=Model(max_span=12)).structure.count("((((....))))") == 4000
    with pytest.raises(InputError, match="more than 50 structures"):
        folding.suboptimal(random_sequence(0, 100), 10, limit=50)


@pytest.mark.parametrize(
    "text",
    [
        "1 0.5\n2 -999\n4 1.25\n",
        "\ufeffposition,reactivity\r\n1,0.5\r\n2,NA\r\n3,\r\n4,1.25\r\n",
        "# probe\n1\tG\t0,5\n2\tg\n4\tG\t1,25\n",
        '"1";"0,5"\n4;1.25\n\n',
        "1 0.5 0.01 G\n2 -999 0 G\n3 nan nan G\n4 1.25 0.1 G\n",
    ],
)
def test_shape_files(text, tmp_path):
    (tmp_path / "a.shape").write_text(text)
    assert read_shape(tmp_path / "a.shape").energies(HAIRPIN).tolist() == [0.13, 0, 0, 0.86] + [0] * 8


@pytest.mark.parametrize(
    "read, text, cause",
    [
        (read_shape, "", "no line starts with a position"),
        (read_shape, "0 0.5\n", "line 1: '0' is not a position"),
        (read_shape, "1 0.5\n1 0.6\n", "line 2: position 1 is given twice"),
        (read_shape, "1 0.5\n2 high\n", "line 2: 'high' is not a number"),
        (read_shape, "1,0,5\n", "line 1: expected"),
        (read_shape, "1\n2\n", "no reactivities"),
        (read_bonuses, "1 12\n", "line 1: expected two positions"),
        (read_bonuses, "1 12 -1\n12 1 -2\n", "line 2: the pair of 1 and 12"),
    ],
)
def test_bad_restraint_files(read, text, cause, tmp_path):
    (tmp_path / "data.txt").write_text(text)
    with pytest.raises(InputError, match=f"data.txt: .*{cause}"):
        read(tmp_path / "data.txt")


def test_a_partial_energy_file_keeps_the_rest(tmp_path):
    (tmp_path / "a.par").write_text(
        f"{HEADER}# hairpin\n* * * * 660 /* four */ {'* ' * 4} 640 {'x ' * 21}\n#END", newline="\r\n"
    )
    model = Model(parameters=tmp_path / "a.par")
    assert evaluate(HAIRPIN, "((((....))))", model=model).energy == -4.4
    assert model.energies.tables["hairpin"][[8, 18]].tolist() == [550, 715]


@pytest.mark.parametrize(
    "text, cause",
    [
        (">a\nACGU\n", "not an energy file"),
        (TURNER[:50_000], "section int21: has .* values, but needs 6125"),
        (TURNER.partition("# Tetraloops")[0], "cut short"),
        (TURNER.replace("-240", "-2,4", 1), "section stack: expected a number"),
        (TURNER.replace("CAACGG", "CAACG"), "section Tetraloops: expected 6 bases"),
        (TURNER.replace("# bulge\n", "# bulges\n"), "section bulges"),
    ],
    ids=range(6),
)
def test_bad_energy_files(text, cause, tmp_path):
    (tmp_path / "a.par").write_text(text)
    with pytest.raises(InputError, match=f"a.par: .*{cause}"):
        Model(parameters=tmp_path / "a.par")


def test_graphs():
    assert fold(HAIRPIN).to_graph().to_dot_bracket() == (HAIRPIN, "((((....))))")
    found = ensemble(HAIRPIN)
    graph = found.to_graph(0.05)
    assert len(graph.score) == (found.probabilities >= 0.05).sum() / 2 > 4
    assert graph.score == pytest.approx(found.probabilities[graph.source, graph.target])


def test_the_python_bodies_mean_what_the_compiled_code_does():
    """Without the compiler every index is checked, too."""
    script = (
        "from motifgraph.folding import *\n"
        "s, c = 'GGCAGGCAAAGCCAGCGAAACGCAGCCAUGCAUGGCA', '|' + '.' * 36\n"
        "e = ensemble(s, constraint=c)\n"
        "print(fold(s, constraint=c), round(e.log_q, 8), round(e.diversity, 8), e.mea(), e.sample(3))"
    )
    plain, compiled = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": flag})
        for flag in "10"
    )
    assert plain == compiled


def test_every_public_name_loads():
    assert all(callable(getattr(folding, name)) for name in folding.__all__)


def test_short_sequences_share_tables_but_not_results():
    sequences = [random_sequence(seed, 30) for seed in range(20)] + ["GGGGNNNNNNNNNNNNNNNNNNNNNNNNNN"]
    for model in None, Model(temperature=10, lonely_pairs=False):
        for sequence in sequences:
            assert fold(sequence, model=model) == fold(sequence, model=model, constraint="." * 30)

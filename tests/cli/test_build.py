import csv
from pathlib import Path

import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.folding import fold

HAIRPIN = "--sequence", "GGCGCGUCGGUAGCGCC", "--structure", "(((((.......)))))"
QUICK = "--models", 2, "--attempts", 20, "-o", "out"


def rows():
    return list(csv.DictReader(Path("out/models.tsv").read_text().splitlines(), delimiter="\t"))


def test_options_and_a_file_add_up(run):
    Path("c.toml").write_text("anti = [7]\n")
    given = "--pair", "6,tSH,12", "--stack", "10,11", "--distance", "7/P,11,5-18", "--constraints", "c.toml"
    assert run("build", *HAIRPIN, *given, *QUICK).status == 0
    assert [(row["file"], row["constraints_met"], row["constraints"]) for row in rows()] == [
        ("model_001.cif", "9", "9"),
        ("model_002.cif", "9", "9"),
    ]
    assert all(1.4 < float(row["worst_bond"]) < 1.9 for row in rows())
    assert mg.annotate("out/model_001.cif").to_dot_bracket()[1] == rows()[0]["structure"]


def test_predicted_motifs_give_fragments(run):
    words = "build", "--sequence", "GGGCUUCGGCCC", *QUICK
    assert "takes fragments of HL_" in run(*words, "--predict-motifs").err
    assert "none: not a motif library" in run(*words, "--library", "none").err


def test_a_graph_file_and_an_own_library(run):
    mg.write_graphs(mg.annotate(EXAMPLES / "1ehz.cif.gz").subgraph(range(48, 65)), "loop.json")
    inputs = EXAMPLES / "1y26.cif.gz", EXAMPLES / "1evv.cif.gz"
    assert "in 2 chains" in run("fragments", *inputs, "--no-bundled", "-o", "own.npz").err
    words = "build", "--graph", "loop.json", "--fragments", "own.npz", "--format", "pdb", *QUICK
    assert run(*words).status == 0
    assert mg.annotate("out/model_001.pdb").units[0].number == 49
    assert "holds no helix" in run(*words, "--exclude", "1y26,1EVV").err
    assert "in 34 chains" in run("fragments", *inputs, "-o", "own.npz").err


def test_nothing_is_written_without_a_model(run):
    result = run("build", *HAIRPIN, "--distance", "1,17,30-", *QUICK)
    assert (result.status, Path("out").exists()) == (1, False)
    assert "no model exists" in result.err


def test_an_earlier_model_that_is_an_input_is_kept(run):
    run("build", *HAIRPIN, *QUICK)
    result = run("build", *HAIRPIN, "--template", "out/model_001.cif", "--fix", "1-17", *QUICK)
    assert (result.status, "would replace the input" in result.err) == (1, True)


@pytest.mark.parametrize(
    "words", [(), (*HAIRPIN, "--graph", "g"), (*HAIRPIN, "--fix", "1-3"), (*HAIRPIN, "--distance", "3")]
)
def test_bad_usage(run, words):
    assert run("build", *words, *QUICK).status == 2


def test_a_bare_sequence_is_folded_around_the_constraints(run):
    Path("s.fa").write_text(">hairpin\nggcgcgtcgg\ntagcgcc\n")
    result = run("build", "--sequence", "s.fa", *QUICK)
    assert f"folded to {fold('GGCGCGUCGGUAGCGCC').structure}" in result.err
    assert rows()[0]["structure"].startswith("(((((")
    assert run("build", "--sequence", "s.fa", "--pair", "2,14", *QUICK).status == 0
    assert mg.annotate("out/model_001.cif").partner[1] == 13


def test_several_records_or_strands_without_a_structure_are_refused(run):
    Path("s.fa").write_text(">a\nGGCGC\n>b\nGCGCC\n")
    assert "s.fa: holds 2 sequences" in run("build", "--sequence", "s.fa", *QUICK).err
    assert "need their structure" in run("build", "--sequence", "GGCGC&GCGCC", *QUICK).err

import json
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import motifgraph as mg
from motifgraph import folding
from tests.reference.folding import random_sequence

HAIRPIN = "GGGGAAAACCCC"
TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"


def test_fold_prints_rnafolds_layout(run):
    assert run("fold", "ggggaaaaccct").out == "GGGGAAAACCCU\n(((.....))). ( -4.60)\n"
    Path("in.fa").write_text(f">a note\n{HAIRPIN}\n>b\nAAAA\n")
    assert run("fold", "in.fa").out == f">a note\n{HAIRPIN}\n((((....)))) ( -5.40)\n>b\nAAAA\n.... (  0.00)\n"
    row = run("fold", "in.fa", "--format", "tsv").rows[0]
    assert row == {"id": "a", "sequence": HAIRPIN, "structure": "((((....))))", "energy": "-5.4"}


@pytest.mark.parametrize("format", ["dbn", "ct", "bpseq", "graphml", "node-link"])
def test_folds_read_back_as_graphs(run, format):
    assert run("fold", TRNA, "--format", format, "-o", "out").status == 0
    assert mg.read_graphs("out")[0].to_dot_bracket() == (TRNA, folding.fold(TRNA).structure)


@pytest.mark.parametrize("command", ["fold", "ensemble"])
@pytest.mark.parametrize(
    "words, conditions",
    [
        (["-T", 20, "-d", 0], {"model": folding.Model(20, 0)}),
        (["--noLP", "--max-span", 40], {"model": folding.Model(lonely_pairs=False, max_span=40)}),
        (["-P", "dna"], {"model": folding.Model(parameters="dna")}),
        (["--constraint", "x" * 5 + "." * 71], {"constraint": "x" * 5 + "." * 71}),
        (["--bonuses", "bonuses.txt"], {"bonuses": {(0, 71): -2.5}}),
        (["--shape", "a.shape", "--shape-slope", 3], {"shape": folding.Shape([2] + [-1] * 75, slope=3)}),
    ],
)
def test_options_reach_the_model(run, command, words, conditions):
    Path("bonuses.txt").write_text("1 72 -2.5\n")
    Path("a.shape").write_text("1 G 2\n")
    function, energy = (
        getattr(folding, command),
        float(run(command, TRNA, "--format", "tsv", *words).rows[0]["energy"]),
    )
    assert energy == round(function(TRNA, **conditions).energy, 4) != round(function(TRNA).energy, 4)


def test_structures_and_constraints_in_the_file(run):
    Path("in.fa").write_text(f">a\n{HAIRPIN}\n.((......)).\n>b\n{HAIRPIN}\n")
    evaluated, constrained = run("fold", "in.fa", "--evaluate"), run("fold", "in.fa", "-C")
    assert ".((......)). (" in evaluated.out
    assert "((((....)))) (" in constrained.out
    assert (evaluated.status, constrained.status) == (3, 3)
    assert "record b: has no constraint" in constrained.err
    rows = run("fold", HAIRPIN, "--structure", "((((....))))", "--loops").rows
    assert [list(row.values())[1:] for row in rows[-2:]] == [
        ["stack", "3", "10", "-3.3"],
        ["hairpin", "4", "9", "4.5"],
    ]


def test_ensemble_tables(run):
    found = folding.ensemble(HAIRPIN)
    (row,) = json.loads(run("ensemble", HAIRPIN, "--format", "json").out)
    assert list(row) == ["id", "log_q", "energy", "centroid", "mea", "diversity"]
    assert (row["log_q"], row["mea"]) == (round(found.log_q, 4), "((((....))))")
    pairs = run("ensemble", HAIRPIN, "--pairs", "--min-probability", 0.5).rows
    assert [(row["i"], row["j"]) for row in pairs] == [("1", "12"), ("2", "11"), ("3", "10"), ("4", "9")]
    for words, expected in (
        (["--unpaired"], found.unpaired[0]),
        (["--structure", "((((....))))"], found.probability("((((....))))")),
        (["--contains", "(...x......)"], found.probabilities[0, 11]),
    ):
        assert float(run("ensemble", HAIRPIN, *words).rows[0]["probability"]) == pytest.approx(expected, 1e-5)
    assert [
        row["structure"] for row in run("ensemble", HAIRPIN, "--samples", 30, "--seed", 2).rows
    ] == found.sample(30, 2)
    assert [row["energy"] for row in run("ensemble", HAIRPIN, "--suboptimal", 2).rows] == ["-5.4", "-4.2"]
    run("ensemble", HAIRPIN, "--format", "graphml", "--min-probability", 0.01, "-o", "out")
    assert mg.read_graphs("out") == [found.to_graph()]


def test_the_bound(run):
    (row,) = run("ensemble", TRNA, "--bound").rows
    assert list(row)[:5] == ["id", "log_q_lower", "log_q_estimate", "log_q_upper", "samples"]
    assert float(row["log_q_lower"]) <= folding.log_partition(TRNA) <= float(row["log_q_upper"])
    short = run("ensemble", TRNA, "--bound", "--scheme", "pair", "--max-samples", 25)
    assert (short.rows[0]["samples"], short.rows[0]["precise"]) == ("25", "false")
    assert "budget of 25 samples" in short.err


def test_the_dot_plot_keeps_a_name_as_text(run):
    Path("in.fa").write_text(f"><b>$\\x$\n{HAIRPIN}\n")
    assert run("ensemble", "in.fa", "--dot-plot", "plot.svg").status == 0
    assert ElementTree.parse("plot.svg").getroot().tag.endswith("svg")


def test_the_dot_plots_areas_are_probabilities():
    from motifgraph.report.dot_plot import draw_dot_plot

    found = folding.ensemble(HAIRPIN)
    above, below = draw_dot_plot(found, cutoff=0.01).axes[0].collections
    assert len(below.get_paths()) == 4
    for box in (path.get_extents() for path in above.get_paths()):
        j, i = (round(middle) - 1 for middle in box.get_points().mean(0))
        assert i < j
        assert box.width * box.height == pytest.approx(found.probabilities[i, j])


@pytest.mark.parametrize("words", [["fold"], ["ensemble"], ["ensemble", "--samples", 2]])
def test_threads_change_nothing(run, words):
    Path("in.fa").write_text("".join(f">s{n}\n{random_sequence(n, 10 + n)}\n" for n in range(150)))
    assert run(*words, "in.fa", "--threads", 1).out == run(*words, "in.fa", "--threads", 4).out != ""


@pytest.mark.parametrize(
    "words, status, cause",
    [
        (["fold", "ACGJ"], 1, "'J' at position 4"),
        (["fold", "missing.fa"], 1, "missing.fa: No such file"),
        (["fold", "in.fa", "-o", "in.fa"], 1, "would replace the input"),
        (["fold", "in.fa", "--constraint", "(" + "." * 11], 1, "in.fa: record b: '(' at position 1"),
        (["fold", "in.fa", "--shape", "a.shape"], 1, "several records"),
        (["ensemble", "in.fa", "--dot-plot", "a.svg"], 1, "several records"),
        (["ensemble", "in.fa", "--bound", "--pairs"], 2, "cannot be combined"),
        (["ensemble", "in.fa", "--scheme", "pair"], 2, "needs --bound"),
        (["fold", "in.fa", "-d", 1], 2, "dangles"),
    ],
)
def test_mistakes(run, words, status, cause):
    Path("in.fa").write_text(f">a\n{HAIRPIN}\n>b\n{HAIRPIN}\n")
    Path("a.shape").write_text("1 0.5\n")
    done = run(*words)
    assert (done.status, done.out) == (status, "")
    assert cause in done.err


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_long_work(tmp_path, threads):
    """Left alone, this would take minutes."""
    long = "".join(f">long{n}\n{random_sequence(n, 9000)}\n" for n in range(8))
    (tmp_path / "in.fa").write_text(f">first\n{HAIRPIN}\n{long}")
    command = [sys.executable, "-m", "motifgraph", "ensemble", tmp_path / "in.fa", "--threads", str(threads)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(2)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=20)
        finally:
            process.kill()
    assert process.returncode == 130
    assert "long" not in out
    assert "Traceback" not in err

import json
from pathlib import Path

import pytest

import motifgraph as mg
from motifgraph import folding

ONE, TWO = "GGCGCAGGAGGAGCGCC", "GCUGCACCUCCAGCAGC"


def test_the_minimum(run):
    (row,) = run("interact", ONE.lower(), TWO.replace("U", "T")).rows
    assert list(row) == ["id1", "id2", "structure1", "structure2", "energy", "binding_energy", "max_region"]
    assert (row["structure1"], row["structure2"]) == ("(((((.[[[[[.)))))", "(((((.]]]]].)))))")
    assert float(row["energy"]) == folding.evaluate_joint(ONE, TWO, row["structure1"], row["structure2"])
    assert row["max_region"] == ""


def test_the_sum_lies_within_its_bounds(run):
    (row,) = json.loads(
        run("interact", ONE, TWO, "--ensemble", "--bound", "--max-region", 9, "--format", "json").out
    )
    assert row["log_q_lower"] <= row["log_q"] <= row["log_q_upper"]
    assert row["max_region"] == 9
    assert (
        json.loads(run("interact", "AAA", "CCC", "--ensemble", "--format", "json").out)[0]["log_association"]
        is None
    )


def test_probabilities_and_their_estimates(run):
    bonds = {
        (row["i"], row["j"]): float(row["probability"]) for row in run("interact", ONE, TWO, "--pairs").rows
    }
    assert bonds["7", "11"] > 0.9
    exact, estimated = (run("interact", ONE, TWO, "--sites", *more).rows for more in ((), ("--bound",)))
    assert [row["base"] for row in exact] == list(ONE + TWO)
    for row, estimate in zip(exact, estimated, strict=True):
        assert float(estimate["estimated_probability"]) == pytest.approx(float(row["probability"]), abs=0.4)


def test_concentrations_and_melting(run):
    (row,) = run("interact", "GACUGAC", "GUCAGUC", "--concentrations", "1e-4", "2e-4").rows
    assert float(row["monomer1"]) + 2 * float(row["dimer11"]) + float(row["dimer12"]) == pytest.approx(
        1e-4, rel=1e-5
    )
    curve = run("interact", "GACUGAC", "GUCAGUC", "--melt").rows
    for row in curve:
        assert (float(row["fraction_bound"]) > 0.5) == (
            float(row["temperature"]) < float(row["melting_temperature"])
        )
    assert len(curve) == 21


@pytest.mark.parametrize("more", [(), ("--ensemble",)])
def test_graphs_read_back(run, more):
    assert run("interact", ONE, TWO, "--format", "node-link", "-o", "out.json", *more).status == 0
    (graph,) = mg.read_graphs("out.json")
    assert graph.to_dot_bracket()[0] == f"{ONE}&{TWO}"
    assert (6, 27) in zip(graph.source.tolist(), graph.target.tolist())


def test_a_batch_goes_on_past_failures(run):
    Path("small.fa").write_text(f">a\n{ONE}\n>bad\nAC!GU\n>b\nGGGG\n")
    Path("targets.fa").write_text(f">x\n{TWO}\n>long\n{'A' * 3001}\n>y\nCCCC\n")
    done = run("interact", "small.fa", "targets.fa", "--threads", 2)
    assert [row["id1"] + row["id2"] for row in done.rows] == ["ax", "ay", "bx", "by"]
    assert done.status == 3 and done.out == run("interact", "small.fa", "targets.fa", "--threads", 1).out
    assert "small.fa: record bad" in done.err and "targets.fa: record long: 3,001 bases" in done.err


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ((ONE, "missing.fa"), 1, "missing.fa"),
        ((ONE, "empty.fa"), 1, "empty.fa"),
        (("-", "-"), 1, "only one"),
        ((ONE, "in.fa", "-o", "in.fa"), 1, "would replace"),
        (("ACGU" * 100, "ACGU" * 100), 1, "--max-region"),
        ((ONE, TWO, "--concentrations", 0, 1), 1, "mol/L"),
        ((ONE, TWO, "--pairs", "--melt"), 2, "cannot be combined"),
        ((ONE, TWO, "--bound", "--format", "graphml"), 2, "cannot be combined"),
        ((ONE, TWO, "--samples", 5), 2, "needs --bound"),
    ],
)
def test_refusals(run, words, status, cause):
    Path("empty.fa").touch()
    Path("in.fa").write_text(f">x\n{TWO}\n")
    done = run("interact", *words)
    assert (done.status, done.out) == (status, "") and cause in done.err

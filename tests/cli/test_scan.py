import json
from pathlib import Path

from motifgraph.data import EXAMPLES

KINK = "GGCGCGAAGAACCGCUUCGGCGGGGAGCGCC"


def test_sequences_and_alignments(run):
    Path("some.fa").write_text(f">good\n{KINK}\n>bad\nACGU!\n")
    done = run("scan", "some.fa", "--module", "kink-turn")
    assert list(done.rows[0])[:6] == ["id", "module", "positions", "score", "probability", "evalue"]
    assert (done.status, [row["positions"] for row in done.rows]) == (3, ["4-12,23-28"])
    Path("rows.fa").write_text("".join(f">{name}\n--{KINK}\n" for name in "abc"))
    [row] = run("scan", "rows.fa", "--module", "kink-turn").rows
    assert (row["id"], row["positions"], row["count"]) == ("rows", "6-14,25-30", "3")
    assert [row["id"] for row in run("scan", "rows.fa", "--module", "kink-turn", "--hits").rows] == list(
        "abc"
    )
    opposite = KINK[::-1].translate(str.maketrans("ACGU", "TGCA"))
    [row] = run("scan", opposite, "--module", "kink-turn", "--both-strands").rows
    assert (row["positions"], row["strand"], row["sequence"]) == ("20-28,4-9", "-", "GCGAAGAAC*GGGAGC")
    assert "given strand only" in run("scan", "rows.fa", "--both-strands").err
    assert "no module was found" in run("scan", "AAAAAAAA").err
    assert "tandem-ga" in run("scan", KINK, "--module", "typo").err


def test_training_from_a_motif(run):
    assert run("train-module", "GNRA", "--name", "mine", "-o", "gnra.json").status == 0
    [row] = run("scan", "AAAGGGCGAAAGCCCAAA", "--module", "gnra.json").rows
    assert (row["module"], row["sequence"]) == ("mine", "GCGAAAGC")
    assert "has no 'HL_9'" in run("train-module", "HL_9", "-o", "none.json").err


def test_training_from_a_rin(run):
    edges = [(1, 2, "b53"), (2, 3, "b53"), (3, 4, "b53"), (4, 5, "b53"), (5, 6, "b53")]
    edges += [(1, 6, "cWW"), (2, 5, "tSH")]
    record = {
        "id": "tetraloop",
        "nodes": [{"id": node} for node in range(1, 7)],
        "edges": [{"source": i, "target": j, "label": label, "long_range": False} for i, j, label in edges],
    }
    Path("rins.json").write_text(json.dumps([record]))
    done = run(
        "train-module",
        "tetraloop",
        "--rins",
        "rins.json",
        "--structures",
        EXAMPLES / "1q9a.cif.gz",
        "-o",
        "m",
    )
    assert done.status == 0, done.err
    assert [row["positions"] for row in run("scan", "AUAGGGCGAGAGCCCAUA", "--module", "m").rows] == ["7-12"]

from pathlib import Path

import pytest

SARCIN = "CUCAGUAU*AGAACCG"


def test_the_table(run):
    done = run("predict", SARCIN, "CUUCGG", "--top", 2)
    assert list(done.rows[0])[:6] == ["query", "rank", "motif_id", "name", "score", "accepted"]
    assert [(row["query"], row["name"], row["accepted"]) for row in done.rows[::2]] == [
        (SARCIN, "sarcin-ricin", "true"),
        ("CUUCGG", "UNCG", "true"),
    ]


@pytest.mark.parametrize(
    "text",
    [">a\nCUCAGUAU*AGAACCG\n>b x\nCUUCGG\n", "\ufeff> a\r\ncucag-uau*\r\nagaaccg \r\n\r\n>b\r\ncttcgg"],
)
def test_files_of_loops(run, text):
    Path("loops.fa").write_bytes(text.encode())
    rows = run("predict", "loops.fa", "--top", 1).rows
    assert [(row["query"], row["name"]) for row in rows] == [("a", "sarcin-ricin"), ("b", "UNCG")]
    assert run("predict", "loops.fa", "-o", "loops.fa").status == 1


def test_no_motif_fits_is_an_answer(run):
    done = run("predict", "*".join(["CAG"] * 30))
    assert (done.status, done.rows[0]["accepted"]) == (0, "false") and "no motif fits" in done.err


def test_bad_loops(run):
    alone, among = run("predict", "GAAA"), run("predict", "GAAA", "CGAAAG")
    assert (alone.status, alone.out, alone.err.count("closing pair;")) == (1, "", 1)
    assert (among.status, len(among.rows), among.err.count("closing pair;")) == (3, 5, 1)

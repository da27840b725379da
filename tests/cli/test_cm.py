import shutil
import subprocess
from pathlib import Path

import pytest

from motifgraph import covariance
from motifgraph.alignments import format_alignment, parse_alignments, read_alignment
from motifgraph.covariance.searching import calibration
from tests.covariance.families import ANCESTOR, fasta, members, random_dna


@pytest.fixture
def files(run):
    Path("demo.sto").write_text(format_alignment(members(30)))
    Path("new.fa").write_text(fasta(members(12, seed=1)))
    Path("genome.fa").write_text(f">chr\n{random_dna(2000)}{ANCESTOR}{random_dna(500, 1)}\n")
    assert run("cm", "build", "demo.sto", "-o", "demo.cm", "--name", "demo").status == 0


def test_align(run, files):
    done = run("cm", "align", "demo.cm", "new.fa", "--scores", "scores.tsv")
    (alignment,) = parse_alignments(done.out)
    assert alignment.sequences == members(12, seed=1).sequences
    assert set(alignment.columns) == {"SS_cons", "RF", "PP_cons"} and len(alignment.residues) == 12
    assert len(Path("scores.tsv").read_text().splitlines()) == 13


def test_train_and_search_with_several_models(run, files):
    assert run("cm", "train", "new.fa", "-o", "new.cm", "--alignment", "new.sto", "--starts", 2).status == 0
    assert len(read_alignment("new.sto")) == 12
    Path("both.cm").write_text(Path("demo.cm").read_text() + Path("new.cm").read_text())
    rows = run("cm", "search", "both.cm", "genome.fa", "-E", 1e-8).rows
    assert [list(row.values())[:5] for row in rows] == [
        [name, "chr", "2001", "2059", "+"] for name in ("demo", "new")
    ]
    assert "holds 2 models" in run("cm", "align", "both.cm", "new.fa").err
    assert run("cm", "align", "both.cm", "new.fa", "--name", "new").status == 0


def test_mistakes(run, files):
    Path("twice.fa").write_text(">a\nACGU\n>b\nACGU\n>a\nACGU\n")
    Path("bad.fa").write_text(f">a\n{ANCESTOR}\n>b\nACGJ\n")
    for words, status, message in [
        (("align", "demo.cm", "twice.fa"), 1, "twice.fa: record a: line 5: the name is also on line 1"),
        (("align", "demo.cm", "bad.fa"), 3, "bad.fa: record b"),
        (("align", "demo.sto", "new.fa"), 1, "demo.sto: line"),
        (("build", "new.fa"), 1, "new.fa: line"),
        (("build", "demo.sto", "-o", "demo.sto"), 1, "would replace the input"),
        (("build", "demo.sto", "--hand"), 1, "demo.sto: has no '#=GC RF'"),
        (("search", "demo.cm", "new.fa", "--gathering"), 1, "no gathering threshold"),
        (("search", "demo.cm", "new.fa", "-E", 0), 2, "above 0"),
        (("train", ANCESTOR), 1, "at least two"),
    ]:
        done = run("cm", *words)
        assert done.status == status and message in done.err, words


@pytest.mark.skipif(not shutil.which("cmsearch"), reason="Infernal is not installed")
def test_infernal_uses_our_files(run, files, monkeypatch):
    monkeypatch.setattr(calibration, "_GLOCAL_WORK", 1e8)
    assert run("cm", "calibrate", "demo.cm", "-o", "demo.cm").status == 0
    for words in ("cmstat demo.cm", "cmemit demo.cm", "cmalign demo.cm new.fa", "cmpress demo.cm"):
        subprocess.run(words.split(), check=True, capture_output=True)
    subprocess.run(["cmsearch", "--tblout", "hits", "demo.cm", "genome.fa"], check=True, capture_output=True)
    theirs = next(line.split() for line in Path("hits").read_text().splitlines() if line[0] != "#")
    ours = covariance.search("demo.cm", "genome.fa", background="stored")[0]
    assert (ours.start, ours.end) == (int(theirs[7]), int(theirs[8]))
    assert ours.score == pytest.approx(float(theirs[14]), abs=0.1)
    assert ours.evalue == pytest.approx(float(theirs[15]), rel=0.15, abs=0)
    assert run("cm", "align", "demo.cm", "new.fa", "-o", "new.sto").status == 0
    subprocess.run(["cmbuild", "again.cm", "new.sto"], check=True, capture_output=True)
    assert len(covariance.read_model("again.cm")) == len(ANCESTOR)

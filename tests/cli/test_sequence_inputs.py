"""What one command writes, the others read."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import motifgraph as mg
from motifgraph import covariance
from motifgraph.alignments import Alignment, format_alignment
from motifgraph.assembly.constraints import Constraints
from motifgraph.assembly.target_graph import read_target
from motifgraph.covariance.covariance_model import Tail
from motifgraph.covariance.files.cm_reader import MODES, parse_models
from motifgraph.data import EXAMPLES
from motifgraph.modules import predict
from tests.covariance.families import ANCESTOR, fasta, members

HAIRPIN = "GGCGCUCAGUAUGGCGAAAGCCAGAACCGCGCC"
KNOT = "GGGCAAGCGAAAGCCCAAACGCA", "((((..AAA...))))...aaa."
needs_infernal = pytest.mark.skipif(not shutil.which("cmalign"), reason="Infernal is not installed")


def test_names_are_not_folded(run):
    Path("names.tsv").write_text(f"RyhB\t{HAIRPIN}\nDsrA\t{KNOT[0]}\n")
    rows = run("fold", "names.tsv", "--format", "tsv").rows
    assert [(row["id"], row["sequence"]) for row in rows] == [("RyhB", HAIRPIN), ("DsrA", KNOT[0])]
    for command in ("fold", "ensemble", "predict", "scan"):
        done = run(command, "trna")
        assert (done.status, done.out) == (1, "") and "trna: No such file" in done.err


def test_named_loops(run):
    Path("loops.csv").write_text("name,sequence\nmiR-1*,CUCAGUAU*AGAACCG\nrna,CUUCGG\n")
    rows = run("predict", "loops.csv", "--top", 1).rows
    assert [(row["query"], row["name"]) for row in rows] == [("miR-1*", "sarcin-ricin"), ("rna", "UNCG")]
    assert predict({"RyhB": "CUUCGG"})[0].query[:2] == ("RyhB", ("CUUCGG",))


@pytest.mark.parametrize("format", ["dbn", "tsv", "json", "bpseq", "ct", "graphml", "node-link"])
def test_the_output_of_fold(run, format):
    Path("in.fa").write_text(f">a\n{HAIRPIN}\n")
    assert run("fold", "in.fa", "--format", format, "-o", "a.out").status == 0
    assert run("fold", "a.out", "--evaluate").out == run("fold", "in.fa").out
    assert predict("a.out") == predict("in.fa", structure=mg.fold(HAIRPIN).structure)


def test_an_ensemble_gives_only_its_sequence(run):
    assert run("ensemble", HAIRPIN, "--format", "graphml", "-o", "ensemble.xml").status == 0
    assert predict("ensemble.xml") == predict(HAIRPIN)


def test_pseudoknot_letters(run):
    Path("knot.dbn").write_text(">knot\n{}\n{}\n".format(*KNOT))
    assert [each.query.id for each in predict("knot.dbn")] == ["knot/4-13"]
    pairs = read_target("knot.dbn", None, Constraints()).graph.to_dot_bracket()
    assert pairs == (KNOT[0], "((((..[[[...))))...]]].")
    assert run("fold", "knot.dbn").status == 0
    assert "no pseudoknots" in run("fold", "knot.dbn", "--evaluate").err


def test_the_strands_of_annotate(run):
    assert run("annotate", next(EXAMPLES.glob("1duq*")), "--format", "dbn", "-o", "1duq.dbn").status == 0
    [graph] = mg.read_graphs("1duq.dbn")
    sequence, structure = graph.to_dot_bracket()
    assert "&" in sequence and predict("1duq.dbn") == predict(graph) != []
    assert [each[1:] for each in predict(sequence, structure=structure)] == [e[1:] for e in predict(graph)]
    assert read_target("1duq.dbn", None, Constraints()).graph.to_dot_bracket() == (sequence, structure)
    folded = run("fold", "1duq.dbn", "--format", "tsv")
    assert [row["sequence"] for row in folded.rows] == sequence.split("&") and "`interact`" in folded.err
    assert run("scan", "1duq.dbn").status == 0
    assert "strands where one is needed" in run("fold", "1duq.dbn", "--evaluate").err
    assert "need their structure" in run("predict", sequence).err


def test_interact_reads_and_is_read(run):
    one, other = "GGCGCUCAGUAUGGC", "GCCAGAACCGCGCC"
    [joined], [apart] = run("interact", f"{one}&{other}").rows, run("interact", one, other).rows
    assert list(joined.values())[2:] == list(apart.values())[2:]
    assert "needs two strands" in run("interact", one).err
    assert run("interact", one, other, "--format", "graphml", "-o", "joint.xml").status == 0
    typed = predict(f"{one}&{other}", structure=f"{apart['structure1']}&{apart['structure2']}")
    assert [each.query[1:] for each in typed] == [each.query[1:] for each in predict("joint.xml")] != []


def test_clustal(run):
    rows = (HAIRPIN, HAIRPIN.replace("CGAAAG", "CGAGAG"), HAIRPIN.replace("CGAAAG", "CGCAAG"))
    Path("rows.aln").write_text(
        "CLUSTAL W\n\n" + "".join(f"s{k} {r}\n" for k, r in enumerate(rows)) + "   ***\n"
    )
    Path("rows.sto").write_text(format_alignment(Alignment(("s0", "s1", "s2"), rows)))
    for command in (["predict"], ["scan"], ["cm", "build"]):
        done = run(*command, "rows.aln")
        assert done.status == 0 and done.out.count("\n") > 1 and done.out == run(*command, "rows.sto").out


def test_shapemapper_profile(run):
    values = ["nan", *(f"{k % 5 * 0.6:.2f}" for k in range(1, len(HAIRPIN)))]
    header = "Nucleotide Sequence Modified_rate Reactivity_profile HQ_profile Norm_profile Norm_stderr\n"
    rows = (
        f"{k} {base.lower()} 0.01 0.02 0.03 {value} 0.1\n"
        for k, (base, value) in enumerate(zip(HAIRPIN, values), 1)
    )
    Path("profile.txt").write_text(text := (header + "".join(rows)).replace(" ", "\t"))
    Path("plain.shape").write_text("".join(f"{k} {value}\n" for k, value in enumerate(values, 1)))
    done = run("fold", HAIRPIN, "--shape", "profile.txt")
    assert done.status == 0
    assert done.out == run("fold", HAIRPIN, "--shape", "plain.shape").out != run("fold", HAIRPIN).out
    assert "position 1 is C" in run("fold", "C" + HAIRPIN[1:], "--shape", "profile.txt").err
    Path("raw.txt").write_text(text.replace("Norm_", "Other_"))
    assert "no Norm_profile" in run("fold", HAIRPIN, "--shape", "raw.txt").err


def test_record_names_in_a_search(run):
    covariance.write_models(covariance.build(members(30)), "demo.cm")
    names = ["#1", "track_7", "browser", "chr", "chr"]
    Path("genome.fa").write_text("".join(f">{name}\n{ANCESTOR}\n" for name in names))
    done = run("cm", "search", "demo.cm", "genome.fa", "--format", "bed", "-E", 1e-5)
    assert [line.split("\t")[0] for line in done.out.splitlines()] == [
        "_#1",
        "_track_7",
        "_browser",
        "chr",
        "chr",
    ]
    assert "several records are named chr," in done.err and "written as _track_7" in done.err


def test_a_huge_database_in_a_calibration():
    tails = dict.fromkeys(MODES, Tail(0.7, -8.0, 0.2, 10**18, 300_000, 0.003))
    model = replace(covariance.build(members(5)), tails=tails)
    assert parse_models(covariance.format_model(model))[0].tails == tails


@needs_infernal
def test_infernal_maps_the_alignment_of_our_model(run):
    family = members(8)
    odd = "nRyMkSwHbVdXiT._" + family.rows[0][16:]
    Path("built.sto").write_text(
        format_alignment(Alignment(family.names, (odd, *family.rows[1:]), family.columns))
    )
    Path("new.fa").write_text(fasta(members(6, seed=1)).replace(">", ">new"))
    assert run("cm", "build", "built.sto", "-o", "built.cm").status == 0
    assert run("cm", "train", "new.fa", "-o", "new.cm", "--alignment", "new.sto", "--starts", 1).status == 0
    Path("one.fa").write_text(f">one\n{ANCESTOR}\n")
    for name in ("built", "new"):
        subprocess.run(
            f"cmalign --mapali {name}.sto {name}.cm one.fa".split(), check=True, capture_output=True
        )
    subprocess.run(["cmbuild", "theirs.cm", "built.sto"], check=True, capture_output=True)
    ours, theirs = (
        [
            line.split()
            for line in Path(name).read_text().splitlines()
            if line.startswith(("NSEQ", "EFFN", "CKSUM"))
        ]
        for name in ("built.cm", "theirs.cm")
    )
    assert [tag for tag, _ in ours] == [tag for tag, _ in theirs]
    assert [line for line in ours if line[0] != "EFFN"] == [line for line in theirs if line[0] != "EFFN"]

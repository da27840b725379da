import gzip
import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES

TRNA, SARCIN = EXAMPLES / "1ehz.cif.gz", EXAMPLES / "1q9a.cif.gz"


def test_annotate_lists_what_the_api_finds(run):
    done = run("annotate", TRNA)
    assert done.out.startswith("unit1\tinteraction\tunit2\tcrossing\tlong_range\tscore\n")
    expected = [
        (str(each.unit1), each.interaction, str(each.unit2)) for each in mg.annotate(TRNA).interactions()
    ]
    assert [(row["unit1"], row["interaction"], row["unit2"]) for row in done.rows] == expected
    elbow = next(
        row for row in done.rows if (row["unit1"], row["unit2"]) == ("1EHZ|1|A|G|19", "1EHZ|1|A|C|56")
    )
    assert (elbow["interaction"], elbow["crossing"], elbow["long_range"]) == ("cWW", "9", "true")
    assert [list(row) for row in json.loads(run("annotate", TRNA, "--format", "json").out)] == list(
        map(list, done.rows)
    )
    assert {
        row["interaction"][0] for row in run("annotate", TRNA, "--near").rows if row not in done.rows
    } == {"n"}


@pytest.mark.parametrize("format", ["dbn", "bpseq", "ct", "graphml", "node-link", "json", "tsv"])
def test_every_format_reads_back(run, format):
    assert run("annotate", SARCIN, "--format", format, "-o", "out").status == 0
    read, measured = (
        [(each.unit1.number, each.unit2.number) for each in graph.select(graph.canonical).interactions()]
        for graph in (mg.read_graphs("out")[0], mg.annotate(SARCIN))
    )
    assert [j - i for i, j in read] == [j - i for i, j in measured] != []


def test_loops(run):
    assert [(row["loop_id"], row["status"]) for row in run("loops", SARCIN).rows][-1] == (
        "HL_1Q9A_001",
        "valid",
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (TRNA.read_bytes()[:9000], "cut short"),
        (
            b"ATOM      1  CA  GLY A   1       1.000   2.000   3.000  1.00  0.00           C\nEND\n",
            "no nucleotides",
        ),
    ],
    ids=["empty", "cut", "protein"],
)
def test_a_bad_file_fails_alone_but_not_its_batch(run, tmp_path, content, cause):
    (tmp_path / "bad.pdb").write_bytes(content)
    (tmp_path / "kept.tsv").write_text("earlier")
    alone, batch = run("annotate", "bad.pdb", "-o", "kept.tsv"), run("annotate", "bad.pdb", SARCIN)
    assert (alone.status, alone.err.count("\n"), (tmp_path / "kept.tsv").read_text()) == (1, 1, "earlier")
    assert (batch.status, batch.out) == (3, run("annotate", SARCIN).out)
    assert all("bad.pdb" in done.err and cause in done.err for done in (alone, batch))


def test_bad_usage_exits_with_2(run):
    assert run("annotate").status == run("annotate", TRNA, "--format", "xls").status == 2


def test_an_input_is_never_overwritten(run, tmp_path):
    shutil.copy(SARCIN, "own.cif.gz")
    assert run("annotate", "own.cif.gz", "-o", "own.cif.gz").status == 1
    assert (tmp_path / "own.cif.gz").read_bytes() == SARCIN.read_bytes()


def test_cluster_replaces_only_its_own_folder(run, tmp_path):
    assert run("cluster", SARCIN, TRNA, "-o", "atlas").status == 0
    ids = {motif.id for motif in mg.read_library("atlas")}
    assert (
        run(
            "cluster",
            SARCIN,
            TRNA,
            EXAMPLES / "1dqf.cif.gz",
            "missing.cif",
            "-o",
            "atlas",
            "--previous",
            "atlas",
        ).status
        == 3
    )
    assert ids < {motif.id for motif in mg.read_library("atlas")}
    assert "missing.cif" in (tmp_path / "atlas" / "index.html").read_text()
    (tmp_path / "atlas" / "thesis.txt").touch()
    refused = run("cluster", SARCIN, "-o", "atlas")
    assert (refused.status, "thesis.txt" in refused.err, (tmp_path / "atlas" / "thesis.txt").exists()) == (
        1,
        True,
        True,
    )


def test_file_names_stay_text_in_the_page(run, tmp_path):
    (tmp_path / "=<b>one.cif").write_bytes(gzip.decompress(SARCIN.read_bytes()).replace(b"1Q9A", b"model"))
    assert run("cluster", "=<b>one.cif", "<script>two.cif", "-o", "atlas").status == 3
    page = (tmp_path / "atlas" / "index.html").read_text()
    assert "<b>one" not in page
    assert "&lt;script&gt;two.cif" in page


@pytest.mark.parametrize(
    ("words", "unloaded"),
    [(["--help"], "numpy"), (["annotate", SARCIN], "numba"), (["loops", SARCIN], "numba")],
)
def test_commands_load_only_what_they_need(words, unloaded):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "motifgraph", *words],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "typer" in done.stderr
    assert unloaded not in done.stderr


def test_skipped_residues_can_be_listed(run):
    done = run("annotate", EXAMPLES / "6zu5.cif.gz", "--notes")
    assert [(row["unit"], "ligand" in row["note"]) for row in done.rows] == [("6ZU5|1|LH0|AMP|500", True)]


def test_a_users_annotations_replace_ours(run, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "1EHZ_basepair.txt").write_text("1EHZ|1|A|G|1\ttHH\t1EHZ|1|A|C|72\t0\n")
    (tmp_path / "tables" / "1ehz_stacking.txt").write_text("1EHZ|1|A|G|1\ts55\t1EHZ|1|A|C|2\t0\n")
    done = run("annotate", TRNA, SARCIN, "--annotations", "tables")
    assert [row["interaction"] for row in done.rows] == ["s55", "tHH"]
    assert (done.status, "no annotation table" in done.err) == (3, True)


def test_compare_classify_and_occupancy(run):
    done = run("compare", TRNA, TRNA, EXAMPLES / "6tna.cif.gz", SARCIN)
    assert done.out.startswith("model\trmsd\tinf_wc\tinf_nwc\tinf_stack\t")
    assert [(row["model"], float(row["rmsd"]) > 0) for row in done.rows] == [("1EHZ", False), ("6TNA", True)]
    assert (done.status, "1q9a.cif.gz: its sequence is not" in done.err) == (3, True)
    rows = run("compare", TRNA, EXAMPLES / "6tna.cif.gz", "--motifs").rows
    assert [(row["model"], row["status"]) for row in rows if row["name"] == "T-loop"] == [("6TNA", "present")]
    hairpin = run("classify", SARCIN).rows[-1]
    assert (hairpin["motif_id"], hairpin["name"], hairpin["units"][:16]) == (
        "HL_00001.1",
        "GNRA",
        "1Q9A|1|A|C|2658,",
    )
    assert {row["occupancy"] for row in run("occupancy", SARCIN).rows} == {"1.0"}
    assert run("occupancy", SARCIN, "--frames").rows[0]["rmsd"] == "0.0"


def test_draw_takes_structures_selections_loops_and_dot_brackets(run, tmp_path):
    (tmp_path / "knot.dbn").write_text('>a <b>"knot"\nGGAGGACCAACC\n((.[[.))..]]\n')
    letters = {
        (TRNA,): 76,
        (TRNA, "--select", "A:53-61"): 9,
        (TRNA, "--loop", "HL_1EHZ_003"): 9,
        ("knot.dbn",): 12,
        ("((...))",): 7,
        ("((&))", "--sequence", "GG&CC"): 4,
    }
    for words, count in letters.items():
        assert run("draw", *words, "-o", "out.svg").status == 0
        assert len(ElementTree.parse("out.svg").findall(".//{*}text/{*}title")) == count
    assert (run("draw", TRNA, "--select", "A:99").status, run("draw", TRNA, "-o", "out.png").status) == (1, 1)


def test_an_index_serves_commands_and_scripts(run, tmp_path):
    assert run("index", TRNA, SARCIN, "-o", "db").status == 0
    assert run("classify", "db", "-o", "found.tsv", "--report", "found.html").status == 0
    assert (tmp_path / "found.tsv").read_text() == run("classify", TRNA, SARCIN).out
    assert run("loops", "db", "-o", "db").status == 1
    assert run("script", "db", "--table", "found.tsv", "--only", "T-loop", "-o", "view.pml").status == 0
    assert "(chain A and resi 53+54+55+56+57+58+59+60+61)" in (tmp_path / "view.pml").read_text()


def test_tables_and_libraries_are_inputs_too(run, tmp_path):
    trna = EXAMPLES / "1ehz.cif.gz"
    run("annotate", trna, "-o", "calls.tsv")
    run("cluster", trna, "-o", "atlas", "--no-report")
    assert not (tmp_path / "atlas" / "index.html").exists()
    for kept, words in [
        ("calls.tsv", ("loops", trna, "--annotations", "calls.tsv")),
        ("atlas/library.json", ("classify", trna, "--library", "atlas")),
    ]:
        before = (tmp_path / kept).read_bytes()
        result = run(*words, "-o", kept)
        assert (result.status, "would replace the input" in result.err) == (1, True)
        assert (tmp_path / kept).read_bytes() == before


def test_standard_output_by_name_is_appended_to(tmp_path):
    (tmp_path / "all.tsv").write_text("earlier\n")
    with (tmp_path / "all.tsv").open("a") as stream:
        command = [sys.executable, "-m", "motifgraph", "loops", SARCIN, "-o", "/dev/stdout"]
        subprocess.run(command, stdout=stream, check=True)
    assert (tmp_path / "all.tsv").read_text().startswith("earlier\nloop_id\t")


@pytest.mark.parametrize("output", ["absent/out.tsv", "."])
def test_an_unusable_output_is_refused_before_any_input_is_read(run, output):
    result = run("classify", "typo.cif", "-o", output)
    assert (result.status, "cannot write" in result.err, "typo" in result.err) == (1, True, False)


def test_motifs_are_new_if_the_library_has_none_of_their_instances(run):
    run("cluster", SARCIN, "-o", "known", "--no-report")
    run("cluster", TRNA, EXAMPLES / "430d.cif.gz", "-o", "mine", "--no-report")
    rows = run("classify", "mine", "--motifs", "--library", "known").rows
    loops = run("classify", TRNA, EXAMPLES / "430d.cif.gz", "--library", "known").rows
    assert [row["motif_id"] for row in rows] == [motif.id for motif in mg.read_library("mine")]
    assert {(row["sequence"], row["known_as"]) for row in rows} == {
        (row["sequence"], row["motif_id"]) for row in loops
    }
    assert {row["name"]: row["new"] for row in rows}.items() >= {"GNRA": "false", "T-loop": "true"}.items()


@pytest.mark.parametrize(
    ("option", "status", "message"),
    [
        (("--loop", ""), 1, "has no loop"),
        (("--sequence", "GGGAAACCC"), 2, "is a file"),
        (("--annotations", "a.dbn"), 1, "go with structures"),
    ],
)
def test_draw_ignores_no_option(run, tmp_path, option, status, message):
    (tmp_path / "a.dbn").write_text(">a\nGGGAAACCC\n(((...)))\n")
    result = run("draw", "a.dbn", *option)
    assert (result.status, message in result.err) == (status, True)

"""No run costs a user an edit, a name, a structure or an earlier result."""

import csv
import gzip
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import motifgraph as mg
from motifgraph._runtime import outputs
from motifgraph.data import EXAMPLES
from motifgraph.errors import OutputError

LOOP, OTHER, TRNA = (EXAMPLES / f"{name}.cif.gz" for name in ("1q9a", "430d", "1ehz"))
CLUSTER = ("cluster", LOOP, OTHER, "--no-report", "--threads", 1, "-o", "atlas")
BUILD = ("build", "--sequence", "GGC&GCC", "--structure", "(((&)))", "--models", 1, "--threads", 1)
RELEASED = Path(__file__).parents[1] / "store" / "version_1" / "cluster_folder"
TABLE = Path("atlas/motifs.tsv")


def rename(name, old="GNRA"):
    TABLE.write_text(TABLE.read_text().replace(f"\t{old}\t", f"\t{name}\t"))


def names(folder="atlas"):
    return [motif.name for motif in mg.read_library(folder)]


def write_folder(path, text):
    with outputs.replacing_folder(path, "rins") as scratch:
        (scratch / "table").write_text(text)


def listing(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.mark.parametrize(
    ("command", "file", "work"),
    [
        (CLUSTER, "atlas/instances.tsv", "motifgraph.motifs.clustering.cluster"),
        (CLUSTER, "atlas/coordinates/HL_00001.1.cif.gz", "motifgraph.motifs.clustering.cluster"),
        (("rins", LOOP, "-o", "out"), "out/rins.tsv", "motifgraph.networks.discovery.find_rins"),
        ((*BUILD, "-o", "out"), "out/model_001.cif", "motifgraph.assembly.building.build"),
        (("examples", "-o", "out"), "out/sarcin.sto", None),
    ],
)
def test_an_edit_is_refused_before_the_work_whatever_its_size_and_date(run, monkeypatch, command, file, work):
    assert run(*command).status == run(*command).status == 0
    path, before = Path(file), Path(file).stat()
    edited = b"!" + path.read_bytes()[1:]
    path.write_bytes(edited)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with monkeypatch.context() as patch:
        if work:
            patch.setattr(work, lambda *_, **__: pytest.fail("the work started"))
        done = run(*command)
    assert (done.status, path.read_bytes()) == (1, edited)
    assert f"{file}: has changed" in done.err
    path.unlink()
    assert run(*command).status == 0


def test_an_edit_during_the_run_and_a_users_link_are_kept(tmp_path):
    write_folder(out := tmp_path / "out", "first")
    with pytest.raises(OutputError, match="table: has changed"), outputs.replacing_folder(out, "rins"):
        (out / "table").write_text("mine")
    assert ((out / "table").read_text(), listing(tmp_path)) == ("mine", ["out"])
    (out / "table").unlink()
    (out / "data").symlink_to(EXAMPLES)
    with pytest.raises(OutputError, match="such as data"):
        write_folder(out, "second")


def test_clutter_does_not_block_a_run_and_backups_move_along(run):
    Path("atlas").mkdir()
    Path("atlas/.DS_Store").touch()
    assert run(*CLUSTER).status == 0
    for name in ".DS_Store", "coordinates/Thumbs.db", "._motifs.tsv", "desktop.ini", ".~lock.motifs.tsv#":
        Path("atlas", name).write_text("x")
    Path("atlas/motifs.tsv~").write_text("draft")
    assert run(*CLUSTER).status == run(*CLUSTER).status == 0
    assert Path("atlas/motifs.tsv~").read_text() == "draft"


@pytest.mark.parametrize("name", ["my loop", "", "sarcin-ricin", "\u03b1-loop, <b>", "-1 frameshift"])
def test_a_given_name_is_read_and_carried_over(run, name):
    run(*CLUSTER)
    rename(name)
    for _ in range(2):
        assert names()[0] == name
        refused = run(*CLUSTER)
        assert refused.status == 1
        assert "motifs.tsv: the name" in refused.err
        assert run(*CLUSTER, TRNA, "--previous", "atlas").status == 0
        assert mg.read_library("atlas")["HL_00001.1"].name == name
    assert listing() == ["atlas"]


def test_a_name_carries_into_another_folder_again_and_again(run):
    run(*CLUSTER)
    rename("mine")
    for _ in range(2):
        assert run(*CLUSTER[:-1], "next", "--previous", "atlas").status == 0
    assert (names("next")[0], listing()) == ("mine", ["atlas", "next"])


@pytest.mark.parametrize(
    ("encoding", "dialect"),
    [
        ("utf-8-sig", {"delimiter": "\t"}),
        ("utf-8", {"delimiter": "\t", "quoting": csv.QUOTE_ALL}),
        ("utf-8", {"delimiter": ";", "lineterminator": "\r"}),
        ("utf-8", {"delimiter": ","}),
    ],
)
def test_a_name_saved_from_a_spreadsheet(run, encoding, dialect):
    run(*CLUSTER)
    header, *rows = (line.split("\t") for line in TABLE.read_text().splitlines())
    rows[0][header.index("name")] = 'the\xa0"tetra"\nloop; \u00e9, mine'
    with TABLE.open("w", encoding=encoding, newline="") as stream:
        csv.writer(stream, **dialect).writerows(
            [*row, ""] for row in [header, *rows[::-1], [""] * len(header)]
        )
    assert run(*CLUSTER, "--previous", "atlas").status == 0
    assert names() == ['the "tetra" loop; \u00e9, mine', "sarcin-ricin", "sarcin-ricin"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\tnote\n"),
        lambda text: text + "# checked on Monday\n",
        lambda text: text.replace("\tHL\t", "\thairpin\t"),
        lambda text: text.replace("HL_00001.1", "tetraloop"),
    ],
    ids=["column", "comment", "cell", "id"],
)
def test_other_edits_of_the_table_are_refused(run, edit):
    run(*CLUSTER)
    rename("mine")
    TABLE.write_text(text := edit(TABLE.read_text()))
    done = run(*CLUSTER, "--previous", "atlas")
    assert (done.status, TABLE.read_text()) == (1, text)
    assert "motifs.tsv: has changed" in done.err


@pytest.mark.parametrize(("name", "cause"), [(b"caf\xe9", "not UTF-8"), (b'"open', "quotation mark")])
def test_a_name_that_cannot_be_read_is_an_error(run, name, cause):
    run(*CLUSTER)
    TABLE.write_bytes(TABLE.read_bytes().replace(b"GNRA", name))
    with pytest.raises(mg.InputError, match=f"motifs.tsv: line .*{cause}"):
        mg.read_library("atlas")


def test_a_name_whose_motif_is_gone_is_kept_with_its_folder(run):
    run(*CLUSTER)
    rename("mine")
    done = run("cluster", TRNA, "--no-report", "-o", "atlas", "--previous", "atlas")
    assert (done.status, names("atlas.old")[0]) == (0, "mine")
    assert "atlas.old" in done.err
    assert "mine" not in names()


def test_names_carry_over_in_python(run):
    run(*CLUSTER)
    rename("mine")
    mg.write_library(mg.cluster([LOOP, OTHER], previous="atlas"), "atlas")
    assert "mine" in Path("atlas/index.html").read_text()
    assert listing() == ["atlas"]


@pytest.fixture
def released(run):
    """A folder whose manifest has no digests, with the dates that it had when it was written."""
    shutil.copytree(RELEASED, "atlas")
    for path in Path("atlas").rglob("*"):
        os.utime(path, (1e9, 1e9))


def test_a_later_edit_in_a_folder_without_digests_is_refused(run, released):
    Path("atlas/loops.tsv").write_text("mine")
    done = run(*CLUSTER)
    assert (done.status, Path("atlas/loops.tsv").read_text()) == (1, "mine")
    assert "loops.tsv: has changed" in done.err


def test_a_folder_without_digests_is_kept_since_dates_prove_nothing(run, released):
    Path("atlas/loops.tsv").write_text("mine")
    os.utime("atlas/loops.tsv", (1e9, 1e9))
    assert run(*CLUSTER).status == run(*CLUSTER).status == 0
    assert (Path("atlas.old/loops.tsv").read_text(), listing()) == ("mine", ["atlas", "atlas.old"])


def test_a_name_in_a_folder_without_digests_carries_over(run, released):
    rename("mine")
    assert run(*CLUSTER).status == 1
    assert (run(*CLUSTER, "--previous", "atlas").status, names()[0]) == (0, "mine")


PDB_TEXT = b"ATOM      1  P     G A   1      50.626  49.730  50.573  1.00100.19           P\n"
LIKE = ("search", LOOP, "--like", LOOP, "--select", "A:2655-2657")


@pytest.mark.parametrize(
    "command",
    [
        ("annotate", LOOP, "-o"),
        ("fold", "GGGGAAAACCCC", "-o"),
        ("draw", "((((....))))", "-o"),
        ("fragments", LOOP, "-o"),
        ("index", LOOP, "-o"),
        ("compare", LOOP, LOOP, "--report"),
        (*LIKE, "--superposed"),
    ],
    ids=lambda command: command[0],
)
@pytest.mark.parametrize("name", ["entry.cif.gz", "entry.cif", "frame_1"])
def test_no_output_replaces_a_structure(run, command, name):
    packed = TRNA.read_bytes()
    content = {"entry.cif.gz": packed, "entry.cif": gzip.decompress(packed), "frame_1": PDB_TEXT}[name]
    Path(name).write_bytes(content)
    done = run(*command, name)
    assert (done.status, Path(name).read_bytes(), listing()) == (1, content, [name])
    assert name in done.err


def test_earlier_hits_and_tables_are_replaced(run):
    for _ in range(2):
        assert run(*LIKE, "--superposed", "hits.cif", "-o", "table.pdb").status == 0


def test_a_file_and_a_folder_keep_their_modes(run):
    run(*CLUSTER)
    Path("pairs.tsv").touch()
    modes = {"pairs.tsv": 0o600, "atlas": 0o710, "atlas/coordinates": 0o500, "atlas/motifs.tsv": 0o440}
    for name, mode in modes.items():
        Path(name).chmod(mode)
    assert run(*CLUSTER).status == run("annotate", LOOP, "-o", "pairs.tsv").status == 0
    assert {name: stat.S_IMODE(Path(name).stat().st_mode) for name in modes} == modes
    assert listing() == ["atlas", "pairs.tsv"]
    with outputs.replacing("pairs.tsv") as scratch:
        assert stat.S_IMODE(scratch.stat().st_mode) == 0o600


def test_an_edited_copy_of_a_viewer_script_is_kept(tmp_path):
    motif = mg.read_library(RELEASED).motifs[1]
    for _ in range(2):
        mg.write_motif_script(motif, tmp_path / "view.pml")
    (copy,) = (tmp_path / "s1_view_files").iterdir()
    copy.write_text(edited := copy.read_text() + "# mine\n")
    mg.write_motif_script(motif, tmp_path / "view.pml")
    assert copy.read_text() == edited
    assert f"{copy.stem}.2.cif" in (tmp_path / "view.pml").read_text()


WRITER = """
import pathlib, sys
from motifgraph._runtime import outputs

def wait():
    print("waiting", flush=True)
    input()

name, moment = sys.argv[1:]
if moment == "swap":
    rename = pathlib.Path.rename
    pathlib.Path.rename = lambda old, new: (rename(old, new), wait() if old.name == name else None)
with outputs.replacing(name) if moment == "file" else outputs.replacing_folder(name, "rins") as scratch:
    (scratch if moment == "file" else scratch / "table").write_text("theirs")
    if moment != "swap":
        wait()
"""


def start_writer(name, moment):
    """Another run, stopped halfway until it gets a line."""
    process = subprocess.Popen(
        [sys.executable, "-c", WRITER, name, moment], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    assert process.stdout.readline() == "waiting\n"
    return process


@pytest.mark.parametrize(("moment", "write"), [("file", outputs.write_text), ("folder", write_folder)])
def test_a_killed_runs_leftovers_are_cleared_and_a_living_runs_are_not(run, moment, write):
    with start_writer("out", moment) as living, start_writer("out", moment) as doomed:
        doomed.kill()
        doomed.wait()
        assert len(listing()) == 2
        write(Path("out"), "ours")
        assert len(listing()) == 2
        living.communicate("\n")
    assert (living.returncode, listing()) == (0, ["out"])
    assert Path("out" if moment == "file" else "out/table").read_text() == "theirs"


@pytest.mark.parametrize("name", ["out", "x" * 80])
def test_a_result_that_a_killed_run_had_moved_away_comes_back(run, name):
    write_folder(name, "earlier")
    os.utime(Path(name, ".motifgraph-files"), (1e9, 1e9))
    with start_writer(name, "swap") as doomed:
        outputs.check_replaceable(name, "rins")
        doomed.kill()
    outputs.check_replaceable(name + "2", "rins")
    assert [each[0] for each in listing()] == [".", "."]
    with pytest.raises(KeyboardInterrupt), outputs.replacing_folder(name, "rins"):
        raise KeyboardInterrupt
    assert (listing(), Path(name, "table").read_text()) == ([name], "earlier")

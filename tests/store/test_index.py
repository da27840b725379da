import contextlib
import gzip
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.store import indexing

SMALL = sorted(path for path in EXAMPLES.iterdir() if path.stat().st_size < 1e5)
KEPT = Path(__file__).parent / "version_1"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    for number, path in enumerate(SMALL):
        shutil.copyfile(path, tmp_path / "in" / ("deep" if number % 3 == 0 else "") / path.name)
    return tmp_path / "in"


@pytest.fixture
def db(tmp_path):
    return tmp_path / "a?b #1.index"


def start(folder, db, prelude="", **options):
    """An `index` process that commits after every file, and says when it is about to begin."""
    code = (
        "import sys; from motifgraph.store import index_records, indexing\n"
        "from motifgraph.cli.main import main\n"
        f"indexing._SECONDS_PER_COMMIT = 0; print(flush=True); {prelude or 'pass'}; main()"
    )
    words = [sys.executable, "-c", code, "index", folder, "-o", db, "--threads", "1"]
    process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)
    process.stdout.readline()
    return process


def stored_keys(db):
    with contextlib.closing(sqlite3.connect(db)) as database, contextlib.suppress(sqlite3.OperationalError):
        return {key for (key,) in database.execute("SELECT key FROM annotations")}
    return set()


def test_an_index_stands_for_its_files(folder, db):
    misnamed = gzip.decompress(SMALL[1].read_bytes()).replace(b" G ", b" ZZZ ")
    (folder / SMALL[1].name).write_bytes(misnamed)
    assert mg.index(folder, db) == (len(SMALL), len(SMALL), 0, ())
    stored, read = mg.Structures(db, near=True), mg.Structures(folder, near=True)
    for first, second in zip(stored, read, strict=True):
        assert first == second
        assert first.score.tolist() == second.score.tolist()
        for name, column in first.geometry.columns().items():
            np.testing.assert_array_equal(column, getattr(second.geometry, name))
    assert stored.notes == read.notes != {}
    assert len(mg.Structures([db, folder]).sources) == len(SMALL)
    with contextlib.closing(sqlite3.connect(db)) as database:
        assert sorted(row[0] for row in database.execute("SELECT sequence FROM loops")) == sorted(
            loop.sequence for loop in mg.find_loops(folder)
        )


def test_only_new_changed_and_removed_files_are_handled(folder, db, tmp_path, monkeypatch):
    mg.index(folder, db)
    assert mg.index(folder, db)[1:3] == (0, 0)
    first, second, third = sorted(folder.glob("*.gz"))[:3]
    first.rename(folder / "moved.cif.gz")
    second.unlink()
    status = third.stat()
    mg.write_mmcif(mg.annotate(third).subgraph(range(9)), third)
    os.utime(third, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert mg.index(folder, db) == (len(SMALL) - 1, 1, 2, ())
    assert list(mg.Structures(db, near=True)) == list(mg.Structures(folder, near=True))
    assert len(stored_keys(db)) == len(SMALL) - 1
    monkeypatch.setattr(indexing, "annotator_version", lambda: "next")
    assert mg.index(folder, db).annotated == len(SMALL) - 1


def test_other_inputs_and_an_unmounted_folder_lose_nothing(folder, db, tmp_path):
    mg.index(folder / "deep", db)
    expected = list(mg.Structures(folder / "deep", near=True))
    shutil.rmtree(folder / "deep")
    (folder / "deep").mkdir()
    assert mg.index([folder / "deep", SMALL[1]], db).removed == 0
    mg.index(db, tmp_path / "merged")
    assert set(mg.Structures(tmp_path / "merged", near=True)) == {*expected, mg.annotate(SMALL[1], near=True)}


def test_failures_are_recorded_and_named_again(folder, db):
    (folder / "empty.pdb").touch()
    summaries = [mg.index(folder, db) for _ in range(2)]
    structures = mg.Structures(db, near=True)
    assert len(list(structures)) == len(SMALL)
    assert (
        summaries[0].failures
        == summaries[1].failures
        == tuple(structures.failures)
        == (f"{folder / 'empty.pdb'}: the file is empty",)
    )
    assert summaries[1].annotated == 0


def test_models_are_never_silently_missing(tmp_path, db):
    mg.write_mmcif([mg.annotate(SMALL[0])] * 2, tmp_path / "two.cif")
    mg.index(tmp_path / "two.cif", db)
    with pytest.raises(mg.InputError, match="--models all"):
        list(mg.Structures(db, models="all"))
    mg.index(tmp_path / "two.cif", db, models="all")
    assert [len(list(mg.Structures(db, models=models))) for models in ("first", "all")] == [1, 2]


def test_killing_it_at_any_moment_loses_nothing(folder, db):
    process, begun = start(folder, db), time.monotonic()
    process.communicate()
    duration, expected, unfinished = time.monotonic() - begun, list(mg.Structures(folder, near=True)), 0
    for moment in np.random.default_rng(0).random(20) * duration * 0.8:
        if len(before := stored_keys(db)) == len(SMALL):
            db.unlink()
            before = set()
        process = start(folder, db)
        time.sleep(moment)
        process.kill()
        process.communicate()
        with contextlib.suppress(mg.InputError):
            structures = mg.Structures(db, near=True)
            graphs = list(structures)
            assert set(graphs) <= set(expected)
            assert (len(graphs) < len(expected)) == any(
                "unfinished" in message for message in structures.failures
            )
            unfinished += len(graphs) < len(expected)
        assert before <= stored_keys(db)
    mg.index(folder, db)
    assert list(mg.Structures(db, near=True)) == expected
    assert unfinished


def test_a_full_disk_loses_nothing(folder, db):
    mg.index(folder / "deep", db)
    before, room = stored_keys(db), db.stat().st_size + 100_000
    process = start(folder, db, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert "cannot write" in process.communicate()[1]
    assert (process.returncode, before <= stored_keys(db)) == (1, True)
    mg.index(folder, db)
    assert list(mg.Structures(db, near=True)) == list(mg.Structures(folder, near=True))


def test_two_writers_at_once(folder, db):
    writers = [start(folder, db, "sys.stdin.read()", stdin=subprocess.PIPE) for _ in range(2)]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0]
    assert list(mg.Structures(db, near=True)) == list(mg.Structures(folder, near=True))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda data: data[:60] + (2).to_bytes(4) + data[64:], "newer motifgraph"),
        (lambda data: data[:68] + bytes(4) + data[72:], "not a motifgraph index"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:100] + bytes(len(data) - 100), "damaged"),
        (lambda data: data[:-3000] + bytes(3000), "damaged"),
    ],
    ids=["newer", "foreign", "cut", "zeroed", "graph"],
)
def test_a_newer_or_damaged_index_is_refused_and_untouched(db, harm, message):
    mg.index(SMALL[0], db)
    db.write_bytes(harmed := harm(db.read_bytes()))
    for use in (lambda: list(mg.Structures(db, near=True)), lambda: mg.index(SMALL[1], db)):
        with pytest.raises(mg.InputError, match=message):
            use()
    assert db.read_bytes() == harmed


def test_another_file_is_never_overwritten(db):
    db.write_text("my thesis\n" * 99)
    with pytest.raises(mg.InputError, match="not an index"):
        mg.index(SMALL[0], db)
    assert db.read_text() == "my thesis\n" * 99


def test_files_of_format_version_1_open(tmp_path):
    """These files must never be written again: they stand for what users keep."""
    kept = shutil.copytree(KEPT, tmp_path / "kept")
    graphs = list(mg.Structures(kept / "structures.index"))
    assert [(graph.name, len(graph), graph.canonical.sum()) for graph in graphs] == [
        ("1Q9A", 27, 6),
        ("430D", 29, 7),
    ]
    library = mg.read_library(kept / "library", matches=True)
    assert (library.motifs[0].id, len(library.motifs[0]), library.motifs[0].name) == ("HL_00001.1", 2, "GNRA")
    assert mg.cluster(kept / "structures.index", previous=library).motifs[0].id == "HL_00001.1"
    assert np.isfinite(library.motifs[0].superposed()[1].geometry.centres).all()

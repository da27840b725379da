import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
import time
import zlib
from functools import partial

import numpy as np
import pytest

import motifgraph as mg
from motifgraph._runtime import checkpoints, parallel
from motifgraph._runtime.fingerprints import fingerprint
from motifgraph._runtime.parallel import parallel_map
from motifgraph._runtime.progress import showing_progress
from motifgraph.alignments import parse_alignments
from motifgraph.covariance.searching import family_search
from motifgraph.data import EXAMPLES
from motifgraph.folding.batches import map_sequences
from motifgraph.folding.model import Model
from motifgraph.motifs.aligning import matches
from motifgraph.networks import mining

SMALL = sorted(path for path in EXAMPLES.iterdir() if path.stat().st_size < 1e5)
FAMILY = "# STOCKHOLM 1.0\na GGGCGCAAGCCC\nb GGACGAAAGUCC\n#=GC SS_cons <<<<....>>>>\n//\n"
KINK = "GGCGCGAAGAACCGCUUCGGCGGGGAGCGCC"


@pytest.fixture
def folder(monkeypatch, tmp_path):
    """Where checkpoints go. Every job is kept, however quick."""
    monkeypatch.setattr(checkpoints.platformdirs, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(checkpoints, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(checkpoints, "_TIME_SHARE", 9)
    return tmp_path / "unfinished"


@pytest.fixture
def done(monkeypatch):
    """The jobs of tasks that were computed, not recalled."""
    jobs, keep = [], checkpoints.Checkpoints.keep
    monkeypatch.setattr(checkpoints.Checkpoints, "keep", lambda *given: (jobs.append(given[1]), keep(*given)))
    return jobs


def interrupted(work, name="", after=2):
    def display(items, task, total):
        try:
            for count, item in enumerate(items, 1):
                if name in task and count == after:
                    raise KeyboardInterrupt
                yield item
        finally:
            items.close()

    with showing_progress(display), pytest.raises(KeyboardInterrupt):
        work()


def cluster():
    return [(motif.id, [each.loop.id for each in motif.instances]) for motif in mg.cluster(SMALL, threads=1)]


def cm_search():
    family = mg.covariance.build(parse_alignments(FAMILY)[0])
    return mg.covariance.search(family, ["UUUUAAUUGGGCGCAAGCCCAAUUUU" * 40], evalue=100, threads=1)


WORK = {
    "cluster": ("IL", cluster),
    "rins": ("finding", lambda: list(mg.find_rins(SMALL, threads=1))),
    "shape": ("", lambda: list(mg.search_shape(SMALL, EXAMPLES / "1q9a.cif.gz", "A:2655-2657", threads=1))),
    "pattern": ("", lambda: list(mg.search_pattern(SMALL, "1>2, 1 tSH 3", threads=1))),
    "fold": ("", lambda: list(map_sequences(repr, [KINK * size for size in range(1, 12)], 2))),
    "cm search": ("", cm_search),
    "build": (
        "",
        lambda: [each.score for each in mg.build("GGCGCAAGCC", "(((....)))", models=1, attempts=4)],
    ),
    "scan": ("", lambda: mg.modules.scan([KINK, "A" + KINK, "AA" + KINK])),
}


@pytest.mark.parametrize("name", WORK)
def test_long_work_goes_on_and_leaves_nothing(name, folder, done, monkeypatch):
    monkeypatch.setattr(matches, "_PAIRS_PER_JOB", 50)
    monkeypatch.setattr(mining, "_SEEDS_PER_JOB", 200)
    monkeypatch.setattr(family_search, "_BATCH", 300)
    task, work = WORK[name]
    assert (clean := work())
    whole = len(done)
    interrupted(work, task)
    assert list(folder.iterdir())
    assert work() == clean
    assert len(done) == 2 * whole
    assert not list(folder.iterdir())


FOLD = """
import os, sys
from motifgraph._runtime import checkpoints
from motifgraph.cli.main import main

checkpoints._QUIET_SECONDS, checkpoints._TIME_SHARE, keep = -1, 9, checkpoints.Checkpoints.keep
if sys.argv.pop(1) == "die":
    checkpoints.Checkpoints.keep = lambda *given: (keep(*given), os._exit(9))
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME is for Linux")
def test_a_killed_command_goes_on_unless_its_options_differ(tmp_path):
    (tmp_path / "many.fa").write_text("".join(f">{size}\n{KINK * size}\n" for size in range(1, 8)))
    kernels = os.environ.get("NUMBA_CACHE_DIR") or checkpoints.platformdirs.user_cache_dir("motifgraph")
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "NUMBA_CACHE_DIR": kernels}

    def fold(fate, *words):
        command = [sys.executable, "-c", FOLD, fate, "fold", tmp_path / "many.fa", *words]
        return subprocess.run(command, env=environment, capture_output=True)

    clean = fold("live")
    assert fold("die").returncode == 9
    assert b"earlier run" not in fold("live", "-T", "50").stderr
    again = fold("live")
    assert b"earlier run" in again.stderr and again.stdout == clean.stdout
    assert not list((tmp_path / "motifgraph" / "unfinished").iterdir())


def test_a_changed_file_is_read_again(folder, tmp_path):
    paths = [shutil.copyfile(path, tmp_path / f"{number}.cif.gz") for number, path in enumerate(SMALL[:4])]
    time.sleep(0.05)
    interrupted(lambda: mg.find_loops(paths, threads=1), after=3)
    # The same entry, so that its name does not give the change away.
    mg.write_mmcif(mg.annotate(SMALL[5]), paths[1], mg.annotate(SMALL[1]).name)
    time.sleep(0.05)
    resumed = mg.find_loops(paths, threads=1)
    assert [loop.sequence for loop in resumed] == [loop.sequence for loop in mg.find_loops(paths, threads=1)]


def test_fingerprints_see_values_files_and_foreign_code(tmp_path):
    def of(value):
        return fingerprint(value, time.time_ns() + 10**9)

    grid = np.arange(6).reshape(2, 3)
    assert of([grid.T, Model()]) == of([grid.T.copy(), Model()]) is not None
    assert (
        len({of(grid), of(grid.T), of(grid + 1), of(Model()), of(Model(36)), of(parallel.worker_count)}) == 6
    )
    (path := tmp_path / "file").write_text("one")
    before = of(path)
    path.write_text("other")
    assert None is not before != of(path)
    assert fingerprint(path, time.time_ns() - 10**10) is of(tmp_path) is of(cluster) is None


def test_options_count_and_closures_are_not_vouched_for():
    def of(value):
        return fingerprint(value, time.time_ns())

    assert None is not of(partial(round, ndigits=1)) == of(partial(round, ndigits=1))
    assert of(partial(round, ndigits=1)) != of(partial(round, ndigits=2))
    assert of(checkpoints.resumable()(abs)) is None


def test_a_caller_can_turn_them_off(folder, done):
    with mg.use_checkpoints(False):
        interrupted(squares, after=3)
    assert not folder.exists()
    interrupted(squares, after=3)
    with mg.use_checkpoints(False):
        assert squares() == [0, 1, 4, 9, 16]
    assert len(done) == 3 + 3 + 5 and list(folder.iterdir())


def squares():
    return list(parallel_map(np.square, range(5), 1, task="squaring"))


@pytest.mark.parametrize("harm", ["garbage", "flipped", "code", "shared folder", "new version"])
def test_a_checkpoint_that_cannot_be_trusted_is_not_used(harm, folder, done, tmp_path, monkeypatch):
    interrupted(squares, after=3)
    [path] = folder.iterdir()
    database = sqlite3.connect(path, isolation_level=None)
    if harm == "garbage":
        path.write_bytes(b"?" * 5000)
    elif harm == "flipped":
        database.execute("UPDATE results SET result = ?", [pickle.dumps(7)])
    elif harm == "code":
        blob = f"cos\nmkdir\n(V{tmp_path / 'made'}\ntR.".encode()
        for (key,) in database.execute("SELECT job FROM results").fetchall():
            database.execute("REPLACE INTO results VALUES (?, ?, ?)", (key, zlib.crc32(key + blob), blob))
    elif harm == "shared folder":
        folder.chmod(0o777)
    else:
        monkeypatch.setattr("motifgraph._runtime.installation.version_stamp", lambda: b"other")
    database.close()
    assert squares() == [0, 1, 4, 9, 16]
    assert len(done) == 3 + 5 and not (tmp_path / "made").exists()


def test_abandoned_checkpoints_expire_and_other_files_stay(folder):
    interrupted(squares)
    [path], other = folder.iterdir(), folder / "notes.txt"
    other.touch()
    list(parallel_map(abs, range(3), 1, task="other work"))
    assert path.exists()
    for each in (path, other):
        os.utime(each, (0, 0))
    list(parallel_map(abs, range(3), 1, task="other work"))
    assert list(folder.iterdir()) == [other]

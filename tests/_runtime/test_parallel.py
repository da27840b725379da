import os
import pty
import signal
import socket
import subprocess
import sys
import time

import pytest

import motifgraph as mg
from motifgraph._runtime.parallel import SINGLE_THREADED_BLAS, parallel_map
from motifgraph._runtime.progress import showing_progress
from motifgraph.alignments import parse_alignments
from motifgraph.data import EXAMPLES
from motifgraph.folding.batches import map_sequences
from motifgraph.motifs.aligning import matches

SMALL = sorted(path for path in EXAMPLES.iterdir() if path.stat().st_size < 1e5)
FAMILY = "# STOCKHOLM 1.0\na GGGCGCAAGCCC\nb GGACGAAAGUCC\n#=GC SS_cons <<<<....>>>>\n//\n"


def summary(library):
    return [
        (motif.signature, [(each.loop.id, each.core, each.discrepancy) for each in motif.instances])
        for motif in library
    ]


@pytest.mark.parametrize(("threads", "processes"), [(1, False), (3, False), (2, True)])
def test_results_keep_their_order(threads, processes):
    assert list(parallel_map(lambda job: job * job, range(200), threads, processes=processes)) == [
        job * job for job in range(200)
    ]


def test_a_dead_worker_is_a_clear_error():
    with pytest.raises(mg.WorkerError):
        list(parallel_map(os._exit, [1, 1], 2, processes=True))


FORKING = """
import os, time
from motifgraph.errors import WorkerError
from motifgraph._runtime.parallel import parallel_map

def each(function, jobs):
    return parallel_map(function, jobs, 2, processes=True)

unpicklable = (job for job in ())
assert list(each(lambda job: unpicklable and job, range(600))) == list(range(600))
for _ in range(10):
    # Some of these workers are killed halfway through sending a result.
    results = each(bytes, [5 << 20] * 50)
    next(results), results.close()
try:
    list(each(os._exit, [1, 1]))
except WorkerError:
    print("died")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_forked_workers_inherit_and_can_be_stopped():
    environment = os.environ | SINGLE_THREADED_BLAS
    assert subprocess.check_output([sys.executable, "-c", FORKING], env=environment, timeout=120) == b"died\n"


IN_A_POOL = """
import multiprocessing, sys
import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph._runtime.parallel import parallel_map

def count_loops(threads):
    return sum(parallel_map(len, [mg.find_loops(EXAMPLES, threads=threads), []], threads, processes=True))

if __name__ == "__main__":
    with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
        print(pool.apply(count_loops, [2]))
"""


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_the_api_works_in_a_worker_of_the_standard_pool(start, example_loops, tmp_path):
    (tmp_path / "script.py").write_text(IN_A_POOL)
    printed = subprocess.check_output([sys.executable, tmp_path / "script.py", start], text=True, timeout=300)
    assert printed.split() == [str(len(example_loops))]


@pytest.fixture
def count_pairs(monkeypatch):
    counted, call = [], matches._Block.__call__

    def counting(self, block):
        counted.append(int((self.stops - self.starts)[slice(*block)].sum()))
        return call(self, block)

    monkeypatch.setattr(matches._Block, "__call__", counting)
    return counted


@pytest.mark.parametrize("rules", ["current", "2013"])
def test_a_previous_library_spares_the_old_pairs(example_loops, count_pairs, tmp_path, rules):
    hairpins = [
        loop for loop in example_loops if loop.type == "HL" and loop.status == "valid" and len(loop) < 25
    ]
    mg.write_library(
        mg.cluster_loops(hairpins[::2] + hairpins[1:20:2], rules=rules), tmp_path / "old", report=False
    )
    clean = mg.cluster_loops(hairpins[20:], rules=rules)
    count_pairs.clear()
    again = mg.cluster_loops(
        hairpins[20:], rules=rules, previous=mg.read_library(tmp_path / "old", matches=True)
    )
    size, old = len(hairpins[20:]), len(hairpins[20::2])
    assert sum(count_pairs) == size * (size - 1) // 2 - old * (old - 1) // 2
    assert summary(again) == summary(clean)


def test_folding_a_file_knows_how_much_is_left(tmp_path):
    (tmp_path / "many.fa").write_text(">x\nGGGAAACCC\n" * 30)
    seen = []

    def display(items, task, total):
        seen.append((total, len(items := list(items))))
        return items

    with showing_progress(display):
        assert len(list(map_sequences(len, tmp_path / "many.fa"))) == 30
    assert seen == [(7, 7)]


SLOW_COMMAND = """
import time
from motifgraph.cli import main
from motifgraph._runtime.parallel import parallel_map

app = main.make_app()

@app.command()
def slow(jobs: int):
    list(parallel_map(time.sleep, [0.1] * jobs, 2, task="sleeping"))

main.main(app)
"""


def test_progress_shows_on_a_terminal_only_and_ctrl_c_stops_it():
    assert (
        subprocess.run(
            [sys.executable, "-c", SLOW_COMMAND, "slow", "30"], capture_output=True, check=True
        ).stderr
        == b""
    )
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-c", SLOW_COMMAND, "slow", "900"],
        stderr=theirs,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "90"},
    )
    os.close(theirs)
    shown = b""
    while b"0:00:" not in shown:
        shown += os.read(ours, 9999)
    process.send_signal(signal.SIGINT)
    assert (process.wait(), b"sleeping" in shown, b"/900" in shown) == (130, True, True)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A scheduler and two worker processes on loopback, as their own commands start them."""
    from distributed import Client

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, options = (
        f"tcp://127.0.0.1:{port}",
        {"cwd": tmp_path_factory.mktemp("dask"), "stderr": subprocess.DEVNULL},
    )
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [
        ["scheduler", "--port", str(port)],
        *[["worker", address, "--nthreads", "1", "--no-nanny"]] * 2,
    ]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *words, *local], **options) for words in commands
    ]
    try:
        with Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, 90)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def other_work(names):
    hits = mg.search_shape(names, "1q9a.cif.gz", "A:2655-2657,A:2664-2665")
    models = mg.build("GGGCGCAAGCCC", "((((....))))", models=2)
    family = mg.covariance.build(parse_alignments(FAMILY)[0])
    members = mg.covariance.search(family, ["UUUUAAUUGGGCGCAAGCCCAAUUUU"], evalue=100)
    assert members
    modules = mg.modules.scan("GGCGCGAAGAACCGCUUCGGCGGGGAGCGCC")
    assert modules
    pairs = mg.folding.map_pairs(lambda *pair: mg.folding.interact(*pair).energy, ["GGGG"], ["CCCC", "UCCC"])
    scores = [model.score for model in models]
    return list(mg.find_rins(names)), list(hits), scores, members, modules, list(pairs)


def test_a_cluster_gives_the_local_result_even_if_a_worker_dies(dask, tmp_path, monkeypatch):
    address, workers = dask
    monkeypatch.chdir(EXAMPLES)
    names = [path.name for path in SMALL]
    with mg.use_scheduler(address):
        assert set(parallel_map(lambda _: time.sleep(0.1) or os.getpid(), range(20), 1, task="x")) == {
            each.pid for each in workers
        }
        mg.index(names, tmp_path / "index")
        others = other_work(names)

        def kill_midway(items, task, total):
            for done, item in enumerate(items):
                if done == 1:
                    workers[0].kill()
                yield item

        with showing_progress(kill_midway):
            remote = mg.cluster(names)
    assert workers[0].wait() == -signal.SIGKILL
    assert summary(remote) == summary(mg.cluster(names)) == summary(mg.cluster(tmp_path / "index"))
    assert others == other_work(names)
    (tmp_path / "many.fa").write_text("".join(f">{size}\n{'GGGAAACCCU' * size}\n" for size in range(1, 20)))
    fold = [sys.executable, "-m", "motifgraph", "fold", tmp_path / "many.fa"]
    assert subprocess.check_output([*fold, "--scheduler", address]) == subprocess.check_output(fold)
    command = [sys.executable, "-m", "motifgraph", "loops", *names]
    assert subprocess.check_output([*command, "--scheduler", address]) == subprocess.check_output(command)

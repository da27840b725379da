"""Time an index, and the same set ten times over: copies that are moved, renamed and jittered.

python -m benchmarks.scale FOLDER [costs] [threads] [interrupts]

FOLDER keeps the copies and their index between runs; making them takes two minutes. Then `threads` takes
about four, and needs two idle cores.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gemmi
import numpy as np

from benchmarks.timing import MOTIFGRAPH, time_command
from fitting.reference_data import reference_folder
from motifgraph.data import EXAMPLES
from tests.reference.geometry import random_rotation

COPIES, JITTER = 10, 0.1
STRUCTURES, SEQUENCES = reference_folder() / "structures", reference_folder() / "folding" / "rfam_sample.fa"
#: Threads, and the seconds after which Ctrl-C comes.
STOPS = ((1, 7.0), (2, 4.0), (1, 3.3), (2, 2.6))
SEARCHES = {
    "one RIN": ["--pattern", "1>2, 3>4, 5>6, 1 cSS* 4, 2 cSS* 3, 3 cWW 6, 4 cWW 5"],
    "one shape": [
        "--like",
        STRUCTURES / "4v9f.cif.gz",
        "--select",
        "0:2692-2694,0:2701,0:2702",
        "--cutoff",
        0.3,
    ],
}


def write_copies(folder, copies):
    """Only the nucleic acids, to save disk, with noise of JITTER angstroms on each coordinate."""
    random = np.random.default_rng(0)
    for path in sorted(STRUCTURES.iterdir()):
        structure = gemmi.read_structure(str(path))
        del structure[1:]
        for chain in structure[0]:
            for index in reversed(range(len(chain))):
                if not chain[index].find_atom("C1'", "*") and not chain[index].find_atom("P", "*"):
                    del chain[index]
        flat = gemmi.FlatStructure(structure)
        original = flat.pos.copy()
        for copy in range(copies):
            flat.pos[:] = (
                original @ random_rotation(random)
                + random.normal(size=3) * 50
                + random.normal(size=original.shape) * JITTER
            )
            moved = flat.generate_structure()
            moved.name = f"{path.name[:4]}_copy{copy}"
            groups = gemmi.MmcifOutputGroups(False, block_name=True, atoms=True, group_pdb=True)
            (folder / str(copy)).mkdir(parents=True, exist_ok=True)
            text = moved.make_mmcif_document(groups).as_string().partition("loop_\n_atom_site_anisotrop")[0]
            (folder / str(copy) / f"{moved.name}.cif").write_text(text + "#\n")


def time_index(name, inputs, index):
    index.unlink(missing_ok=True)
    print(f"{name}: index:", time_command(*MOTIFGRAPH, "index", inputs, "-o", index, "--threads", 1))
    print(f"{name}: index again:", time_command(*MOTIFGRAPH, "index", inputs, "-o", index, repeats=2))
    for kind, words in SEARCHES.items():
        usage = time_command(*MOTIFGRAPH, "search", index, *words, "--threads", 1, repeats=2)
        print(f"{name}: search for {kind}:", usage, flush=True)


def costs(folder):
    time_index("the set", STRUCTURES, folder / "set.index")
    time_index("one copy", folder / "copies" / "0", folder / "one.index")
    time_index("all copies", folder / "copies", folder / "all.index")
    for command in ("cluster", "rins"):
        usage = time_command(
            *MOTIFGRAPH, command, folder / "all.index", "-o", folder / command, "--threads", 1
        )
        print(f"all copies: {command}:", usage, flush=True)


def remove(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def threads(folder):
    """Wall time of the whole command on one thread and on two: the best of a few turns."""
    output = folder / "output"
    for words, tiny, turns in (
        (["index", STRUCTURES], EXAMPLES / "1ehz.cif.gz", 3),
        (["fold", SEQUENCES], "GGGAAACCC", 2),
        (["cluster", folder / "all.index"], EXAMPLES, 1),
    ):
        seconds = {1: [], 2: []}
        remove(output)
        time_command(*MOTIFGRAPH, words[0], tiny, "-o", output)
        for count in [1, 2] * turns:
            remove(output)
            seconds[count].append(time_command(*MOTIFGRAPH, *words, "-o", output, "--threads", count).wall)
        one, two = map(min, seconds.values())
        print(f"{words[0]}: {one:.2f} s on one thread, {two:.2f} s on two: {one / two:.2f} times", flush=True)


def interrupt(words, seconds):
    """How long the command takes to end after Ctrl-C, and whether it went on from an earlier run."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(list(map(str, [*MOTIFGRAPH, *words])), stderr=log, process_group=0)
        time.sleep(seconds)
        start = time.perf_counter()
        os.killpg(process.pid, signal.SIGINT)
        status, latency = process.wait(), time.perf_counter() - start
        log.seek(0)
        text = log.read()
    assert status == 130 and b"Traceback" not in text, (status, text[-2000:])
    return latency, b"earlier run" in text


def interrupts(folder, only=()):
    """Each command is stopped on one thread and on two, twice each. Warm the kernels' cache first."""
    index, families = folder / "all.index", reference_folder() / "families"
    genome, model = families / "mrum-genome.fa", families / "cm" / "RF00174.cm"
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name, words in {
        "index": ["index", folder / "copies"],
        "cluster": ["cluster", index],
        "rins": ["rins", index],
        "search": ["search", folder / "copies", *SEARCHES["one shape"]],
        "fold": ["fold", SEQUENCES, "--format", "tsv", "-d", 0],
        "ensemble": ["ensemble", SEQUENCES],
        "cm search": ["cm", "search", model, genome, "--exact"],
        "build": ["build", "--sequence", "GGGCGCAAGCCUA" * 12, "--models", 100],
        "scan": ["scan", genome],
    }.items():
        if name in only or not only:
            remove(folder / "output")
            words += ["-o", folder / "output", "--threads"]
            runs = [interrupt([*words, count], seconds) for count, seconds in STOPS]
            latencies, resumed = zip(*runs)
            print(f"{name}: stopped within {max(latencies):.2f} s; went on: {resumed[1:]}", flush=True)


def main(folder, *parts):
    folder = Path(folder)
    if not (folder / "copies").exists():
        write_copies(folder / "copies", COPIES)
    time_command(*MOTIFGRAPH, "index", folder / "copies", "-o", folder / "all.index")
    for part in parts or ("costs", "threads", "interrupts"):
        {"costs": costs, "threads": threads, "interrupts": interrupts}[part](folder)


if __name__ == "__main__":
    main(*sys.argv[1:])

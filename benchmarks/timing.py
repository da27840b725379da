"""CPU time of functions and of whole commands."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

MOTIFGRAPH = (str(Path(sys.executable).with_name("motifgraph")),)

# A child's peak memory starts at its parent's, so a bare interpreter stands between.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Usage(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:.2f} s wall, {self.cpu:.2f} s CPU, {self.megabytes:.0f} MB"


def best_cpu(function, repeats=3):
    """The least CPU time of several calls, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = function()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def time_call(function, *arguments, repeats=2, **keywords):
    """`best_cpu` of one call. A single repeat needs kernels that are already loaded."""
    return best_cpu(lambda: function(*arguments, **keywords), repeats)[0]


def time_each(function, items, repeats=1):
    """The CPU time per item."""
    return best_cpu(lambda: [function(item) for item in items], repeats)[0] / len(items)


def time_command(*words, repeats=1, stdout=subprocess.DEVNULL):
    """The cheapest of several runs. Memory is the peak of its largest process."""
    runs = []
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as figures:
            launch = [sys.executable, "-IS", "-c", _LAUNCHER, figures.name, *map(str, words)]
            done = subprocess.run(launch, stdout=stdout, stderr=subprocess.PIPE, text=True)
            if done.returncode:
                raise RuntimeError(f"{' '.join(map(str, words))[:200]}: {done.stderr[-500:]}")
            runs.append(Usage(*map(float, figures.read().split())))
    return min(runs)


def time_ours(*words, threads=1, repeats=1):
    """A command of ours. With `threads=None` it uses all cores, or has no such option."""
    return time_command(*MOTIFGRAPH, *words, *(("--threads", threads) if threads else ()), repeats=repeats)


def time_peer(*words, repeats=1):
    """The CPU time of another program, or None if it is not installed."""
    return time_command(*words, repeats=repeats).cpu if shutil.which(words[0]) else None

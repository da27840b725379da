"""CPU time of functions and of whole commands."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

MOTIFGRAPH = (sys.executable, "-m", "motifgraph")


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


def time_command(*words, repeats=1, stdout=subprocess.DEVNULL):
    """The cheapest of several runs. Memory is the peak of its largest process, and at least this one's."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, words)), stdout=stdout, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, words)
        runs.append(
            Usage(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)
        )
    return min(runs)

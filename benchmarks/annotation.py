"""CPU time of reading and annotating, beside `gemmi.read_structure` on the same files.

python -m benchmarks.annotation FOLDER [LARGE_FILE]
"""

import argparse
import resource
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import gemmi

from motifgraph.structure.annotation import annotate_model
from motifgraph.structure.reading import read_models

REPEATS = 7


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - start


def gemmi_seconds(path):
    return timed(gemmi.read_structure, str(path))[1]


def time_folder(folder):
    """Both programs take each file in turn, so that a busy machine slows them alike."""
    seconds = Counter()
    paths = sorted(folder.iterdir())
    for path in paths:
        seconds["gemmi"] += gemmi_seconds(path)
        (model,), reading = timed(list, read_models(path, "entry"))
        seconds.update(reading=reading, annotating=timed(annotate_model, model)[1])
    ratio = (seconds["reading"] + seconds["annotating"]) / seconds["gemmi"]
    print(f"{len(paths)} files:", *(f"{name} {value:.2f} s," for name, value in seconds.items()), end=" ")
    print(f"ratio {ratio:.2f}")


def command_seconds(path):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [Path(sys.executable).with_name("motifgraph"), "annotate", path]
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_command(path):
    peer, ours = map(min, zip(*((gemmi_seconds(path), command_seconds(path)) for _ in range(REPEATS))))
    print(f"{path.name}: gemmi {peer:.2f} s, whole process {ours:.2f} s, ratio {ours / peer:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="structure files to time through the Python API")
    parser.add_argument("large_file", type=Path, nargs="?", help="one to time through the command line")
    arguments = parser.parse_args()
    time_folder(arguments.folder)
    if arguments.large_file:
        time_command(arguments.large_file)


if __name__ == "__main__":
    main()

"""Time every feature through the command line and through Python, beside its peer, in one table.

A name is a feature, such as `folding`, for its quick parts, or one part, such as `startup.compiling`.
Without names, all quick parts run. The exit status is 1 if a part failed; a missed target is only marked.

A feature is a file in this folder that lists its parts as QUICK and SLOW. A part takes a scratch folder and
yields each `benchmarks.table.Row`, or a line of text.
"""

import os

# Before NumPy is loaded: times are of one thread.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import argparse
import importlib
import logging
import pkgutil
import sys
import tempfile
import time
import traceback
from pathlib import Path

from benchmarks.table import HEADER, Row


def find_parts(wanted):
    """{"feature.part": (function, whether it is quick)}. Start-up comes first, since it fills the caches."""
    names = {module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])} - {"__main__"}
    names &= {name.partition(".")[0] for name in wanted} or names
    if names - {"startup"} and "MOTIFGRAPH_REFERENCE_DATA" not in os.environ:
        raise SystemExit(
            "all but `startup` need the reference data: set MOTIFGRAPH_REFERENCE_DATA to its folder"
        )
    parts = {}
    for name in sorted(names, key=lambda name: (name != "startup", name)):
        feature = importlib.import_module(f"benchmarks.{name}")
        for kind in ("QUICK", "SLOW"):
            parts |= {
                f"{name}.{part.__name__}": (part, kind == "QUICK") for part in getattr(feature, kind, ())
            }
    return parts


def select(parts, names, slow):
    usual = [name for name, (_, quick) in parts.items() if quick or slow]
    chosen = []
    for wanted in names:
        found = [wanted] if wanted in parts else [name for name in usual if name.startswith(f"{wanted}.")]
        if not found:
            raise SystemExit(f"{wanted}: no such part, and no feature with quick parts; see --list")
        chosen += found
    return chosen or usual


def run(parts):
    """Print the table, and return the names of the parts that failed."""
    start, verdicts, failed = time.monotonic(), [], []
    print(HEADER)
    for name, part in parts.items():
        print(f"# {name}, at {time.monotonic() - start:.0f} s", flush=True)
        try:
            with tempfile.TemporaryDirectory() as scratch:
                for row in part(Path(scratch)):
                    print(row, flush=True)
                    verdicts += [met for *_, met in row.verdicts()] if isinstance(row, Row) else []
        except Exception:
            traceback.print_exc()
            failed.append(name)
    print(f"# {sum(verdicts)} of {len(verdicts)} targets met, in {time.monotonic() - start:.0f} s")
    return failed


def main():
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--slow", action="store_true", help="run the slow parts too")
    parser.add_argument("--list", action="store_true", help="only list the parts")
    arguments = parser.parse_args()
    parts = find_parts(arguments.names)
    if arguments.list:
        for name, (part, quick) in parts.items():
            print(f"{name:<32}", "quick" if quick else "slow ", (part.__doc__ or "").partition("\n")[0])
        return
    logging.disable(logging.WARNING)
    if failed := run({name: parts[name][0] for name in select(parts, arguments.names, arguments.slow)}):
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()

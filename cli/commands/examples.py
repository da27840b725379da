"""`motifgraph examples`."""

import sys
from pathlib import Path

from motifgraph.cli import options


def examples(
    output: options.OutputFolder = Path("motifgraph-examples"),
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Copy the bundled structures and the other inputs of the tutorials."""
    from motifgraph.data import write_examples

    write_examples(output)
    print(f"the tutorials' inputs are in {output}", file=sys.stderr)

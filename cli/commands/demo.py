"""`motifgraph demo`."""

import sys
from pathlib import Path

from motifgraph.cli import options


def demo(
    output: options.OutputFolder = Path("motifgraph-demo"),
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Build a motif atlas from the bundled structures, and find their recurrent interaction networks."""
    from motifgraph.report import demonstration

    library, catalogue = demonstration.demo(output, threads=threads)
    print(
        f"{len(library)} motifs from {sum(map(len, library))} loops, and {len(catalogue)} RINs: "
        f"open {output / 'index.html'}",
        file=sys.stderr,
    )

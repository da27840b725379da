"""`motifgraph demo`."""

from pathlib import Path

from motifgraph.cli import options
from motifgraph.cli.cluster import cluster


def demo(
    output: options.OutputFolder = Path("motifgraph-demo"),
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Build a motif atlas from the bundled structures."""
    from motifgraph.data import EXAMPLES

    cluster([str(EXAMPLES)], output, threads=threads)

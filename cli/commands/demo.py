"""`motifgraph demo`."""

from pathlib import Path

from motifgraph.cli import options
from motifgraph.cli.output import log


def demo(output: options.OutputFolder = Path("motifgraph-demo"), threads: options.Threads = None) -> None:
    """Build a motif atlas from the bundled structures, and find their recurrent interaction networks."""
    from motifgraph.report import demonstration

    library, catalogue = demonstration.demo(output, threads=threads)
    log.info(
        f"{len(library)} motifs from {sum(map(len, library))} loops, and {len(catalogue)} RINs: "
        f"open {output / 'index.html'}"
    )

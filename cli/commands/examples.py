"""`motifgraph examples`."""

from pathlib import Path

from motifgraph.cli import options
from motifgraph.cli.output import log


def examples(
    output: options.OutputFolder = Path("motifgraph-examples"), threads: options.Threads = None
) -> None:
    """Copy the bundled structures and the other inputs of the tutorials."""
    from motifgraph.data import write_examples

    write_examples(output)
    log.info(f"the tutorials' inputs are in {output}")

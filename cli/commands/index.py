"""`motifgraph index`."""

from pathlib import Path
from typing import Annotated

from motifgraph.cli import options
from motifgraph.cli.options import option
from motifgraph.cli.output import finish, log


def index(
    inputs: options.Inputs,
    output: Annotated[Path, option("FILE", "A new index, or one to bring up to date.", "--output", "-o")],
    models: options.Models = "first",
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Annotate structures once, into a file that every command takes in their place."""
    from motifgraph.store import indexing

    summary = indexing.index(inputs, output, models=models, threads=threads)
    log.info(f"{output}: {summary.files} files, {summary.annotated} annotated now, {summary.removed} removed")
    finish(summary.failures)

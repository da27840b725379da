"""`motifgraph index`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.output import finish


def index(
    inputs: options.Inputs,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A new index, or one to bring up to date.")
    ],
    models: options.Models = "first",
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Annotate structures once, into a file that every command takes in their place."""
    from motifgraph.store import indexing

    summary = indexing.index(inputs, output, models=models, threads=threads)
    print(
        f"{output}: {summary.files} files, {summary.annotated} annotated now, {summary.removed} removed",
        file=sys.stderr,
    )
    finish(summary.failures)

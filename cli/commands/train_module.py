"""`motifgraph train-module`."""

from pathlib import Path
from typing import Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.options import argument, option
from motifgraph.cli.output import finish, protect_inputs


def train_module(
    wanted: Annotated[str, argument("ID", "The id or name of a motif or a RIN.")],
    output: Annotated[Path, option("FILE", "The module, for `scan`.", "--output", "-o")],
    library: options.Library = None,
    rins: Annotated[Path | None, option("PATH", "Take a RIN of this result of `rins`, not a motif.")] = None,
    structures: Annotated[
        list[str] | None, option("INPUT", "Where to find the RIN's sequences; repeatable.")
    ] = None,
    alignment: Annotated[
        list[Path] | None, option("FILE", "An alignment with a row that holds an instance; repeatable.")
    ] = None,
    name: Annotated[str | None, "What `scan` calls it.  [default: the id]"] = None,
    threads: options.Threads = None,
) -> None:
    """Train a module for `scan` from a motif or a RIN, and from alignments."""
    from motifgraph import modules

    if bool(rins) != bool(structures) or (rins and library):
        raise typer.BadParameter("--rins and --structures go together, and without --library")
    protect_inputs([library, rins, *(structures or ()), *(alignment or ())], output)
    module = modules.train_module(
        wanted,
        alignment or (),
        library=library,
        rins=rins,
        structures=structures or None,
        name=name,
        threads=threads,
    )
    modules.write_modules(module, output)
    finish(module.failures)

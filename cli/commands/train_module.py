"""`motifgraph train-module`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.output import finish, protect_inputs
from motifgraph.errors import InputError

if TYPE_CHECKING:
    from motifgraph.motifs.motif import Motif
    from motifgraph.networks.catalogue import Rin


def train_module(
    wanted: Annotated[
        str, typer.Argument(metavar="ID", help="The id or name of a motif or a RIN.", show_default=False)
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The module, for `scan`.")],
    library: options.Library = None,
    rins: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Take a RIN of this result of `rins`, not a motif.")
    ] = None,
    structures: Annotated[
        list[str] | None, typer.Option(metavar="INPUT", help="Where to find the RIN's sequences; repeatable.")
    ] = None,
    alignment: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="An alignment with a row that holds an instance; repeatable."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="What `scan` calls it.  [default: the id]")] = None,
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Train a module for `scan` from a motif or a RIN, and from alignments."""
    from motifgraph import modules
    from motifgraph.inputs.structures import Structures
    from motifgraph.motifs.classification import open_library
    from motifgraph.networks.rin_files import read_rins

    if bool(rins) != bool(structures) or (rins and library):
        raise typer.BadParameter("--rins and --structures go together, and without --library")
    protect_inputs([library, rins, *(structures or ()), *(alignment or ())], output)
    known: list[Motif | Rin] = [*read_rins(rins)] if rins else [*open_library(library)]
    # The first that has a name is the one with the most instances.
    source = next((each for each in known if wanted.lower() in (each.id.lower(), each.name.lower())), None)
    if source is None or not wanted:
        example = f"; one that it has is {known[0].id}" if known else ""
        raise InputError(f"{rins or library or 'the bundled library'}: has no {wanted!r}{example}")
    inputs = Structures(structures, threads=threads) if structures else None
    modules.write_modules(modules.train_module(source, alignment or (), structures=inputs, name=name), output)
    finish(inputs.failures if inputs else ())

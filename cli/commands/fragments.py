"""`motifgraph fragments`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.output import finish, protect_inputs


def fragments(
    inputs: options.Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The library to write.")],
    bundled: Annotated[bool, typer.Option(help="Add the entries of the bundled library.")] = True,
    models: options.Models = "first",
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Cut a fragment library for `build` from structures."""
    from motifgraph.assembly.fragments.fragment_library import cut_fragments, write_fragments
    from motifgraph.inputs.structures import Structures

    structures = Structures(inputs, models=models, threads=threads)
    protect_inputs(structures, output)
    library = cut_fragments(structures, bundled=bundled)
    write_fragments(library, output)
    print(f"{library.usable.sum()} nucleotides in {len(library.chains)} chains: {output}", file=sys.stderr)
    finish(library.failures)

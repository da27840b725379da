"""`motifgraph fragments`."""

from pathlib import Path
from typing import Annotated

from motifgraph.cli import options
from motifgraph.cli.options import option
from motifgraph.cli.output import finish, log, protect_inputs


def fragments(
    inputs: options.Inputs,
    output: Annotated[Path, option("FILE", "The library to write.", "--output", "-o")],
    bundled: Annotated[bool, "Add the entries of the bundled library."] = True,
    models: options.Models = "first",
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Cut a fragment library for `build` from structures."""
    from motifgraph.assembly.fragments.fragment_library import cut_fragments, write_fragments
    from motifgraph.inputs.structures import Structures

    structures = Structures(inputs, models=models, threads=threads)
    protect_inputs(structures, output)
    library = cut_fragments(structures, bundled=bundled)
    write_fragments(library, output)
    log.info(f"{library.usable.sum()} nucleotides in {len(library.chains)} chains: {output}")
    finish(library.failures)

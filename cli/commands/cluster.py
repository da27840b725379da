"""`motifgraph cluster`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from motifgraph.cli import options
from motifgraph.cli.output import finish, protect_inputs


def cluster(
    inputs: options.Inputs,
    output: options.OutputFolder,
    method: Annotated[
        Literal["clique", "linkage"],
        typer.Option(help="Repeated maximum clique, or the current Atlas's linkage."),
    ] = "clique",
    rules: options.Rules = "current",
    previous: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the motif ids and names of this library.")
    ] = None,
    no_report: options.NoReport = False,
    models: options.Models = "first",
    annotations: options.Annotations = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Cluster the loops of structures into a motif library."""
    from motifgraph._runtime.checkpoints import resumable
    from motifgraph._runtime.scratch import clear_abandoned
    from motifgraph.inputs.structures import Structures
    from motifgraph.motifs import clustering
    from motifgraph.motifs.library_files import read_library
    from motifgraph.report.atlas import write_library
    from motifgraph.report.library_edits import check_library_replaceable

    # A killed run may have moved away the very folder that --previous names.
    clear_abandoned(output)
    earlier = read_library(previous, matches=True) if previous else None
    check_library_replaceable(output, earlier)
    structures = Structures(inputs, models=models, annotations=annotations, threads=threads)
    protect_inputs(structures, output)
    with resumable():
        library = clustering.cluster(
            structures, method=method, rules=rules, previous=earlier, threads=threads
        )
        write_library(library, output, report=not no_report, threads=threads)
    result = output if no_report else output / "index.html"
    print(
        f"{len(library)} motifs from {sum(map(len, library))} loops: open {result}",
        file=sys.stderr,
    )
    finish(library.failures)

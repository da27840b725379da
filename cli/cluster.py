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
        Path | None, typer.Option(metavar="DIR", help="Keep the motif ids of this library.")
    ] = None,
    no_report: options.NoReport = False,
    models: options.Models = "first",
    annotations: options.Annotations = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Cluster the loops of structures into a motif library."""
    from motifgraph.checkpoints import resumable
    from motifgraph.motifs import clustering
    from motifgraph.outputs import check_replaceable
    from motifgraph.report.atlas import write_library
    from motifgraph.structure.inputs import Structures

    check_replaceable(output, "cluster")
    structures = Structures(inputs, models=models, annotations=annotations, threads=threads)
    protect_inputs(structures, output)
    with resumable():
        library = clustering.cluster(
            structures, method=method, rules=rules, previous=previous, threads=threads
        )
        write_library(library, output, report=not no_report, threads=threads)
    result = output if no_report else output / "index.html"
    print(
        f"{len(library)} motifs from {sum(map(len, library))} loops: open {result}",
        file=sys.stderr,
    )
    finish(library.failures)

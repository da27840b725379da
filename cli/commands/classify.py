"""`motifgraph classify`."""

from typing import Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.output import emit_table, finish, protect_inputs


def classify(
    inputs: options.Inputs,
    library: options.Library = None,
    output: options.OutputFile = None,
    report: options.Report = None,
    format: options.TableFormat = "tsv",
    motifs: Annotated[
        bool,
        typer.Option("--motifs", help="INPUT is a folder that `cluster` wrote: say which motifs are new."),
    ] = False,
    models: options.Models = "first",
    annotations: options.Annotations = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Assign each loop, or each motif, to a motif of a library, or call it new."""
    if motifs:
        if len(inputs) > 1 or report or annotations:
            raise typer.BadParameter("--motifs takes one library, and neither --report nor --annotations")
        from motifgraph.motifs.novelty import classify_motifs

        protect_inputs([*inputs, library], output)
        emit_table(classify_motifs(inputs[0], library, threads=threads).table(), format, output)
        return
    from motifgraph.inputs.structures import Structures
    from motifgraph.motifs import classification

    structures = Structures(inputs, models=models, annotations=annotations, threads=threads)
    protect_inputs([structures, library], output, report)
    found = classification.classify(structures, library, threads=threads)
    emit_table(found.table(), format, output)
    if report:
        from motifgraph.report.check_pages import write_classification_report

        write_classification_report(found, report)
    finish(found.failures)

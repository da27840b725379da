"""`motifgraph classify`."""

from typing import Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.output import emit_rows, finish, protect_inputs

COLUMNS = ("loop_id", "units", "motif_id", "name", "discrepancy", "sequence")
MOTIF_COLUMNS = ("motif_id", "size", "name", "new", "known_as", "known_instances", "sequence")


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
        table = (
            (
                own.id,
                len(own),
                own.name,
                not known,
                known.id if known else "",
                count,
                own.exemplar.loop.sequence,
            )
            for own, known, count in classify_motifs(inputs[0], library, threads=threads)
        )
        emit_rows(MOTIF_COLUMNS, table, format, output)
        return
    from motifgraph.inputs.structures import Structures
    from motifgraph.motifs import classification

    structures = Structures(inputs, models=models, annotations=annotations, threads=threads)
    protect_inputs([structures, library], output, report)
    found = classification.classify(structures, library, threads=threads)
    rows = (
        (loop.id, loop.units, motif.id if motif else "", name, value, loop.sequence)
        for loop, motif, name, value in found
    )
    emit_rows(COLUMNS, rows, format, output)
    if report:
        from motifgraph.report.check_pages import write_classification_report

        write_classification_report(found, report, structures.failures)
    finish(structures.failures)

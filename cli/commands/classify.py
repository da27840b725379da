"""`motifgraph classify`."""

from typing import Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.output import emit_table, finish, protect_inputs


def classify(
    reading: options.Reading,
    library: options.Library = None,
    output: options.OutputFile = None,
    report: options.Report = None,
    format: options.TableFormat = "tsv",
    motifs: Annotated[bool, "INPUT is a folder that `cluster` wrote: say which motifs are new."] = False,
) -> None:
    """Assign each loop, or each motif, to a motif of a library, or call it new."""
    if motifs:
        if len(reading.inputs) > 1 or report or reading.annotations:
            raise typer.BadParameter("--motifs takes one library, and neither --report nor --annotations")
        from motifgraph.motifs.novelty import classify_motifs

        protect_inputs([*reading.inputs, library], output)
        assigned = classify_motifs(reading.inputs[0], library, threads=reading.threads)
        emit_table(assigned.table(), format, output)
        return
    from motifgraph.motifs import classification

    structures = reading.open()
    protect_inputs([structures, library], output, report)
    found = classification.classify(structures, library, threads=reading.threads)
    emit_table(found.table(), format, output)
    if report:
        from motifgraph.report.check_pages import write_classification_report

        write_classification_report(found, report)
    finish(found.failures)

"""`motifgraph classify`."""

from motifgraph.cli import options
from motifgraph.cli.output import emit_rows, finish, protect_inputs

COLUMNS = ("loop_id", "units", "motif_id", "name", "discrepancy", "sequence")


def classify(
    inputs: options.Inputs,
    library: options.Library = None,
    output: options.OutputFile = None,
    report: options.Report = None,
    format: options.TableFormat = "tsv",
    models: options.Models = "first",
    annotations: options.Annotations = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Assign each loop to a motif of a library, or call it new."""
    from motifgraph.motifs import classification
    from motifgraph.structure.inputs import Structures

    structures = Structures(inputs, models=models, annotations=annotations, threads=threads)
    protect_inputs([structures, library], output, report)
    found = classification.classify(structures, library, threads=threads)
    rows = (
        (loop.id, loop.units, motif.id if motif else "", name, value, loop.sequence)
        for loop, motif, name, value in found
    )
    emit_rows(COLUMNS, rows, format, output)
    if report:
        from motifgraph.report.checks import write_classification_report

        write_classification_report(found, report, structures.failures)
    finish(structures.failures)

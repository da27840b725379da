"""`motifgraph compare`."""

from typing import Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.options import argument
from motifgraph.cli.output import emit_table, finish, protect_inputs


def compare(
    reference: Annotated[str, argument("REFERENCE", "A structure file or a PDB id.")],
    inputs: Annotated[list[str], argument("MODEL...", "Structure files, or folders or archives of them.")],
    output: options.OutputFile = None,
    report: options.Report = None,
    format: options.TableFormat = "tsv",
    motifs: Annotated[bool, "Give a row per model and motif of the reference."] = False,
    min_coverage: Annotated[
        float, typer.Option(min=0, max=1, help="Fail a model that has a smaller share of the reference.")
    ] = 0.33,
    plddt: Annotated[bool, "Take the B-factor column as pLDDT, even if nothing shows it."] = False,
    models: options.Models = "first",
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score models against a reference, as a whole or motif by motif."""
    from motifgraph.comparison import model_checks
    from motifgraph.inputs.structures import Structures

    native, structures = Structures(reference), Structures(inputs, models=models, threads=threads)
    protect_inputs([native, structures], output, report)
    results = model_checks.compare(
        native, structures, motifs=motifs or bool(report), min_coverage=min_coverage, plddt=plddt
    )
    emit_table(results.table(motifs), format, output)
    if report:
        from motifgraph.report.check_pages import write_comparison_report

        write_comparison_report(results, report)
    finish(results.failures)

"""`motifgraph compare`."""

from typing import Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.output import emit_table, finish, protect_inputs


def compare(
    reference: Annotated[str, typer.Argument(metavar="REFERENCE", help="A structure file or a PDB id.")],
    inputs: Annotated[
        list[str], typer.Argument(metavar="MODEL...", help="Structure files, or folders or archives of them.")
    ],
    output: options.OutputFile = None,
    report: options.Report = None,
    format: options.TableFormat = "tsv",
    motifs: Annotated[
        bool, typer.Option("--motifs", help="Give a row per model and motif of the reference.")
    ] = False,
    min_coverage: Annotated[
        float, typer.Option(min=0, max=1, help="Fail a model that has a smaller share of the reference.")
    ] = 0.33,
    plddt: Annotated[
        bool, typer.Option("--plddt", help="Take the B-factor column as pLDDT, even if nothing shows it.")
    ] = False,
    models: options.Models = "first",
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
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

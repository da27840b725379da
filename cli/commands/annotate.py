"""`motifgraph annotate`."""

import functools
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from motifgraph.cli import options
from motifgraph.cli.output import emit, emit_table, finish, protect_inputs

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph
    from motifgraph.tables import TableFormat

Format = Literal["tsv", "json", "dbn", "bpseq", "ct", "graphml", "node-link"]


def annotate(
    inputs: options.Inputs,
    output: options.OutputFile = None,
    format: Annotated[Format, typer.Option(help="A table (tsv, json), or a graph format.")] = "tsv",
    near: options.Near = False,
    notes: Annotated[
        bool, typer.Option("--notes", help="List the residues that were skipped or repaired instead.")
    ] = False,
    models: options.Models = "first",
    annotations: options.Annotations = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """List base pairs, stacks, and base-phosphate and base-ribose contacts."""
    if notes and format not in ("tsv", "json"):
        raise typer.BadParameter("--notes gives a table; use --format tsv or json")
    from motifgraph.graph.interaction_graph import Interaction
    from motifgraph.inputs.structures import Structures
    from motifgraph.tables import join_parts

    structures = Structures(inputs, models=models, near=near, annotations=annotations, threads=threads)
    protect_inputs(structures, output)
    if notes:
        emit_table(structures.table(notes=True), "json" if format == "json" else "tsv", output)
    elif format == "tsv" or format == "json":
        parts = structures.map(functools.partial(_format_rows, near, format))
        emit(join_parts(Interaction._fields, parts, format), output)
    else:
        from motifgraph.graph.formats import format_graphs

        emit([format_graphs(structures, "json" if format == "node-link" else format)], output)
    finish(structures.failures)


def _format_rows(near: bool, format: "TableFormat", graph: "InteractionGraph") -> str:
    from motifgraph.tables import format_rows

    return format_rows((graph if near else graph.without_near()).table(), format)

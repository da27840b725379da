"""`motifgraph annotate`."""

import functools
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from motifgraph.cli import options
from motifgraph.cli.output import emit, emit_table, finish, protect_inputs
from motifgraph.tables import TableFormat, format_rows, join_parts

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph

Format = Literal["tsv", "json", "dbn", "bpseq", "ct", "graphml", "node-link"]


def annotate(
    reading: options.Reading,
    output: options.OutputFile = None,
    format: Annotated[Format, "A table (tsv, json), or a graph format."] = "tsv",
    near: options.Near = False,
    notes: Annotated[bool, "List the residues that were skipped or repaired instead."] = False,
) -> None:
    """List base pairs, stacks, and base-phosphate and base-ribose contacts."""
    if notes and format not in ("tsv", "json"):
        raise typer.BadParameter("--notes gives a table; use --format tsv or json")
    from motifgraph.graph.interaction_graph import Interaction

    structures = reading.open(near)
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


def _format_rows(near: bool, format: TableFormat, graph: "InteractionGraph") -> str:

    return format_rows((graph if near else graph.without_near()).table(), format)

"""`motifgraph annotate`."""

import functools
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from motifgraph.cli import options
from motifgraph.cli.output import emit, finish, protect_inputs

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph
    from motifgraph.inputs.structures import Structures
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
    from motifgraph.graph.tabulate import INTERACTION_COLUMNS
    from motifgraph.inputs.structures import Structures
    from motifgraph.tables import join_parts

    structures = Structures(inputs, models=models, annotations=annotations, threads=threads)
    protect_inputs(structures, output)
    if notes:
        emit([_format_notes(structures, "json" if format == "json" else "tsv")], output)
    elif format == "tsv" or format == "json":
        parts = structures.map(functools.partial(_format_rows, near, format))
        emit(join_parts(INTERACTION_COLUMNS, parts, format), output)
    else:
        from motifgraph.graph.formats import format_graphs

        graphs = [graph if near else graph.without_near() for graph in structures]
        emit([format_graphs(graphs, "json" if format == "node-link" else format)], output)
    finish(structures.failures)


def _format_notes(structures: "Structures", format: "TableFormat") -> str:
    from motifgraph.tables import Table, format_table

    for _ in structures.map(len):
        pass
    notes = [(source, note) for source, own in structures.notes.items() for note in own]
    rows = [(source, str(unit), note.message) for source, note in notes for unit in note.units or [""]]
    return format_table(Table.from_rows(("input", "unit", "note"), rows), format)


def _format_rows(near: bool, format: "TableFormat", graph: "InteractionGraph") -> str:
    from motifgraph.graph.tabulate import tabulate_interactions
    from motifgraph.tables import format_rows

    return format_rows(tabulate_interactions(graph, near), format)

"""`motifgraph loops`."""

import functools
from typing import TYPE_CHECKING

from motifgraph.cli import options
from motifgraph.cli.output import emit, finish, protect_inputs
from motifgraph.tables import TableFormat, format_rows, join_parts

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph


def loops(
    reading: options.Reading,
    output: options.OutputFile = None,
    format: options.TableFormat = "tsv",
    rules: options.Rules = "current",
) -> None:
    """List hairpins, internal loops and junctions, each with a quality status."""
    from motifgraph.graph.loops import LoopList

    structures = reading.open()
    protect_inputs(structures, output)
    parts = structures.map(functools.partial(_format_rows, rules, format))
    emit(join_parts(list(LoopList().table()), parts, format), output)
    finish(structures.failures)


def _format_rows(rules: str, format: TableFormat, graph: "InteractionGraph") -> str:
    from motifgraph.graph.loops import extract_loops
    from motifgraph.motifs.rules import get_rules

    return format_rows(extract_loops(graph, extended=get_rules(rules).extended_loops).table(), format)

"""`motifgraph loops`."""

import functools
from typing import TYPE_CHECKING

from motifgraph.cli import options
from motifgraph.cli.output import emit, finish, protect_inputs

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph
    from motifgraph.tables import TableFormat


def loops(
    inputs: options.Inputs,
    output: options.OutputFile = None,
    format: options.TableFormat = "tsv",
    rules: options.Rules = "current",
    models: options.Models = "first",
    annotations: options.Annotations = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """List hairpins, internal loops and junctions, each with a quality status."""
    from motifgraph.graph.loops import LoopList
    from motifgraph.inputs.structures import Structures
    from motifgraph.tables import join_parts

    structures = Structures(inputs, models=models, annotations=annotations, threads=threads)
    protect_inputs(structures, output)
    parts = structures.map(functools.partial(_format_rows, rules, format))
    emit(join_parts(list(LoopList().table()), parts, format), output)
    finish(structures.failures)


def _format_rows(rules: str, format: "TableFormat", graph: "InteractionGraph") -> str:
    from motifgraph.graph.loops import extract_loops
    from motifgraph.motifs.rules import get_rules
    from motifgraph.tables import format_rows

    return format_rows(extract_loops(graph, extended=get_rules(rules).extended_loops).table(), format)

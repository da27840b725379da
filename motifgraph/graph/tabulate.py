"""Interactions and loops as tables."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import Interaction, InteractionGraph
from motifgraph.graph.units import format_units
from motifgraph.tables import Table

if TYPE_CHECKING:
    from motifgraph.graph.loops import Loop

INTERACTION_COLUMNS = Interaction._fields
LOOP_COLUMNS = ("loop_id", "type", "sequence", "units", "status")


def tabulate_interactions(graph: InteractionGraph, near: bool = True) -> Table:
    units, names = np.array(list(map(str, graph.units)), object), np.array(labels.NAMES, object)
    columns = [units[graph.source], names[graph.label], units[graph.target]]
    columns += [graph.crossing, graph.long_range, graph.rounded_scores]
    keep = near | ~labels.IS_NEAR[graph.label]
    return Table(zip(INTERACTION_COLUMNS, (column[keep].tolist() for column in columns)))


def tabulate_loops(loops: Iterable["Loop"]) -> Table:
    rows = (
        (loop.id, loop.type, loop.sequence, format_units(loop.units), loop.status.value) for loop in loops
    )
    return Table.from_rows(LOOP_COLUMNS, rows)

"""Getting back the coordinates of a few sets of nucleotides, for pictures of results."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph._runtime.grouping import grouped
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.inputs.structures import Structures
from motifgraph.structure.geometry.superposition import superpose

Units: TypeAlias = tuple[UnitId, ...]


def fetch_excerpts(
    structures: Structures, wanted: Iterable[Units], at_hand: Sequence[InteractionGraph] = ()
) -> dict[Units, InteractionGraph]:
    """Each set as a graph in the order of the structure. Only inputs not at hand are read again."""
    by_model = grouped((units[0][:2], units) for units in dict.fromkeys(wanted))
    found = {}
    for graph in at_hand:
        found.update(_cut(by_model, graph))
        by_model.pop(graph.units[0][:2], None)
    if by_model and (again := structures.again({entry for entry, _ in by_model})):
        for part in again.map(functools.partial(_cut, by_model)):
            found.update(part)
    return found


def _cut(
    by_model: dict[tuple[str, int], list[Units]], graph: InteractionGraph
) -> dict[Units, InteractionGraph]:
    wanted = by_model.get(graph.units[0][:2], ()) if graph.geometry else ()
    return {units: graph.subgraph(sorted(map(graph.index, units))) for units in wanted}


def superposed_on_first(
    graphs: Sequence[InteractionGraph], matched: Sequence[Sequence[int]]
) -> list[InteractionGraph]:
    """Each graph moved so that its `matched` bases lie on those of the first."""
    points = list(map(_anchors, graphs, matched))
    moved = list(graphs[:1])
    for graph, own in zip(graphs[1:], points[1:]):
        known = np.isfinite(points[0][:, 0] + own[:, 0])
        if known.any():
            fit = superpose(points[0][known], own[known])
            graph = replace(graph, geometry=graph.coordinates.moved(fit.rotation, fit.translation))
        moved.append(graph)
    return moved


def _anchors(graph: InteractionGraph, rows: Sequence[int]) -> Floats:
    """The base centres. Two of them would leave a turn free, so then the axes count too."""
    centres, frames = graph.coordinates.centres[list(rows)], graph.coordinates.frames[list(rows)]
    tips = [centres + frames[:, :, axis] for axis in range(3) if len(rows) <= 2]
    return np.vstack([centres, *tips])


def superposed_excerpts(
    excerpts: dict[Units, InteractionGraph], chosen: Iterable[Units]
) -> list[InteractionGraph]:
    found = [(excerpts[units], units) for units in chosen if units in excerpts]
    return superposed_on_first(
        [graph for graph, _ in found], [list(map(graph.units.index, units)) for graph, units in found]
    )

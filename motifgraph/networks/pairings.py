"""The backbones and pairs of many structures as one graph, which is all that discovery keeps of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Ints, offsets, run_starts
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.search import colours


class Pairings(NamedTuple):
    units: tuple[UnitId, ...]
    sequence: str
    #: Where each chain starts, followed by the number of nucleotides.
    chain_bounds: Ints
    #: (n, 3): each nucleotide's secondary structure elements.
    memberships: Ints
    #: (source, target, colour)
    edges: Ints

    @staticmethod
    def of(graph: InteractionGraph) -> "Pairings":
        bounds = np.append(np.flatnonzero(run_starts(graph.chains)), len(graph))
        edges = colours.coloured_edges(graph, colours.IN_RINS)
        return Pairings(graph.units, graph.sequence, bounds, graph.memberships, edges)

    @staticmethod
    def concatenate(parts: Sequence["Pairings"]) -> "Pairings":
        starts = offsets([len(part.units) for part in parts])
        elements = offsets([int(part.memberships.max(initial=-1)) + 1 for part in parts])
        return Pairings(
            tuple(unit for part in parts for unit in part.units),
            "".join(part.sequence for part in parts),
            np.concatenate([[0], *(part.chain_bounds[1:] + start for part, start in zip(parts, starts))]),
            np.vstack([part.memberships + start for part, start in zip(parts, elements)]),
            np.vstack([part.edges + np.array([start, start, 0]) for part, start in zip(parts, starts)]),
        )

    @property
    def chains(self) -> Ints:
        """Each nucleotide's chain."""
        return np.repeat(np.arange(len(self.chain_bounds) - 1), np.diff(self.chain_bounds))

"""Symmetry copies: the chains of the assembly that pair with the deposited ones."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Ints, run_starts
from motifgraph.graph.coordinates import Geometry
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.structure.annotation.placement import REACH
from motifgraph.structure.geometry.neighbours import close_pairs
from motifgraph.structure.reading.assemblies import Operator
from motifgraph.structure.reading.overlaps import OVERLAP

#: A frayed end on a symmetry axis may overlap its own copy. A copy with more overlaps is another state.
_MAX_OVERLAPS = 2


class Copy(NamedTuple):
    """One chain under one operator."""

    operator: Operator
    rows: Ints
    #: How many of its bases lie on deposited ones.
    overlaps: int

    def units(self, graph: InteractionGraph) -> list[UnitId]:
        return [graph.units[row]._replace(symmetry=self.operator.name) for row in self.rows.tolist()]


def with_copies(graph: InteractionGraph, copies: list[Copy]) -> InteractionGraph:
    """The nucleotides of the graph followed by those of the copies, without interactions."""
    units, sequence, linked, parts = list(graph.units), [graph.sequence], [graph.linked], [graph.coordinates]
    for copy in copies:
        operator, rows = copy.operator, copy.rows
        units += copy.units(graph)
        sequence += [graph.sequence[row] for row in rows.tolist()]
        linked.append(graph.linked[rows] & (np.diff(rows, append=-1) == 1))
        parts.append(graph.coordinates.take(rows).moved(operator.rotation, operator.translation))
    return InteractionGraph(
        tuple(units), "".join(sequence), np.concatenate(linked), geometry=Geometry.concatenate(parts)
    )


def choose_copies(
    graph: InteractionGraph,
    operators: list[Operator],
    pairs_across: Callable[[InteractionGraph, int], Ints],
) -> tuple[list[Copy], list[Copy]]:
    """The copies that pair with the graph, and those that are left out because they lie on another chain.

    `pairs_across(trial, n)` gives the nucleotides from n onwards that make a true pair with one before n.
    """
    touching = _touching_copies(graph, operators)
    clashing = [copy for copy in touching if _clashes(copy.overlaps, copy)]
    candidates = [copy for copy in touching if not _clashes(copy.overlaps, copy)]
    if not candidates:
        return [], clashing
    trial = with_copies(graph, candidates)
    owner = np.repeat(np.arange(len(candidates)), [len(copy.rows) for copy in candidates])
    pair_counts = np.bincount(owner[pairs_across(trial, len(graph)) - len(graph)], minlength=len(candidates))

    # Different assemblies may put two copies in one place. The one with more pairs stays.
    centres = trial.coordinates.centres[len(graph) :]
    chosen = np.zeros(len(candidates), bool)
    for index in np.argsort(-pair_counts, kind="stable")[: np.count_nonzero(pair_counts)].tolist():
        overlaps = close_pairs(centres[owner == index], centres[chosen[owner]], OVERLAP)[0]
        if _clashes(len(np.unique(overlaps)), candidates[index]):
            clashing.append(candidates[index])
        else:
            chosen[index] = True
    return [copy for copy, keep in zip(candidates, chosen) if keep], clashing


def _clashes(overlaps: int, copy: Copy) -> bool:
    return overlaps > _MAX_OVERLAPS or 2 * overlaps >= len(copy.rows)


def _touching_copies(graph: InteractionGraph, operators: list[Operator]) -> list[Copy]:
    """The copies with a base in reach of a deposited one."""
    centres = graph.coordinates.centres
    present = centres[np.isfinite(centres[:, 0])]
    if not present.size:
        return []
    low, high = present.min(axis=0) - REACH, present.max(axis=0) + REACH
    copies = []
    for operator in operators:
        moved = centres @ operator.rotation.T + operator.translation
        # Most copies of a large assembly miss the bounding box, and need no search.
        rows = np.flatnonzero(operator.applies_to & ((moved > low) & (moved < high)).all(axis=1))
        if not rows.size:
            continue
        near, deposited = close_pairs(moved[rows], present, REACH)
        squared = ((moved[rows[near]] - present[deposited]) ** 2).sum(axis=1)
        overlapping = graph.chains[np.unique(rows[near[squared < OVERLAP**2]])]
        chains = graph.chains[rows[near]]
        for chain in chains[run_starts(chains)].tolist():
            members = np.flatnonzero(operator.applies_to & (graph.chains == chain))
            copies.append(Copy(operator, members, int((overlapping == chain).sum())))
    return copies

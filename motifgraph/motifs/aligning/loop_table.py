"""Loops of one type as the arrays that the alignment kernels take."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, offsets, ranges
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.loops import Loop
from motifgraph.motifs.rules import Rules
from motifgraph.structure.geometry.discrepancy import poses_of

NOT_SINGLE_BULGE = -1


class LoopTable(NamedTuple):
    """The nucleotides of all loops are numbered through, loop by loop and strand by strand."""

    #: (nucleotides, 12)
    poses: Floats
    #: (loops, strands + 1): where each strand starts, and where the last one ends.
    bounds: Ints
    #: The nucleotides that stand for a loop as a query, closing pairs aside; and their bounds, as above.
    interior: Ints
    interior_bounds: Ints
    #: The label from nucleotide i to j of its own loop is contacts[contact_rows[i] + j].
    contacts: Ints
    contact_rows: Ints
    #: Per nucleotide: it makes a true or near pair inside its loop.
    paired: Bools
    #: Per loop: the base of a five-nucleotide loop's lone bulge.
    single_bulge: Ints


def tabulate(loops: Sequence[Loop], rules: Rules) -> LoopTable:
    strand_count = len(loops[0].strands)
    lengths = np.array([[len(strand) for strand in loop.strands] for loop in loops])
    starts = offsets(lengths.ravel())
    bounds = starts[np.arange(len(loops))[:, None] * strand_count + np.arange(strand_count + 1)]
    sizes = lengths.sum(axis=1)
    owner = np.repeat(np.arange(len(loops)), sizes)

    parts, done = [], 0
    for _, group in groupby(loops, key=lambda loop: id(loop.source)):
        parts.append(_gather(list(group), done))
        done += len(parts[-1][0])
    poses, bases, source, target, label = map(np.concatenate, zip(*parts))
    for row in np.flatnonzero(np.isnan(poses).any(axis=1)):
        raise InputError(f"{loops[owner[row]].id} has a nucleotide without a base")
    # Near the origin, running sums of squares lose no precision.
    poses[:, :3] -= poses[bounds[owner, 0], :3]

    row_starts = offsets(sizes[owner])
    contact_rows = row_starts[:-1] - bounds[owner, 0]
    contacts = np.zeros(row_starts[-1], np.uint8)
    contacts[contact_rows[source] + target] = label
    contacts[contact_rows[target] + source] = labels.REVERSE[label]

    def involved(rows: Bools) -> Bools:
        return np.bincount(np.append(source[rows], target[rows]), minlength=len(poses)) > 0

    inside = np.ones(len(poses), bool)
    inside[starts[:-1]] = inside[starts[1:] - 1] = False
    kinds = labels.KIND[label]
    bulged = inside & ~involved((kinds != labels.Kind.OTHER) | (not rules.strict_pairs))
    single_bulge = np.full(len(loops), NOT_SINGLE_BULGE)
    kept = inside & ~bulged
    if strand_count == 2 and rules.single_bulges:
        lone = np.flatnonzero(bulged & (sizes[owner] == 5))
        single_bulge[owner[lone]], kept[lone] = bases[lone], True
    elif strand_count == 1 and rules.trim_hairpins:
        bare = (np.bincount(owner, kept) == 0) & (sizes > 2)
        kept[bounds[bare, 0] + 1] = True
    elif strand_count == 1:
        kept = inside
    interior = np.flatnonzero(kept)
    paired = involved(kinds == labels.Kind.PAIR)
    interior_bounds = np.searchsorted(interior, bounds)
    return LoopTable(poses, bounds, interior, interior_bounds, contacts, contact_rows, paired, single_bulge)


def _gather(loops: list[Loop], offset: int) -> tuple[Floats, Ints, Ints, Ints, Ints]:
    """For loops of one graph: poses, bases, and each loop's base-base edges, numbered from `offset`."""
    graph = loops[0].source
    strands = np.array([(strand.start, strand.stop) for loop in loops for strand in loop.strands])
    strand, nodes = ranges(strands[:, 0], strands[:, 1])
    owner = strand // len(loops[0].strands)
    source, rows = ranges(np.searchsorted(graph.source, nodes), np.searchsorted(graph.source, nodes + 1))
    places, wanted = owner * len(graph) + nodes, owner[source] * len(graph) + graph.target[rows]
    order = np.argsort(places)
    target = order[np.searchsorted(places, wanted, sorter=order) % len(places)]
    keep = (places[target] == wanted) & labels.IS_MUTUAL[graph.label[rows]]
    poses = poses_of(graph.coordinates, nodes)
    return poses, graph.bases[nodes], source[keep] + offset, target[keep] + offset, graph.label[rows[keep]]

"""Interaction graphs as coloured graphs. A colour joins an edge's label, its reach and its direction."""

from typing import TypeVar

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints, frozen
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.matching.labelled import LabelledGraph, coloured_graph

Codes = TypeVar("Codes", int, Ints)

#: Reaches. An interaction between bonded neighbours is local too, but CaRNAval sees only the backbone there.
LOCAL, LONG_RANGE, BONDED = REACHES = range(3)


def colour_of(label: Codes, reach: Codes) -> Codes:
    return (label * len(REACHES) + reach) * 2


_ALL = np.arange(colour_of(len(labels.NAMES), LOCAL))
#: Tables indexed by colour.
LABEL, REACH = frozen(_ALL // 2 // len(REACHES), int), frozen(_ALL // 2 % len(REACHES), int)
REVERSE = frozen(
    np.where(
        labels.IS_MUTUAL[LABEL], colour_of(labels.REVERSE[LABEL].astype(int), REACH) + _ALL % 2, _ALL ^ 1
    ),
    int,
)
BACKBONE = colour_of(labels.BACKBONE, LOCAL)
#: What a RIN is made of.
IN_RINS = frozen((labels.IS_PAIR[LABEL] & (REACH != BONDED)) | (LABEL == labels.BACKBONE), bool)


def coloured_edges(graph: InteractionGraph, wanted: Bools) -> Ints:
    """(source, target, colour) of the edges, backbone included, whose colour is wanted from either end."""
    bonds, low = np.flatnonzero(graph.linked), np.minimum(graph.source, graph.target)
    bonded = graph.linked[low] & (np.abs(graph.source - graph.target) == 1)
    colours = colour_of(graph.label.astype(int), np.where(bonded, BONDED, graph.long_range))
    backbone = np.column_stack([bonds, bonds + 1, np.full(len(bonds), BACKBONE)])
    edges = np.vstack([backbone, np.column_stack([graph.source, graph.target, colours])])
    kept: Ints = edges[(wanted | wanted[REVERSE])[edges[:, 2]]]
    return kept


def as_labelled(size: int, edges: Ints) -> LabelledGraph:
    return coloured_graph(size, edges[:, :2], edges[:, 2], REVERSE)

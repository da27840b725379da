"""The parts of a reference structure that a model is checked for."""

from typing import NamedTuple, TypeAlias

import numpy as np

from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.loops import Loop, Status, extract_loops
from motifgraph.motifs.naming import name_loop

#: Two nucleotides and the code of their family.
Pair: TypeAlias = tuple[int, int, int]


class Landmark(NamedTuple):
    id: str
    #: A loop's type, or "network".
    type: str
    name: str
    indices: tuple[int, ...]
    #: The nucleotides whose shape counts: those that have a base and are not bulged out.
    core: tuple[int, ...]
    pairs: tuple[Pair, ...]
    #: Those that make it what it is: not a loop's closing pairs, nor a network's local ones.
    defining_pairs: tuple[Pair, ...]


def find_landmarks(graph: InteractionGraph) -> list[Landmark]:
    loops = [loop for loop in extract_loops(graph) if loop.status != Status.SYMMETRY_COPY]
    return [_from_loop(loop) for loop in loops]


def _true_pairs(part: InteractionGraph, indices: list[int]) -> tuple[Pair, ...]:
    rows = labels.IS_PAIR[part.label]
    columns = np.take(indices, part.source[rows]), part.label[rows], np.take(indices, part.target[rows])
    return tuple(zip(*(column.tolist() for column in columns)))


def _from_loop(loop: Loop) -> Landmark:
    part, indices = loop.graph, loop.indices
    touching = labels.IS_MUTUAL[part.label]
    core = np.take(indices, np.union1d(part.source[touching], part.target[touching]))
    pairs = _true_pairs(part, indices)
    ends = {strand[end] for strand in loop.strands for end in (0, -1)}
    defining = tuple((i, label, j) for i, label, j in pairs if label != labels.CWW or not {i, j} <= ends)
    return Landmark(
        loop.id, loop.type, name_loop(loop), tuple(indices), tuple(core.tolist()), pairs, defining
    )

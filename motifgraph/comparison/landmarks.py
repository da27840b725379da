"""The parts of a reference structure that a model is checked for."""

from typing import NamedTuple, TypeAlias

import numpy as np

from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.loops import Loop, Status, extract_loops
from motifgraph.motifs.naming import name_loops
from motifgraph.networks.long_range import LongRangeNetwork, long_range_networks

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
    networks = [
        found for found in long_range_networks(graph) if not all(unit.symmetry for unit in found.units)
    ]
    name = graph.name.replace("|", "_model")
    return [
        *map(_from_loop, loops, name_loops(loops)),
        *(_from_network(f"LR_{name}_{serial:03d}", found) for serial, found in enumerate(networks, 1)),
    ]


def _from_network(landmark_id: str, found: LongRangeNetwork) -> Landmark:
    pairs = {
        (found.indices[i], labels.CODES[label], found.indices[j]): far
        for i, j, label, far in found.network.pairs
    }
    defining = tuple(pair for pair, far in pairs.items() if far)
    return Landmark(landmark_id, "network", found.name, found.indices, found.indices, tuple(pairs), defining)


def _from_loop(loop: Loop, name: str) -> Landmark:
    part, indices = loop.graph, loop.indices
    touching = labels.IS_MUTUAL[part.label]
    core = np.take(indices, np.union1d(part.source[touching], part.target[touching]))
    rows = labels.IS_PAIR[part.label]
    columns = np.take(indices, part.source[rows]), part.label[rows], np.take(indices, part.target[rows])
    pairs = tuple(zip(*(column.tolist() for column in columns)))
    ends = {strand[end] for strand in loop.strands for end in (0, -1)}
    defining = tuple((i, label, j) for i, label, j in pairs if label != labels.CWW or not {i, j} <= ends)
    return Landmark(loop.id, loop.type, name, tuple(indices), tuple(core.tolist()), pairs, defining)

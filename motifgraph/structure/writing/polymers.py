"""Graphs laid out as mmCIF wants them: entities, unbroken strands, and the links that need stating."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Ints, norms
from motifgraph.graph.coordinates import SLOT, Geometry
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.structure.geometry.neighbours import close_pairs
from motifgraph.structure.reading.strand_order import walk_strands
from motifgraph.structure.writing.bonds import LONGEST_BOND, STANDARD

#: Stands in an entity's sequence for whatever is missing at a break.
GAP = "N"
#: Angstroms. PyMOL joins neighbours by itself only below this.
_PLAIN_LINK = 1.79
#: Angstroms. The ends of strands may clash, so a bond between them must be short.
_CLOSING_LINK = 1.9


class Site(NamedTuple):
    """Where a nucleotide is in the file."""

    unit: UnitId
    #: The graph that it comes from, counted from 1.
    member: int
    #: auth_asym_id, label_asym_id, label_entity_id and label_seq_id.
    chain: str
    strand: str
    entity: int
    place: int


@dataclass
class Polymers:
    sites: list[Site]
    bases: Ints
    geometry: Geometry
    #: The residue names of entity 1, 2 and so on.
    entities: list[tuple[str, ...]]
    #: (row, atom, row of the phosphorus), for the links that readers would not infer.
    links: list[tuple[int, str, int]]


def in_backbone_order(graph: InteractionGraph) -> InteractionGraph:
    """Each nucleotide once, and next to those that it is bonded to, as a search's hit need not have them."""
    units = graph.units
    rank: dict[str, int] = {}
    chains = [rank.setdefault(unit.chain_label, len(rank)) for unit in units]
    rising = (
        (chains[row], units[row].number) < (chains[row + 1], units[row + 1].number)
        for row in np.flatnonzero(~graph.linked[:-1]).tolist()
    )
    if all(rising) and chains == sorted(chains) and len(set(units)) == len(units):
        return graph
    first: dict[UnitId, int] = {}
    rows = [first.setdefault(unit, row) for row, unit in enumerate(units)]
    links = [(rows[row], rows[row + 1]) for row in np.flatnonzero(graph.linked).tolist()]
    atoms = graph.coordinates.atoms
    tails, heads = close_pairs(atoms[:, SLOT["O3'"]], atoms[:, SLOT["P"]], LONGEST_BOND)
    links += [(rows[tail], rows[head]) for tail, head in zip(tails.tolist(), heads.tolist())]
    following, entered = [-1] * len(units), set()
    for tail, head in links:
        if tail != head and chains[tail] == chains[head] and following[tail] < 0 and head not in entered:
            following[tail] = head
            entered.add(head)
    starts = sorted(first.values(), key=lambda row: (chains[row], row in entered))
    order = walk_strands(following, starts)
    linked = [following[row] == after for row, after in pairwise(order)]
    return replace(graph.subgraph(order), linked=np.array([*linked, False]))


def lay_out(graphs: Sequence[InteractionGraph], side_by_side: bool) -> Polymers:
    """One model. Side by side, strand s of graph k is the chain `k_s`; otherwise chains keep their names.

    Each unbroken strand has a label_asym_id of its own, since OpenMM bonds all neighbours that share one.
    """
    geometry = Geometry.concatenate([graph.coordinates for graph in graphs])
    units = [unit for graph in graphs for unit in graph.units]
    linked = np.concatenate([graph.linked for graph in graphs])
    linked[:-1] &= np.array([a.chain_label == b.chain_label for a, b in pairwise(units)], bool)
    phosphorus, end = geometry.atoms[:, SLOT["P"]], geometry.atoms[:, SLOT["O3'"]]
    lengths = np.append(norms(phosphorus[1:] - end[:-1]), np.inf)
    joined = linked & ~(lengths > LONGEST_BOND)

    links = [
        (row, "O3'", row + 1)
        for row, length in zip(np.flatnonzero(joined).tolist(), lengths[joined].tolist())
        if length > _PLAIN_LINK or (length > 0 and not _follows_plainly(units[row], units[row + 1]))
    ]
    branched = norms(phosphorus[1:] - geometry.atoms[:-1, SLOT["O2'"]]) <= LONGEST_BOND
    links += [(row, "O2'", row + 1) for row in np.flatnonzero(branched & (linked & ~joined)[:-1]).tolist()]

    sites: list[Site] = []
    entities: dict[tuple[str, ...], int] = {}
    for member, graph in enumerate(graphs, 1):
        start = len(sites)
        stops = start + 1 + np.flatnonzero(~joined[start : start + len(graph)])
        starts = np.append(start, stops)[:-1]
        tails, heads = close_pairs(end[stops - 1], phosphorus[starts], _CLOSING_LINK)
        links += [(i, "O3'", j) for i, j in zip((stops - 1)[tails].tolist(), starts[heads].tolist())]
        chains: dict[str, list[range]] = {}
        for serial, (first, stop) in enumerate(pairwise([start, *stops.tolist()]), 1):
            name = f"{member}_{serial}" if side_by_side else units[first].chain_label
            chains.setdefault(name, []).append(range(first, stop))
        for chain, strands in chains.items():
            sequence: list[str] = []
            places = []
            for strand, label in zip(strands, _labels(chain, len(strands), chains)):
                if sequence and not linked[strand.start - 1]:
                    sequence.append(GAP)
                places += [(units[row], label, place) for place, row in enumerate(strand, len(sequence) + 1)]
                sequence += [units[row].residue for row in strand]
            entity = entities.setdefault(tuple(sequence), len(entities) + 1)
            sites += [Site(unit, member, chain, label, entity, place) for unit, label, place in places]
    return Polymers(sites, np.concatenate([graph.bases for graph in graphs]), geometry, list(entities), links)


def _follows_plainly(unit: UnitId, following: UnitId) -> bool:
    """PyMOL finds neighbours by their numbers, and OpenMM links only the residues that it knows."""
    consecutive = following.number == unit.number + 1 and not (unit.insertion or following.insertion)
    return consecutive and following.residue in STANDARD


def _labels(chain: str, count: int, taken: dict[str, list[range]]) -> list[str]:
    """A, A_2, A_3 and so on, leaving out the names of other chains."""
    labels, serial = [chain], 1
    while len(labels) < count:
        serial += 1
        if f"{chain}_{serial}" not in taken:
            labels.append(f"{chain}_{serial}")
    return labels

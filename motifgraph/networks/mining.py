"""From sites to networks: their maximal common subgraphs, pruned to the constraints and merged."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from motifgraph._kernels.arrays import Ints, offsets
from motifgraph._kernels.jit import helper, kernel
from motifgraph._runtime.parallel import parallel_map
from motifgraph.matching.common_subgraphs import (
    SeedResults,
    Seeds,
    find_seeds,
    grow_matches,
    list_common_edges,
)
from motifgraph.matching.labelled import LabelledGraph
from motifgraph.matching.vf2 import set_keys
from motifgraph.networks.network import Network, canonical_network
from motifgraph.networks.rin_rules import LONG_RANGE, NOT_CWW, ROLES, RinRules, prune
from motifgraph.networks.sites import Sites
from motifgraph.search import colours

#: Steps from one seed, after which its remaining ways to settle conflicts are passed over.
SEED_BUDGET = 100_000_000
_SEEDS_PER_JOB = 200_000
_SMALLEST_CYCLE = 3


def mine_networks(
    sites: Sites, constraints: RinRules, seed_budget: int, threads: int | None
) -> tuple[set[Network], int]:
    """The networks that occur at two separate places, and how many seeds were given up at the budget."""
    # Plain containers, so that the function can be sent to another machine, where they just stay empty.
    stop: set[bool] = set()
    seen: set[int] = set()
    mine = partial(_mine_seeds, sites, constraints, seed_budget, seen, stop)
    networks, cut_short = set(), 0
    try:
        for found, count in parallel_map(
            mine, list(_jobs(_seeds(sites.graph, constraints))), threads, task="finding networks"
        ):
            cut_short += count
            for key in found.keys() - seen:
                networks.add(canonical_network(int(found[key][:, :2].max()) + 1, found[key].tolist()))
            seen.update(found)
    finally:
        stop.add(True)
    return networks, cut_short


def _mine_seeds(
    sites: Sites, constraints: RinRules, budget: int, seen: set[int], stop: set[bool], seeds: Seeds
) -> tuple[dict[int, Ints], int]:
    """`seen` holds only what earlier jobs gave, so a result without those still serves a resumed run."""
    found: dict[int, Ints] = {}
    for batch in grow_matches(sites.graph, sites.graph, seeds, _SMALLEST_CYCLE, budget):
        found.update(
            (key, rows.copy()) for key, rows in _networks_in(batch, sites, constraints) if key not in seen
        )
        if stop:
            break
    return found, batch.cut_short


def _seeds(graph: LabelledGraph, constraints: RinRules) -> Seeds:
    """Every network holds a pair of these kinds, so matches start only at one end of each."""
    far, noncanonical = constraints
    needed = LONG_RANGE if far else NOT_CWW if noncanonical else LONG_RANGE | NOT_CWW
    arcs = np.flatnonzero(
        (ROLES[graph.colours] & needed > 0) & (graph.colours <= graph.reverse[graph.colours])
    )
    kinds = np.zeros(graph.size, np.int64)
    np.bitwise_or.at(kinds, graph.tails[arcs], 1 << np.unique(graph.colours[arcs], return_inverse=True)[1])
    return find_seeds(kinds)


def _jobs(seeds: Seeds) -> Iterator[Seeds]:
    before = offsets(np.diff(seeds.spans).ravel())
    cuts = np.unique(np.searchsorted(before, np.arange(0, before[-1], _SEEDS_PER_JOB))).tolist()
    return (seeds.take(slice(start, stop)) for start, stop in zip(cuts, [*cuts[1:], None]))


def _networks_in(batch: SeedResults, sites: Sites, constraints: RinRules) -> Iterator[tuple[int, Ints]]:
    """The distinct lists of edges, each with a key. Equal lists need only one canonical form between them."""
    rows, starts = _prune_matches(
        sites.graph, sites.positions, batch.couples, batch.starts, ROLES, constraints
    )
    codes = (rows[:, 0] * sites.graph.size + rows[:, 1]) * len(colours.LABEL) + rows[:, 2]
    keys, firsts = np.unique(set_keys(codes, starts), return_index=True)
    for key, start, stop in zip(keys.tolist(), starts[firsts].tolist(), starts[firsts + 1].tolist()):
        yield key, rows[start:stop]


@kernel
def _prune_matches(
    graph: LabelledGraph, positions: Ints, couples: Ints, bounds: Ints, roles: Ints, constraints: RinRules
) -> tuple[Ints, Ints]:
    """The networks within these matches whose copies do not overlap: edges end to end, and starts."""
    room = 0
    for index in range(bounds[-1]):
        room += graph.starts[couples[index, 0] + 1] - graph.starts[couples[index, 0]]
    rows, starts, found = np.empty((room, 3), np.int64), np.zeros(room // 3 + 2, np.int64), 0
    image, number = np.full(len(positions), -1), np.empty(len(positions), np.int64)
    common, local = np.empty(len(graph.heads), np.int32), np.empty((len(graph.heads), 3), np.int64)
    for match in range(len(bounds) - 1):
        own = couples[bounds[match] : bounds[match + 1]]
        count, long_range = list_common_edges(graph, graph, own, image, common), 0
        for index in range(count):
            long_range += (roles[graph.edge_colours[common[index]]] & LONG_RANGE) > 0
        if count < len(own) or long_range < constraints.min_long_range:
            continue
        _sort_couples(own)
        for index in range(len(own)):
            number[own[index, 0]] = index
        for index in range(count):
            for end in range(2):
                local[index, end] = number[graph.ends[common[index], end]]
            local[index, 2] = graph.edge_colours[common[index]]
        parts = prune(len(own), local[:count], roles, constraints)
        part_of = np.full(len(own), -1)
        for index in range(count):
            if parts[index] >= 0:
                part_of[local[index, 0]] = part_of[local[index, 1]] = parts[index]
        for part in range(len(own)):
            if part_of[part] == part and not _overlaps(own, part_of, part, positions):
                starts[found + 1] = _copy_part(local, parts, part_of, part, number, rows, starts[found])
                found += 1
    return rows[: starts[found]], starts[: found + 1]


@helper
def _sort_couples(couples: Ints) -> None:
    for index in range(1, len(couples)):
        own, other, place = couples[index, 0], couples[index, 1], index
        while place and couples[place - 1, 0] > own:
            couples[place, 0], couples[place, 1] = couples[place - 1, 0], couples[place - 1, 1]
            place -= 1
        couples[place, 0], couples[place, 1] = own, other


@helper
def _overlaps(couples: Ints, part_of: Ints, part: int, positions: Ints) -> bool:
    for own in range(part, len(couples)):
        for other in range(part, len(couples) if part_of[own] == part else 0):
            if part_of[other] == part and positions[couples[own, 0]] == positions[couples[other, 1]]:
                return True
    return False


@helper
def _copy_part(edges: Ints, parts: Ints, part_of: Ints, part: int, number: Ints, out: Ints, row: int) -> int:
    count = 0
    for node in range(len(part_of)):
        number[node] = count
        count += part_of[node] == part
    for edge in range(len(parts)):
        if parts[edge] == part:
            out[row, 0], out[row, 1] = number[edges[edge, 0]], number[edges[edge, 1]]
            out[row, 2] = edges[edge, 2]
            row += 1
    return row

"""The order of networks by inclusion."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Ints, run_starts
from motifgraph._runtime.grouping import connected_parts
from motifgraph._runtime.parallel import parallel_map
from motifgraph.matching.labelled import LabelledGraph
from motifgraph.matching.vf2 import Matches
from motifgraph.networks.named_networks import known_query
from motifgraph.networks.network import Network, side_by_side
from motifgraph.search.by_graph import GraphQuery
from motifgraph.search.patterns import Pattern

_PATTERNS_PER_JOB = 128


class Inclusions(NamedTuple):
    """Each is a list with an item per network."""

    #: The largest networks inside it.
    contains: list[list[int]]
    meshes: list[int]
    motifs: list[list[str]]
    complete: bool


def match_in_batches(
    patterns: Sequence[Pattern], target: LabelledGraph, memberships: Ints | None, threads: int | None
) -> Iterator[Matches]:
    """Batches keep each search short and its results small. Patterns keep their numbers in the whole list."""
    match = partial(_match_batch, patterns, target, memberships)
    return parallel_map(match, range(0, len(patterns), _PATTERNS_PER_JOB), threads, task="matching networks")


def _match_batch(
    patterns: Sequence[Pattern], target: LabelledGraph, memberships: Ints | None, start: int
) -> Matches:
    matches = GraphQuery(patterns[start : start + _PATTERNS_PER_JOB]).match(target, None, memberships)
    return matches._replace(patterns=matches.patterns + start)


def order_by_inclusion(
    networks: Sequence[Network], patterns: Sequence[Pattern], threads: int | None
) -> Inclusions:
    """A mesh is a connected part of that order. They are numbered from 1, the largest first."""
    graph, bounds = side_by_side(networks)

    def hosts(matches: Matches) -> Iterator[tuple[int, int]]:
        hosts = np.searchsorted(bounds, matches.nodes[matches.starts[:-1]], "right") - 1
        firsts = run_starts(matches.patterns, hosts)
        return zip(matches.patterns[firsts].tolist(), hosts[firsts].tolist())

    inside: list[list[int]] = [[] for _ in networks]
    numbers, complete = list(range(len(networks))), True
    for matches in match_in_batches(patterns, graph, None, threads):
        complete &= matches.complete
        for part, host in hosts(matches):
            if part != host:
                inside[host].append(numbers[part])
    contains = [_largest(parts, inside, networks) for parts in inside]
    roots = connected_parts(
        len(networks), ((part, host) for host, each in enumerate(contains) for part in each)
    )
    mesh_of = {root: mesh for mesh, (root, _) in enumerate(Counter(roots).most_common(), 1)}
    motifs: list[list[str]] = [[] for _ in networks]
    for known, host in hosts(known_query().match(graph)):
        motifs[host].append(known_query().names[known])
    return Inclusions(contains, [mesh_of[root] for root in roots], motifs, complete)


def _largest(parts: list[int], inside: list[list[int]], networks: Sequence[Network]) -> list[int]:
    largest, covered = [], set[int]()
    for part in sorted(parts, key=lambda part: -len(networks[part].edges)):
        if part not in covered:
            largest.append(part)
            covered.update(inside[part])
    return sorted(largest)

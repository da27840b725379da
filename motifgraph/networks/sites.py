"""The graphs that discovery compares: the parts of the representatives that could hold a RIN."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Ints, ranges, run_starts
from motifgraph.matching.labelled import LabelledGraph
from motifgraph.networks.network import Network, canonical_network
from motifgraph.networks.pairings import Pairings
from motifgraph.networks.redundancy import Redundancy
from motifgraph.networks.rin_rules import ROLES, RinRules, prune
from motifgraph.search import colours


class Sites(NamedTuple):
    """Connected graphs side by side. A nucleotide may be a node of several."""

    graph: LabelledGraph
    #: Per node, as in `Redundancy`.
    positions: Ints


def find_sites(
    pairings: Pairings, redundancy: Redundancy, constraints: RinRules, two_elements: bool
) -> Sites:
    """Pruning comes first, since what breaks a rule in a whole graph breaks it in any common subgraph."""
    edges = pairings.edges[redundancy.used[pairings.edges[:, :2]].all(axis=1)]
    positions = redundancy.positions
    if two_elements:
        nucleotides, edges = _interaction_graphs(edges, pairings.memberships)
        positions = positions[nucleotides]
    # Two separate copies of a site show that it recurs, and more add nothing.
    copies: dict[Network, list[set[int]]] = {}
    repeated: set[Network] = set()
    kept_edges, kept_nodes, size = [np.zeros((0, 3), int)], [np.zeros(0, int)], 0
    for nodes, rows in split_parts(edges, prune(len(positions), edges, ROLES, constraints)):
        form, own = canonical_network(len(nodes), rows.tolist()), set(positions[nodes].tolist())
        if form in repeated or own in copies.setdefault(form, []):
            continue
        if any(map(own.isdisjoint, copies[form])):
            repeated.add(form)
        copies[form].append(own)
        kept_edges.append(rows + np.array([size, size, 0]))
        kept_nodes.append(nodes)
        size += len(nodes)
    return Sites(colours.as_labelled(size, np.vstack(kept_edges)), positions[np.concatenate(kept_nodes)])


def split_parts(edges: Ints, parts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """For each part but -1: its nodes, and its edges with those nodes numbered from 0."""
    order = np.flatnonzero(parts >= 0)
    order = order[np.argsort(parts[order], kind="stable")]
    for rows in np.split(edges[order], np.flatnonzero(run_starts(parts[order])))[1:]:
        nodes, ends = np.unique(rows[:, :2], return_inverse=True)
        yield nodes, np.column_stack([ends.reshape(-1, 2), rows[:, 2]])


def _interaction_graphs(edges: Ints, memberships: Ints) -> tuple[Ints, Ints]:
    """A copy of each two elements that a long-range pair joins: each node's nucleotide, and the edges."""
    size = len(memberships)
    far = edges[colours.REACH[edges[:, 2]] == colours.LONG_RANGE]
    joined = np.stack(np.broadcast_arrays(memberships[far[:, 0], :, None], memberships[far[:, 1], None]), -1)
    couples = np.unique(np.sort(joined.reshape(-1, 2)), axis=0).ravel()
    elements, members = np.divmod(np.unique(memberships * size + np.arange(size)[:, None]), size)
    which, places = ranges(np.searchsorted(elements, couples), np.searchsorted(elements, couples, "right"))
    keys = np.unique(which // 2 * size + members[places])
    nucleotides = keys % size
    edges = edges[np.argsort(edges[:, 0], kind="stable")]
    sources, rows = ranges(*(np.searchsorted(edges[:, 0], nucleotides, side) for side in ("left", "right")))
    wanted = keys[sources] - nucleotides[sources] + edges[rows, 1]
    targets = np.searchsorted(keys, wanted) % max(len(keys), 1)
    return nucleotides, np.column_stack([sources, targets, edges[rows, 2]])[keys[targets] == wanted]

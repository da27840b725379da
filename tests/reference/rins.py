"""The constraints on a RIN, and its occurrences, done the obvious way.

Edges are (source, target, label, long_range).
"""

from itertools import combinations

import networkx as nx

from motifgraph.graph import labels


def _one_round(edges):
    graph = nx.Graph([edge[:2] for edge in edges])
    pairs = [edge for edge in edges if edge[2] != "b53"]
    paired = {node for edge in pairs for node in edge[:2]}
    special = {node for i, j, label, far in pairs if far or label != "cWW" for node in (i, j)}
    near = special.union(*(graph[node] for node in special))
    sound = paired & {node for cycle in nx.cycle_basis(graph) for node in cycle}
    return [
        (i, j, label, far)
        for i, j, label, far in edges
        if {i, j} <= sound and ((label, far) != ("cWW", False) or {i, j} & near)
    ]


def valid_parts(edges, min_long_range=2, noncanonical=False):
    """The largest connected sets of edges that meet every constraint."""
    edges = list(map(tuple, edges))
    while (kept := _one_round(edges)) != edges:
        edges = kept
    components = nx.connected_components(nx.Graph([edge[:2] for edge in edges]))
    parts = (frozenset(edge for edge in edges if edge[0] in nodes) for nodes in components)
    return {
        part
        for part in parts
        if sum(edge[3] for edge in part) >= min_long_range
        and (not noncanonical or any(edge[2] not in ("b53", "cWW") for edge in part))
    }


def both_ways(edges):
    """A DiGraph with a set of (label, long_range) on each arc. Between neighbours the backbone wins."""
    edges, graph = list(edges), nx.DiGraph()
    bonds = {frozenset(edge[:2]) for edge in edges if edge[2] == "b53"}
    for i, j, label, far in edges:
        arcs = [(i, j, label)]
        if label != "b53":
            arcs = [] if {i, j} in bonds else [*arcs, (j, i, label[0] + label[2] + label[1])]
        for tail, head, name in arcs:
            graph.add_edge(tail, head)
            graph[tail][head].setdefault("labels", set()).add((name, far))
    return graph


def embeddings(pattern, target):
    matcher = nx.isomorphism.DiGraphMatcher(
        target, pattern, edge_match=lambda a, b: a["labels"] >= b["labels"]
    )
    return matcher.subgraph_monomorphisms_iter()


class Structures:
    """Graphs as networkx sees them, with unit ids as nodes."""

    def __init__(self, graphs):
        self.elements, edges = {}, []
        for graph in graphs:
            units = graph.units
            for number, element in enumerate(graph.elements):
                for index in element.indices:
                    self.elements.setdefault(units[index], set()).add((graph.name, number))
            edges += [(units[i], units[i + 1], "b53", False) for i in range(len(graph)) if graph.linked[i]]
            edges += [
                (
                    each.unit1,
                    each.unit2,
                    each.interaction,
                    not self.elements[each.unit1] & self.elements[each.unit2],
                )
                for each in graph.select(labels.IS_PAIR[graph.label]).interactions()
            ]
        self.graph = both_ways(edges)

    def in_two_elements(self, units):
        every = set().union(*(self.elements[unit] for unit in units))
        return any(all(self.elements[unit] & set(two) for unit in units) for two in combinations(every, 2))

    def holds(self, rin, units):
        return (
            len(set(units)) == rin.network.size
            and all(
                (label, far) in self.graph.get_edge_data(units[i], units[j], {"labels": ()})["labels"]
                for i, j, label, far in rin.network.edges
            )
            and (not rin.two_elements or self.in_two_elements(units))
        )

    def occurrences(self, rin):
        found = set(map(frozenset, embeddings(both_ways(rin.network.edges), self.graph)))
        return {units for units in found if not rin.two_elements or self.in_two_elements(units)}


def check_catalogue(catalogue, structures):
    """Every RIN meets every constraint, and each occurrence is one."""
    assert len({rin.network for rin in catalogue}) == len(catalogue)
    for rin in catalogue:
        edges = rin.network.edges
        assert valid_parts(edges, 0 if catalogue.scope == "all" else 2, catalogue.noncanonical) == {
            frozenset(edges)
        }
        assert {node for edge in edges for node in edge[:2]} == set(range(rin.network.size))
        assert rin.two_elements == (catalogue.scope == "two-elements")
        assert len(set(map(frozenset, rin.occurrences))) == rin.count >= rin.representative_count >= 2
        assert all(structures.holds(rin, units) for units in rin.occurrences), rin.id

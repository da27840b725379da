"""The best match at each site, from every base of the query laid on every base of the target."""

import networkx as nx
import numpy as np


def superposition(own, other):
    """Kabsch's motion that takes the points `own` onto `other`."""
    u, _, vt = np.linalg.svd((other - other.mean(axis=0)).T @ (own - own.mean(axis=0)))
    turn = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt
    return turn, other.mean(axis=0) - turn @ own.mean(axis=0)


def costs(query, target, turn, shift):
    """Squared distance plus squared angle, for each base of one geometry and each of the other."""
    apart = (query.centres @ turn.T + shift)[:, None] - target.centres
    traces = np.einsum("iab,jab->ij", turn @ query.frames, target.frames)
    return (apart**2).sum(axis=2) + np.arccos(((traces - 1) / 2).clip(-1, 1)) ** 2


def cheapest_assignment(table):
    graph = nx.DiGraph()
    for (i, j), cost in np.ndenumerate(table):
        graph.add_edge("source", ("own", i), capacity=1)
        graph.add_edge(("own", i), j, capacity=1, weight=round(cost * 1e6))
        graph.add_edge(j, "sink", capacity=1)
    flow = nx.max_flow_min_cost(graph, "source", "sink")
    return [next(j for j, used in flow["own", i].items() if used) for i in range(len(table))]


def matches(query, target, cutoff):
    """Rows of partners and their discrepancies, best first, none sharing over half with a better one."""
    size, starts, found = len(query.centres), {}, {}

    def fitted(row):
        return costs(query, target, *superposition(query.centres, target.centres[list(row)]))

    for i, j in np.ndindex(size, len(target.centres)):
        turn = target.frames[j] @ query.frames[i].T
        table = costs(query, target, turn, target.centres[j] - turn @ query.centres[i])
        for _ in range(3):
            table = fitted(row := tuple(table.argmin(axis=1)))
        if table.min(axis=1).sum() <= (size * cutoff) ** 2:
            starts[row] = table
    for table in starts.values():
        while (row := tuple(cheapest_assignment(table))) not in found:
            table = fitted(row)
            found[row] = np.sqrt(table[range(size), row].sum()) / size
    kept = {}
    for row in sorted(found, key=found.get):
        if found[row] <= cutoff and all(2 * len(set(row) & set(better)) <= size for better in kept):
            kept[row] = found[row]
    return kept

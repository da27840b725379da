"""The kernels of VF2: an order for each pattern's edges, and a search that can pause and resume.

The search decides one edge a level. An edge with a matched end looks only at that node's few arcs, so where
colours at a node are distinct a match grows without choice, and where they are not, each arc gets its turn.
"""

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph.matching.labelled import LabelledGraph

#: Columns of a plan. A node without edges is a row of its own, with no label.
SOURCE, TARGET, LABEL, COMPONENT = range(4)
NO_LABEL = -1
#: Columns of a level: its row of the plan, the next and last arc to try, and which ends it matches.
ROW, CURSOR, STOP, NEW_SOURCE, NEW_TARGET = range(5)
#: Fields of the state.
PATTERN, DEPTH, ENTERING, MISSING, FOUND, WRITTEN, WORK = range(7)
OPEN, PRESENT, ABSENT = range(3)
_ALL_DECIDED, _CUT_OFF = -1, -2


class Vf2Search(NamedTuple):
    plan: Ints
    #: Per pattern: where its rows of the plan, and its nodes, start.
    rows: Ints
    bounds: Ints
    accepts: Bools
    masks: Ints
    kinds: Ints
    #: The target's arcs by colour, and per label the part of them that holds all it accepts.
    by_colour: Ints
    spans: Ints
    max_missing: int
    state: Ints
    levels: Ints
    verdicts: Ints
    image: Ints
    used: Bools
    #: Results: the pattern and number of missing edges of each, and their nodes end to end.
    found: Ints
    nodes: Ints


@kernel
def plan_search(patterns: LabelledGraph, bounds: Ints, costs: Ints, max_missing: int) -> tuple[Ints, Ints]:
    """Start each component at its rarest edge, close cycles at once, and else take the rarest way on.

    `costs` counts the target's arcs that each label accepts. A pattern that cannot match gets no rows.
    """
    size, ends, labels = len(patterns.starts) - 1, patterns.ends, patterns.edge_colours
    plan, rows = np.empty((len(ends) + size, 4), np.int32), np.zeros(len(bounds), np.int64)
    placed, queued = np.zeros(size, np.bool_), np.zeros(len(ends), np.bool_)
    frontier, row = np.empty(len(ends) + 1, np.int64), 0
    for pattern in range(len(bounds) - 1):
        first, last = patterns.starts[bounds[pattern]], patterns.starts[bounds[pattern + 1]]
        lacking = 0
        for arc in range(first, last):
            lacking += costs[labels[patterns.edges[arc]]] == 0
        while lacking <= 2 * max_missing:
            root = -1
            for arc in range(first, last):
                edge = patterns.edges[arc]
                if not queued[edge] and (root < 0 or costs[labels[edge]] < costs[labels[root]]):
                    root = edge
            if root < 0:
                break
            frontier[0], queued[root], waiting = root, True, 1
            while waiting:
                best, least = 0, 1 << 62
                for place in range(waiting):
                    edge = frontier[place]
                    cost = -1 if placed[ends[edge, 0]] and placed[ends[edge, 1]] else costs[labels[edge]]
                    if cost < least:
                        best, least = place, cost
                edge, waiting = frontier[best], waiting - 1
                frontier[best] = frontier[waiting]
                _set_row(plan, row, ends[edge, 0], ends[edge, 1], labels[edge], root)
                row += 1
                for end in range(2):
                    node = ends[edge, end]
                    for arc in range(patterns.starts[node], 0 if placed[node] else patterns.starts[node + 1]):
                        if not queued[patterns.edges[arc]]:
                            frontier[waiting], queued[patterns.edges[arc]] = patterns.edges[arc], True
                            waiting += 1
                    placed[node] = True
        for node in range(bounds[pattern], bounds[pattern + 1]):
            if lacking <= 2 * max_missing and not placed[node]:
                _set_row(plan, row, node, node, NO_LABEL, -1 - node)
                row += 1
        rows[pattern + 1] = row
    return plan, rows


@inline
def _set_row(plan: Ints, row: int, source: int, target: int, label: int, component: int) -> None:
    plan[row, SOURCE], plan[row, TARGET] = source, target
    plan[row, LABEL], plan[row, COMPONENT] = label, component


@kernel
def advance(search: Vf2Search, target: LabelledGraph, steps: int) -> bool:
    """Go on for about this many steps, or until the results need collecting. True once all is searched."""
    return _advance(search, target, steps)


@helper
def _advance(search: Vf2Search, target: LabelledGraph, steps: int) -> bool:
    state, levels, plan, image = search.state, search.levels, search.plan, search.image
    pattern, depth, entering, missing = state[PATTERN], state[DEPTH], state[ENTERING], state[MISSING]
    state[FOUND] = state[WRITTEN] = work = 0
    while pattern < len(search.rows) - 1 and work < steps:
        first, last = search.rows[pattern], search.rows[pattern + 1]
        if depth < 0 or first == last:
            pattern, depth, entering = pattern + 1, 0, 1
            continue
        work += 1
        if entering:
            row = first + depth if depth < last - first else _ALL_DECIDED
            if missing and row >= 0:
                row = _next_row(search, first, last)
                work += (last - first) >> 3
            if row == _ALL_DECIDED and (not missing or _is_whole(search, target, first, last)):
                if not _record(search, pattern, missing):
                    break
                work += last - first
            entering = 0
            if row < 0:
                depth -= 1
                continue
            _open_level(search, target, depth, row)
        row = levels[depth, ROW]
        source, sink = plan[row, SOURCE], plan[row, TARGET]
        if search.verdicts[row] == PRESENT:
            if levels[depth, NEW_SOURCE]:
                search.used[image[source]], image[source] = False, -1
            if levels[depth, NEW_TARGET]:
                search.used[image[sink]], image[sink] = False, -1
        elif search.verdicts[row] == ABSENT:
            search.verdicts[row], missing, depth = OPEN, missing - 1, depth - 1
            continue
        before = levels[depth, CURSOR]
        matched = _match_next(search, target, depth)
        work += levels[depth, CURSOR] - before
        # An edge between matched nodes is either there or not. Any other may turn out absent later.
        settled = search.verdicts[row] == PRESENT and image[source] >= 0 and image[sink] >= 0
        if matched:
            search.verdicts[row], depth, entering = PRESENT, depth + 1, 1
        elif missing < search.max_missing and not settled and plan[row, LABEL] != NO_LABEL:
            search.verdicts[row], missing, depth, entering = ABSENT, missing + 1, depth + 1, 1
        else:
            search.verdicts[row], depth = OPEN, depth - 1
    state[PATTERN], state[DEPTH], state[ENTERING], state[MISSING] = pattern, depth, entering, missing
    state[WORK] = work
    return bool(pattern == len(search.rows) - 1)


@inline
def _open_level(search: Vf2Search, target: LabelledGraph, depth: int, row: int) -> None:
    levels, label = search.levels, search.plan[row, LABEL]
    source, sink = search.plan[row, SOURCE], search.plan[row, TARGET]
    known = search.image[source] if search.image[source] >= 0 else search.image[sink]
    if label == NO_LABEL:
        start, stop = 0, len(search.used)
    elif known < 0:
        start, stop = search.spans[label, 0], search.spans[label, 1]
    else:
        start, stop = target.starts[known], target.starts[known + 1]
    levels[depth, ROW], levels[depth, CURSOR], levels[depth, STOP] = row, start, stop
    levels[depth, NEW_SOURCE] = search.image[source] < 0
    levels[depth, NEW_TARGET] = search.image[sink] < 0 and sink != source


@inline
def _match_next(search: Vf2Search, target: LabelledGraph, depth: int) -> bool:
    levels, row = search.levels, search.levels[depth, ROW]
    source, sink, label = search.plan[row, SOURCE], search.plan[row, TARGET], search.plan[row, LABEL]
    backwards = search.image[source] < 0 and search.image[sink] >= 0
    rooted = search.image[source] < 0 and search.image[sink] < 0
    for cursor in range(levels[depth, CURSOR], levels[depth, STOP]):
        start = end = cursor
        if label != NO_LABEL:
            arc = search.by_colour[cursor] if rooted else cursor
            if not _is_first_accepted(search, target, label, arc, backwards):
                continue
            start, end = target.tails[arc], target.heads[arc]
            if backwards:
                start, end = end, start
        if (source == sink) == (start == end) and _fits(search, source, start) and _fits(search, sink, end):
            search.image[source], search.image[sink] = start, end
            search.used[start] = search.used[end] = True
            levels[depth, CURSOR] = cursor + 1
            return True
    levels[depth, CURSOR] = levels[depth, STOP]
    return False


@inline
def _accepts(search: Vf2Search, target: LabelledGraph, label: int, arc: int, backwards: bool) -> bool:
    return bool(
        search.accepts[label, target.reverse[target.colours[arc]] if backwards else target.colours[arc]]
    )


@inline
def _is_first_accepted(
    search: Vf2Search, target: LabelledGraph, label: int, arc: int, backwards: bool
) -> bool:
    """A label that accepts several parallel arcs must still give each match once."""
    if not _accepts(search, target, label, arc, backwards):
        return False
    other = arc - 1
    while (
        other >= 0 and target.heads[other] == target.heads[arc] and target.tails[other] == target.tails[arc]
    ):
        if _accepts(search, target, label, other, backwards):
            return False
        other -= 1
    return True


@inline
def _fits(search: Vf2Search, node: int, candidate: int) -> bool:
    if search.image[node] >= 0:
        return bool(search.image[node] == candidate)
    return not search.used[candidate] and bool(search.masks[node] & search.kinds[candidate])


@helper
def _next_row(search: Vf2Search, first: int, last: int) -> int:
    """Once an edge is absent, the plan's next one may have no matched end, and has to wait for one."""
    plan, waiting = search.plan, _ALL_DECIDED
    for row in range(first, last):
        if search.verdicts[row] == OPEN:
            if search.image[plan[row, SOURCE]] >= 0 or search.image[plan[row, TARGET]] >= 0:
                return row
            waiting = row if waiting < 0 else waiting
    for row in range(first, last):
        if search.verdicts[row] == PRESENT and plan[row, COMPONENT] == plan[waiting, COMPONENT]:
            return _CUT_OFF
    return waiting


@helper
def _is_whole(search: Vf2Search, target: LabelledGraph, first: int, last: int) -> bool:
    """Every node is matched, and each edge that was taken as absent is so. Otherwise a match would repeat."""
    for row in range(first, last):
        if search.verdicts[row] == ABSENT:
            start, end = search.image[search.plan[row, SOURCE]], search.image[search.plan[row, TARGET]]
            if start < 0 or end < 0:
                return False
            for arc in range(target.starts[start], target.starts[start + 1]):
                if target.heads[arc] == end and search.accepts[search.plan[row, LABEL], target.colours[arc]]:
                    return False
    return True


@inline
def _record(search: Vf2Search, pattern: int, missing: int) -> bool:
    """False if there is no room."""
    state, first, last = search.state, search.bounds[pattern], search.bounds[pattern + 1]
    if state[FOUND] == len(search.found) or state[WRITTEN] + last - first > len(search.nodes):
        return False
    search.found[state[FOUND], 0], search.found[state[FOUND], 1] = pattern, missing
    for node in range(first, last):
        search.nodes[state[WRITTEN] + node - first] = search.image[node]
    state[FOUND] += 1
    state[WRITTEN] += last - first
    return True

"""Placing rigid bodies by backtracking, as in MC-Sym (Major et al. 1991). Nothing here knows about RNA.

Each body is placed from an earlier one. Constraints are tested as soon as both of their bodies stand, and
before that through bounds on how far the rest can reach. A dead end jumps back to the latest variable that
had a part in it (Prosser 1993).
"""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, norms
from motifgraph._kernels.jit import helper, kernel
from motifgraph.assembly.rigid import compose, load, place, point, set_point, squared_distance, store

__all__ = ["Distances", "Problem", "Solutions", "enumerate_solutions", "sample_solutions"]

Outcome: TypeAlias = Literal["exhausted", "enough", "budget"]

_PLACEMENTS_PER_CALL = 100_000
_SOLUTIONS_PER_CALL = 1024
_FIRST_RESTART = 20
_DEPTH, _RANDOM = 0, 1


class Distances(NamedTuple):
    """Limits on the distance between a point of one body and a point of another, one row each.

    Parameters
    ----------
    bodies, points
        Of shape (m, 2): the two bodies, and the point of each, from 0.
    limits
        Of shape (m, 2): the least and the greatest distance, in the unit of the problem's coordinates.

    Examples
    --------
    >>> import numpy as np
    >>> from motifgraph.assembly.solver import Distances
    >>> Distances(bodies=np.array([[0, 2]]), points=np.array([[0, 0]]), limits=np.array([[1.5, 3.0]])).limits
    array([[1.5, 3. ]])
    """

    bodies: Ints
    points: Ints
    limits: Floats


class Problem(NamedTuple):
    """Rigid bodies in the order of their placement, and the values that each can take. Indices count from 0.

    A body that is its own leader is a variable with `size` values. The others take the value of their leader,
    so that one variable can place many bodies. Value v of body k is row `start[k] + v` of the two tables.

    Parameters
    ----------
    parent
        For each body, the earlier one that it is placed from, or -1 for the first, which the origin places.
    leader
        For each body, itself or an earlier variable.
    start, size
        For each body, its first row in the two tables, and its number of values.
    transforms
        Of shape (rows, 3, 4): the body's frame as its parent sees it, a rotation beside a translation.
    shapes
        Of shape (rows, points, 3): the body's points, in its own frame.
    radii
        For each point. Two points of different bodies clash within the sum of their radii, unless one is 0.
    exempt
        Of shape (bodies, bodies): these may overlap.
    distances
        The `Distances` that a solution must keep.

    Examples
    --------
    >>> import numpy as np
    >>> from motifgraph.assembly.solver import Distances, Problem, enumerate_solutions
    >>> # Three beads, each one step from the last, which must not overlap, can only go straight on.
    >>> steps = np.array([np.c_[np.eye(3), [x, 0, 0]] for x in (1.0, -1.0)])  # right or left
    >>> ends = Distances(np.array([[0, 2]]), np.array([[0, 0]]), np.array([[0, 9.0]]))
    >>> chain = np.array([[-1, 0, 1], [0, 1, 2], [0, 0, 0], [1, 2, 2]])  # parent, leader, start, size
    >>> walk = Problem(*chain, steps, np.zeros((2, 1, 3)), np.array([0.4]), np.zeros((3, 3), bool), ends)
    >>> enumerate_solutions(walk).values.tolist()
    [[0, 0, 0], [0, 1, 1]]
    """

    parent: Ints
    leader: Ints
    start: Ints
    size: Ints
    transforms: Floats
    shapes: Floats
    radii: Floats
    exempt: Bools
    distances: Distances


class Solutions(NamedTuple):
    """What a search of a `Problem` found.

    Attributes
    ----------
    values
        Of shape (solutions, bodies): the value of each body, from 0.
    outcome
        "exhausted": there are no others. "enough": the limit was reached. "budget": the search was cut off.
    placements
        How many times a body was placed.
    failures
        How often each distance ruled out a value, followed by how often a clash did.

    Examples
    --------
    >>> import numpy as np
    >>> from motifgraph.assembly.solver import Distances, Problem, enumerate_solutions
    >>> # Of the four ways to place a chain of three beads, two clash.
    >>> steps = np.array([np.c_[np.eye(3), [x, 0, 0]] for x in (1.0, -1.0)])  # right or left
    >>> ends = Distances(np.array([[0, 2]]), np.array([[0, 0]]), np.array([[0, 9.0]]))
    >>> chain = np.array([[-1, 0, 1], [0, 1, 2], [0, 0, 0], [1, 2, 2]])  # parent, leader, start, size
    >>> walk = Problem(*chain, steps, np.zeros((2, 1, 3)), np.array([0.4]), np.zeros((3, 3), bool), ends)
    >>> found = enumerate_solutions(walk)
    >>> len(found.values), found.outcome, found.failures.tolist()
    (2, 'exhausted', [0, 2])
    """

    values: Ints
    outcome: Outcome
    placements: int
    failures: Ints


class _Checks(NamedTuple):
    """Distances, and the bounds that follow from them, by the later body. Point -1 is a body's origin."""

    bounds: Ints
    #: (m, 4): own point, other body, its point, and the distance that this row stands for.
    rows: Ints
    squared_limits: Floats
    #: Bodies whose origins are farther apart cannot clash.
    squared_reach: float


class _Search(NamedTuple):
    registers: Ints
    value: Ints
    tried: Ints
    #: conflicts[k, j]: variable j had a part in ruling out a value of k.
    conflicts: Bools
    frames: Floats
    #: The points of each body, followed by its origin.
    points: Floats
    failures: Ints


def enumerate_solutions(problem: Problem, *, limit: int = 1_000_000, budget: int = 100_000_000) -> Solutions:
    """List every solution of a problem, by backtracking with conflict-directed backjumping (Prosser 1993).

    Parameters
    ----------
    problem
        The bodies and their constraints.
    limit
        The most solutions.
    budget
        The most placements of a body.

    Returns
    -------
    Solutions
        In the order of their values. The `outcome` says whether they are all.

    Examples
    --------
    >>> import numpy as np
    >>> from motifgraph.assembly.solver import Distances, Problem, enumerate_solutions
    >>> # The first way to place a chain of three beads without overlap.
    >>> steps = np.array([np.c_[np.eye(3), [x, 0, 0]] for x in (1.0, -1.0)])  # right or left
    >>> ends = Distances(np.array([[0, 2]]), np.array([[0, 0]]), np.array([[0, 9.0]]))
    >>> chain = np.array([[-1, 0, 1], [0, 1, 2], [0, 0, 0], [1, 2, 2]])  # parent, leader, start, size
    >>> walk = Problem(*chain, steps, np.zeros((2, 1, 3)), np.array([0.4]), np.zeros((3, 3), bool), ends)
    >>> found = enumerate_solutions(walk, limit=1)
    >>> found.values.tolist(), found.outcome
    ([[0, 0, 0]], 'enough')
    """
    return _run(problem, _derive_checks(problem), 0, limit, budget)


def sample_solutions(problem: Problem, count: int, *, budget: int, seed: int = 0) -> Solutions:
    """Draw different solutions of a problem, each from a restart with its own order of values.

    Restarts that fail get longer, so a small problem without solutions is still found to have none.

    Parameters
    ----------
    problem
        The bodies and their constraints.
    count
        How many solutions to draw. They are not drawn evenly, since each is among the first that its restart
        comes upon.
    budget
        The most placements of a body, over all restarts.
    seed
        Fixes the result.

    Returns
    -------
    Solutions
        Up to `count`. The `outcome` says why there are fewer.

    Examples
    --------
    >>> import numpy as np
    >>> from motifgraph.assembly.solver import Distances, Problem, sample_solutions
    >>> # A chain of three beads has fewer solutions than are asked for.
    >>> steps = np.array([np.c_[np.eye(3), [x, 0, 0]] for x in (1.0, -1.0)])  # right or left
    >>> ends = Distances(np.array([[0, 2]]), np.array([[0, 0]]), np.array([[0, 9.0]]))
    >>> chain = np.array([[-1, 0, 1], [0, 1, 2], [0, 0, 0], [1, 2, 2]])  # parent, leader, start, size
    >>> walk = Problem(*chain, steps, np.zeros((2, 1, 3)), np.array([0.4]), np.zeros((3, 3), bool), ends)
    >>> found = sample_solutions(walk, 5, budget=1000)
    >>> sorted(found.values.tolist()), found.outcome
    ([[0, 0, 0], [0, 1, 1]], 'exhausted')
    """
    checks, random = _derive_checks(problem), np.random.default_rng(seed)
    found: dict[bytes, Ints] = {}
    failures = np.zeros(len(problem.distances.bodies) + 1, np.int64)
    spent, length, limit = 0, _FIRST_RESTART * len(problem.parent), 1
    outcome: Outcome = "budget"
    while spent < budget and outcome == "budget":
        run = _run(problem, checks, int(random.integers(1, 1 << 31)), limit, min(length, budget - spent))
        spent, failures, before = spent + run.placements, failures + run.failures, len(found)
        found.update((values.tobytes(), values) for values in run.values)
        if len(found) >= count:
            outcome = "enough"
        elif run.outcome == "exhausted":
            outcome = "exhausted"
        elif run.outcome == "budget":
            length += length // 2
        elif len(found) == before:
            # Solutions that repeat are few, so it is time to list them.
            limit *= 2
    values = np.array(list(found.values())[:count], np.int64).reshape(-1, len(problem.parent))
    return Solutions(values, outcome, spent, failures)


def _run(problem: Problem, checks: _Checks, seed: int, limit: int, budget: int) -> Solutions:
    size = len(problem.parent)
    search = _Search(
        np.array([0, seed]),
        np.zeros(size, np.int64),
        np.zeros(size, np.int64),
        np.zeros((size, size), bool),
        np.zeros((size, 3, 4)),
        np.zeros((size, len(problem.radii) + 1, 3)),
        np.zeros(len(problem.distances.bodies) + 1, np.int64),
    )
    parts, count, spent = [np.zeros((0, size), np.int64)], 0, 0
    while search.registers[_DEPTH] >= 0 and count < limit and spent < budget:
        room = np.empty((min(limit - count, _SOLUTIONS_PER_CALL), size), np.int64)
        found, placements = _resume(problem, checks, search, room, min(budget - spent, _PLACEMENTS_PER_CALL))
        parts.append(room[:found])
        count, spent = count + found, spent + placements
    outcome: Outcome = (
        "exhausted" if search.registers[_DEPTH] < 0 else "budget" if count < limit else "enough"
    )
    return Solutions(np.concatenate(parts), outcome, spent, search.failures)


def _derive_checks(problem: Problem) -> _Checks:
    """While a body is still to come, its nearest placed ancestor stands in, with the limits widened."""
    parent = problem.parent.tolist()
    lengths, extents = norms(problem.transforms[..., 3]), norms(problem.shapes)
    domains = [slice(a, a + size) for a, size in zip(problem.start, problem.size[problem.leader])]
    stride = [float(lengths[rows].max(initial=0)) for rows in domains]
    extent = [extents[rows].max(axis=0, initial=0).tolist() for rows in domains]
    rows, limits = [], []
    for row, (bodies, points, (low, high)) in enumerate(zip(*(part.tolist() for part in problem.distances))):
        if bodies[0] == bodies[1]:
            raise ValueError("a distance must join two bodies")
        (other, other_point), (body, own_point) = sorted(zip(bodies, points))
        while body != other:
            rows.append((body, own_point, other, other_point, row))
            limits.append((max(low, 0), high))
            slack = stride[body] + (extent[body][own_point] if own_point >= 0 else 0)
            low, high = low - slack, high + slack
            (other, other_point), (body, own_point) = sorted([(other, other_point), (parent[body], -1)])
    table = np.array(rows, np.int64).reshape(-1, 5)
    order = np.argsort(table[:, 0], kind="stable")
    reach = 2 * float((extents + problem.radii)[:, problem.radii > 0].max(initial=0))
    return _Checks(
        np.searchsorted(table[order, 0], np.arange(len(parent) + 1)),
        np.ascontiguousarray(table[order, 1:]),
        np.array(limits, float).reshape(-1, 2)[order] ** 2,
        reach * reach,
    )


@kernel
def _resume(problem: Problem, checks: _Checks, search: _Search, room: Ints, budget: int) -> tuple[int, int]:
    """Search on until the room or the budget is used up. Returns the solutions and placements made."""
    bodies, leader, conflicts = len(problem.parent), problem.leader, search.conflicts
    body, found, placements = search.registers[_DEPTH], 0, 0
    while body >= 0 and found < len(room) and placements < budget:
        if leader[body] != body:
            search.value[body] = search.value[leader[body]]
        elif search.tried[body] == problem.size[body]:
            body = _jump_back(conflicts, body)
            continue
        else:
            _take_next_value(search, body, problem.size[body])
        placements += 1
        other = _place_and_check(problem, checks, search, body)
        if other >= 0:
            body = _blame(problem, conflicts, body, other)
        elif body + 1 < bodies:
            body += 1
            search.tried[body] = 0
            conflicts[body, :body] = False
        else:
            body = leader.max()
            for k in range(bodies):
                room[found, k] = search.value[k]
                conflicts[body, k] = leader[k] == k
            found += 1
    search.registers[_DEPTH] = body
    return found, placements


@helper
def _take_next_value(search: _Search, body: int, size: int) -> None:
    if search.tried[body]:
        search.value[body] = (search.value[body] + 1) % size
    else:
        # Lehmer's generator. It stays at a seed of 0, which gives the values in order.
        search.registers[_RANDOM] = search.registers[_RANDOM] * 48271 % 2147483647
        search.value[body] = search.registers[_RANDOM] % size
    search.tried[body] += 1


@helper
def _jump_back(conflicts: Bools, body: int) -> int:
    latest = body - 1
    while latest >= 0 and not conflicts[body, latest]:
        latest -= 1
    for k in range(latest):
        conflicts[latest, k] |= conflicts[body, k]
    return latest


@helper
def _blame(problem: Problem, conflicts: Bools, body: int, other: int) -> int:
    """Two bodies' relation depends only on the path between them. Returns its latest variable."""
    latest = max(problem.leader[body], problem.leader[other])
    for recording in range(2):
        a, b = body, other
        while a != b:
            a, b = max(a, b), min(a, b)
            latest = max(latest, problem.leader[a])
            if recording:
                conflicts[latest, problem.leader[a]] = True
            a = problem.parent[a]
    conflicts[latest, problem.leader[other]] = True
    return int(latest)


@helper
def _place_and_check(problem: Problem, checks: _Checks, search: _Search, body: int) -> int:
    """The earlier body with which a constraint fails, or -1."""
    row, points, radii = problem.start[body] + search.value[body], search.points, problem.radii
    frame = load(problem.transforms, row)
    if problem.parent[body] >= 0:
        frame = compose(load(search.frames, problem.parent[body]), frame)
    store(search.frames, body, frame)
    for slot in range(len(radii)):
        set_point(points, body, slot, place(frame, point(problem.shapes, row, slot)))
    set_point(points, body, len(radii), frame[1])
    for k in range(checks.bounds[body], checks.bounds[body + 1]):
        other = checks.rows[k, 1]
        gap = squared_distance(
            point(points, body, checks.rows[k, 0]), point(points, other, checks.rows[k, 2])
        )
        if not checks.squared_limits[k, 0] <= gap <= checks.squared_limits[k, 1]:
            search.failures[checks.rows[k, 3]] += 1
            return int(other)
    for other in range(body):
        gap = squared_distance(frame[1], point(points, other, len(radii)))
        if gap < checks.squared_reach and not problem.exempt[body, other]:
            for a in range(len(radii)):
                for b in range(len(radii)):
                    gap = squared_distance(point(points, body, a), point(points, other, b))
                    if gap < (radii[a] + radii[b]) ** 2 and radii[a] * radii[b] > 0:
                        search.failures[-1] += 1
                        return other
    return -1

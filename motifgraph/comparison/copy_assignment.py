"""Which copy of a chain in one structure is which in another: the assignment that superposes best.

A superposition gives an assignment by least cost, and an assignment gives a superposition. Alternating them
finds the nearest optimum, so there are many starts: one chain is laid on each chain that it could be.
"""

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, norms
from motifgraph.matching.assignment import assign_row
from motifgraph.structure.geometry.superposition import best_rotations

#: The sums over matched points x and y from which their misfit follows, for any motion of y: the covariance
#: x y^T, the sum of x, the sum of y, the number of points and the sum of squares.
MOMENTS = 17
_COVARIANCE, _FIRST, _SECOND, _COUNT, SQUARES = slice(0, 9), slice(9, 12), slice(12, 15), 15, 16
#: In square angstroms: how much worse than the rest a point may fit, and still be worth matching.
_WORTH_MATCHING = 100.0
#: Up to six copies, or two kinds of four, every assignment is tried.
_MOST_WAYS = 720
_STARTS, _FEWEST_ANCHORS, _ROWS_PER_STEP, _REFINED, _MOST_ROUNDS = 256, 2, 24, 24, 30


def moments_of(first: Floats, second: Floats) -> Floats:
    """(a, b, MOMENTS), between each of (a, n, 3) sets of points and each of (b, n, 3)."""
    moments = np.empty((len(first), len(second), MOMENTS))
    covariances = first.transpose(0, 2, 1)[:, None] @ second
    moments[..., _COVARIANCE] = covariances.reshape(len(first), len(second), 9)
    moments[..., _FIRST], moments[..., _SECOND] = first.sum(axis=1)[:, None], second.sum(axis=1)
    moments[..., _COUNT] = first.shape[1]
    moments[..., SQUARES] = (first**2).sum(axis=(1, 2))[:, None] + (second**2).sum(axis=(1, 2))
    return moments


def assign_copies(moments: Floats, optional: Bools) -> tuple[Ints, Ints]:
    """The rows and columns to match, given the moments of each couple of chains, or zeros if it is no match.

    As many chains as possible are matched, with the lowest RMSD that is found. Points are about the origin.
    Columns that are `optional` have no say in that, and are matched only where they then lie on a free row.
    """
    required = np.flatnonzero(~optional)
    if not optional.any() or not moments[:, required, _COUNT].any():
        return _best_assignment(moments)
    rows, columns = _best_assignment(np.ascontiguousarray(moments[:, required]))
    columns = required[columns]
    costs = moments @ _weights(moments[rows, columns].sum(axis=0)[None])[0][0]
    costs[rows], costs[:, required] = 0, 0
    more_rows, more_columns = cheapest_matching(np.where(costs < 0, costs, np.inf))
    return np.r_[rows, more_rows], np.r_[columns, more_columns]


def _best_assignment(moments: Floats) -> tuple[Ints, Ints]:
    # A start needs chains that are sure of a partner, which those of the side with fewer copies are.
    allowed = moments[..., _COUNT] > 0
    swapped = len(_sure_rows(allowed.T)) > len(_sure_rows(allowed))
    if swapped:
        order = np.r_[np.arange(9).reshape(3, 3).T.ravel(), _SECOND, _FIRST, _COUNT, SQUARES]
        moments = np.ascontiguousarray(moments.transpose(1, 0, 2)[..., order])
    seen: set[bytes] = set()
    results = [found for total in _starts(moments) for found in _refine(moments, total, seen)]
    _, rows, columns = min(results, key=lambda found: found[0])
    return (columns, rows) if swapped else (rows, columns)


def _sure_rows(allowed: Bools) -> Ints:
    """Those that have at least as many columns to choose from as there are rows that want them."""
    choices = allowed.sum(axis=1)
    return np.flatnonzero((choices > 0) & (choices >= allowed.sum(axis=0)[allowed.argmax(axis=1)]))


def _weights(totals: Floats) -> tuple[Floats, Floats]:
    """For the superposition of each row of summed moments: what turns moments into costs, and its own cost.

    |x - R y - t|^2 = x^2 + y^2 + t^2 - 2 x . R y - 2 x . t + 2 t . R y, which is linear in the moments.
    A point that fits about as well as the others has a negative cost, so that leaving it out gains nothing.
    """
    count = totals[:, _COUNT, None]
    first, second = totals[:, _FIRST] / count, totals[:, _SECOND] / count
    covariances = totals[:, _COVARIANCE].reshape(-1, 3, 3) - totals[:, _FIRST, None] * second[:, None]
    rotations = best_rotations(covariances)
    shifts = first - np.einsum("nij,nj->ni", rotations, second)
    turned_back = np.einsum("nij,ni->nj", rotations, shifts)
    weights = np.column_stack(
        [-2 * rotations.reshape(-1, 9), -2 * shifts, 2 * turned_back, norms(shifts) ** 2, np.ones(len(count))]
    )
    mean_squares = (weights * totals).sum(axis=1) / count[:, 0]
    weights[:, _COUNT] -= mean_squares + _WORTH_MATCHING
    return weights, mean_squares - _WORTH_MATCHING * np.log(count[:, 0])


def _starts(moments: Floats) -> Floats:
    """The summed moments of the most promising superpositions."""
    allowed = moments[..., _COUNT] > 0
    rows = _sure_rows(allowed)
    rows = rows if len(rows) else np.flatnonzero(allowed.any(axis=1))
    if (totals := _every_way(moments, rows)) is not None:
        return totals[np.argsort(_weights(totals)[1])[:_REFINED]]
    fullest = moments[rows, moments[rows, :, _COUNT].argmax(axis=1)]
    centres = fullest[:, _FIRST] / fullest[:, _COUNT, None]
    anchors = np.argsort(-fullest[:, _COUNT], kind="stable")
    grown = [
        _grow(moments, rows[anchor], rows[np.argsort(norms(centres - centres[anchor]), kind="stable")])
        for anchor in anchors[: max(_FEWEST_ANCHORS, _STARTS // moments.shape[1])]
    ]
    # Each anchor is judged on its own sample of chains, so each gets its share.
    share = -(-_REFINED // len(grown))
    return np.vstack([totals[np.argsort(_weights(totals)[1])[:share]] for totals in grown])


def _every_way(moments: Floats, rows: Ints) -> Floats | None:
    """The summed moments of every assignment of these rows. None if there are too many, or none."""
    totals, free = np.zeros((1, MOMENTS)), np.ones((1, moments.shape[1]), bool)
    for row in rows:
        ways, columns = np.nonzero(free & (moments[row, :, _COUNT] > 0))
        if not 0 < len(ways) <= _MOST_WAYS:
            return None
        totals, free = totals[ways] + moments[row, columns], free[ways]
        free[np.arange(len(ways)), columns] = False
    return totals


def _grow(moments: Floats, anchor: int, by_distance: Ints) -> Floats:
    """From each match of the anchor, take in twice as many chains at a time, each with its nearest partner.

    One chain fixes the rotation too loosely to place distant ones. Far out, a sample stands for all.
    """
    totals: Floats = moments[anchor, moments[anchor, :, _COUNT] > 0]
    reach = 1
    while reach < len(by_distance):
        reach *= 2
        within, weights = by_distance[:reach], _weights(totals)[0]
        totals = np.zeros_like(totals)
        for row in within[np.linspace(0, len(within) - 1, min(len(within), _ROWS_PER_STEP)).astype(int)]:
            options = moments[row, moments[row, :, _COUNT] > 0]
            totals += options[(weights @ options.T).argmin(axis=1)]
    return totals


def _refine(moments: Floats, total: Floats, seen: set[bytes]) -> list[tuple[float, Ints, Ints]]:
    """The costs, rows and columns of the new assignments on the way to an optimum."""
    allowed, found = moments[..., _COUNT] > 0, []
    weights, _ = _weights(total[None])
    for _ in range(_MOST_ROUNDS):
        rows, columns = cheapest_matching(np.where(allowed, moments @ weights[0], np.inf))
        if (key := np.r_[rows, columns].tobytes()) in seen:
            break
        seen.add(key)
        weights, cost = _weights(moments[rows, columns].sum(axis=0)[None])
        found.append((float(cost[0]), rows, columns))
    return found


def cheapest_matching(costs: Floats) -> tuple[Ints, Ints]:
    """The rows and columns of the largest matching with the least sum. Infinity forbids a couple."""
    if len(costs) > costs.shape[1]:
        return cheapest_matching(costs.T)[::-1]
    allowed = np.isfinite(costs)
    rows = np.flatnonzero(allowed.any(axis=1))
    columns = costs[rows].argmin(axis=1)
    if len(set(columns.tolist())) < len(rows):
        forbidden = 2 * len(rows) * np.abs(costs[allowed]).max() + 1
        costs = np.ascontiguousarray(np.where(allowed, costs, forbidden)[rows])
        row_of, prices = np.full(costs.shape[1], -1), np.zeros(costs.shape[1])
        for row in range(len(rows)):
            assign_row(costs, row, columns, row_of, prices, 0.0, np.inf)
    kept = allowed[rows, columns]
    return rows[kept], columns[kept]

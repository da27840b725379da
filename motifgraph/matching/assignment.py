"""Giving each row of a matrix of costs a column of its own, at the least total cost."""

import math

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import kernel


@kernel
def assign_row(
    costs: Floats, new: int, column_of: Ints, row_of: Ints, prices: Floats, total: float, limit: float
) -> tuple[float, int]:
    """Add a row to those before it, along the cheapest chain of exchanges (Jonker and Volgenant 1987).

    path[j] = min over the rows i on the chain of path[column of i] + reduced cost(i, j), where `prices` keep
    every step at zero or more. They start at 0, and `row_of` at -1. Later rows are not read.

    Returns the new total and the number of costs looked at. It gives up once the total exceeds `limit`.
    """
    width = len(prices)
    path, via, settled = np.empty(width), np.empty(width, np.int64), np.empty(width, np.bool_)
    for column in range(width):
        path[column], settled[column] = math.inf, False
    row, offset, work = new, 0.0, 0
    while True:
        end, length = 0, math.inf
        for column in range(width):
            if not settled[column]:
                through = offset + costs[row, column] + prices[column]
                if through < path[column]:
                    path[column], via[column] = through, row
                if path[column] < length:
                    end, length = column, path[column]
        work += width
        if total + length > limit:
            return total + length, work
        if row_of[end] < 0:
            break
        settled[end], row = True, row_of[end]
        offset = length - costs[row, end] - prices[end]
    for column in range(width):
        if settled[column]:
            prices[column] += length - path[column]
    while end >= 0:
        row = via[end]
        vacated = -1 if row == new else column_of[row]
        row_of[end], column_of[row] = row, end
        end = vacated
    return total + length, work

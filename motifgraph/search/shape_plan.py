"""The orders in which a search by shape places the query's bases, and the error allowed along the way.

With n bases and cutoff d, a hit's error is at most (n d)^2. For a large query that is too loose to rule out
anything early. But if the bases are put in a ring and cut into blocks, then from one of the blocks onwards no
run of whole blocks has more than its share of the error (the cycle lemma). So a pass from each block, with
limits in proportion to the bases placed, finds every hit.
"""

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints

#: About the error allowed to one block. Below this, further passes cost more than they save.
BLOCK_ERROR = 8.0
_SMALLEST_BLOCK = 3


class Pass(NamedTuple):
    order: Ints
    limits: Floats


def plan_passes(distances: Floats, cutoff: float) -> list[Pass]:
    size = len(distances)
    error = (size * cutoff) ** 2
    blocks = np.array_split(
        _short_ring(distances), max(int(min(error / BLOCK_ERROR, size // _SMALLEST_BLOCK)), 1)
    )
    passes = []
    for first in range(len(blocks)):
        turned = blocks[first:] + blocks[:first]
        sizes = list(map(len, turned))
        passes.append(
            Pass(_compact_order(distances, turned), np.repeat(np.cumsum(sizes), sizes) * error / size)
        )
    return passes


def _short_ring(distances: Floats) -> Ints:
    """Reverse stretches of the ring for as long as that shortens it (2-opt)."""
    ring = np.arange(len(distances))
    while True:
        following = np.roll(ring, -1)
        steps = distances[ring, following]
        gains = (
            steps[:, None] + steps - distances[np.ix_(ring, ring)] - distances[np.ix_(following, following)]
        )
        i, j = np.unravel_index(np.triu(gains, 1).argmax(), gains.shape)
        if i == j or gains[i, j] < 1e-6:
            return ring
        ring[i + 1 : j + 1] = ring[j:i:-1]


def _compact_order(distances: Floats, blocks: list[Ints]) -> Ints:
    """Within each block, the base nearest to those placed comes next, since it has the fewest candidates."""
    order: list[int] = []
    spread = np.sort(distances[:, blocks[0]], axis=1)[:, :4].sum(axis=1)
    for block in blocks:
        left = block.tolist()
        while left:
            order.append(left.pop(int(spread[left].argmin())))
            spread = distances[order[-1]] + (spread if order[1:] else 0)
    return np.array(order)

"""The stochastic grammar of one motif (Zirbel et al. 2015): a chain of nodes from the outer pair inwards."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from motifgraph._kernels.arrays import Floats


class Insertion(NamedTuple):
    #: The probability of each length from 0, and of each of the `LOOP_SYMBOLS`.
    lengths: Sequence[float]
    letters: Floats


class Factor(NamedTuple):
    """A table over the symbols at two places of a node. That of a lone base is diagonal."""

    first: int
    second: int
    table: Floats


@dataclass(frozen=True, eq=False)
class Node:
    """Emits core positions at both ends of what is left of a loop.

    A pair has one on each side, a fixed base one in all, and an insertion node none. A cluster has more, and
    is a Markov random field: the product of its factors, divided by `norm`.
    """

    left: int = 0
    right: int = 0
    #: Places count from 0, 5' to 3', through the left positions and then the right.
    factors: tuple[Factor, ...] = ()
    norm: float = 1.0
    #: The probability of emitting nothing at all.
    deletion: float = 0.0
    #: By the place that they follow, within either side.
    within: Mapping[int, Insertion] = field(default_factory=dict)
    #: Just inside the positions, on the left and on the right.
    inside: tuple[Insertion | None, Insertion | None] = (None, None)

    @property
    def layouts(self) -> int:
        """In how many ways the insertions within it can space its positions."""
        return math.prod(len(insertion.lengths) for insertion in self.within.values())


@dataclass(frozen=True, eq=False)
class Grammar:
    motif_id: str
    name: str
    nodes: tuple[Node, ...] = field(repr=False)
    #: The distinct loops that it was made from, in its own strand order.
    sequences: tuple[str, ...] = field(repr=False)
    #: The best score among those, and the most that deficit + 3 edits may be. None where not yet known.
    best_score: float | None = None
    cutoff: float | None = None

    @property
    def strands(self) -> int:
        return self.sequences[0].count("*") + 1

"""The pairs that may form, and the loops and helices between them, with their energies in kcal/mol."""

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.algebra import INFINITE
from motifgraph._kernels.arrays import Array, Floats, Ints, offsets
from motifgraph._kernels.jit import kernel
from motifgraph._kernels.lanes import at
from motifgraph.alphabet import encode_turner
from motifgraph.folding.kernels.loop_weights import hairpin, interior, multiloop_closing, stem
from motifgraph.folding.model import (
    EXTERIOR,
    MAX_INTERIOR,
    MULTI,
    NO_BASE,
    Algebra,
    Model,
    loop_weights,
)

_BASE = np.dtype((np.record, [("code", np.uint8)]))


class Loops(NamedTuple):
    """Stacks, bulges and interior loops, listed by their inner pair."""

    inner: Ints
    outer: Ints
    #: The unpaired bases on the 5' and the 3' side.
    left: Ints
    right: Ints
    energy: Floats

    def select(self, rows: Array) -> "Loops":
        return Loops._make(column[rows] for column in self)

    @property
    def stacked(self) -> Array:
        return np.asarray(self.left + self.right == 0)


class Helices(NamedTuple):
    """Runs of stacked pairs, listed by the pair at one end, from the shortest."""

    #: Where each pair's helices begin.
    bounds: Ints
    #: The pair at the other end.
    last: Ints
    stacks: Ints
    energy: Floats

    def pair_usage(self, usage: Floats) -> Floats:
        """From how much each helix is used, how much each pair is."""
        onward = np.append(np.cumsum(usage[::-1])[::-1], 0)
        at_least_so_long = onward[:-1] - onward[np.repeat(self.bounds[1:], np.diff(self.bounds))]
        return np.asarray(np.bincount(self.last, at_least_so_long, len(self.bounds) - 1), float)


def _sites(sequence: str) -> Array:
    return np.pad(encode_turner(sequence), 1, constant_values=NO_BASE).view(_BASE)


def _kilocalories(energies: Ints) -> Floats:
    return np.where(energies > INFINITE[32] // 2, np.inf, energies / 100)


def arc_energies(sequence: str, first: Ints, second: Ints, model: Model) -> Floats:
    """Rows: as a branch of the exterior loop or of a multiloop, and closing a multiloop or a hairpin."""
    energies = np.empty((4, len(first)), np.int32)
    _weigh_arcs(loop_weights(model, Algebra.ENERGY), _sites(sequence), first + 1, second + 1, energies)
    return _kilocalories(energies)


def find_loops(sequence: str, first: Ints, second: Ints, longest_side: int, model: Model) -> Loops:
    """The loops between these pairs that skip at most `longest_side` bases on a side."""
    number = np.full((len(sequence) + 2,) * 2, -1, np.int32)
    number[first + 1, second + 1] = np.arange(len(first))
    given = loop_weights(model, Algebra.ENERGY), _sites(sequence), first + 1, second + 1, number, longest_side
    found = np.empty((5, _list_loops(*given, np.empty((5, 0), np.int32))), np.int32)
    _list_loops(*given, found)
    return Loops(found[0], found[1], found[2], found[3], _kilocalories(found[4]))


def find_helices(usable: Array, pair: Ints, following: Ints, energy: Floats) -> Helices:
    """Helices of the usable pairs, given which pair follows which, and the energy of that stack."""
    onward, stacking = np.full(len(usable), -1), np.zeros((len(usable), *energy.shape[1:]))
    onward[pair], stacking[pair] = np.where(usable[following], following, -1), energy
    owner: Array = np.flatnonzero(usable)
    rounds: list[tuple[Array, ...]] = [(owner, owner, np.zeros(len(owner), int), stacking[owner] * 0)]
    while len(owner):
        owner, last, stacks, total = (column[onward[rounds[-1][1]] >= 0] for column in rounds[-1])
        rounds.append((owner, onward[last], stacks + 1, total + stacking[last]))
    owners, *others = map(np.concatenate, zip(*rounds))
    order = np.argsort(owners, kind="stable")
    return Helices(offsets(np.bincount(owners, minlength=len(usable))), *(column[order] for column in others))


@kernel
def _weigh_arcs(weights: Array, sites: Array, first: Ints, second: Ints, energies: Ints) -> None:
    """Fill the rows of `arc_energies`, by the loop terms that `fold` uses. Positions count from 1."""
    w = at(weights, 0)
    for arc in range(first.size):
        i, j = first[arc], second[arc]
        energies[0, arc] = stem(w, sites, i, j, EXTERIOR)
        energies[1, arc] = stem(w, sites, i, j, MULTI)
        energies[2, arc] = multiloop_closing(w, sites, i, j)
        energies[3, arc] = hairpin(w, sites, i, j)


@kernel
def _list_loops(
    weights: Array, sites: Array, first: Ints, second: Ints, number: Ints, longest_side: int, found: Ints
) -> int:
    """Count the loops, and write them as the columns of `Loops` if there is room.

    Around a pair (p, q) there is one for each pair (p - left - 1, q + right + 1) that has a `number`, with
    left and right at most `longest_side`, and left + right at most `MAX_INTERIOR`.
    """
    w, count = at(weights, 0), 0
    for inner in range(first.size):
        p, q = first[inner], second[inner]
        for left in range(min(longest_side + 1, p - 1)):
            for right in range(min(longest_side + 1, MAX_INTERIOR - left + 1, sites.size - 2 - q)):
                i, j = p - left - 1, q + right + 1
                if number[i, j] >= 0 and count < found.shape[1]:
                    found[0, count], found[1, count] = inner, number[i, j]
                    found[2, count], found[3, count] = left, right
                    found[4, count] = interior(w, sites, i, j, left, right)
                count += number[i, j] >= 0
    return count

"""Pairing off the chains of two structures by sequence alone, cutting those that the other has in parts."""

import heapq
import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Ints, run_starts
from motifgraph.comparison.sequence_alignment import MATCH, ChainAlignment, ChainSequence, align
from motifgraph.graph.interaction_graph import InteractionGraph

#: The share of a perfect score that two whole chains need, and that a leftover part of a chain needs.
_WHOLE_SHARE, LEFTOVER_SHARE, _SHORTEST_LEFTOVER = 0.25, 0.8, 8


class Segments(NamedTuple):
    """The nucleotides of each chain, or of each part of one that holds several chains of the other side."""

    first: list[Ints]
    second: list[Ints]
    #: So many segments, at the start of both lists, were paired with each other.
    paired: int


class _Segment(NamedTuple):
    """What some runs of unmatched nucleotides have in common."""

    chain: ChainSequence
    whole: bool


def chain_of(graph: InteractionGraph, members: Ints) -> ChainSequence:
    linked = graph.linked[members] & np.append(np.diff(members) == 1, False)
    return ChainSequence("".join([graph.sequence[index] for index in members.tolist()]), linked.tobytes())


def pair_segments(first: InteractionGraph, second: InteractionGraph) -> Segments:
    """Best alignment first. Among copies, the order of the files decides."""
    marks = np.full(len(first), -1), np.full(len(second), -1)
    count = _pair_off((first, second), marks, 0)
    return Segments(_cut(first, second, marks[0], count), _cut(second, first, marks[1], count), count)


def _pair_off(
    graphs: tuple[InteractionGraph, InteractionGraph], marks: tuple[Ints, Ints], count: int, shortest: int = 0
) -> int:
    """Mark the nucleotides of each new match with its number, from `count` on. Returns the next number."""
    starts: list[dict[_Segment, list[int]]] = [defaultdict(list), defaultdict(list)]
    queue: list[tuple[int, int, int, tuple[_Segment, _Segment], ChainAlignment]] = []
    serials = itertools.count()
    first_offers: dict[tuple[int, _Segment], tuple[int, bool]] = {}

    def offer(side: int, start: int, stop: int) -> None:
        graph, free = graphs[side], marks[side][start:stop] < 0
        bounds = np.flatnonzero(run_starts(graph.chains[start:stop], free)) + start
        for low, high in itertools.pairwise([*bounds.tolist(), stop]):
            if free[low - start]:
                whole = high - low == np.count_nonzero(graph.chains == graph.chains[low])
                piece = _Segment(chain_of(graph, np.arange(low, high)), bool(whole))
                if not starts[side][piece]:
                    for rival in filter(starts[1 - side].get, starts[1 - side]):
                        enqueue((rival, piece) if side else (piece, rival))
                heapq.heappush(starts[side][piece], low)

    def enqueue(pieces: tuple[_Segment, _Segment]) -> None:
        alignment = align(pieces[0].chain, pieces[1].chain)
        whole = pieces[0].whole and pieces[1].whole
        if (
            alignment.score >= _needed(pieces, _WHOLE_SHARE if whole else LEFTOVER_SHARE)
            and len(alignment.first) >= shortest
        ):
            # Of equal alignments, the one that leaves least over.
            size = sum(len(piece.chain.sequence) for piece in pieces)
            heapq.heappush(queue, (-alignment.score, size, next(serials), pieces, alignment))

    for side, graph in enumerate(graphs):
        offer(side, 0, len(graph))
    while queue:
        *_, pieces, alignment = queue[0]
        this = alignment.score, pieces[0].whole and pieces[1].whole
        offers = [first_offers.setdefault(key, this) for key in enumerate(pieces)]
        if any(_is_makeshift(pieces, alignment, *best) for best in offers) or not all(
            free[piece] for free, piece in zip(starts, pieces)
        ):
            heapq.heappop(queue)
            continue
        lows = [heapq.heappop(free[piece]) for free, piece in zip(starts, pieces)]
        for side, places in enumerate((alignment.first, alignment.second)):
            marks[side][lows[side] + places] = count
            offer(side, lows[side], lows[side] + len(pieces[side].chain.sequence))
        count += 1
    return count


def _is_makeshift(
    pieces: tuple[_Segment, _Segment], alignment: ChainAlignment, best_score: int, best_is_whole: bool
) -> bool:
    """A surplus copy of a molecule is neither a poor match for another, nor a few nucleotides of one."""
    if pieces[0].whole and pieces[1].whole:
        return 2 * alignment.score < best_score and alignment.score < _needed(pieces, LEFTOVER_SHARE)
    return len(alignment.first) < (_SHORTEST_LEFTOVER if best_is_whole else 2)


def _needed(pieces: tuple[_Segment, _Segment], share: float) -> float:
    size, partial = min((len(piece.chain.sequence), not piece.whole) for piece in pieces)
    return share * MATCH * max(size, _SHORTEST_LEFTOVER * partial)


def _cut(graph: InteractionGraph, other: InteractionGraph, marks: Ints, count: int) -> list[Ints]:
    """The segments of `count` matches in their order, and then the others."""
    # A chain may hold more copies end to end than the other structure has. Each is a segment.
    while (marks < 0).any():
        untouched = ~np.isin(graph.chains, graph.chains[marks >= 0])
        trial = np.where(untouched, 0, marks)
        new_count = _pair_off((graph, other), (trial, np.full(len(other), -1)), count, _SHORTEST_LEFTOVER)
        if new_count == count:
            break
        marks, count = np.where(untouched, -1, trial), new_count
    numbers = count + graph.chains
    marked = np.flatnonzero(marks >= 0)
    if marked.size:
        # What is left over goes with the match before it in its chain, or else the one after.
        after = np.searchsorted(marked, np.arange(len(graph)), side="right")
        for nearest in (marked[np.minimum(after, len(marked) - 1)], marked[np.maximum(after - 1, 0)]):
            numbers = np.where(graph.chains[nearest] == graph.chains, marks[nearest], numbers)
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.flatnonzero(run_starts(numbers[order]))[1:])

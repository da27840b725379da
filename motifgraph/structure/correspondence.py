"""Which nucleotide of a model is which of a reference, by sequence and never by name or number."""

import functools
from typing import NamedTuple

import numpy as np

from motifgraph.arrays import Bools, Floats, Ints, run_starts
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.nesting import encode_bases
from motifgraph.structure.sequence_alignment import MATCH, align_chains
from motifgraph.structure.superposition import Superposition, superpose

MAX_CELLS = 1_000_000_000
#: The share of a perfect score that two whole chains need, and that a leftover part of a chain needs.
_WHOLE_SHARE, _LEFTOVER_SHARE, _SHORTEST_LEFTOVER = 0.25, 0.8, 8
_STARTS_TRIED = 8


class Correspondence(NamedTuple):
    #: Per nucleotide of the reference: its index in the model, or -1.
    partner: Ints
    #: Per nucleotide of the reference: it is in a further copy of a chain, which the model need not have.
    spare: Bools


class _Piece(NamedTuple):
    """A run of unmatched nucleotides in one chain."""

    start: int
    sequence: str
    linked: bytes
    whole: bool


class _Candidate(NamedTuple):
    score: int
    pieces: tuple[_Piece, _Piece]
    own: Ints
    other: Ints


def match_nucleotides(reference: InteractionGraph, model: InteractionGraph) -> Correspondence:
    """Pair off chains, best alignment first. Among chains of one sequence, the coordinates decide."""
    matcher = _Matcher(reference, model)
    unmatched = np.full(len(reference), -1)
    candidates = matcher.candidates(unmatched)
    starts = sorted(_tied(candidates), key=lambda start: matcher.fit(start.own, start.other).rmsd)
    partners = [matcher.complete(start) for start in starts[:_STARTS_TRIED]] or [unmatched]
    partner = min(partners, key=matcher.rank) if len(partners) > 1 else partners[0]
    matched = int((partner >= 0).sum())
    if 2 * matched < min(len(reference), len(model)):
        raise InputError(
            f"its sequence is not that of {reference.name}: {matched} of its {len(model)} nucleotides match"
        )
    copies = [
        reference.chains[candidate.own[0]]
        for candidate in candidates
        if candidate.score >= _needed(candidate.pieces, _LEFTOVER_SHARE)
    ]
    is_copy = np.isin(reference.chains, copies) | np.array([bool(unit.symmetry) for unit in reference.units])
    return Correspondence(partner, is_copy & ~np.isin(reference.chains, reference.chains[partner >= 0]))


def _pieces(graph: InteractionGraph, free: Bools) -> list[_Piece]:
    starts = np.flatnonzero(run_starts(graph.chains, free)).tolist()
    sizes = np.bincount(graph.chains)
    return [
        _Piece(
            start,
            graph.sequence[start:stop],
            graph.linked[start:stop].tobytes(),
            stop - start == sizes[graph.chains[start]],
        )
        for start, stop in zip(starts, [*starts[1:], len(graph)])
        if free[start]
    ]


@functools.lru_cache(1024)
def _align(first: str, first_linked: bytes, second: str, second_linked: bytes) -> tuple[int, Ints]:
    if first == second:
        return MATCH * len(first), np.arange(len(first))
    if len(first) * len(second) > MAX_CELLS:
        raise InputError(f"chains of {len(first)} and {len(second)} nucleotides are too long to align")
    return align_chains(
        encode_bases(first),
        np.frombuffer(first_linked, bool),
        encode_bases(second),
        np.frombuffer(second_linked, bool),
    )


def _needed(pieces: tuple[_Piece, _Piece], share: float) -> float:
    shorter = min(pieces, key=lambda piece: (len(piece.sequence), not piece.whole))
    return share * MATCH * max(len(shorter.sequence), 0 if shorter.whole else _SHORTEST_LEFTOVER)


def _tied(candidates: list[_Candidate]) -> list[_Candidate]:
    """The best candidate, and its equals that compete for one of its pieces."""
    if not candidates:
        return []
    top = max(candidates, key=_merit)
    return [
        each
        for each in candidates
        if _merit(each) == _merit(top) and any(a is b for a, b in zip(each.pieces, top.pieces))
    ]


def _merit(candidate: _Candidate) -> tuple[int, int]:
    """Of equal alignments, the one that leaves least over."""
    return candidate.score, -sum(len(piece.sequence) for piece in candidate.pieces)


def _positions(graph: InteractionGraph) -> Floats:
    """The mean of each nucleotide's atoms, which even one without a base has."""
    atoms = graph.coordinates.atoms
    points: Floats = np.nansum(atoms, axis=1) / np.maximum(np.isfinite(atoms).sum(axis=1), 1)
    return points


class _Matcher:
    def __init__(self, reference: InteractionGraph, model: InteractionGraph) -> None:
        self.reference, self.model = reference, model
        self.own_points, self.other_points = _positions(reference), _positions(model)

    def candidates(self, partner: Ints) -> list[_Candidate]:
        free = np.ones(len(self.model), bool)
        free[partner[partner >= 0]] = False
        others, found = _pieces(self.model, free), []
        for own in _pieces(self.reference, partner < 0) if others else ():
            for other in others:
                score, aligned = _align(own.sequence, own.linked, other.sequence, other.linked)
                if score >= _needed(
                    (own, other), _WHOLE_SHARE if own.whole and other.whole else _LEFTOVER_SHARE
                ):
                    rows = np.flatnonzero(aligned >= 0)
                    found.append(
                        _Candidate(score, (own, other), own.start + rows, other.start + aligned[rows])
                    )
        return found

    def fit(self, own: Ints, other: Ints) -> Superposition:
        return superpose(self.own_points[own], self.other_points[other])

    def rank(self, partner: Ints) -> tuple[int, float]:
        own = np.flatnonzero(partner >= 0)
        return -len(own), round(self.fit(own, partner[own]).rmsd, 3)

    def complete(self, start: _Candidate) -> Ints:
        partner = np.full(len(self.reference), -1)
        partner[start.own] = start.other
        while tied := _tied(self.candidates(partner)):
            own = np.flatnonzero(partner >= 0)
            rotation, translation, _ = self.fit(own, partner[own])
            moved = self.other_points @ rotation.T + translation
            chosen = tied[
                int(
                    np.argmin(
                        [((self.own_points[each.own] - moved[each.other]) ** 2).mean() for each in tied]
                    )
                )
            ]
            partner[chosen.own] = chosen.other
        return partner

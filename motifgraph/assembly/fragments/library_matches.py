"""Finding the places in a fragment library that could stand for part of a target."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.assembly.fragments.fragment_library import COLUMN, Fragments
from motifgraph.assembly.target import Relation, Target
from motifgraph.graph import labels

#: Log-odds that a fragment has the right shape, by target base and library base.
_SUBSTITUTION = np.array(
    [[0.9 if a == b else -0.3 if a % 2 == b % 2 else -0.9 for b in range(4)] + [0.0] for a in range(4)]
)
_PAIRED_SHARE = 0.35
_WRONG_PAIRING, _WRONG_CONFORMATION = -2.0, -6.0
#: For having an interaction to anywhere, and for having it to the right nucleotide.
_CONTEXT = {True: 1.0, False: 0.3}
_INTERACTION = {True: 3.0, False: 1.0}
_RARITY = 1.0


class Places(NamedTuple):
    #: The target's nucleotides, rising.
    members: Ints
    #: (matches, members): the library's.
    sources: Ints
    scores: Floats
    #: The part of each score that the bases contribute.
    similarity: Floats


class Matcher:
    def __init__(self, target: Target, library: Fragments) -> None:
        self.target, self.library = target, library
        self._touching: list[list[Relation]] = [[] for _ in range(len(target))]
        for relation in target.relations:
            self._touching[relation.first].append(relation)
            self._touching[relation.second].append(relation)
        self._profile = functools.lru_cache(64)(self._score_position)

    def match(self, members: Sequence[int], through: Relation | None = None) -> Places:
        """Every place with the same strands, joined by the same canonical pairs, or `through` a relation."""
        members = sorted(set(members))
        column = {member: k for k, member in enumerate(members)}
        inside = [r for i in members for r in self._touching[i] if r.first == i and r.second in column]
        joints = [through] if through else [relation for relation in inside if relation.canonical]
        sources = self._join(members, joints, split=through is not None)
        scores, similarity = np.zeros(len(sources)), np.zeros(len(sources))
        for k, member in enumerate(members):
            profile = self._profile(member)
            scores += profile[0][sources[:, k]]
            similarity += profile[1][sources[:, k]]
        for relation in inside:
            found = self._has(
                relation, sources[:, column[relation.first]], sources[:, column[relation.second]]
            )
            # However rare the interaction, the matches that have it must outweigh those that lack it.
            rarity = np.log((len(found) + 1) / (found.sum() + 1))
            scores += (_INTERACTION[relation.is_pair] + _RARITY * rarity) * found
        return Places(np.array(members), sources, scores, similarity)

    def _has(self, relation: Relation, first: Ints, second: Ints) -> Ints:
        return np.array(
            sum(self.library.neighbours[first, COLUMN[code]] == second for code in relation.labels)
        )

    def _score_position(self, member: int) -> tuple[Floats, Floats]:
        target, library = self.target, self.library
        paired = target.partner[member] >= 0
        weights = _SUBSTITUTION[target.graph.bases[member]] * (_PAIRED_SHARE if paired else 1)
        similarity = weights[library.bases]
        scores = similarity + _WRONG_PAIRING * (library.paired != paired)
        if not target.allowed[member].all():
            scores += _WRONG_CONFORMATION * ~target.allowed[member][library.conformations]
        for relation in self._touching[member]:
            if not relation.canonical:
                code = relation.labels[0] if relation.first == member else labels.REVERSE[relation.labels[0]]
                scores += _CONTEXT[relation.is_pair] * (library.neighbours[:, COLUMN[code]] >= 0)
        return scores, similarity

    def _join(self, members: list[int], joints: list[Relation], split: bool) -> Ints:
        """Place the first strand anywhere, and reach each of the others along an interaction."""
        library, linked = self.library, self.target.graph.linked
        strands: list[list[int]] = []
        for member in members:
            if strands and strands[-1][-1] == member - 1 and linked[member - 1] and not split:
                strands[-1].append(member)
            else:
                strands.append([member])
        home = {member: (k, member - strand[0]) for k, strand in enumerate(strands) for member in strand}
        starts = {0: np.flatnonzero(library.runs >= len(strands[0]))}
        pending = list(joints)
        while ready := [r for r in pending if home[r.first][0] in starts or home[r.second][0] in starts]:
            relation = ready[0]
            pending.remove(relation)
            (near, near_offset), (far, far_offset) = home[relation.first], home[relation.second]
            codes = np.array(relation.labels)
            if near not in starts:
                near, near_offset, far, far_offset = far, far_offset, near, near_offset
                codes = labels.REVERSE[codes]
            reached = library.neighbours[(starts[near] + near_offset)[:, None], COLUMN[codes]] - far_offset
            fits = (reached >= 0) & (library.runs[np.maximum(reached, 0)] >= len(strands[far]))
            if far in starts:
                fits &= reached == starts[far][:, None]
            starts = {k: start[np.nonzero(fits)[0]] for k, start in starts.items()} | {far: reached[fits]}
        if len(starts) < len(strands):
            return np.zeros((0, len(members)), np.int64)
        sources = np.column_stack([starts[k] + offset for k, offset in map(home.__getitem__, members)])
        if len(strands) == 1:
            return sources
        distinct: Ints = sources[np.diff(np.sort(sources, axis=1), axis=1).all(axis=1)]
        return distinct

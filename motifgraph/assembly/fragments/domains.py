"""The solver's domains: for each step, pair, helix or loop of a target, fragments that could shape it."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.assembly.fragments.fragment_library import Fragments
from motifgraph.assembly.fragments.library_matches import Matcher, Places
from motifgraph.assembly.nucleotide import BASE_CENTRE
from motifgraph.assembly.rigid import between, chained, deviations
from motifgraph.assembly.target import Part, Relation, Target, name_of
from motifgraph.errors import InputError
from motifgraph.graph.coordinates import FIRST_BASE_SLOT
from motifgraph.graph.elements import find_elements

#: Fragments are drawn this often, by weight, so that choosing evenly among the draws follows the weights.
DRAWS = 96
_TEMPERATURE = 1.2
_WINDOWS = (3, 4, 6, 9)
_LONGEST_LINKER = 14
_OVERHANGS = ((0, 1), (1, 0), (1, 1), (2, 2), (3, 3), (0, 3), (3, 0), (2, 3), (3, 2), (4, 5), (5, 4))
#: The reward for a loop's fragment, per unit of similarity beyond what the best of many has by chance.
_BONUS, _CHANCE_SIMILARITY, _SUGGESTION_BONUS = 2.0, 1.5, 1.0
_IRREGULARITY = 2.0
_SAMPLE, _EXEMPLARS, _EXEMPLAR_RADIUS = 150, 6, 2.0
_log = logging.getLogger(__name__)


class Level(IntEnum):
    """A piece shapes only the joints of its own level."""

    FLEXIBLE = 0
    HELIX = 1
    FIXED = 2


class Piece(NamedTuple):
    members: Ints
    #: (draws, members): library nucleotides.
    sources: Ints
    #: (draws,): the reward for keeping the fragment whole.
    bonus: Floats
    level: Level
    #: It is a whole helix, loop or template.
    whole: bool = False


@dataclass(frozen=True)
class Domains:
    target: Target
    #: The library, followed by the templates.
    library: Fragments
    pieces: Sequence[Piece]
    #: For each backbone step and relation, by its two nucleotides: the piece of just those.
    joints: dict[tuple[int, int], Piece]
    #: Per relation: (k, 3, 4), the typical frames of its second nucleotide, seen from the first.
    exemplars: Sequence[Floats]
    #: Per relation: every such frame that was drawn and, for a stack, the same at other twists.
    examples: Sequence[Floats]
    #: (3, 4): one step along a helix.
    helical_step: Floats
    #: Per nucleotide: a conformer that it may take.
    fallback: Ints

    def conformers(self, members: Ints | int, sources: Ints) -> Ints:
        """The sources, but for those whose conformation is ruled out or which lack atoms."""
        library = self.library
        fits = self.target.allowed[members, library.conformations[sources]] & library.usable[sources]
        return np.where(fits, sources, self.fallback[members])


def find_domains(target: Target, library: Fragments, whole: bool, random: np.random.Generator) -> Domains:
    """Without `whole`, the only pieces are single steps and relations."""
    finder = _Finder(target, library, random)
    joints, exemplars, examples = {}, [], []
    for i in np.flatnonzero(target.graph.linked).tolist():
        joints[i, i + 1] = finder.step(i)
    for relation in target.relations:
        piece = finder.relation(relation)
        examples.append(between(*library.frames[piece.sources.T]))
        exemplars.append(_typical(examples[-1], 1 if relation.canonical else _EXEMPLARS))
        if not relation.is_pair:
            examples[-1] = _twisted(examples[-1], BASE_CENTRE[target.graph.bases[relation.second]])
        if relation.canonical or relation[:2] not in joints:
            joints[relation[:2]] = piece
    pieces = list(joints.values())
    if whole:
        pieces += [piece for piece in finder.larger_pieces() if len(piece.sources)]
    fallback = np.array([finder.conformer(i) for i in range(len(target))])
    start = len(library)
    for part in target.parts:
        pieces += _template_pieces(part, start)
        start += len(part.members)
    if target.parts:
        library = Fragments.concatenate([library, *map(_template_library, target.parts)])
    return Domains(target, library, pieces, joints, exemplars, examples, finder.helical_step, fallback)


def _template_library(part: Part) -> Fragments:
    known = Fragments.of_graph(part.graph)
    # The user vouches for a template, so only missing atoms rule out its conformers.
    missing = np.isnan(part.graph.coordinates.atoms[:, :FIRST_BASE_SLOT]).sum(axis=(1, 2))
    return replace(known, usable=missing == 0)


def _template_pieces(part: Part, start: int) -> list[Piece]:
    members, sources = np.array(part.members), start + np.arange(len(part.members))[None]
    if part.fixed:
        return [Piece(members, sources, np.zeros(1), Level.FIXED, True)]
    bonus = np.full(1, _SUGGESTION_BONUS * part.weight * len(members))
    return [Piece(members, sources, bonus, level, True) for level in (Level.FLEXIBLE, Level.HELIX)]


def _twisted(frames: Floats, centre: Floats) -> Floats:
    """Each frame, turned about the normal through this point to every hour of the clock."""
    turns = np.tile(np.eye(3, 4), (12, 1, 1))
    cosine, sine = (function(np.arange(12) * np.pi / 6) for function in (np.cos, np.sin))
    turns[:, 0, 0], turns[:, 0, 1], turns[:, 1, 0], turns[:, 1, 1] = cosine, -sine, sine, cosine
    turns[..., 3] = centre - turns[..., :3] @ centre
    return chained(frames[:, None], turns).reshape(-1, 3, 4)


def _typical(frames: Floats, count: int) -> Floats:
    """The centres of the densest clusters."""
    closeness = np.exp(-deviations(frames[:, None], frames[None]) / _EXEMPLAR_RADIUS)
    uncovered, chosen = np.ones(len(frames)), list[int]()
    while len(chosen) < count and uncovered.mean() > 0.3:
        chosen.append(int((closeness @ uncovered).argmax()))
        uncovered *= 1 - closeness[chosen[-1]]
    return frames[chosen]


class _Finder:
    def __init__(self, target: Target, library: Fragments, random: np.random.Generator) -> None:
        self.target, self.library, self.random = target, library, random
        self.matcher = Matcher(target, library)
        steps = between(library.frames, np.roll(library.frames, -1, 0))
        regular = np.flatnonzero((library.runs > 1) & library.paired & np.roll(library.paired, -1))
        if not len(regular):
            raise InputError("the fragment library holds no helix; make a larger one, or exclude less")
        self.helical_step = _typical(steps[random.choice(regular, _SAMPLE)], 1)[0]
        self.irregularity = _IRREGULARITY * deviations(steps, self.helical_step)

    def draw(self, matches: Places, level: Level, whole: bool = False) -> Piece:
        rows = np.zeros(0, int)
        if len(matches.scores):
            weights = np.exp((matches.scores - matches.scores.max()) / _TEMPERATURE).cumsum()
            rows = np.searchsorted(weights, (np.arange(DRAWS) + self.random.random()) * weights[-1] / DRAWS)
        bonus = _BONUS * np.maximum(matches.similarity[rows] - _CHANCE_SIMILARITY, 0)
        rewarded = whole and level == Level.FLEXIBLE
        return Piece(matches.members, matches.sources[rows], bonus * rewarded, level, whole)

    def conformer(self, member: int) -> int:
        library = self.library
        matches = self.matcher.match([member])
        fits = self.target.allowed[member, library.conformations[matches.sources[:, 0]]]
        if not fits.any():
            name = name_of(self.target.graph, member)
            raise InputError(f"the fragment library has no nucleotide in the conformation asked of {name}")
        scores = matches.scores - self.irregularity[matches.sources[:, 0] - 1].clip(0, 3)
        return int(matches.sources[np.where(fits, scores, -np.inf).argmax(), 0])

    def step(self, first: int) -> Piece:
        if self.target.helical[first]:
            return self.helix([first, first + 1])
        return self.draw(self.matcher.match([first, first + 1]), Level.FLEXIBLE)

    def relation(self, relation: Relation) -> Piece:
        """Examples between the same bases or, if there are none, between the most similar."""
        matches = self.matcher.match(relation[:2], through=relation)
        if not len(matches.sources):
            raise InputError(f"the fragment library has no example for {relation.name}")
        matches = _subset(matches, np.flatnonzero(matches.similarity > matches.similarity.max() - 1e-6))
        if (
            relation.required
            and (self.library.bases[matches.sources[0]] != self.target.graph.bases[matches.members]).any()
        ):
            _log.warning(
                "%s: the fragment library has no example with these bases; they may not form it",
                relation.name,
            )
        if relation.is_pair:
            frames = between(*self.library.frames[matches.sources.T])
            centre = _typical(frames[self.random.choice(len(frames), _SAMPLE // 3)], 1)
            strictness = 2 * _IRREGULARITY if relation.canonical else 0.1
            matches = matches._replace(scores=matches.scores - strictness * deviations(frames, centre))
        in_helix = self.target.partner[relation.first] == relation.second
        return self.draw(matches, Level.HELIX if in_helix else Level.FLEXIBLE)

    def helix(self, members: Sequence[int], whole: bool = False) -> Piece:
        """Regular stretches whose wobble pairs are where the target has them."""
        target, matches = self.target, self.matcher.match(members)
        bases, found = target.graph.bases, self.library.bases[matches.sources]
        column = {member: k for k, member in enumerate(matches.members.tolist())}
        scores, fits = matches.scores + matches.similarity, np.ones(len(found), bool)
        for member, k in column.items():
            if target.helical[member] and member + 1 in column:
                scores -= self.irregularity[matches.sources[:, k]]
            if (partner := int(target.partner[member])) in column:
                # The codes of two bases add up to 3 in a Watson-Crick pair, and to 5 in a wobble.
                fits &= found[:, k] + found[:, column[partner]] == bases[member] + bases[partner]
                fits &= (found[:, k] == bases[member]) | (bases[member] + bases[partner] == 3)
        return self.draw(_subset(matches._replace(scores=scores), np.flatnonzero(fits)), Level.HELIX, whole)

    def larger_pieces(self) -> Iterator[Piece]:
        target, partner = self.target, self.target.partner
        for strand in helix_strands(target):
            for start in range(len(strand) - 1):
                yield self.helix([*strand[start : start + 2], *partner[strand[start : start + 2]]])
            if len(strand) > 2:
                yield self.helix([*strand, *partner[strand]], whole=True)
        loops = [
            [index for strand in element.strands for index in strand]
            for element in find_elements(target.graph.partner, target.graph.chains)
            if element.type not in ("stem", "exterior")
        ]
        whole = {tuple(sorted(set(members))) for members in loops}
        partial = {tuple(sorted(set(members))) for members in _loop_parts(target)}
        for members in sorted(whole | partial):
            yield self.draw(self.matcher.match(members), Level.FLEXIBLE, members in whole)


def _subset(matches: Places, rows: Ints) -> Places:
    return Places(matches.members, matches.sources[rows], matches.scores[rows], matches.similarity[rows])


def helix_strands(target: Target) -> Iterator[list[int]]:
    """The 5' strand of each helix. A lone pair is a helix too."""
    for start in np.flatnonzero(target.partner > np.arange(len(target))).tolist():
        if not target.helical[start - 1]:
            yield list(range(start, start + int(target.helical[start:].argmin()) + 1))


def linkers(target: Target) -> Iterator[tuple[int, int]]:
    """Each two paired nucleotides of a strand, outside a helix, with none but unpaired ones between them."""
    paired = np.flatnonzero(target.partner >= 0).tolist()
    for first, last in zip(paired, paired[1:]):  # noqa: RUF007
        if target.graph.linked[first:last].all() and not target.helical[first]:
            yield first, last


def _loop_parts(target: Target) -> Iterator[list[int]]:
    """Stretches of one strand; linkers with the pairs at their ends; a helix's end with what follows it."""
    partner, linked = target.partner.tolist(), target.graph.linked

    def is_strand(first: int, last: int) -> bool:
        return 0 <= first <= last < len(target) and bool(linked[first:last].all())

    for length in _WINDOWS:
        for first in range(len(target) - length + 1):
            if is_strand(first, first + length - 1) and not target.helical[[first, first + length - 2]].any():
                yield list(range(first, first + length))
    for first, last in linkers(target):
        if last - first <= _LONGEST_LINKER:
            yield [*range(first, last + 1), partner[first], partner[last]]
    for i, j in enumerate(partner):
        if j >= 0 and not target.helical[i]:
            for ahead, behind in _OVERHANGS:
                members = [*range(i, i + ahead + 1), *range(j - behind, j + 1)]
                whole_strands = is_strand(i, i + ahead) and is_strand(j - behind, j)
                if whole_strands and sum(partner[member] >= 0 for member in members) == 2:
                    yield members

"""A layout for secondary structures and loops: straight helices, round junctions, and no overlaps.

Points are complex numbers. Each helix is built upwards from its first pair, the 5' strand on the left, and
its branches before it; a junction then grows until its branches are clear of each other.
That goes through all that the junction holds, so in a very deep structure the largest branches form straight
trunks instead. A nucleotide is then moved only where its branch is the smaller one, at most log2(n) times.
"""

import cmath
import functools
import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Array
from motifgraph.report.diagrams.skeleton import face, skeleton
from motifgraph.report.diagrams.sketch import RUNG, Sketch
from motifgraph.structure.geometry.neighbours import close_pairs

_CLEARANCE = 1.7
_LOOP_STEP = 1.15
_MAX_ROUNDS = 300
#: Junctions within junctions: how many are drawn round, and how many on the branches of a deeper structure.
_DEEPEST_ROUND, _DEEPEST_ON_TRUNK = 32, 3
#: Round junctions take time for each nucleotide that they hold. A large rRNA sums to under half of this.
_MOST_HELD = 100_000
#: From the axis of a trunk to the sides of its junctions.
_RAIL = RUNG / 2 + 0.8


class _Branch(NamedTuple):
    """Nucleotides `first` onwards, with the middle of their outermost pair at 0."""

    first: int
    points: Array


class _Stem(NamedTuple):
    """Helices and internal loops, from a first pair at 0 to the hairpin or junction that ends them."""

    #: Its two strands, each from 5' to 3'.
    left: list[complex]
    right: list[complex]
    height: float
    #: The last loop's unpaired nucleotides and first ones of branches, and the latter alone.
    members: list[int]
    heads: list[int]


def tree_layout(sketch: Sketch) -> list[complex]:
    partner, size = skeleton(sketch), len(sketch.letters)
    stems: dict[int, _Stem] = {}
    waiting = [k for k in face(partner, 0, size) if partner[k] > k]
    while waiting:
        first = waiting.pop()
        stems[first] = _stem(first, partner)
        waiting += stems[first].heads
    inside_out = sorted(stems, reverse=True)
    depths: dict[int, int] = {}
    for first in inside_out:
        depths[first] = 1 + max((depths[head] for head in stems[first].heads), default=-1)
    held = sum(partner[first] - first for first in stems if depths[first] > _DEEPEST_ON_TRUNK)
    ordinary = max(depths.values(), default=0) <= _DEEPEST_ROUND and held <= _MOST_HELD
    #: For each stem of a trunk, the branch that goes straight on.
    onward = {
        first: max(stem.heads, key=lambda head: partner[head] - head)
        for first, stem in stems.items()
        if not ordinary and depths[first] > _DEEPEST_ON_TRUNK
    }
    within_trunk = set(onward.values()) & onward.keys()
    branches: dict[int, _Branch] = {}
    for first in inside_out:
        if first not in onward:
            branches[first] = _helix(first, stems[first], sketch.linked, branches)
        elif first not in within_trunk:
            branches[first] = _trunk(first, stems, onward, branches)
    members = list(face(partner, 0, size))
    points = np.zeros(size, complex)
    if len(branches) == 1 and size - len(only := next(iter(branches.values())).points) <= 8:
        start = next(iter(branches))
        points[start : start + len(only)] = only
        points[:start] = -RUNG / 2 - (0.3 + 1j) * np.arange(start, 0, -1)
        points[start + len(only) :] = RUNG / 2 + (0.3 - 1j) * np.arange(1, size - start - len(only) + 1)
    else:
        points = _ring(members, branches, sketch.linked, None)
    return list(points.tolist())


def _stem(first: int, partner: list[int]) -> _Stem:
    left: list[complex] = []
    right: list[complex] = []
    i, height = first, 0.0
    while True:
        j = partner[i]
        left.append(complex(-RUNG / 2, height))
        right.append(complex(RUNG / 2, height))
        members = list(face(partner, i + 1, j))
        heads = [member for member in members if partner[member] > member]
        if len(heads) != 1:
            return _Stem(left, right[::-1], height, members, heads)
        k = heads[0]
        before, after = k - i - 1, j - partner[k] - 1
        rise = max(min(before, after) + 1, 0.76 * (max(before, after) + 1))
        left += [complex(-RUNG / 2 - z.real, height + z.imag) for z in _bow(before, rise)]
        right += [complex(RUNG / 2, height) + z for z in _bow(after, rise)]
        i, height = k, height + rise


def _helix(first: int, stem: _Stem, linked: list[bool], branches: dict[int, _Branch]) -> _Branch:
    """A stem with a round loop at its end."""
    if not stem.members:
        return _Branch(first, np.array(stem.left + stem.right))
    below = np.array([*stem.left[:-1], *stem.right[1:], -1j, -2j]) - 1j * stem.height
    loop = _ring(stem.members, branches, linked, below) + 1j * stem.height
    return _Branch(first, np.concatenate([stem.left, loop, stem.right]))


def _trunk(
    first: int, stems: dict[int, _Stem], onward: dict[int, int], branches: dict[int, _Branch]
) -> _Branch:
    """Stems in one straight line. The other branches of their junctions stand out to the sides."""
    left: list[Array] = []
    right: list[Array] = []
    head, height = first, 0.0
    while head in onward:
        stem, head = stems[head], onward[head]
        place, top = stem.members.index(head), height + stem.height
        before, left_rise = _rail(stem.members[:place], branches)
        after, right_rise = _rail(stem.members[place + 1 :], branches)
        rise = max(left_rise, right_rise)
        left += [np.array(stem.left) + 1j * height, before + 1j * (top + (rise - left_rise) / 2)]
        right += [np.array(stem.right) + 1j * height, 1j * (top + (rise + right_rise) / 2) - after]
        height = top + rise
    tip = branches.pop(head).points
    return _Branch(first, np.concatenate([*left, tip + 1j * (height - tip.imag.min()), *right[::-1]]))


def _rail(members: list[int], branches: dict[int, _Branch]) -> tuple[Array, float]:
    """The left side of a trunk's junction, upwards from 0, and its height. Each branch has its own box."""
    parts, height = [np.zeros(0, complex)], _LOOP_STEP
    for member in members:
        points = 1j * branches.pop(member).points if member in branches else np.zeros(1, complex)
        parts.append(points + complex(-_RAIL - points.real.max(), height - points.imag.min()))
        height += np.ptp(points.imag) + _LOOP_STEP
    return np.concatenate(parts), height


def _radius(chords: list[float]) -> float:
    """Of the circle that these chords go once round."""
    low, high = max(chords) / 2, sum(chords) / 4 + max(chords)
    counts = Counter(chords).items()
    for _ in range(20):
        middle = (low + high) / 2
        half_turn = sum(count * math.asin(chord / (2 * middle)) for chord, count in counts)
        low, high = (middle, high) if half_turn > math.pi else (low, middle)
    return high


@functools.cache
def _bow(count: int, rise: float) -> list[complex]:
    """Points between 0 and i * rise, on an arc to the right that is long enough for them."""
    length = max((count + 1) * 1.05, rise * 1.03)
    low, high = 0.0, math.pi
    for _ in range(20):
        half = (low + high) / 2
        low, high = (half, high) if math.sin(half) / half > rise / length else (low, half)
    radius = length / (2 * half)
    centre = complex(-radius * math.cos(half), rise / 2)
    return [centre + cmath.rect(radius, half * (2 * step / (count + 1) - 1)) for step in range(1, count + 1)]


def _ring(members: list[int], branches: dict[int, _Branch], linked: list[bool], below: Array | None) -> Array:
    """The nucleotides of a loop and of its branches, clockwise from a pair or an opening at the bottom."""
    arms = {place: branches.pop(member) for place, member in enumerate(members) if member in branches}
    # steps[k] leads to member k, and the last one back to the bottom.
    beyond = members[-1] + (len(arms[len(members) - 1].points) if len(members) - 1 in arms else 1)
    steps = [_LOOP_STEP if linked[member - 1] else 2.2 for member in [*members, beyond]]
    if below is None:
        steps[0] = steps[-1] = 0.3
    pushes = dict.fromkeys(arms, 0.0)
    for attempt in range(_MAX_ROUNDS):
        parts, centre, radius = _place(len(members), steps, arms, pushes)
        clashes = _clashes(parts, list(arms), below, centre, radius) if arms else set()
        if not clashes:
            break
        growth = 0.6 + attempt * attempt / 400
        length = sum(steps) + RUNG * len(arms)
        for first, second in clashes:
            if first == second:
                pushes[first] += growth
                continue
            # The shorter way between the two grows. -1 is the helix that the loop closes.
            side = range(first + 1, second + 1)
            if 2 * sum(steps[step] + RUNG * (step in arms) for step in side) > length + 1e-9:
                side = range(second + 1 - len(steps), first + 1)
            for step in side:
                steps[step] += growth / len(side)
            length += growth
    return np.concatenate(parts)


def _place(
    count: int, steps: list[float], arms: dict[int, _Branch], pushes: dict[int, float]
) -> tuple[list[Array], complex, float]:
    stretch = max(1.0, 1.6 * RUNG / (sum(steps) + RUNG * len(arms)))
    radius = _radius([RUNG] * (1 + len(arms)) + [step * stretch for step in steps])
    rung = math.asin(RUNG / (2 * radius))
    centre, angle = 1j * radius * math.cos(rung), -math.pi / 2 - rung
    parts = []
    for place in range(count):
        angle -= 2 * math.asin(steps[place] * stretch / (2 * radius))
        if place in arms:
            outward = cmath.rect(1, angle - rung)
            parts.append(
                centre + outward * (radius * math.cos(rung) + pushes[place] - 1j * arms[place].points)
            )
            angle -= 2 * rung
        else:
            parts.append(np.array([centre + cmath.rect(radius, angle)]))
    return parts, centre, radius


def _clashes(
    parts: list[Array], arms: list[int], below: Array | None, centre: complex, radius: float
) -> set[tuple[int, int]]:
    """Pairs of branches that touch, and (k, k) for one that reaches back into the loop."""
    clouds = {place: parts[place][1:-1] for place in arms if len(parts[place]) > 2}
    if not clouds:
        return set()
    found = {
        (place, place) for place, cloud in clouds.items() if np.abs(cloud - centre).min() < radius + 0.78
    }
    if below is not None:
        clouds[-1] = below
    points = np.concatenate(list(clouds.values()))
    owner = np.repeat(list(clouds), [len(cloud) for cloud in clouds.values()])
    flat = np.column_stack([points.real, points.imag, np.zeros(len(points))])
    i, j = (owner[rows] for rows in close_pairs(flat, flat, _CLEARANCE))
    return found | set(zip(i[i < j].tolist(), j[i < j].tolist()))

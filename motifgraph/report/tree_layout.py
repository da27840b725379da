"""A layout for secondary structures and loops: straight helices, round junctions, and no overlaps.

Points are complex numbers. Each helix is built upwards from its first pair, the 5' strand on the left, and
its branches before it; a junction then grows until its branches are clear of each other.
"""

import cmath
import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from motifgraph.alphabet import CAN_PAIR, encode_bases
from motifgraph.arrays import Array
from motifgraph.graph.nesting import nest_greedily
from motifgraph.report.sketch import RUNG, Sketch
from motifgraph.structure.neighbours import close_pairs

_CLEARANCE = 1.7
_LOOP_STEP = 1.15
_MAX_ROUNDS = 300


class _Branch(NamedTuple):
    """Nucleotides `first` onwards, with the middle of their outermost pair at 0."""

    first: int
    points: Array


def skeleton(sketch: Sketch) -> list[int]:
    """Each nucleotide's partner on a rung, or -1: the nested canonical pairs, and others that fit between."""
    size, bases = len(sketch.letters), encode_bases(sketch.letters.upper())
    strand = np.cumsum([0, *(not onward for onward in sketch.linked)]).tolist()
    spanning = [
        link for link in sketch.links
        if link.is_pair and not link.long_range
        and (link.second - link.first > 2 or strand[link.first] != strand[link.second])
    ]  # fmt: skip
    canonical = [
        link.label == "cWW" and bool(CAN_PAIR[bases[link.first], bases[link.second]]) for link in spanning
    ]
    first, second = (
        np.array([(link.first, link.second) for link, flag in zip(spanning, canonical) if flag], int)
        .reshape(-1, 2)
        .T
    )
    partner = [-1] * size
    kept = nest_greedily(first, second, size)
    for i, j in zip(first[kept].tolist(), second[kept].tolist()):
        partner[i], partner[j] = j, i
    # Pairs of two sugar edges lie across the groove rather than in the stack, so they come last.
    for i, label, j, _ in sorted(
        spanning, key=lambda link: (link.label != "cWW", link.label[1:] == "SS", link.first - link.second)
    ):
        if (
            partner[i] < 0
            and partner[j] < 0
            and (j - i > 3 or label != "cSH")
            and j in _face(partner, i, j + 1)
        ):
            partner[i], partner[j] = j, i
    return partner


def _face(partner: list[int], start: int, stop: int) -> Iterator[int]:
    """From `start`: each unpaired nucleotide and each first one of a branch, until the loop ends."""
    while start < stop and not 0 <= partner[start] < start:
        yield start
        start = max(start, partner[start]) + 1


def tree_layout(sketch: Sketch) -> list[complex]:
    partner, size = skeleton(sketch), len(sketch.letters)
    branches: dict[int, _Branch] = {}
    inner = set()
    for i in range(size):
        if (
            partner[i] > i
            and len(heads := [k for k in _face(partner, i + 1, partner[i]) if partner[k] > k]) == 1
        ):
            inner.add(heads[0])
    for i in reversed(range(size)):
        if partner[i] > i and i not in inner:
            branches[i] = _helix(i, partner, sketch.linked, branches)
    members = list(_face(partner, 0, size))
    points = np.zeros(size, complex)
    if len(branches) == 1 and size - len(only := next(iter(branches.values())).points) <= 8:
        start = next(iter(branches))
        points[start : start + len(only)] = only
        points[:start] = -RUNG / 2 - (0.3 + 1j) * np.arange(start, 0, -1)
        points[start + len(only) :] = RUNG / 2 + (0.3 - 1j) * np.arange(1, size - start - len(only) + 1)
    else:
        points = _ring(members, branches, sketch.linked, None)
    return list(points.tolist())


def _helix(first: int, partner: list[int], linked: list[bool], branches: dict[int, _Branch]) -> _Branch:
    points = [0j] * (partner[first] - first + 1)
    i, height = first, 0.0
    while True:
        j = partner[i]
        points[i - first], points[j - first] = complex(-RUNG / 2, height), complex(RUNG / 2, height)
        members = list(_face(partner, i + 1, j))
        heads = [member for member in members if partner[member] > member]
        if len(heads) != 1:
            break
        k = heads[0]
        left, right = k - i - 1, j - partner[k] - 1
        rise = max(min(left, right) + 1, 0.76 * (max(left, right) + 1))
        points[i + 1 - first : k - first] = [
            complex(-RUNG / 2 - z.real, height + z.imag) for z in _bow(left, rise)
        ]
        points[partner[k] + 1 - first : j - first] = [
            complex(RUNG / 2, height) + z for z in _bow(right, rise)[::-1]
        ]
        i, height = k, height + rise
    array = np.array(points)
    if members:
        below = np.r_[array[: i - first], array[j + 1 - first :], -1j * np.arange(1, 3)] - 1j * height
        array[i + 1 - first : j - first] = _ring(members, branches, linked, below) + 1j * height
    return _Branch(first, array)


def _radius(chords: list[float]) -> float:
    """Of the circle that these chords go once round."""
    low, high = max(chords) / 2, sum(chords) / 4 + max(chords)
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (
            (middle, high)
            if sum(math.asin(chord / (2 * middle)) for chord in chords) > math.pi
            else (low, middle)
        )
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
    steps = [_LOOP_STEP if linked[member - 1] else 2.2 for member in members]
    steps.append(
        _LOOP_STEP
        if linked[members[-1] + (len(arms[len(members) - 1].points) - 1 if len(members) - 1 in arms else 0)]
        else 2.2
    )
    if below is None:
        steps[0] = steps[-1] = 0.3
    pushes = dict.fromkeys(arms, 0.0)
    for attempt in range(_MAX_ROUNDS):
        parts, centre, radius = _place(len(members), steps, arms, pushes)
        clashes = _clashes(parts, list(arms), below, centre, radius) if arms else set()
        if not clashes:
            break
        growth = 0.6 + attempt * attempt / 400
        for first, second in clashes:
            if first == second:
                pushes[first] += growth
                continue
            # -1 is the helix that the loop closes.
            between = list(range(first + 1, second + 1))
            around = [step for step in range(len(steps)) if step not in between]
            side = min(
                between, around, key=lambda way: sum(steps[step] + RUNG * (step in arms) for step in way)
            )
            for step in side:
                steps[step] += growth / len(side)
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

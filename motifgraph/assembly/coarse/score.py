"""The score of a coarse model, in which a nucleotide is a frame and a conformer. Lower is better.

It sums contacts between nucleotides, as log-odds from real structures less their overlap; links, which hold
the backbone, relations and distances and reward coaxial helices; and the radius of gyration.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, offsets
from motifgraph._kernels.jit import helper, inline
from motifgraph._kernels.vectors import ORIGIN, Vector, add
from motifgraph.assembly import nucleotide
from motifgraph.assembly.fragments.domains import Domains, linkers
from motifgraph.assembly.rigid import (
    LEVER_SQUARED,
    Rigid,
    chained,
    compose,
    deviation,
    invert,
    load,
    place,
    point,
    set_point,
    squared_distance,
    unapply,
)
from motifgraph.assembly.target import Relation, name_of
from motifgraph.data import DATA
from motifgraph.graph import labels
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOT

#: The atoms that stand for the backbone, and the radii of these and of the three corners of the base.
BACKBONE_BEADS = (SLOT["P"], SLOT["C4'"], SLOT["C2'"])
RADII = (2.3, 2.05, 1.85, 1.65, 1.65, 1.65)
#: After those six beads come these points.
HYDROXYL, BASE, SUGAR, MIDDLE, BEADS = 6, 7, 8, 9, 10
#: Nucleotides whose middles are farther apart do not touch.
REACH = 12.5
#: Half the extent of the contact grids, in cells of 1 angstrom around a base's centre.
GRID = (8, 8, 5)
#: A base's grids: for other bases, by base and by their normals (parallel, opposed, neither); for O2'; for P.
HYDROXYL_GRID, PHOSPHATE_GRID, GRIDS = 12, 13, 14
ALIGNED = 0.75
CONTACTS = DATA / "contacts.npz"

CLOSURE, PAIR, STACK, SPAN, COAXIAL = range(5)
_O2, _O3, _C3, _O5, _P = (SLOT[name] for name in ("O2'", "O3'", "C3'", "O5'", "P"))
#: A backbone or base is compared only with those whose centres are nearer. That misses a few overlaps of
#: phosphates, which are left to finishing.
_HALVES_TOUCH = 9.0**2
#: The reward for helices that continue each other, by the number of nucleotides between them.
_COAXIAL = (7.0, 4.0, 3.0, 2.0, 1.5)
_COAXIAL_WIDTH = 12.0
#: A stack at any twist: its rise, its free slide, and what it costs beyond one at a usual twist.
_RISE, _SLIDE, _UNUSUAL_TWIST = 3.4, 3.0, 3.0


class Links(NamedTuple):
    #: (m, 2): the nucleotides.
    ends: Ints
    #: (m, 2): for a span, the atoms' slots. For a stack, each base's face: 1 for 3', -1 for 5', 0 for either.
    slots: Ints
    kind: Ints
    #: (m, 3): a weight, and for a span its limits.
    numbers: Floats
    #: The rows of `exemplars` for each link.
    bounds: Ints
    exemplars: Floats
    #: A model may lack it.
    optional: Bools


class ForceField(NamedTuple):
    """What the score needs to know of the target."""

    linked: Bools
    bases: Ints
    #: The library's conformers.
    backbones: Floats
    #: By base: its atoms, and its corners followed by its centre.
    base_atoms: Floats
    base_beads: Floats
    #: (4, GRIDS, x, y, z)
    grids: Floats
    links: Links


class Weights(NamedTuple):
    overlap: float
    contacts: float
    constraints: float
    rewards: float
    #: Per angstrom by which the radius of gyration exceeds `radius`.
    compactness: float
    radius: float
    #: The share of their weight that optional links get.
    optional: float = 1.0


class Pose(NamedTuple):
    frames: Floats
    conformers: Ints
    #: (n, BEADS, 3)
    beads: Floats


@functools.cache
def _grids() -> Floats:
    with np.load(CONTACTS, allow_pickle=False) as arrays:
        grids: Floats = (arrays["grids"] * arrays["step"]).astype(np.float32)
    return grids


def make_field(domains: Domains) -> tuple[ForceField, list[str]]:
    """The field, and the name of each of its links."""
    target, graph, none = domains.target, domains.target.graph, np.zeros((0, 3, 4))
    rows: list[tuple[tuple[int, int], tuple[int, int], int, tuple[float, float, float], Floats, str]] = []
    for i in np.flatnonzero(graph.linked).tolist():
        rows.append(((i, i + 1), (0, 0), CLOSURE, (1, 0, 0), none, closure_name(domains, i)))
    for relation, exemplars in zip(target.relations, domains.exemplars):
        weight = (1.0 if relation.is_pair else 0.5) * (2 if relation.required else 1)
        kind = PAIR if relation.is_pair else STACK
        rows.append((relation[:2], _faces(relation), kind, (weight, 0, 0), exemplars, relation.name))
    for span in target.spans:
        rows.append((span[:2], span.slots, SPAN, (2 if span.required else 0.3, *span[3:5]), none, span.name))
    for first, last in linkers(target):
        if last - first <= len(_COAXIAL) and target.partner[first] != last:
            # The nucleotides between two helices either stack between them or bulge out.
            steps = {1, last - first}
            ahead = np.array([functools.reduce(chained, [domains.helical_step] * count) for count in steps])
            rows.append(((first, last), (0, 0), COAXIAL, (_COAXIAL[last - first - 1], 0, 0), ahead, ""))
    optional = {relation.name for relation in target.relations if not relation.binding}
    optional |= {span.name for span in target.spans if not span.required}
    ends, slots, kinds, numbers, frames, names = zip(*rows)
    links = Links(
        np.array(ends),
        np.array(slots),
        np.array(kinds),
        np.array(numbers, float),
        offsets(list(map(len, frames))),
        np.concatenate(frames),
        np.array([name in optional for name in names]),
    )
    field = ForceField(
        graph.linked,
        graph.bases,
        np.ascontiguousarray(domains.library.backbones),
        nucleotide.BASE_SHAPE,
        np.concatenate([nucleotide.CORNER_SHAPES, nucleotide.BASE_CENTRE[:, None]], axis=1),
        _grids(),
        links,
    )
    return field, list(names)


def _faces(relation: Relation) -> tuple[int, int]:
    if relation.is_pair or len(relation.labels) > 1:
        return 0, 0
    name = labels.NAMES[relation.labels[0]]
    return 1 if name[1] == "3" else -1, 1 if name[2] == "3" else -1


def closure_name(domains: Domains, first: int) -> str:
    return "backbone " + "-".join(name_of(domains.target.graph, index) for index in (first, first + 1))


@helper
def place_beads(field: ForceField, pose: Pose, i: int) -> None:
    frame, conformer, base, sugar = load(pose.frames, i), pose.conformers[i], field.bases[i], ORIGIN
    for k in range(3):
        bead = place(frame, point(field.backbones, conformer, BACKBONE_BEADS[k]))
        sugar = add(sugar, bead, 1 / 3)
        set_point(pose.beads, i, k, bead)
        set_point(pose.beads, i, 3 + k, place(frame, point(field.base_beads, base, k)))
    centre = place(frame, point(field.base_beads, base, 3))
    set_point(pose.beads, i, HYDROXYL, place(frame, point(field.backbones, conformer, _O2)))
    set_point(pose.beads, i, BASE, centre)
    set_point(pose.beads, i, SUGAR, sugar)
    set_point(pose.beads, i, MIDDLE, add(add(ORIGIN, sugar, 0.5), centre, 0.5))


@inline
def _overlap(beads: Floats, i: int, own: int, j: int, other: int) -> float:
    """Between three beads of each nucleotide: about the sum of the squared depths."""
    total = 0.0
    for a in range(own, own + 3):
        for b in range(other, other + 3):
            limit = RADII[a] + RADII[b]
            depth = max(limit * limit - squared_distance(point(beads, i, a), point(beads, j, b)), 0.0)
            total += depth * depth * (0.25 / (limit * limit))
    return total


@inline
def _look_up(field: ForceField, pose: Pose, i: int, grid: int, where: Vector) -> float:
    local = unapply(load(pose.frames, i)[0], add(where, point(pose.beads, i, BASE), -1.0))
    if abs(local[2]) >= GRID[2] or abs(local[0]) >= GRID[0] or abs(local[1]) >= GRID[1]:
        return 0.0
    x, y, z = int(local[0] + GRID[0] - 1e-9), int(local[1] + GRID[1] - 1e-9), int(local[2] + GRID[2] - 1e-9)
    return float(field.grids[field.bases[i], grid, x, y, z])


@helper
def contact_energy(field: ForceField, pose: Pose, weights: Weights, i: int, j: int) -> float:
    beads, overlap, odds = pose.beads, 0.0, 0.0
    bonded = abs(i - j) == 1 and field.linked[min(i, j)]
    if squared_distance(point(beads, i, BASE), point(beads, j, BASE)) < _HALVES_TOUCH:
        overlap += _overlap(beads, i, 3, j, 3)
        cosine = 0.0
        for axis in range(3):
            cosine += pose.frames[i, axis, 2] * pose.frames[j, axis, 2]
        turn = 0 if cosine > ALIGNED else 1 if cosine < -ALIGNED else 2
        for a, b in ((i, j), (j, i)):
            odds += 0.5 * _look_up(field, pose, a, 3 * field.bases[b] + turn, point(beads, b, BASE))
    for a, b in ((i, j), (j, i)):
        if squared_distance(point(beads, a, BASE), point(beads, b, SUGAR)) < _HALVES_TOUCH:
            overlap += _overlap(beads, a, 3, b, 0)
            if not bonded:
                odds += _look_up(field, pose, a, HYDROXYL_GRID, point(beads, b, HYDROXYL))
                odds += _look_up(field, pose, a, PHOSPHATE_GRID, point(beads, b, 0))
    if not bonded and squared_distance(point(beads, i, SUGAR), point(beads, j, SUGAR)) < _HALVES_TOUCH:
        overlap += _overlap(beads, i, 0, j, 0)
    return weights.overlap * overlap - weights.contacts * odds


@inline
def _atom(field: ForceField, pose: Pose, i: int, slot: int) -> Vector:
    if slot < FIRST_BASE_SLOT:
        return place(load(pose.frames, i), point(field.backbones, pose.conformers[i], slot))
    return place(load(pose.frames, i), point(field.base_atoms, field.bases[i], slot - FIRST_BASE_SLOT))


@inline
def _distance(a: Vector, b: Vector) -> float:
    return math.sqrt(squared_distance(a, b))


@helper
def _stack_error(field: ForceField, seen: Rigid, link: int) -> float:
    error = _UNUSUAL_TWIST + 2 * LEVER_SQUARED * (1 - abs(seen[0][2][2]))
    for side in range(2):
        own, other = field.bases[field.links.ends[link, side]], field.bases[field.links.ends[link, 1 - side]]
        x, y, z = add(place(seen, point(field.base_beads, other, 3)), point(field.base_beads, own, 3), -1.0)
        height = z * field.links.slots[link, side] if field.links.slots[link, side] else abs(z)
        error += ((height - _RISE) ** 2 + max(math.sqrt(x * x + y * y) - _SLIDE, 0.0) ** 2) / 2
        seen = invert(seen)
    return error


@helper
def link_energy(field: ForceField, pose: Pose, weights: Weights, link: int) -> float:
    """Constraints grow like the square of a small error, and like a large error itself."""
    links = field.links
    i, j, kind, weight = links.ends[link, 0], links.ends[link, 1], links.kind[link], links.numbers[link, 0]
    if kind == CLOSURE:
        oxygen, phosphorus = _atom(field, pose, i, _O3), _atom(field, pose, j, _P)
        error = (_distance(oxygen, phosphorus) - 1.6) ** 2
        error += (_distance(_atom(field, pose, i, _C3), phosphorus) - 2.6) ** 2
        error = (error + (_distance(oxygen, _atom(field, pose, j, _O5)) - 2.5) ** 2) / 3
    elif kind == SPAN:
        gap = _distance(
            _atom(field, pose, i, links.slots[link, 0]), _atom(field, pose, j, links.slots[link, 1])
        )
        error = max(links.numbers[link, 1] - gap, gap - links.numbers[link, 2], 0.0) ** 2
    else:
        seen, error = compose(invert(load(pose.frames, i)), load(pose.frames, j)), math.inf
        for row in range(links.bounds[link], links.bounds[link + 1]):
            error = min(error, deviation(seen, load(links.exemplars, row)))
        if kind == COAXIAL:
            return float(-weights.rewards * weight / (1 + error / _COAXIAL_WIDTH))
        if kind == STACK:
            error = min(error, _stack_error(field, seen, link))
    if links.optional[link]:
        weight *= weights.optional
    return float(weights.constraints * weight * (math.sqrt(2 + error) - math.sqrt(2)))


@helper
def spread_energy(pose: Pose, weights: Weights) -> float:
    size, mean, squares = len(pose.frames), ORIGIN, 0.0
    for i in range(size):
        origin = load(pose.frames, i)[1]
        mean, squares = add(mean, origin, 1 / size), squares + squared_distance(origin, ORIGIN)
    radius = math.sqrt(squares / size - squared_distance(mean, ORIGIN))
    return weights.compactness * max(radius - weights.radius, 0.0)

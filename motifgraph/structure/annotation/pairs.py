"""Base pairs: each couple is compared with the known geometries of its two bases.

A geometry is a box in five quantities, with the hydrogen bonds that its instances share. The nearest
geometry names the family. The margins to its box and bonds decide between true, near and absent.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.alphabet import BASES, CAN_PAIR
from motifgraph.graph import labels
from motifgraph.structure.annotation.hydrogen_bonds import BOND_SLOTS, NO_BOND, bond_names
from motifgraph.structure.annotation.perceptron import soften
from motifgraph.structure.annotation.placement import OUTLINE_ATOMS, UNUSED, Placements

#: Each combination is measured in the frame of its first base. Like bases are measured both ways.
COMBINATIONS = ("AA", "AC", "AG", "AU", "CC", "GC", "CU", "GG", "GU", "UU")
_COMBINATION = np.array(
    [[COMBINATIONS.index(a + b) if a + b in COMBINATIONS else -1 for b in BASES] for a in BASES]
)

#: x, y, z: from one glycosidic atom to the other. normal: z of the other's normal. gap: the lowest of
#: the other's three nearest atoms above the plane. angle: of the other's glycosidic bond, in radians.
QUANTITIES = ("x", "y", "z", "normal", "gap", "angle")
GAP, ANGLE = 4, 5
#: How many angstroms one unit of each quantity counts as.
SCALE = np.array([1, 1, 1, 5, 1, 4], np.float32)[:, None]
#: A bond is expected if this share of a geometry's instances has it.
EXPECTED_SHARE = 0.7
#: For choosing a geometry: a quantity, and the weights of its distances to the box and to the mean.
_DISTANCE_WEIGHTS = ((0, 1, 0.15), (1, 1, 0.15), (2, 0.3, 0), (3, 5, 0), (ANGLE, 4, 0.6))
_MAX_HEIGHT, _MAX_GAP, _MAX_CLOSEST, _MAX_DISTANCE = 3.4, 3.3, 6.2, 5.0

_IS_COMPLEMENTARY = np.array([CAN_PAIR[tuple(map(BASES.index, bases))] for bases in COMBINATIONS])
_BASE_COUNTS = np.array([[bases.count(base) for bases in COMBINATIONS] for base in "ACG"])
#: By label: whether it is cis, how many Watson-Crick and Hoogsteen edges it has, and whether cSS or tSS.
_FAMILY_TRAITS = np.array(
    [
        (name[:1] == "c", name.count("W"), name.count("H"), name == "cSS", name == "tSS")
        for name in labels.NAMES
    ]
).T


class Couples(NamedTuple):
    """The rows of a `Placements` that may be pairs, and what was measured on them."""

    rows: Ints
    combination: Ints
    #: (6, n), in the order of QUANTITIES.
    quantities: Floats
    #: (k, n) features that depend on no geometry.
    features: Floats


class Geometries:
    """The table of pair geometries as arrays, indexed last by combination and before that by geometry."""

    def __init__(self, table: list[dict[str, Any]]) -> None:
        groups = [[row for row in table if row["bases"] == bases] for bases in COMBINATIONS]
        shape = (max(map(len, groups)), len(groups))
        self.low, self.mean, self.high = np.zeros((3, len(QUANTITIES), *shape), np.float32)
        #: Below and above the box: how far it is to the first couple that is known not to be a true pair.
        self.room = np.ones((2, len(QUANTITIES), *shape), np.float32)
        self.label, self.count = np.zeros(shape, int), np.zeros(shape, np.float32)
        #: Added to the distance: a little if only near pairs are known, infinity for an unused place.
        self.handicap = np.full(shape, np.inf, np.float32)
        #: How unusual it is to lack each bond, as minus the log of the share of instances that do.
        self.surprise = np.zeros((BOND_SLOTS, *shape), np.float32)
        #: The loosest instance of each expected bond; NaN for the others.
        self.loosest = np.full((BOND_SLOTS, *shape), np.nan, np.float32)
        for column, group in enumerate(groups):
            names = bond_names(COMBINATIONS[column])
            for place, row in enumerate(group):
                self._store((..., place, column), row, names)
        self.low[GAP] = -np.inf

    def _store(self, at: tuple[Any, int, int], row: dict[str, Any], names: list[str]) -> None:
        self.low[at], self.mean[at], self.high[at] = np.array([row[name] for name in QUANTITIES]).T
        code = labels.CODES[row["family"]]
        self.room[at], self.count[at] = row["room"], row["count"]
        self.label[at], self.handicap[at] = labels.WITHOUT_NEAR[code], 0.5 * labels.IS_NEAR[code]
        for name, (count, loosest) in row["bonds"].items():
            self.surprise[at][names.index(name)] = -math.log(1 - count / (row["count"] + 1))
            if count >= EXPECTED_SHARE * row["count"]:
                self.loosest[at][names.index(name)] = loosest


def measure_couples(placed: Placements) -> Couples:
    half = len(placed.own) // 2
    heights = np.abs(placed.offset[2])
    combination = _COMBINATION[placed.own_base, placed.other_base]
    level = np.tile(heights.reshape(2, half).min(axis=0) < _MAX_HEIGHT, 2)
    rows = np.flatnonzero((combination >= 0) & level & (placed.closest < _MAX_CLOSEST))
    gaps = _gaps(placed, rows)
    rows, gaps = rows[gaps[0] < _MAX_GAP], gaps[:, gaps[0] < _MAX_GAP]
    back = placed.opposite(rows)
    x, y, z = placed.atoms[:, 0, rows]
    origin = OUTLINE_ATOMS[:, 0, placed.own_base[rows]]
    normal, closest = placed.rotation[2, 2, rows], placed.closest[rows]
    angle = np.arctan2(placed.rotation[1, 1, rows], placed.rotation[1, 0, rows])
    hydroxyls = np.sqrt(((placed.own_hydroxyl[:, rows] - placed.other_hydroxyl[:, rows]) ** 2).sum(axis=0))
    features = [
        *gaps,
        *np.minimum(_gaps(placed, back), 4),
        heights[rows],
        heights[back],
        np.abs(z),
        np.abs(placed.atoms[2, 0, back]),
        np.abs(normal),
        closest,
        soften(gaps[0] + closest - 5),
        np.fmin(hydroxyls, 6),
    ]
    quantities = np.array([x - origin[0], y - origin[1], z, normal, gaps[0], angle])
    return Couples(rows, combination[rows], quantities, np.array(features))


def _gaps(placed: Placements, rows: Ints) -> Floats:
    """(2, n): the height of the lowest of the other's three nearest atoms, and of the very nearest."""
    atoms = placed.atoms[:, :-1].take(rows, axis=2)
    squared = np.einsum("kan,kan->an", atoms, atoms) + UNUSED[:-1].take(placed.other_base[rows], axis=1)
    reach = np.sort(squared.T, axis=1).T[[2, 0], None]
    gaps: Floats = np.where(squared <= reach, np.abs(atoms[2]), np.inf).min(axis=1)
    return gaps


def wrapped(angles: Floats) -> Floats:
    """Into -pi to pi."""
    result: Floats = angles - np.float32(2 * np.pi) * np.rint(angles * np.float32(0.5 / np.pi))
    return result


def nearest_geometries(couples: Couples, known: Geometries) -> tuple[Ints, Ints, Floats]:
    """The couples that lie near some geometry, that geometry, and a rough distance to it."""
    distance = known.handicap.take(couples.combination, axis=1)
    for quantity, outside_weight, mean_weight in _DISTANCE_WEIGHTS:
        low, mean, high = (
            limit[quantity].take(couples.combination, axis=1) for limit in (known.low, known.mean, known.high)
        )
        value = couples.quantities[quantity]
        if quantity == ANGLE:
            value = mean + wrapped(value - mean)
        distance += outside_weight * np.maximum(np.maximum(value - high, low - value), 0)
        if mean_weight:
            distance += mean_weight * np.abs(value - mean)
    near = np.flatnonzero(distance.min(axis=0, initial=np.inf) < _MAX_DISTANCE)
    geometry = distance[:, near].argmin(axis=0)
    return near, geometry, distance[geometry, near]


def pair_features(
    couples: Couples, known: Geometries, near: Ints, geometry: Ints, distance: Floats, bonds: Floats
) -> tuple[Ints, Floats]:
    """The family of each couple's geometry, and the features that the perceptron weighs."""
    combination = couples.combination[near]
    at = (..., geometry, combination)
    family = known.label[at]
    kind = [
        np.log(known.count[at]),
        known.handicap[at],
        _IS_COMPLEMENTARY[combination] & (family == labels.CWW),
        *_FAMILY_TRAITS[:, family],
        *_BASE_COUNTS[:, combination],
    ]
    features = [
        *_box_features(couples.quantities[:, near], known, at),
        *_bond_features(bonds, known.loosest[at], known.surprise[at]),
        *couples.features[:, near],
        soften(distance),
        *kind,
    ]
    return family, np.array(features, np.float32)


def _box_features(values: Floats, known: Geometries, at: tuple[Any, Ints, Ints]) -> list[Floats]:
    mean, room = known.mean[at], known.room[at]
    values[ANGLE] = mean[ANGLE] + wrapped(values[ANGLE] - mean[ANGLE])
    below, above = known.low[at] - values, values - known.high[at]
    outside = np.maximum(below, above) * SCALE
    worst = outside.max(axis=0)
    room_used = np.maximum(below / room[0], above / room[1])
    margins = [
        *outside,
        worst,
        # The box of many instances is tight, so the same excess means more.
        worst * np.sqrt(known.count[at]),
        room_used.max(axis=0).clip(-1, 3) / 3,
        (1 - room_used).clip(0, 1).prod(axis=0) / 3,
    ]
    spread = np.minimum(np.abs(values - mean) * SCALE, 4)
    return [*soften(np.array(margins)), *spread[[0, 1, ANGLE]]]


def _bond_features(bonds: Floats, loosest: Floats, surprise: Floats) -> list[Floats]:
    expected = np.isfinite(loosest)
    count = expected.sum(axis=0)
    second_weakest, weakest = np.sort(np.where(expected, bonds, -NO_BOND).T, axis=1)[:, -2:].T
    margins = [
        second_weakest,
        weakest,
        # A pair with three bonds or more may lose one.
        np.where(count > 2, second_weakest, weakest),
        np.fmax.reduce(bonds - loosest, initial=-1),
    ]
    lost = surprise * (0.5 + 5 * bonds).clip(0, 1)
    return [
        *soften(np.array(margins)),
        count,
        (expected & (bonds < 0)).sum(axis=0),
        lost.max(axis=0),
        np.minimum(lost.sum(axis=0), 8),
        np.minimum((surprise - lost).sum(axis=0), 10),
    ]

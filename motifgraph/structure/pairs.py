"""Base pairs: each couple is compared with the known geometries of its two bases.

A geometry is a box in five quantities, with the hydrogen bonds that its instances share. The nearest
geometry names the family. The margins to its box and bonds decide between true, near and absent.
"""

from typing import Any, NamedTuple

import numpy as np

from motifgraph.arrays import Floats, Ints
from motifgraph.graph import labels
from motifgraph.graph.nesting import BASES, CAN_PAIR
from motifgraph.structure.bases import BASE_ATOMS, DONOR, HEAVY, HYDROGENS
from motifgraph.structure.judge import soften
from motifgraph.structure.placement import OUTLINE_ATOMS, UNUSED, Placements, place

#: Each combination is measured in the frame of its first base. Like bases are measured both ways.
COMBINATIONS = ("AA", "AC", "AG", "AU", "CC", "GC", "CU", "GG", "GU", "UU")
_COMBINATION = np.array(
    [[COMBINATIONS.index(a + b) if a + b in COMBINATIONS else -1 for b in BASES] for a in BASES]
)

#: x, y, z: from one glycosidic atom to the other. normal: z of the other's normal. gap: the lowest of
#: the other's three nearest atoms above the plane. angle: of the other's glycosidic bond, in radians.
QUANTITIES = ("x", "y", "z", "normal", "gap", "angle")
_GAP, _ANGLE = 4, 5
_SCALE = np.array([1, 1, 1, 5, 1, 4], np.float32)[:, None]
_MAX_HEIGHT, _MAX_GAP, _MAX_CLOSEST, _MAX_DISTANCE = 3.4, 3.3, 6.2, 5.0

_ACCEPTORS = {"A": ("N1", "N3", "N7"), "C": ("O2", "N3", ""), "G": ("O6", "N3", "N7"), "U": ("O2", "O4", "")}
_ACCEPTOR_XY = np.array(
    [[HEAVY[code, BASE_ATOMS[base].index(name), :2] if name else (np.nan, np.nan) for name in _ACCEPTORS[base]] for code, base in enumerate(BASES)],
    np.float32,
).T  # fmt: skip
_HYDROGEN_XY = HYDROGENS[:4, :, :2].T.astype(np.float32)
_DONOR_XY = np.take_along_axis(HEAVY, DONOR[..., None], axis=1)[:4, :, :2].T.astype(np.float32)
#: Per side: four hydrogens to three acceptors and O2', then the other's O2' to three acceptors and O2'.
BOND_SLOTS = 2 * 20
_NO_BOND = 1.5


def bond_names(combination: str) -> list[str]:
    """What each bond slot means, as donor>acceptor with 1 or 2 for the base."""
    names = []
    for (own, own_number), (other, other_number) in (
        (*zip(combination, "12"),),
        (*zip(combination[::-1], "21"),),
    ):
        donors = [f"{BASE_ATOMS[own][atom]}.{slot}" for slot, atom in enumerate(DONOR[BASES.index(own)])]
        names += [
            f"{own_number}:{donor}>{acceptor}" for donor in donors for acceptor in (*_ACCEPTORS[other], "O2'")
        ]
        names += [f"{other_number}:O2'>{acceptor}" for acceptor in (*_ACCEPTORS[own], "O2'")]
    return names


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
        self.label, self.count = np.zeros(shape, int), np.zeros(shape, np.float32)
        self.handicap = np.full(shape, np.inf, np.float32)
        #: The loosest instance of each expected bond; NaN for the others.
        self.bonds = np.full((BOND_SLOTS, *shape), np.nan, np.float32)
        for column, group in enumerate(groups):
            names = bond_names(COMBINATIONS[column])
            for place_, row in enumerate(group):
                limits = np.array([row[name] for name in QUANTITIES]).T
                self.low[:, place_, column], self.mean[:, place_, column], self.high[:, place_, column] = (
                    limits
                )
                code = labels.CODES[row["family"]]
                self.label[place_, column], self.count[place_, column] = (
                    labels.WITHOUT_NEAR[code],
                    row["count"],
                )
                self.handicap[place_, column] = 0.5 * labels.IS_NEAR[code]
                for name, loosest in row["bonds"].items():
                    self.bonds[names.index(name), place_, column] = loosest
        self.low[_GAP] = -np.inf


def measure_couples(placed: Placements) -> Couples:
    half = len(placed.own) // 2
    heights = np.abs(placed.offset[2])
    combination = _COMBINATION[placed.own_base, placed.other_base]
    level = np.tile(heights.reshape(2, half).min(axis=0) < _MAX_HEIGHT, 2)
    rows = np.flatnonzero((combination >= 0) & level & (placed.closest < _MAX_CLOSEST))
    gap = _gaps(placed, rows)
    rows, gap = rows[gap < _MAX_GAP], gap[gap < _MAX_GAP]
    back = placed.opposite(rows)
    x, y, z = placed.atoms[:, 0, rows]
    origin = OUTLINE_ATOMS[:, 0, placed.own_base[rows]]
    normal, closest = placed.rotation[2, 2, rows], placed.closest[rows]
    angle = np.arctan2(placed.rotation[1, 1, rows], placed.rotation[1, 0, rows])
    hydroxyls = np.sqrt(((placed.own_hydroxyl[:, rows] - placed.other_hydroxyl[:, rows]) ** 2).sum(axis=0))
    features = [
        gap, np.minimum(_gaps(placed, back), 4), heights[rows], heights[back], np.abs(z), np.abs(placed.atoms[2, 0, back]),
        np.abs(normal), closest, soften(gap + closest - 5), np.fmin(hydroxyls, 6),
    ]  # fmt: skip
    quantities = np.array([x - origin[0], y - origin[1], z, normal, gap, angle])
    return Couples(rows, combination[rows], quantities, np.array(features))


def _gaps(placed: Placements, rows: Ints) -> Floats:
    atoms = placed.atoms.take(rows, axis=2)
    squared = np.einsum("kan,kan->an", atoms, atoms) + UNUSED.take(placed.other_base[rows], axis=1)
    third = np.sort(squared.T, axis=1)[:, 2]
    gaps: Floats = np.where(squared <= third, np.abs(atoms[2]), np.inf).min(axis=0)
    return gaps


def measure_bonds(placed: Placements, rows: Ints) -> Floats:
    """(BOND_SLOTS, n): how far each possible hydrogen bond is from holding; negative where it holds.

    A bond holds within 4 A and above 110 degrees, or within 4.5 A from an O2', whose hydrogen turns.
    """
    both = np.concatenate([rows, placed.opposite(rows)])
    base, hydroxyl = placed.own_base[both], placed.other_hydroxyl.take(both, axis=1)[:, None]
    acceptors = place(
        placed.rotation.take(both, axis=2),
        placed.offset.take(both, axis=1),
        _ACCEPTOR_XY.take(placed.other_base[both], axis=2),
    )
    x, y, z = np.concatenate([acceptors, hydroxyl], axis=1)
    hydrogen, donor = _HYDROGEN_XY.take(base, axis=2)[:, :, None], _DONOR_XY.take(base, axis=2)[:, :, None]
    bond, dx, dy = hydrogen - donor, x - hydrogen[0], y - hydrogen[1]
    length, along, squared = np.hypot(*bond), dx * bond[0] + dy * bond[1], dx * dx + dy * dy + z * z
    with np.errstate(divide="ignore", invalid="ignore"):
        bend = 2.5 * (np.float32(np.cos(np.radians(70))) - along / (length * np.sqrt(squared)))
    from_base = np.maximum(np.sqrt(squared + 2 * along + length**2) - 4, bend).reshape(16, -1)

    own = np.concatenate([_ACCEPTOR_XY.take(base, axis=2), np.zeros((1, 3, len(both)), np.float32)])
    own = np.concatenate([own, placed.own_hydroxyl.take(both, axis=1)[:, None]], axis=1)
    from_hydroxyl = np.sqrt(((own - hydroxyl) ** 2).sum(axis=0)) - 4.5
    return np.vstack(np.hsplit(np.fmin(np.vstack([from_base, from_hydroxyl]), _NO_BOND), 2))


def wrapped(angles: Floats) -> Floats:
    """Into -pi to pi."""
    result: Floats = angles - np.float32(2 * np.pi) * np.rint(angles * np.float32(0.5 / np.pi))
    return result


def nearest_geometries(couples: Couples, known: Geometries) -> tuple[Ints, Ints, Floats]:
    """The couples that lie near some geometry, that geometry, and a rough distance to it."""
    distance = known.handicap.take(couples.combination, axis=1)
    for quantity, outside_weight, mean_weight in (
        (0, 1, 0.15),
        (1, 1, 0.15),
        (2, 0.3, 0),
        (3, 5, 0),
        (_ANGLE, 4, 0.6),
    ):
        low, mean, high = (
            limit[quantity].take(couples.combination, axis=1) for limit in (known.low, known.mean, known.high)
        )
        value = couples.quantities[quantity]
        if quantity == _ANGLE:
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
    """The family of each couple's geometry, and the features that the judge weighs."""
    at = (geometry, couples.combination[near])
    low, mean, high, loosest = (
        table[:, at[0], at[1]] for table in (known.low, known.mean, known.high, known.bonds)
    )
    values = couples.quantities[:, near]
    values[_ANGLE] = mean[_ANGLE] + wrapped(values[_ANGLE] - mean[_ANGLE])
    outside = np.maximum(values - high, low - values) * _SCALE
    worst, count, family = outside.max(axis=0), known.count[at], known.label[at]
    expected = np.isfinite(loosest)
    weakest = np.sort(np.where(expected, bonds, -_NO_BOND).T, axis=1)[:, -2:].T
    margins = [
        *outside,
        worst,
        worst * np.sqrt(count),
        distance,
        *weakest,
        np.fmax.reduce(bonds - loosest, initial=-1),
    ]
    complementary = np.array([CAN_PAIR[BASES.index(a), BASES.index(b)] for a, b in COMBINATIONS])[at[1]]
    facts = [
        np.log(count), known.handicap[at], expected.sum(axis=0), (expected & (bonds < 0)).sum(axis=0),
        complementary & (family == labels.CWW), family == labels.CODES["cSS"], family == labels.CODES["tSS"],
    ]  # fmt: skip
    spread = np.minimum(np.abs(values - mean) * _SCALE, 4)[[0, 1, _ANGLE]]
    return family, np.vstack(
        [soften(np.array(margins)), spread, couples.features[:, near], np.array(facts, np.float32)]
    )

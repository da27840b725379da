"""The IsoDiscrepancy Index (Stombaugh et al. 2009), and the substitutions that follow from it."""

import functools
import json

import numpy as np

from motifgraph._kernels.arrays import Floats, frozen
from motifgraph.alphabet import BASES
from motifgraph.data import DATA
from motifgraph.errors import InputError
from motifgraph.graph import labels

EXEMPLARS = DATA / "pair_exemplars.json"
#: A shape is these numbers. The vector to the partner's C1' and the direction of its glycosidic bond lie in
#: the plane of the first base, and then of the second. `facing` is 1 if the normals agree, and otherwise -1.
SHAPE = ("x1", "y1", "x2", "y2", "angle1", "angle2", "distance", "facing")
_IDI, _WEIGHT = (0, 1.8, 2.2, 3.1, 3.5, 7, 9), (1, 0.8, 0.13, 0.07, 0.05, 0.03, 0.01)


def shape_differences(first: Floats, second: Floats) -> Floats:
    """first - second, with angles the short way round."""
    difference = first - second
    difference[..., 4:6] = (difference[..., 4:6] + np.pi) % (2 * np.pi) - np.pi
    return difference


def idi(first: Floats, second: Floats) -> Floats:
    """The index between shapes, in angstroms. Up to 2 is isosteric, and up to 3.3 nearly so."""
    squares = shape_differences(first, second) ** 2
    turning = np.where(squares[..., 7] > 0, (2 * np.pi) ** 2, 2 * squares[..., 4:6].sum(axis=-1))
    values: Floats = np.sqrt(squares[..., 6] + squares[..., :4].sum(axis=-1) / 2 + turning)
    return values


@functools.cache
def _exemplars() -> dict[str, dict[str, list[float]]]:
    return dict(json.loads(EXEMPLARS.read_text("utf-8"))["shapes"])


@functools.cache
def idi_table(family: str) -> Floats:
    """The IsoDiscrepancy Index (Stombaugh et al. 2009) between the base combinations of one pair family.

    It says how much the backbone must move for one pair to replace another. Up to 2 is isosteric, and up to
    3.3 nearly so.

    Parameters
    ----------
    family
        A Leontis-Westhof family, such as "tHS". The first base of a pair uses the first edge named.

    Returns
    -------
    array of shape (4, 4, 4, 4)
        At [a, b, c, d], the index in angstroms between the pairs ab and cd, with bases in the order ACGU. NaN
        where a pair has no exemplar.

    Examples
    --------
    >>> a, c, g, u = range(4)
    >>> table = mg.modules.idi_table("cWW")
    >>> round(float(table[g, c, a, u]), 1), round(float(table[g, u, u, g]), 1)
    (0.2, 3.7)
    """
    if family not in labels.PAIRS:
        raise InputError(f"unknown pair family {family!r}; expected one like cWW or tHS")
    if family not in _exemplars():
        return idi_table(family[0] + family[2] + family[1]).transpose(1, 0, 3, 2)
    known = _exemplars()[family]
    shapes = np.array([[known.get(a + b, [np.nan] * len(SHAPE)) for b in BASES] for a in BASES])
    return frozen(idi(shapes[:, :, None, None], shapes), float)


@functools.cache
def substitutions(family: str) -> Floats:
    """[a, b, c, d]: the probability that pair cd stands in for the observed pair ab."""
    weights = np.interp(np.nan_to_num(idi_table(family), nan=_IDI[-1]), _IDI, _WEIGHT)
    # A pair that was observed can stand in for itself, even if it has no exemplar.
    np.fill_diagonal(weights := weights.reshape(16, 16), 1)
    return frozen((weights / weights.sum(axis=1, keepdims=True)).reshape(4, 4, 4, 4), float)

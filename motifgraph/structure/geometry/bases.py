"""Standard bases, and the frame that places one onto an observed base.

A standard base lies in z = 0 with its heavy atoms' mean at the origin and its glycosidic bond along -y.
Tables are indexed by `InteractionGraph.bases` and padded with NaN.
"""

import csv

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints, norms
from motifgraph.alphabet import BASES
from motifgraph.data import DATA
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOTS

_ROWS = list(csv.DictReader((DATA / "bases.tsv").read_text("utf-8").splitlines(), delimiter="\t"))

#: The heavy atoms of each base, in slot order.
BASE_ATOMS = {
    base: [row["atom"] for row in _ROWS if row["base"] == base and not row["bonded_to"]] for base in BASES
}
HEAVY = np.full((5, SLOTS - FIRST_BASE_SLOT, 3), np.nan)
HYDROGENS = np.full((5, 4, 3), np.nan)
#: For each hydrogen: its donor's index in HEAVY, whether that is a nitrogen, and FR3D's contact class.
DONOR = np.zeros((5, 4), int)
DONOR_IS_NITROGEN = np.zeros((5, 4), bool)
CONTACT_CLASS = np.zeros((5, 4), int)

for _code, _base in enumerate(BASES):
    _own = [row for row in _ROWS if row["base"] == _base]
    _heavy_count = len(BASE_ATOMS[_base])
    _positions = np.array([(float(row["x"]), float(row["y"]), 0) for row in _own])
    _positions -= _positions[:_heavy_count].mean(axis=0)
    HEAVY[_code, :_heavy_count] = _positions[:_heavy_count]
    for _slot, _row in enumerate(_own[_heavy_count:]):
        HYDROGENS[_code, _slot] = _positions[_heavy_count + _slot]
        DONOR[_code, _slot] = BASE_ATOMS[_base].index(_row["bonded_to"])
        DONOR_IS_NITROGEN[_code, _slot] = _row["bonded_to"].startswith("N")
        CONTACT_CLASS[_code, _slot] = int(_row["contact_class"])

_FEWEST_ATOMS = 5
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def cross(a: Floats, b: Floats) -> Floats:
    """Row by row; `np.cross` spends most of its time on axes when the arrays are short."""
    product: Floats = a[:, _NEXT] * b[:, _LAST] - a[:, _LAST] * b[:, _NEXT]
    return product


def fit_frames(bases: Ints, observed: Floats) -> tuple[Floats, Floats]:
    """Centres and least-squares frames for (n, 11, 3) base atoms. NaN where under five atoms are present.

    The centre is the image of the standard base's origin, so missing atoms do not shift it.
    """
    standard = HEAVY[bases][..., :2]
    present = (np.isfinite(observed[..., 0]) & np.isfinite(standard[..., 0]))[..., None]
    standard, observed = np.where(present, standard, 0), np.where(present, observed, 0).astype(float)
    count = present.sum(axis=1)
    count = np.where(count >= _FEWEST_ATOMS, count, np.nan)
    standard_mean, observed_mean = standard.sum(axis=1) / count, observed.sum(axis=1) / count
    covariance = np.swapaxes(standard - standard_mean[:, None] * present, 1, 2) @ observed
    # With a planar template the best rotation is the polar factor of two vectors, which has a closed form.
    u, v = covariance[:, 0], covariance[:, 1]
    with np.errstate(invalid="ignore", divide="ignore"):
        z = cross(u, v)
        z /= norms(z)[:, None]
        x = u + cross(v, z)
        x /= norms(x)[:, None]
    frames = np.stack([x, cross(z, x), z], axis=2)
    return observed_mean - np.einsum("nij,nj->ni", frames[..., :2], standard_mean), frames

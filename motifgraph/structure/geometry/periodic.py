"""Making whole the molecules that a simulation's periodic box has split. Lengths are in angstroms.

Everything here takes plain arrays. A box is a (3, 3) array with one edge vector a row, and an image is a
triple of whole numbers: an atom at x has its images at x + image @ box.
"""

import itertools
from collections import Counter
from collections.abc import Sequence

import gemmi
import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, norms, offsets, run_starts
from motifgraph.structure.geometry.neighbours import close_pairs, come_within

#: A thinner cell is a placeholder, such as the 1 A cube of NMR entries, or cannot hold a nucleotide twice.
_THINNEST_BOX = 16.0
#: Longer than a bond between residues, and shorter than a hydrogen bond.
_BOND = 1.75
#: The middles of two bonded residues lie no further apart.
_LONGEST_STEP = 13.0
#: A model with no more atoms than this in any residue is coarse-grained, and has no bonds to go by.
_MOST_BEADS = 7
_ATOM_CONTACT, _BEAD_CONTACT, _HYDROGEN_BOND = 4.0, 12.0, 3.2
#: One of each two opposite neighbours of a cell.
_HALF_SHELL = np.array([image for image in itertools.product((-1, 0, 1), repeat=3) if image > (0, 0, 0)])


def box_vectors(cell: Sequence[float]) -> Floats | None:
    """The box for a, b, c, alpha, beta and gamma (degrees), with a along x and b in the xy plane.

    None if these are no box that a molecule could be in.
    """
    if len(cell) != 6 or not all(1 < value < 1e5 for value in cell) or max(cell[3:]) >= 179:
        return None
    box: Floats = np.array(gemmi.UnitCell(*cell).orth.mat.tolist()).T
    usable = np.isfinite(box).all() and box[2, 2] > 1 and _heights(box).min() >= _THINNEST_BOX
    return box if usable else None


def _heights(box: Floats) -> Floats:
    """The distances between opposite faces."""
    return 1 / norms(np.linalg.inv(box).T)


def _nearest_images(steps: Floats, box: Floats) -> Ints:
    """The images that make steps shortest. Exact in any box for steps under half its least height."""
    images: Ints = -np.rint(steps @ np.linalg.inv(box)).astype(int)
    return images


def mend(
    positions: Floats,
    residue: Ints,
    chain: Ints,
    box: Floats,
    *,
    pairing_atoms: Bools,
    simulated: bool,
    alone: bool,
    earlier: Floats | None,
) -> Floats:
    """The (n, 3) positions with residues whole, strands joined, and strands that touch side by side.

    `residue` counts each atom's residue from 0, in the order of the strands, and `chain` labels each
    residue. Atoms move only by whole box vectors, and most stay. If none moves, `positions` is returned.

    A bond across the box proves a split. A contact does not, since crystals are held together by them. So
    unless a bond was mended, strands stay if `simulated` is false; and in a model that is `alone`, they move
    only from touching nothing to making hydrogen bonds between `pairing_atoms`.

    `earlier` has the mended positions of the frame before. Strands then start from where they lay in it.
    """
    images = _whole_residues(positions, residue, box)
    beads = np.bincount(residue).max() <= _MOST_BEADS
    if beads and not simulated:
        return positions
    shifts, joined = _joined_residues(positions + images @ box, residue, chain, box, beads)
    images += shifts[residue]
    if images.any():
        simulated, alone = True, False
    if simulated and not joined.all():
        strand = offsets(~joined)[residue]
        reach = _BEAD_CONTACT if beads else _ATOM_CONTACT
        if earlier is not None:
            images += _followed_strands(positions + images @ box, strand, box, earlier)[strand]
        images += _gathered_strands(
            positions + images @ box, strand, box, reach, pairing_atoms, alone, earlier is not None
        )[strand]
    if not images.any():
        return positions
    kinds, counts = np.unique(images, axis=0, return_counts=True)
    mended: Floats = positions + (images - kinds[counts.argmax()]) @ box
    return mended


def _middles(positions: Floats, residue: Ints) -> Floats:
    starts = np.flatnonzero(run_starts(residue))
    middles: Floats = np.add.reduceat(positions, starts) / np.bincount(residue)[:, None]
    return middles


def _whole_residues(positions: Floats, residue: Ints, box: Floats) -> Ints:
    """For each atom, the image that is next to the atom before it, if that draws its residue together."""
    images = np.zeros(positions.shape, int)
    steps = np.diff(positions, axis=0)
    torn = np.flatnonzero((norms(steps) > _THINNEST_BOX / 2) & (residue[1:] == residue[:-1]))
    images[torn + 1] = _nearest_images(steps[torn], box)
    if not images.any():
        return images
    images = images.cumsum(axis=0)
    images -= images[run_starts(residue)][residue]
    before, after = (
        np.bincount(residue, norms(points - _middles(points, residue)[residue]) ** 2)
        for points in (positions, positions + images @ box)
    )
    images[(after >= before)[residue]] = 0
    return images


def _joined_residues(
    positions: Floats, residue: Ints, chain: Ints, box: Floats, beads: bool
) -> tuple[Ints, Bools]:
    """For each residue, the image that is bonded to the one before; and whether the next is in its strand."""
    steps = np.diff(_middles(positions, residue), axis=0)
    same_chain = chain[1:] == chain[:-1]
    joined = same_chain & (norms(steps) <= _LONGEST_STEP)
    images = _nearest_images(steps, box) * same_chain[:, None]
    across = np.flatnonzero(images.any(axis=1))
    near = norms(steps[across] + images[across] @ box) <= _LONGEST_STEP
    bonded = np.zeros(len(steps), bool)
    for row in across[near].tolist():
        first, middle, last = np.searchsorted(residue, [row, row + 1, row + 2])
        image = positions[middle:last] + images[row] @ box
        bonded[row] = not joined[row] if beads else come_within(positions[first:middle], image, _BOND)
    return np.vstack([np.zeros(3, int), (images * bonded[:, None]).cumsum(axis=0)]), joined | bonded


def _followed_strands(positions: Floats, strand: Ints, box: Floats, earlier: Floats) -> Ints:
    """For each strand, the image that is nearest to where it lay earlier, as seen from the largest."""
    drifts = _middles(positions - earlier, strand)
    images = _nearest_images(drifts - drifts[np.bincount(strand).argmax()], box)
    if images.any():
        # Only now, so that reading whole frames never loads the compiler.
        from motifgraph.structure.geometry.superposition import superpose

        # A complex that has only turned as a whole also carries its strands far.
        if superpose(earlier, positions).rmsd < superpose(earlier, positions + images[strand] @ box).rmsd:
            images[:] = 0
    return images


def _gathered_strands(
    positions: Floats, strand: Ints, box: Floats, reach: float, pairing_atoms: Bools, alone: bool, stay: bool
) -> Ints:
    """An image for each strand: a spanning forest of contacts (Kruskal).

    Those with base pairs come first; then, if strands are to `stay`, those in place; then the most extensive.
    """
    images = np.zeros((strand[-1] + 1, 3), int)
    if (np.ptp(positions @ np.linalg.inv(box), axis=0) + reach / _heights(box) < 1).all():
        return images
    contacts = _contacts(positions, strand, box, reach)
    bonds = _contacts(positions[pairing_atoms], strand[pairing_atoms], box, _HYDROGEN_BOND)
    # On a tie, strands stay.
    ranked = sorted(contacts, key=lambda contact: (-contacts[contact], any(contact[2:])))
    if alone:
        in_place = [contact for contact in ranked if not any(contact[2:])]
        ranked = in_place + [contact for contact in ranked if bonds[contact] > 1]
    else:
        ranked.sort(key=lambda contact: (bonds[contact] < 2, stay and any(contact[2:])))
    group = np.arange(len(images))
    for first, second, *image in ranked:
        if group[first] != group[second]:
            moving = group == group[second]
            images[moving] += images[first] + image - images[second]
            group[moving] = group[first]
    return images


def _contacts(positions: Floats, strand: Ints, box: Floats, reach: float) -> Counter[tuple[int, ...]]:
    """How many couples of atoms are in reach, by (strand, a later strand, *the image of the later one)."""
    fractions = positions @ np.linalg.inv(box)
    home = -np.floor(fractions).astype(int)
    fractions += home
    margin = reach / _heights(box)
    inside = fractions @ box
    contacts: Counter[tuple[int, ...]] = Counter()
    for shift in (np.zeros(3, int), *_HALF_SHELL):
        rows = np.flatnonzero(((fractions + shift > -margin) & (fractions + shift < 1 + margin)).all(axis=1))
        facing = np.flatnonzero(
            ((fractions - shift > -margin) & (fractions - shift < 1 + margin)).all(axis=1)
        )
        i, j = close_pairs(inside[facing], inside[rows] + shift @ box, reach)
        i, j = facing[i], rows[j]
        # Within the cell, each couple is found both ways.
        wanted = strand[i] != strand[j] if shift.any() else strand[i] < strand[j]
        i, j = i[wanted], j[wanted]
        images = (home[j] + shift - home[i]) * np.sign(strand[j] - strand[i])[:, None]
        strands = np.sort([strand[i], strand[j]], axis=0)
        contacts.update(zip(*strands.tolist(), *images.T.tolist()))
    return contacts

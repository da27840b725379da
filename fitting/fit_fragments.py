"""Rebuild data/fragments.npz and data/contacts.npz from the bundled examples.

python -m fitting.fit_fragments
"""

import numpy as np

from motifgraph.assembly import nucleotide
from motifgraph.assembly.coarse import score
from motifgraph.assembly.fragments.fragment_library import BUNDLED, COLUMN, cut_fragments, write_fragments
from motifgraph.assembly.rigid import placed
from motifgraph.data import EXAMPLES
from motifgraph.graph import labels
from motifgraph.graph.coordinates import SLOT
from motifgraph.structure.geometry.neighbours import close_pairs

#: Contacts are counted in ribosomal RNA alone, so that other molecules are fair tests.
SHORTEST_CHAIN = 1000
BLUR, STEP = 0.7, 0.02
#: Atoms of one kind per cubic angstrom, about as in the interior of a ribosome.
BULK_DENSITY = 1 / 700
#: Densities below this many times the bulk earn next to nothing.
THRESHOLD = 2.0


def count_contacts(library):
    """For each base, the density of other bases, O2' and P around it. Helices count only for their stacks."""
    own = np.flatnonzero(library.usable & (np.bincount(library.chain)[library.chain] >= SHORTEST_CHAIN))
    frames, bases = library.frames, np.minimum(library.bases, 3)
    centres = placed(frames, nucleotide.BASE_CENTRE[bases, None])[:, 0]
    atoms = placed(frames, library.backbones)
    counts = np.zeros((4, score.GRIDS, *(2 * half for half in score.GRID)))
    for chain in np.unique(library.chain[own]):
        members = own[library.chain[own] == chain]
        i, j = (members[side] for side in close_pairs(centres[members], centres[members], 16.0))
        # A secondary structure names its canonical pairs, so no others are to be encouraged.
        partner = np.where(library.paired, library.neighbours[:, COLUMN[labels.CWW]], -9)
        keep = (i != j) & (partner[i] != j)
        i, j = i[keep], j[keep]
        in_helix = library.paired[i] & library.paired[j] & (np.minimum(abs(partner[i] - j), abs(i - j)) <= 2)
        cosine = (frames[i, :, 2] * frames[j, :, 2]).sum(axis=1)
        turn = np.where(cosine > score.ALIGNED, 0, np.where(cosine < -score.ALIGNED, 1, 2))
        apart = (abs(i - j) > 1) & ~in_helix
        for grid, points, weight in (
            (3 * bases[j] + turn, centres[j], np.where(in_helix, 0.3, 1.0)),
            (np.full(len(i), score.HYDROXYL_GRID), atoms[j, SLOT["O2'"]], apart * 1.0),
            (np.full(len(i), score.PHOSPHATE_GRID), atoms[j, SLOT["P"]], apart * 1.0),
        ):
            cells = np.floor(
                np.einsum("nij,ni->nj", frames[i, :, :3], points - centres[i]) + score.GRID
            ).astype(int)
            inside = ((cells >= 0) & (cells < counts.shape[2:])).all(axis=1)
            np.add.at(counts, (bases[i][inside], grid[inside], *cells[inside].T), weight[inside])
    return counts / np.bincount(bases[own])[:, None, None, None, None], np.bincount(bases[own]) / len(own)


def log_odds(density, composition):
    for axis in (2, 3, 4):
        cells = np.arange(density.shape[axis])
        kernel = np.exp(-0.5 * ((cells[:, None] - cells) / BLUR) ** 2) / (BLUR * np.sqrt(2 * np.pi))
        density = np.moveaxis(np.moveaxis(density, axis, -1) @ kernel, -1, axis)
    cap = (1 - score.ALIGNED) / 2
    shares = np.append(np.outer(composition, [cap, cap, 1 - 2 * cap]), [1, 1])
    odds = density / (BULK_DENSITY * shares[:, None, None, None])
    return 0.5 * np.log1p((odds / THRESHOLD) ** 2)


def main():
    library = cut_fragments(EXAMPLES, threads=1)
    write_fragments(library, BUNDLED)
    grids = np.round(log_odds(*count_contacts(library)) / STEP).clip(0, 255).astype(np.uint8)
    np.savez_compressed(score.CONTACTS, allow_pickle=False, version=1, step=STEP, grids=grids)
    print(library)


if __name__ == "__main__":
    main()

"""Whether a model's cell is a simulation's box, and its residues once that box is undone."""

from dataclasses import replace

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph.structure.geometry.periodic import box_vectors, mend
from motifgraph.structure.reading.atoms import ResidueTable
from motifgraph.structure.reading.provenance import Provenance

#: Cubic angstroms for each nucleotide. Crystals of RNA have about 800, and a box is mostly water.
_LEAST_ROOM_IN_A_BOX = 2000
#: In angstroms along one axis: further than from any atom of a nucleotide to the next.
_LEAP = 18.0


def made_whole(
    table: ResidueTable, provenance: Provenance, in_ensemble: bool, earlier: ResidueTable | None
) -> tuple[ResidueTable, list[int]]:
    """The table with its molecules whole, and the residues that this moved. `earlier` is the last frame."""
    if not provenance.may_be_simulated and not _leaps(table).size:
        return table, []
    box = box_vectors(provenance.cell)
    if box is None:
        return table, []
    roomy = np.linalg.det(box) >= _LEAST_ROOM_IN_A_BOX * len(table.name)
    follows = earlier is not None and np.array_equal(earlier.atom_name, table.atom_name)
    # A lone model without a header may yet be cut from a crystal, so it takes base pairs to move a strand.
    positions = mend(
        table.position,
        table.residue,
        table.part,
        box,
        simulated=provenance.may_be_simulated and (roomy or in_ensemble),
        pairing_atoms=table.pairing_atoms(),
        alone=not in_ensemble,
        earlier=earlier.position if earlier and follows else None,
    )
    if positions is table.position:
        return table, []
    moved = np.unique(table.residue[(positions != table.position).any(axis=1)])
    return replace(table, position=positions), moved.tolist()


def torn_residues(table: ResidueTable) -> list[int]:
    """Those whose atoms lie on opposite sides of a box that is unknown, or was turned by fitting."""
    leaps = _leaps(table)
    return sorted({before for before, after in leaps.tolist() if before == after})


def _leaps(table: ResidueTable) -> Ints:
    """The residues, (k, 2), of successive atoms of one chain that lie far apart."""
    coordinates = table.position.ravel()
    atoms = np.flatnonzero(np.abs(coordinates[3:] - coordinates[:-3]) > _LEAP) // 3
    residues = table.residue[atoms[:, None] + (0, 1)]
    leaps: Ints = residues[table.part[residues[:, 0]] == table.part[residues[:, 1]]]
    return leaps

"""Coordinates and base frames, one row per nucleotide."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from motifgraph._kernels.arrays import Array, Floats, Ints, frozen

BACKBONE_ATOMS = ("P", "OP1", "OP2", "O5'", "C5'", "C4'", "O4'", "C3'", "O3'", "C2'", "O2'", "C1'")
SLOT = {name: slot for slot, name in enumerate(BACKBONE_ATOMS)}
#: The base atoms follow, in the order of the parent base's template, the glycosidic atom first.
FIRST_BASE_SLOT = len(BACKBONE_ATOMS)
SLOTS = FIRST_BASE_SLOT + 11

_DTYPES = {
    "atoms": np.float32,
    "atom_names": "S4",
    "centres": float,
    "frames": float,
    "b_factors": np.float32,
}


@dataclass(frozen=True, eq=False)
class Geometry:
    """Positions are in angstroms. Whatever is absent is NaN."""

    #: (n, SLOTS, 3)
    atoms: Floats
    #: (n, SLOTS). In a modified base these differ from the parent's names.
    atom_names: Array
    #: (n, 3): the mean of the base's heavy atoms.
    centres: Floats
    #: (n, 3, 3): observed base = centre + frame @ standard base.
    frames: Floats
    #: (n,): the mean over the residue. Predicted models keep pLDDT here.
    b_factors: Floats

    def __post_init__(self) -> None:
        for name, dtype in _DTYPES.items():
            object.__setattr__(self, name, frozen(getattr(self, name), dtype))

    def columns(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def take(self, rows: Ints | slice) -> "Geometry":
        return Geometry(**{name: column[rows] for name, column in self.columns().items()})

    def moved(self, rotation: Floats, translation: Floats) -> "Geometry":
        """After x -> rotation @ x + translation."""
        atoms, centres = self.atoms @ rotation.T + translation, self.centres @ rotation.T + translation
        return Geometry(atoms, self.atom_names, centres, rotation @ self.frames, self.b_factors)

    @staticmethod
    def concatenate(parts: Sequence["Geometry"]) -> "Geometry":
        return Geometry(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in _DTYPES})

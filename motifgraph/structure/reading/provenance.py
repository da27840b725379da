"""What a file's header says of where its coordinates come from: the experiment, and the cell or box."""

import re
from typing import NamedTuple

import gemmi

_CELL_TAGS = ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma")
_CRYST1_COLUMNS = ((6, 15), (15, 24), (24, 33), (33, 40), (40, 47), (47, 54))


class Provenance(NamedTuple):
    #: The experiment, in capitals, such as X-RAY DIFFRACTION. Empty if none is stated.
    method: str = ""
    #: a, b and c in angstroms, then alpha, beta and gamma in degrees. Empty, or NaN, if not stated.
    cell: tuple[float, ...] = ()
    space_group: str = ""

    @property
    def is_nmr(self) -> bool:
        return "NMR" in self.method

    @property
    def is_from_density(self) -> bool:
        """Built into the map of a crystal, a fibre or a microscope."""
        return bool(re.search("DIFFRACTION|ELECTRON", self.method))

    @property
    def may_be_simulated(self) -> bool:
        """Simulation programs write their box as a cell without symmetry, and name no experiment."""
        return not (self.is_nmr or self.is_from_density) and self.space_group.replace(" ", "") in ("", "P1")


def pdb_provenance(text: bytes, earlier: Provenance) -> Provenance:
    """`earlier`, updated by these records. A trajectory may give each frame a box of its own."""
    if method := _last_record(text, b"EXPDTA"):
        earlier = earlier._replace(method=method[10:].strip().upper())
    if cell := _last_record(text, b"CRYST1"):
        numbers = tuple(gemmi.cif.as_number(cell[start:stop].strip()) for start, stop in _CRYST1_COLUMNS)
        earlier = earlier._replace(cell=numbers, space_group=cell[55:66].strip())
    return earlier


def _last_record(text: bytes, name: bytes) -> str:
    start = text.rfind(b"\n" + name) + 1
    return text[start : start + 80].partition(b"\n")[0].decode("ascii", "replace") if start else ""


def mmcif_provenance(block: gemmi.cif.Block) -> Provenance:
    def text(tag: str) -> str:
        try:
            return " ".join(map(gemmi.cif.as_string, block.find_values(tag)))
        except UnicodeDecodeError:
            return ""

    cell = tuple(gemmi.cif.as_number(text(f"_cell.{tag}")) for tag in _CELL_TAGS)
    return Provenance(text("_exptl.method").upper(), cell, text("_symmetry.space_group_name_H-M"))


def structure_provenance(structure: gemmi.Structure) -> Provenance:
    method = dict(structure.info).get("_exptl.method", "")
    return Provenance(method.upper(), structure.cell.parameters, structure.spacegroup_hm)

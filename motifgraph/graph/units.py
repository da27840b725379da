"""Unit ids: the one way to name a nucleotide."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from motifgraph.errors import InputError
from motifgraph.graph.entry_names import entry_name

_UNSAFE = re.compile(r"[^\w.+-]|^[+-]")
#: The standard residues and the commonest modified ones, by their wwPDB names.
_RESIDUES = {
    "A": "A DA 1MA 2MA 6MZ 6IA 12A A23 A2M AET MA6 MIA T6A ATP ADP AMP APN",
    "C": "C DC 4AC 4OC 5CM 5IC 5MC 6FC CBR CBV CCC M4C OMC CPN",
    "G": "G DG I DI 1MG 2MG 7MG G7M M2G OMG QUO YG YYG GTP GDP GPN",
    "U": "U DU 2MU 3TD 4SU 5BU 5MU 70U BRU CM0 H2U IU OMU PSU SUR UR3",
    "T": "T DT TPN",
}
_PARENTS = {residue: base for base, residues in _RESIDUES.items() for residue in residues.split()}


class UnitId(NamedTuple):
    """The name of a nucleotide, as in FR3D and the RNA 3D Hub.

    `str` gives `entry|model|chain|residue|number|atom|alt|insertion|symmetry`, without empty fields at the
    end.

    Attributes
    ----------
    entry
        The PDB id, or else the file's name.
    model
        Its number, from 1.
    chain, number, insertion
        The author's chain, residue number and insertion code.
    residue
        Like G or PSU.
    alt
        The conformer, if there are several.
    symmetry
        The operator of a symmetry copy, like 2_555; empty for the deposited one.

    Examples
    --------
    >>> unit = mg.UnitId.parse("1EHZ|1|A|PSU|55")
    >>> str(unit), unit.residue, unit.number
    ('1EHZ|1|A|PSU|55', 'PSU', 55)
    """

    entry: str
    model: int
    chain: str
    residue: str
    number: int
    alt: str = ""
    insertion: str = ""
    symmetry: str = ""

    def __str__(self) -> str:
        return "{}|{}|{}|{}|{}||{}|{}|{}".format(*self).rstrip("|")

    @classmethod
    def parse(cls, text: str) -> "UnitId":
        """The unit id in a text. An atom's name is dropped."""
        fields = [field.strip() for field in text.split("|")]
        try:
            entry, model, chain, residue, number, _, alt, insertion, symmetry = fields + [""] * (
                9 - len(fields)
            )
            symmetry = "" if symmetry == "1_555" else symmetry
            return cls(entry_name(entry), int(model), chain, residue, int(number), alt, insertion, symmetry)
        except ValueError:
            raise InputError(f"{text!r} is not a unit id such as 1EHZ|1|A|G|18") from None

    def safe(self) -> "UnitId":
        """With `_` for each character that could break a list or a table, or start a spreadsheet formula."""
        entry, model, chain, residue, number, *rest = self
        entry, chain, residue, *rest = map(safe_field, (entry, chain, residue, *rest))
        return UnitId(entry, model, chain, residue, number, *rest)

    def precedes(self, other: "UnitId") -> bool:
        """The numbering leaves no gap from this nucleotide to the other."""
        return self.molecule == other.molecule and other.number - self.number in (0, 1)

    @property
    def molecule(self) -> tuple[str, int, str, str]:
        """What the nucleotides of one physical chain have in common."""
        return self.entry, self.model, self.chain, self.symmetry

    @property
    def chain_label(self) -> str:
        """The chain as selections and written files name it: A, or A-2_555 for a symmetry copy."""
        return f"{self.chain}-{self.symmetry}" if self.symmetry else self.chain

    @property
    def position(self) -> tuple[str, int, str, str]:
        """The place in the model, whichever residue or conformer fills it."""
        return self.chain, self.number, self.insertion, self.symmetry


#: `str`, for results that name each nucleotide many times.
format_unit = lru_cache(1 << 17)(UnitId.__str__)


def format_units(units: Iterable[UnitId]) -> str:
    return ",".join(map(format_unit, units))


def parent_base(residue: str) -> str:
    """A, C, G, U, T or N for a residue name, where no atoms tell it. Inosine counts as G."""
    return _PARENTS.get(residue.upper(), "N")


@lru_cache(maxsize=1024)
def safe_field(text: str) -> str:
    """A name that cannot break a unit id, a list of them or a table, nor start a spreadsheet formula."""
    return _UNSAFE.sub("_", text)

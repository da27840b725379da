"""Unit ids: the one way to name a nucleotide."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from motifgraph.errors import InputError

_UNSAFE = re.compile(r"[^\w.+-]|^[+-]")


class UnitId(NamedTuple):
    """`entry|model|chain|residue|number|atom|alt|insertion|symmetry`, with author chain and number."""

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
        fields = [field.strip() for field in text.split("|")]
        try:
            entry, model, chain, residue, number, _, alt, insertion, symmetry = fields + [""] * (
                9 - len(fields)
            )
            symmetry = "" if symmetry == "1_555" else symmetry
            return cls(entry, int(model), chain, residue, int(number), alt, insertion, symmetry)
        except ValueError:
            raise InputError(f"{text!r} is not a unit id such as 1EHZ|1|A|G|18") from None

    def safe(self) -> "UnitId":
        """With every name made a `safe_field`."""
        entry, model, chain, residue, number, *rest = self
        entry, chain, residue, *rest = map(safe_field, (entry, chain, residue, *rest))
        return UnitId(entry, model, chain, residue, number, *rest)

    @property
    def molecule(self) -> tuple[str, int, str, str]:
        """What the nucleotides of one physical chain have in common."""
        return self.entry, self.model, self.chain, self.symmetry

    @property
    def position(self) -> tuple[str, int, str, str]:
        """The place in the model, whichever residue or conformer fills it."""
        return self.chain, self.number, self.insertion, self.symmetry


def format_units(units: Iterable[UnitId]) -> str:
    return ",".join(map(str, units))


@lru_cache(maxsize=1024)
def parent_base(residue: str) -> str:
    """A, C, G, U, T or N for a residue name, where no atoms tell it. Inosine counts as G."""
    name = residue.upper()
    if len(name) > 1 and name.isascii():
        import gemmi

        known = gemmi.find_tabulated_residue(name)
        name = known.one_letter_code.upper() if known and known.is_nucleic_acid() else "N"
    return {"A": "A", "C": "C", "G": "G", "U": "U", "T": "T", "I": "G"}.get(name, "N")


@lru_cache(maxsize=1024)
def safe_field(text: str) -> str:
    """A name that cannot break a unit id, a list of them or a table, nor start a spreadsheet formula."""
    return _UNSAFE.sub("_", text)

"""A multiple alignment with its annotation."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints
from motifgraph._runtime.text import quoted
from motifgraph.errors import InputError
from motifgraph.graph.formats.dot_bracket import parse_brackets

GAPS = "-._~"
PSEUDOKNOT = re.compile("[A-Za-z]")
_UNGAP = str.maketrans("", "", GAPS)


@dataclass(frozen=True)
class Alignment:
    """A multiple alignment with its annotation.

    `len` gives the number of rows; rows and columns count from 0.

    Parameters
    ----------
    names
        A different one for each row.
    rows
        Of equal length, as they were written: IUPAC letters in either case, and any of `-._~` for a gap.
    columns
        Stockholm's `#=GC` lines by tag, such as SS_cons and RF.
    features
        `#=GF` lines, such as ID and AC. Those with one tag are joined by line breaks.
    residues
        `#=GR` lines, such as PP, by row name and then tag.
    row_features
        `#=GS` lines, such as DE, by row name and then tag.
    name
        The ID, or else the stem of the file.

    Examples
    --------
    >>> from motifgraph.alignments import Alignment
    >>> alignment = Alignment(("a", "b"), ("GCAAAGC", "GCA-AGC"), {"SS_cons": "<<...>>"})
    >>> alignment.sequences, alignment.partner().tolist()
    (('GCAAAGC', 'GCAAGC'), [6, 5, -1, -1, -1, 1, 0])
    """

    names: tuple[str, ...]
    rows: tuple[str, ...]
    columns: Mapping[str, str] = field(default_factory=dict)
    features: Mapping[str, str] = field(default_factory=dict)
    residues: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    row_features: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    name: str = field(default="alignment", compare=False)

    def __post_init__(self) -> None:
        if not self.rows or len(self.names) != len(self.rows):
            raise InputError("an alignment needs at least one row, and a name for each")
        if len(set(self.names)) < len(self.names):
            raise InputError(f"two rows are named {quoted(Counter(self.names).most_common(1)[0][0])}")
        for name, text in [*zip(self.names, self.rows), *self.columns.items()]:
            if len(text) != self.width:
                raise InputError(f"{quoted(name)} has {len(text)} columns, but the first row {self.width}")

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Alignment {self.name}: {len(self)} rows, {self.width} columns>"

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.rows[0])

    @property
    def structure(self) -> str | None:
        """SS_cons, in WUSS notation."""
        return self.columns.get("SS_cons")

    def partner(self, pseudoknots: bool = False) -> Ints:
        """Each column's partner in SS_cons, or -1. Letters (`Aa`) count only with `pseudoknots`."""
        structure = self.structure or "." * self.width
        return np.array(parse_brackets(structure if pseudoknots else PSEUDOKNOT.sub(".", structure)), int)

    @cached_property
    def sequences(self) -> tuple[str, ...]:
        """The rows without gaps, in upper case."""
        return tuple(row.translate(_UNGAP).upper() for row in self.rows)

    @cached_property
    def letters(self) -> Ints:
        """[row, column]: the ASCII code of each symbol."""
        return np.frombuffer("".join(self.rows).encode("ascii"), np.uint8).reshape(len(self), self.width)

    @cached_property
    def occupied(self) -> Bools:
        """[row, column]: a residue, not a gap."""
        return np.isin(self.letters, list(GAPS.encode()), invert=True)

    def select(self, rows: Iterable[int]) -> "Alignment":
        """Some of the rows, with every column."""
        chosen = list(rows)
        names = tuple(self.names[row] for row in chosen)
        residues = {name: self.residues[name] for name in names if name in self.residues}
        notes = {name: self.row_features[name] for name in names if name in self.row_features}
        texts = tuple(self.rows[row] for row in chosen)
        return Alignment(names, texts, self.columns, self.features, residues, notes, self.name)

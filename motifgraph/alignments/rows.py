"""The rows of an alignment while it is read, and the checks that every format shares."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from motifgraph._runtime.text import line_error, quoted

CLUSTAL = re.compile(r"CLUSTAL[WXO]?\b|(?:MUSCLE|PROBCONS|MSAPROBS|Kalign) .*alignment")
Lines: TypeAlias = list[tuple[int, str]]

_STRAY = re.compile(r"[^ACGUTRYMKSWHBVDNXIacgutrymkswhbvdnxi._~-]")


@dataclass
class AlignmentRow:
    """A row or annotation, gathered from its pieces."""

    label: str
    pieces: Lines = field(default_factory=list)

    def text(self) -> str:
        return "".join(piece for _, piece in self.pieces)

    def check_letters(self) -> None:
        for number, piece in self.pieces:
            if stray := _STRAY.search(piece):
                raise line_error(number, f"{stray[0]!r} in {self.label} is neither a nucleotide nor a gap")


def check_widths(rows: list[AlignmentRow], annotations: Iterable[AlignmentRow] = ()) -> None:
    """Blame the row that differs from most others, at the first of its lines that does."""
    widths = [len(row.text()) for row in rows]
    usual = Counter(widths).most_common(1)[0][0]
    model = rows[widths.index(usual)]
    if not usual:
        raise line_error(model.pieces[0][0], f"{model.label} is empty")
    for row in (*rows, *annotations):
        if (width := len(row.text())) != usual:
            differing = (
                at for (at, own), (_, other) in zip(row.pieces, model.pieces) if len(own) != len(other)
            )
            cause = f"{row.label} has {width} columns, but {model.label} has {usual}"
            raise line_error(next(differing, row.pieces[-1][0]), f"{cause}; aligned rows are equally long")


def name_clash(name: str, line: int, earlier: int) -> Exception:
    return line_error(
        line, f"the name {quoted(name)} is also on line {earlier}; rows that differ need their own"
    )


def note_copies(labels: Sequence[str]) -> None:
    if labels:
        more = f" and {len(labels) - 1} more" if labels[1:] else ""
        logging.getLogger(__name__).warning("identical rows named %s%s count once", labels[0], more)


def distinct_rows(named: Iterable[tuple[str, Lines]]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names and the checked texts of rows, given their pieces. Identical rows of one name count once."""
    rows: dict[str, AlignmentRow] = {}
    copies: dict[str, None] = {}
    for name, pieces in named:
        row = AlignmentRow(quoted(name), pieces)
        if (first := rows.setdefault(name, row)) is not row:
            if first.text() != row.text():
                raise name_clash(name, row.pieces[0][0], first.pieces[0][0])
            copies[row.label] = None
        row.check_letters()
    check_widths(list(rows.values()))
    note_copies(list(copies))
    return tuple(rows), tuple(row.text() for row in rows.values())

"""Text without FASTA's headers: a table, a sequence on each line, or names on lines of their own."""

import csv
import io
import logging
from collections.abc import Iterator
from dataclasses import dataclass

from motifgraph.errors import InputError
from motifgraph.sequences.records import ENERGY, Entry, is_structure, is_word
from motifgraph.sequences.tables import (
    SHORTEST,
    is_damaged,
    is_sequence,
    is_sequence_title,
    named_entry,
    table_entries,
)

_USUAL_WIDTHS = (50, 60, 70, 80, 100, 120)
#: Databases print bases in blocks of this many.
_BLOCK = 10
_PADDING = ' \t\xa0,;"'
_AMBIGUOUS = "its lines could be one wrapped sequence or several; put a '>name' line before each"


@dataclass(slots=True)
class _Line:
    name: str = ""
    sequence: str = ""
    structure: str = ""


def bare_entries(text: str) -> Iterator[Entry]:
    lines = [line for line in (raw.strip(_PADDING) for raw in text.split("\n")) if line]
    # A structure may have commas, and a tab before its energy.
    plain = "\n".join(line for line in lines if not is_structure(line))
    if delimiter := next((symbol for symbol in "\t;," if symbol in plain), None):
        yield from table_entries(_cells(text, delimiter))
        return
    parsed: list[_Line] = []
    for line in lines:
        if parsed and parsed[-1].sequence and is_structure(line):
            parsed[-1].structure += line + "\n"
        else:
            parsed.append(_parse_line(line))
    if parsed[1:] and not any(line.sequence for line in parsed):
        raise InputError("not FASTA: no line starts with '>', and none holds a sequence")
    if parsed[1:] and not parsed[0].sequence:
        parsed = _under_names(parsed)
    elif _is_wrapped(parsed):
        raise InputError(_AMBIGUOUS)
    for number, each in enumerate(parsed, 1):
        name, sequence = (each.name, each.sequence) if each.sequence else ("", each.name)
        yield named_entry(name, number if parsed[1:] else "", sequence, each.structure)


def _cells(text: str, delimiter: str) -> list[list[str]]:
    # Without quotes there is no need for csv, which limits the length of a cell.
    rows = (
        csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        if '"' in text
        else (line.split(delimiter) for line in text.split("\n"))
    )
    try:
        return [cells for row in rows if any(cells := [" ".join(cell.split()) for cell in row])]
    except csv.Error as error:
        raise InputError(f"not a readable table: {error}") from None


def _parse_line(line: str) -> _Line:
    words = ENERGY.sub("", line).split() or [line]
    if len(words) == 1:
        return _Line(sequence=line) if is_sequence(line) or is_damaged(line) else _Line(line)
    structure = words.pop() if len(words[-1]) >= SHORTEST and is_structure(words[-1]) else ""
    marks = [is_sequence(word) or is_damaged(word) for word in words]
    in_blocks = all(len(word) == _BLOCK for word in words[1:-1]) and len(words[-1]) <= _BLOCK
    last_is_a_block = in_blocks and len(words[0]) == _BLOCK and is_word(words[-1]) and words[-1].isupper()
    if all(marks[:-1]) and (marks[-1] or last_is_a_block):
        return _Line("", "".join(words), structure)
    long = [at for at, word in enumerate(words) if marks[at] and len(word) >= SHORTEST]
    if not long:
        return _Line(line)
    if len(words) > 2 and in_blocks and all(marks[1:]) and not words[0].isdecimal():
        return _Line(words[0], "".join(words[1:]), structure)
    at = long[0]
    if long[1:] or any(marks[at + 1 : at + 2]) or (at == 0 and len(words) > 2 and any(marks[1:])):
        raise InputError(f"cannot tell the name from the sequence in {line[:60]!r}; put a tab between them")
    return _Line(" ".join(words[:at] or words[1:]), words[at], structure)


def _is_filled(lines: list[_Line]) -> bool:
    """Several lines of one width, but for a shorter last one, as wrapping leaves them."""
    if len(lines) < 2 or any(line.name or "*" in line.sequence for line in lines):
        return False
    width = len(lines[0].sequence)
    full = all(len(line.sequence) == width and not line.structure for line in lines[:-1])
    return full and len(lines[-1].sequence) <= width


def _is_wrapped(lines: list[_Line]) -> bool:
    if not _is_filled(lines):
        return False
    width = len(lines[0].sequence)
    return width in _USUAL_WIDTHS or (len(lines) > 2 and len(lines[-1].sequence) < width)


def _under_names(lines: list[_Line]) -> list[_Line]:
    """The first line holds no sequence: it is a heading, or the first of the names."""
    starts = [at for at, line in enumerate(lines) if not line.sequence]
    heading, rest = lines[0].name, lines[1:]
    if heading.lower() in ("seq", "sequence", "sequences") and rest[0].sequence:
        return rest
    is_named = bool(rest[0].name and rest[0].sequence)
    if is_named or (not starts[1:] and rest[1:] and not _is_filled(rest)):
        if not is_sequence_title(heading):
            logging.getLogger(__name__).warning("the line %r is taken for a heading", heading[:60])
        return rest
    named = []
    for start, stop in zip(starts, [*starts[1:], len(lines)]):
        name, own = lines[start].name, lines[start + 1 : stop]
        if not own or own[0].name:
            raise InputError(f"not FASTA: no line starts with '>', and no sequence follows {name[:60]!r}")
        # Under the only name, reads of one length may as well be a list.
        if own[1:] and not (_is_wrapped(own) if starts[1:] or own[-1].structure else _ends_short(own)):
            raise InputError(_AMBIGUOUS)
        named.append(_Line(name, "".join(line.sequence for line in own), own[-1].structure))
    return named


def _ends_short(lines: list[_Line]) -> bool:
    width = len(lines[0].sequence)
    return _is_filled(lines) and width in _USUAL_WIDTHS and len(lines[-1].sequence) < width

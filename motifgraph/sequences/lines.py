"""Text without FASTA's headers: a table, a sequence on each line, or names on lines of their own."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass

from motifgraph.errors import InputError
from motifgraph.sequences.records import COMMENT, ENERGY, LITERAL_ID, Entry, are_bases, is_structure, is_word
from motifgraph.sequences.sequence_tables import (
    ROWS_SAMPLED,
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
_RUN_OF_BASES = re.compile("[ACGUT]{4}", re.IGNORECASE)
_AMBIGUOUS = "its lines could be one wrapped sequence or several; put a '>name' line before each"


@dataclass(slots=True)
class _Line:
    name: str = ""
    sequence: str = ""
    structure: str = ""


def bare_entries(text: str) -> Iterator[Entry]:
    raw = COMMENT.sub("", text).split("\n")
    lines = [line for each in raw if (line := each.strip(_PADDING))]
    if are_bases("".join(lines)):
        if _is_wrapped(lines):
            raise InputError(_AMBIGUOUS)
        numbers = range(1, len(lines) + 1) if len(lines) > 1 else [""]
        yield from ((f"{LITERAL_ID}{number}", False, line.encode()) for number, line in zip(numbers, lines))
        return
    if delimiter := _delimiter(lines):
        # Where semicolons part the cells, one that starts a line leaves a cell empty.
        content = re.sub(r"(?m)^[ \t]*#.*", "", text) if delimiter == ";" else "\n".join(raw)
        yield from table_entries(_cells(content, delimiter))
        return
    parsed: list[_Line] = []
    for line in lines:
        if are_bases(line):
            parsed.append(_Line(sequence=line))
        elif parsed and parsed[-1].sequence and is_structure(line):
            parsed[-1].structure += line + "\n"
        else:
            parsed.append(_parse_line(line))
    if len(parsed) > 1 and not any(line.sequence for line in parsed):
        raise InputError("not FASTA: no line starts with '>', and none holds a sequence")
    if len(parsed) > 1 and not parsed[0].sequence:
        parsed = _under_names(parsed)
    elif _is_wrapped(_bare(parsed)):
        raise InputError(_AMBIGUOUS)
    for number, each in enumerate(parsed, 1):
        name, sequence = (each.name, each.sequence) if each.sequence else ("", each.name)
        yield named_entry(name, number if len(parsed) > 1 else "", sequence, each.structure)


def _delimiter(lines: list[str]) -> str:
    """The one that most lines with bases have, if a good part of them do."""
    sample = [line for line in lines[:ROWS_SAMPLED] if not is_structure(line)]
    sample = [line for line in sample if _RUN_OF_BASES.search(line)] or sample
    counts = {symbol: sum(symbol in line for line in sample) for symbol in "\t;,"}
    best = max(counts, key=counts.__getitem__)
    return best if 3 * counts[best] >= max(len(sample), 1) else ""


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
        # A name such as cat is spelled in bases.
        if len(words) == 2 and 2 * len(words[0]) <= len(words[1]) > _BLOCK:
            raise _unclear(line)
        return _Line("", "".join(words), structure)
    long = [at for at, word in enumerate(words) if marks[at] and len(word) >= SHORTEST]
    if not long:
        return _Line(line)
    if len(words) > 2 and in_blocks and all(marks[1:]) and not words[0].isdecimal():
        return _Line(words[0], "".join(words[1:]), structure)
    at = long[0]
    if long[1:] or any(marks[at + 1 : at + 2]) or (at == 0 and len(words) > 2 and any(marks[1:])):
        raise _unclear(line)
    return _Line(" ".join(words[:at] or words[1:]).rstrip(":"), words[at], structure)


def _unclear(line: str) -> InputError:
    return InputError(f"cannot tell the name from the sequence in {line[:60]!r}; put a tab between them")


def _bare(lines: list[_Line]) -> list[str]:
    """Their letters, unless names, structures or the * of loops show where each sequence ends."""
    apart = any(line.name or "*" in line.sequence for line in lines) or any(e.structure for e in lines[:-1])
    return [] if apart else [line.sequence for line in lines]


def _is_filled(lines: list[str]) -> bool:
    """Several lines of one width, but for a shorter last one, as wrapping leaves them."""
    full = len(lines) > 1 and all(len(line) == len(lines[0]) for line in lines[:-1])
    return full and len(lines[-1]) <= len(lines[0])


def _is_wrapped(lines: list[str]) -> bool:
    if not _is_filled(lines):
        return False
    return len(lines[0]) in _USUAL_WIDTHS or (len(lines) > 2 and len(lines[-1]) < len(lines[0]))


def _under_names(lines: list[_Line]) -> list[_Line]:
    """The first line holds no sequence: it is a heading, or the first of the names."""
    starts = [at for at, line in enumerate(lines) if not line.sequence]
    heading, rest = lines[0].name, lines[1:]
    if heading.lower() in ("seq", "sequence", "sequences") and rest[0].sequence:
        return rest
    is_named = bool(rest[0].name and rest[0].sequence)
    is_phrase = " " in heading or is_sequence_title(heading)
    if is_named or (is_phrase and len(starts) == 1 < len(rest) and not _is_filled(_bare(rest))):
        if not is_sequence_title(heading):
            logging.getLogger(__name__).warning("the line %r is taken for a heading", heading[:60])
        return rest
    named = []
    for start, stop in zip(starts, [*starts[1:], len(lines)]):
        name, own = lines[start].name, lines[start + 1 : stop]
        if not own or own[0].name:
            raise InputError(f"not FASTA: no line starts with '>', and no sequence follows {name[:60]!r}")
        pieces = _bare(own)
        # Under the only name, reads of one length may as well be a list.
        if own[1:] and not (_is_wrapped(pieces) and (len(starts) > 1 or len(pieces[-1]) < len(pieces[0]))):
            raise InputError(_AMBIGUOUS)
        named.append(_Line(name, "".join(line.sequence for line in own), own[-1].structure))
    return named

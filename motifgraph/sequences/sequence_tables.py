"""Tables of names and sequences, with or without a header, in any order of columns."""

import logging
import re
from collections.abc import Iterator, Sequence

from motifgraph.alphabet import IUPAC_LETTERS
from motifgraph.errors import InputError
from motifgraph.sequences.records import LITERAL_ID, Entry, is_structure, is_word, name_error, typed_body

#: Shorter cells, such as a column of residues, do not make a table one of sequences.
SHORTEST = 4
_STRANDS = re.compile(f"[{IUPAC_LETTERS}T&+*]+", re.IGNORECASE)
_SEQUENCE_TITLE = re.compile(r"(.*[\W_])?(seq|sequences?|rna|dna|bases)([\W_].*)?", re.IGNORECASE)
_NAME_TITLE = re.compile(r"(.*[\W_])?(id|name)|gene|query|accession|label", re.IGNORECASE)
_MISSING = re.compile(r"|n/?a|nan|null|none|[-?]|#n/a", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[0-9.,]*")
ROWS_SAMPLED = 200


def is_sequence(text: str) -> bool:
    """IUPAC letters, perhaps in blocks or in strands, that spell no name."""
    words = text.split()
    if not _STRANDS.fullmatch("".join(words)) or not text.strip("&+* "):
        return False
    return not is_word(words[0])


def is_damaged(text: str) -> bool:
    """Mostly bases, so a sequence with a slip or with gaps sooner than a name."""
    letters = re.sub(r"[-.~&+*\s]", "", text.upper())
    share = sum(map(letters.count, "ACGUT")) / max(len(letters), 1)
    return share >= 0.75 and len(letters) >= (SHORTEST if letters.isalpha() else 12) and not is_word(text)


def is_sequence_title(text: str) -> bool:
    return bool(_SEQUENCE_TITLE.fullmatch(text))


def named_entry(name: str, number: int | str, sequence: str, structure: str = "") -> Entry:
    """`number` is for the id that is made up if there is no name."""
    body = name_error(sequence) if is_word(sequence) else typed_body(sequence, structure)
    return "_".join(name.split()) or f"{LITERAL_ID}{number}", bool(name), body


def table_entries(rows: Sequence[Sequence[str]], header: Sequence[str] | None = None) -> Iterator[Entry]:
    """Unless it is given, the header is the row above the first sequence, and rows above it are titles."""
    width = max(map(len, [*rows, header or ()]))
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    if header is None:
        header, rows = _split_header(rows)
    titles = [*header, *[""] * (width - len(header))]
    columns = list(zip(*rows[:ROWS_SAMPLED])) or [()] * width
    bases = _sequence_column(titles, columns)
    others = [k for k in range(width) if k != bases and any(columns[k])]
    folds = [k for k in others if titles[k].lower() == "structure" and any(map(is_structure, columns[k]))]
    folds += [k for k in others if all(is_structure(cell) for cell in columns[k] if cell)]
    others = [k for k in others if k not in folds]
    # Numbers name the rows only if nothing else does, and are scores if they follow the sequence.
    names = [k for k in others if _NAME_TITLE.fullmatch(titles[k])]
    names += [k for k in others if not all(map(_NUMBER.fullmatch, columns[k]))]
    names += [k for k in others if k < bases]
    for number, row in enumerate(rows, 1):
        name, structure = (row[chosen[0]] if chosen else "" for chosen in (names, folds))
        yield named_entry(name, number if len(rows) > 1 else "", row[bases], structure)


def _split_header(rows: Sequence[Sequence[str]]) -> tuple[Sequence[str], Sequence[Sequence[str]]]:
    def is_data(cell: str) -> bool:
        return len(cell) >= SHORTEST and (is_sequence(cell) or is_damaged(cell))

    first = next((at for at, row in enumerate(rows) if any(map(is_data, row))), None)
    if first is None:
        raise InputError("not FASTA: no line starts with '>', and no column holds sequences")
    filled = [k for k, cell in enumerate(rows[first]) if is_data(cell)]
    for at in reversed(range(first)):
        if any(is_sequence_title(rows[at][k]) for k in filled):
            return rows[at], rows[at + 1 :]
    top = rows[0]
    if first and not any(_MISSING.fullmatch(top[k]) or is_sequence(top[k]) for k in filled):
        logging.getLogger(__name__).warning("the row %r is taken for a header", " ".join(top).strip()[:60])
        return top, rows[1:]
    return (), rows


def _sequence_column(titles: Sequence[str], columns: Sequence[Sequence[str]]) -> int:
    longest = [
        max((len(cell) for cell in column if is_sequence(cell) or is_damaged(cell)), default=0)
        for column in columns
    ]
    found = [k for k, length in enumerate(longest) if length >= SHORTEST]
    titled = [k for k in found if titles[k].lower() == "sequence"]
    titled = titled or [k for k in found if is_sequence_title(titles[k])]
    # Names such as UUCG are spelled in bases, but are much shorter than what they name.
    found = titled or [k for k in found if longest[k] > 8 or 2 * longest[k] > max(longest)]
    if not found:
        raise InputError("no column holds sequences")
    if found[1:]:
        raise InputError(
            f"columns {found[0] + 1} and {found[1] + 1} both hold sequences; head only one of them 'sequence'"
        )
    return found[0]

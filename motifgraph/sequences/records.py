"""One record: its bases, which no name must be taken for, its strands, and the structure below them."""

import re
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from motifgraph.alphabet import IUPAC_LETTERS
from motifgraph.errors import InputError

LITERAL_ID = "sequence"
COMMENT = re.compile(r"^[ \t]*[;#].*", re.MULTILINE)
ENERGY = re.compile(r"[(\[{] *[-+]?[0-9]+\.[0-9]+[^\n]*")

_NORMAL = bytes.maketrans(f"{IUPAC_LETTERS.lower()}Tt".encode(), f"{IUPAC_LETTERS}UU".encode())
_BLANKS = b" \t\r\n\f\v"
_KNOWN = IUPAC_LETTERS.encode()
_FOREIGN = re.compile(f"[^{IUPAC_LETTERS}]")
_IUPAC = re.compile(f"[{IUPAC_LETTERS}T]+", re.IGNORECASE)
_MODIFIED = re.compile("[EFIJLOPQXZ]", re.IGNORECASE)
_BREAK = re.compile("[&+]")
_SYMBOLS = re.compile(r"[-.,:_~()\[\]{}<>|&+A-Za-z\s]+")
#: As `fold` and RNAfold write a record.
_FOLDED = re.compile(rb"([ACGTUacgtu]+)\s*\n([.()]+)(?: +\( *-?[0-9]+\.[0-9]+\))?\s*")
_BRACKET = re.compile(r"[()\[\]{}<>|]")
#: Longer text is never a name. In capitals, text longer than an acronym is one only if half of it is codes.
_LONGEST_ACRONYM, _LONGEST_WORD = 8, 20

#: A header, whether the source gave it, and the text below it or what is wrong with that.
Entry: TypeAlias = tuple[str, bool, bytes | InputError]


class Record(NamedTuple):
    r"""A named sequence.

    Attributes
    ----------
    id
        The first word of the header.
    sequence
        Upper case, with U for T. Only `Sequences(..., joined=True)` gives several strands, with `&` between.
    description
        The rest of the header.
    structure
        The line of dots and brackets after the sequence, if there is one.
    has_header
        False if the id was made up for a bare sequence.

    Examples
    --------
    >>> [record] = mg.read_sequences(">hairpin from a test\nggggaaaaccct\n((((....))))")
    >>> record[:4]
    ('hairpin', 'GGGGAAAACCCU', 'from a test', '((((....))))')
    """

    id: str
    sequence: str
    description: str = ""
    structure: str = ""
    has_header: bool = True


def are_bases(text: str) -> bool:
    """Nothing but A, C, G, T and U, which is most input and leaves no doubt."""
    return bool(text) and text.isascii() and not text.encode().translate(None, b"ACGTUacgtu")


def is_word(text: str) -> bool:
    """IUPAC letters that spell a name, as RyhB, trna and NA do, sooner than a sequence.

    In a sequence, codes for several bases are few or are a run of N. In words they outnumber C, G and U.
    """
    if len(text) > _LONGEST_WORD or not _IUPAC.fullmatch(text):
        return False
    letters = text.upper()
    codes = len(re.sub("[ACGUT]|N{3,}", "", letters))
    if not codes or set(letters.replace("T", "U")) >= set("ACGU"):
        return False
    if text.isupper() and len(text) > _LONGEST_ACRONYM and 2 * codes < len(text):
        return False
    like_a_gene = len(text) == 4 and text[1:3].islower() and text[3].isupper()
    return like_a_gene or (5 * codes >= len(text) and codes >= sum(map(letters.count, "CGU")))


def name_error(word: str) -> InputError:
    return InputError(f"{word!r} looks like a name or a missing value, not like bases")


def _typed_text(value: object) -> str:
    """A sequence that a program passes. Capitals are taken at their word; `nan` and `RyhB` are not."""
    if isinstance(value, str) and value.isupper():
        return value
    if value is None or isinstance(value, int | float):
        raise InputError(f"expected a sequence of bases, not {value!r}")
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    if words := text.split():
        for word in (words[0], words[-1]):
            # The last block of a sequence may be as short as one code.
            if not word.isupper() and is_word(word) and (len(word) > 2 or len(words) == 1):
                raise name_error(word)
    return text


def typed_body(sequence: object, structure: str = "") -> bytes | InputError:
    try:
        return f"{_typed_text(sequence)}\n{structure}".encode(errors="replace")
    except InputError as error:
        return error


def clean_sequence(text: str | bytes) -> str:
    """Check one strand, and bring it into the form that records have.

    Parameters
    ----------
    text
        Bases or IUPAC codes in either case, with or without blanks.

    Returns
    -------
    str
        In upper case, without blanks and with U for T.

    Raises
    ------
    InputError
        If it holds anything else, or is a name such as "RyhB".

    Examples
    --------
    >>> from motifgraph.sequences import clean_sequence
    >>> clean_sequence("acgt acgtn")
    'ACGUACGUN'
    """
    if isinstance(text, str) and are_bases(text):
        return text.encode().translate(_NORMAL).decode()
    sequence = _clean(_typed_text(text))
    if "&" in sequence:
        raise InputError(
            f"has {sequence.count('&') + 1} strands where one is needed; `interact` folds two together"
        )
    return sequence


def _clean(text: str) -> str:
    letters = text.encode(errors="replace").translate(_NORMAL, _BLANKS)
    if letters and not letters.translate(None, _KNOWN):
        return letters.decode()
    sequence = _BREAK.sub("&", "".join(letters.decode().split()))
    if foreign := _FOREIGN.search(sequence.replace("&", "N")):
        hint = "; remove the gaps of an alignment" if foreign[0] in "-.~" else ""
        raise InputError(
            f"{foreign[0]!r} at position {foreign.start() + 1} is not a base or an IUPAC code{hint}"
        )
    if not all(sequence.split("&")):
        raise InputError("a strand is empty" if sequence else "the sequence is empty")
    return sequence


def is_structure(line: str) -> bool:
    """Dots, brackets and the x of constraints. Other letters must pair up, as those of pseudoknots do."""
    line = ENERGY.sub("", line)
    if not (re.search(r"[.:_,()\[\]{}<>|x]", line) and _SYMBOLS.fullmatch(line)):
        return False
    return sorted(re.findall("[A-WYZ]", line)) == sorted(map(str.upper, re.findall("[a-wyz]", line)))


def split_body(body: bytes) -> tuple[str, list[str]]:
    """The text of the sequence, and the lines from the structure on."""
    lines = COMMENT.sub("", body.decode(errors="replace")).strip().split("\n")
    for at, line in enumerate(lines[1:], 1):
        if is_structure(line) or (_BRACKET.search(line) and _SYMBOLS.fullmatch(ENERGY.sub("", line))):
            # A wrapped structure may start with nothing but dots and the letters of a pseudoknot.
            while at > 1 and _BRACKET.search(line) and "." in lines[at - 1]:
                at -= 1
            return "".join(lines[:at]), lines[at:]
    return "".join(lines), []


def parse_body(body: bytes) -> tuple[str, str]:
    """The sequence, and the first structure that follows it. Both have & between any strands."""
    letters = body.translate(_NORMAL, _BLANKS)
    if letters and not letters.translate(None, _KNOWN):
        return letters.decode(), ""
    if usual := _FOLDED.fullmatch(body):
        return with_structure(usual[1].translate(_NORMAL).decode(), usual[2].decode())
    text, below = split_body(body)
    if any(map(_BRACKET.search, below)):
        # As in any dot-bracket file, other letters are modified bases.
        text = _MODIFIED.sub("N", text)
    sequence, structure = _clean(text), ""
    for line in below:
        symbols = "".join(ENERGY.sub("", line).split())
        whole = len(_BREAK.sub("", structure)) >= len(sequence) - sequence.count("&")
        if whole and len(symbols) >= len(structure):
            break
        structure += symbols
    return with_structure(sequence, structure) if below else (sequence, "")


def with_structure(sequence: str, structure: str) -> tuple[str, str]:
    """Both with & between the strands, which either or both of them may mark with & or +."""
    strands, parts = ("".join(text.split()).replace("+", "&").split("&") for text in (sequence, structure))
    letters, symbols = "".join(strands), "".join(parts)
    if len(letters) != len(symbols):
        raise InputError(f"the sequence has {len(letters)} bases but the structure {len(symbols)} symbols")
    if len(parts) == len(strands) == 1:
        return letters, symbols
    lengths = list(map(len, strands if strands[1:] else parts))
    if parts[1:] and lengths != list(map(len, parts)):
        raise InputError("the sequence and the structure split into strands at different places")
    if not all(lengths):
        raise InputError("a strand is empty")
    spans = [slice(stop - length, stop) for length, stop in zip(lengths, accumulate(lengths))]
    return "&".join(letters[span] for span in spans), "&".join(symbols[span] for span in spans)


def split_strands(record: Record) -> list[Record]:
    """Each strand as a record, without the structure, whose pairs may join them."""
    return [
        Record(f"{record.id}_strand{number}", strand, record.description)
        for number, strand in enumerate(record.sequence.split("&"), 1)
    ]

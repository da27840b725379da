"""The one way to read SEQUENCES: a FASTA file, `-` for standard input, or a literal sequence."""

import itertools
import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

from motifgraph.errors import InputError
from motifgraph.files import MAX_BYTES, PathLike, naming, read_blocks, standard_input_blocks

#: The bases, and the IUPAC codes for several of them.
LETTERS = "ACGUNRYSWKMBDHV"
LITERAL_ID = "sequence"

_NORMAL = bytes.maketrans(f"{LETTERS.lower()}Tt".encode(), f"{LETTERS}UU".encode())
_BLANKS = b" \t\r\n\f\v"
_FOREIGN = re.compile(f"[^{LETTERS}]")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_COMMENT = re.compile(rb"^[ \t]*[;#].*", re.MULTILINE)
_HEADER = re.compile(rb"\n[ \t]*>")
_STRUCTURE_LINE = re.compile(rb"^[ \t]*[.(<|x][-.,()\[\]{}<>|x]*(?=\s|$)", re.MULTILINE)
_ENERGY = re.compile(rb"\( *[-+]?[0-9]+\.[0-9]+\)")
_USUAL_WIDTHS = (50, 60, 70, 80, 100, 120)
_BLOCK = 1 << 20

Outcome = TypeVar("Outcome")
#: A header, whether the source gave it, and the text below it.
_Entry: TypeAlias = tuple[str, bool, bytes]
log = logging.getLogger(__name__)


class Record(NamedTuple):
    #: The first word of the header.
    id: str
    #: Upper case, with U for T.
    sequence: str
    #: The rest of the header.
    description: str = ""
    #: The line of dots and brackets after the sequence, if there is one.
    structure: str = ""
    #: False if the id was made up for a bare sequence.
    has_header: bool = True


SequenceInput: TypeAlias = "PathLike | Sequences | Iterable[str | Record | tuple[str, str]]"


def clean_sequence(text: str | bytes) -> str:
    """Upper case without blanks and with U for T, or an error with the position of a foreign letter."""
    raw = text if isinstance(text, bytes) else str(text).encode(errors="replace")
    letters = raw.translate(_NORMAL, _BLANKS)
    if not letters:
        raise InputError("the sequence is empty")
    sequence = letters.decode(errors="replace")
    if letters.translate(None, LETTERS.encode()):
        sequence = "".join(sequence.split())
        if foreign := _FOREIGN.search(sequence):
            hint = "; remove the gaps of an alignment" if foreign[0] in "-.~" else ""
            raise InputError(
                f"{foreign[0]!r} at position {foreign.start() + 1} is not a base or an IUPAC code{hint}"
            )
    return sequence


class Sequences:
    """The records of a source, read as they are needed. Only a file or a list can be read twice.

    A bad record among several is logged, kept in `failures` and passed over. If no record is good, the
    error is raised.
    """

    def __init__(self, source: "SequenceInput") -> None:
        self._source = source
        self.failures: list[str] = []
        self._opened: Iterator[Record | InputError] | None = None
        #: The file, if the source is one.
        self.path: Path | None = None
        #: What messages call the source.
        self.name = ""
        if isinstance(source, str) and source == "-":
            self.name = "standard input"
        elif isinstance(source, os.PathLike) or (isinstance(source, str) and _is_path(source)):
            self.path = Path(source)
            self.name = str(source)

    @staticmethod
    def of(source: "SequenceInput") -> "Sequences":
        return source if isinstance(source, Sequences) else Sequences(source)

    def __getstate__(self) -> dict[str, object]:
        """A worker on another machine needs only the names, for its messages."""
        return vars(self) | {
            "_opened": None,
            "_source": self._source if isinstance(self._source, str) else (),
        }

    def __iter__(self) -> Iterator[Record]:
        return self.successes(self.attempts())

    def attempts(self) -> Iterator[Record | InputError]:
        """Each record, or what is wrong with it."""
        opened, self._opened = self._opened, None
        return opened or self._read()

    def peek(self, count: int) -> list[Record | InputError]:
        """The first attempts, which the next reading still includes."""
        rest = self.attempts()
        head = list(itertools.islice(rest, count))
        self._opened = itertools.chain(head, rest)
        return head

    def _read(self) -> Iterator[Record | InputError]:
        source = self._source
        if self.name:
            blocks = read_blocks(self.path, _BLOCK) if self.path else standard_input_blocks()
            entries = self._named(_split_records(blocks))
        elif isinstance(source, str):
            entries = _split_records(iter([source.encode(errors="replace")]), literal=True)
        else:
            assert not isinstance(source, os.PathLike)
            entries = map(_entry, itertools.count(1), [source] if isinstance(source, Record) else source)
        for header, has_header, body in entries:
            name, description = (*header.split(None, 1), "", "")[:2]
            try:
                sequence, structure = _parse_body(body)
                yield Record(name, sequence, description.strip(), structure, has_header)
            except InputError as error:
                yield self.blame(name, error)

    def blame(self, record: str, error: Exception) -> InputError:
        """The error, with the names of the source and the record in front."""
        if self.name:
            return InputError(f"{self.name}: record {record}: {error}")
        if isinstance(self._source, str) and len(self._source) < 100 and "IUPAC" in str(error):
            return InputError(f"{self._source}: {error}, and no file has this name")
        return InputError(f"record {record}: {error}")

    def successes(self, outcomes: Iterable[Outcome | InputError]) -> Iterator[Outcome]:
        """Pass on results, and record the errors among them."""
        self.failures, reported, succeeded = [], 0, False
        for outcome in outcomes:
            if isinstance(outcome, InputError):
                self.failures.append(str(outcome))
            else:
                succeeded = True
            # The latest error waits while it may yet be the one to raise.
            while reported < len(self.failures) - (not succeeded):
                log.error("%s", self.failures[reported])
                reported += 1
            if not isinstance(outcome, InputError):
                yield outcome
        if not succeeded:
            raise InputError(self.failures[-1] if self.failures else f"{self.name or 'input'}: no sequences")

    def _named(self, entries: Iterator[_Entry]) -> Iterator[_Entry]:
        with naming(self.name):
            yield from entries


def read_sequences(source: "SequenceInput") -> list[Record]:
    """Every record. Unlike `Sequences`, this raises the error of the first bad one."""
    sequences, records = Sequences.of(source), []
    for attempt in sequences.attempts():
        if isinstance(attempt, InputError):
            raise attempt
        records.append(attempt)
    return list(sequences.successes(records))


def _is_path(text: str) -> bool:
    # Unlike Path.exists, this accepts text that is too long for a file name.
    if os.path.exists(text):  # noqa: PTH110
        return True
    return not text.lstrip().startswith(">") and bool(re.search(r"[/\\_]|\.[A-Za-z0-9]{1,8}$", text))


def _entry(number: int, item: "str | Record | tuple[str, str]") -> _Entry:
    record = (
        Record(*item)
        if isinstance(item, tuple)
        else Record(f"{LITERAL_ID}{number}", str(item), has_header=False)
    )
    return (
        f"{record.id} {record.description}",
        record.has_header,
        f"{record.sequence}\n{record.structure}".encode(),
    )


def _split_records(blocks: Iterator[bytes], literal: bool = False) -> Iterator[_Entry]:
    entries = _between_headers(blocks)
    preamble, first = _COMMENT.sub(b"", next(entries)), next(entries, None)
    if first is None:
        yield from [(LITERAL_ID, False, preamble)] if literal else _without_headers(preamble)
        return
    if preamble.strip():
        raise InputError("not FASTA: there is text before the first line that starts with '>'")
    for number, entry in enumerate(itertools.chain([first], entries), 1):
        header, _, body = entry.partition(b"\n")
        yield header.decode(errors="replace").strip() or f"{LITERAL_ID}{number}", True, body


def _between_headers(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The text before the first '>' that starts a line, and after each."""
    parts: list[bytes] = []
    size, carried = 0, b"\n"
    for block in blocks:
        if b"\0" in block:
            raise InputError("not UTF-8 text")
        text = carried + block.replace(_BYTE_ORDER_MARK, b"").replace(b"\r", b"\n")
        # A header's line break may end one block and its '>' start the next.
        kept = text.rstrip(b" \t")
        text, carried = (kept[:-1], b"\n") if kept.endswith(b"\n") else (text, b"")
        for index, piece in enumerate(_HEADER.split(text)):
            if index:
                yield b"".join(parts)
                parts, size = [], 0
            parts.append(piece)
            size += len(piece)
        if size > MAX_BYTES:
            raise InputError(f"a record is larger than the limit of {MAX_BYTES >> 20} MB")
    yield b"".join(parts)


def _without_headers(text: bytes) -> Iterator[_Entry]:
    """A sequence on each line, as RNAfold reads them."""
    bodies: list[bytes] = []
    for line in filter(None, map(bytes.strip, text.split(b"\n"))):
        if bodies and _STRUCTURE_LINE.match(line):
            bodies[-1] += b"\n" + line
        else:
            bodies.append(line)
    if len(bodies) > 1:
        if bodies[0].translate(_NORMAL, _BLANKS).translate(None, LETTERS.encode()) and b"\n" not in bodies[0]:
            raise InputError("not FASTA: no line starts with '>', and the first is no sequence")
        width, ragged = len(bodies[0]), len(bodies) > 2 and len(bodies[-1]) < len(bodies[0])
        filled = all(len(body) == width for body in bodies[:-1]) and len(bodies[-1]) <= width
        if filled and (ragged or width in _USUAL_WIDTHS) and not _STRUCTURE_LINE.search(text):
            raise InputError(
                "its lines could be one wrapped sequence or several; put a '>name' line before each"
            )
    for number, body in enumerate(bodies, 1):
        yield f"{LITERAL_ID}{number if len(bodies) > 1 else ''}", False, body


def _parse_body(body: bytes) -> tuple[str, str]:
    """The sequence, and the structure that may follow it."""
    letters = body.translate(_NORMAL, _BLANKS)
    if letters and not letters.translate(None, LETTERS.encode()):
        return letters.decode(), ""
    body = _COMMENT.sub(b"", body).lstrip()
    below = _STRUCTURE_LINE.search(body, 1)
    if not below:
        return clean_sequence(body), ""
    sequence = clean_sequence(body[: below.start()])
    structure = _ENERGY.sub(b"", body[below.start() :]).translate(None, _BLANKS).decode(errors="replace")
    if len(structure) != len(sequence):
        raise InputError(f"the sequence has {len(sequence)} bases but the structure {len(structure)} symbols")
    return sequence, structure

"""The records of any source, and the failures among them."""

import itertools
import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from motifgraph._runtime.files import PathLike, naming, read_blocks, standard_input_blocks
from motifgraph.errors import InputError
from motifgraph.sequences.fasta import fasta_entries
from motifgraph.sequences.records import (
    LITERAL_ID,
    Entry,
    Record,
    is_word,
    parse_body,
    split_strands,
    typed_body,
)
from motifgraph.sequences.sequence_formats import file_entries

_BLOCK = 1 << 20

Outcome = TypeVar("Outcome")
SequenceInput: TypeAlias = (
    "PathLike | Sequences | Mapping[str, str] | Iterable[str | Record | tuple[str, str]]"
)
log = logging.getLogger(__name__)


class Sequences:
    """The records of a source, read as they are needed. Only a file or a list can be read twice.

    Iterating gives each `Record`. A bad record among several is logged, kept in `failures` and passed over.
    If no record is good, `InputError` is raised.

    Parameters
    ----------
    source
        A file in any sequence format, or "-" for standard input; a sequence, or the text of a FASTA file; a
        list of sequences, of (name, sequence) pairs or of Biopython's records; a mapping or pandas Series
        from names to sequences; or a data frame.
    joined
        Keep the strands of a record together, with `&`. Otherwise each becomes a record.
    text
        The content of the file or of standard input, if that has been read already.

    Attributes
    ----------
    failures
        One message for each record that failed in the latest reading.
    path
        The file, if the source is one.
    name
        What messages call the source.

    Examples
    --------
    >>> from motifgraph.sequences import Sequences
    >>> batch = Sequences(["ACGU", ("typo", "ACJU")])
    >>> [record.id for record in batch], batch.failures
    (['sequence1'], ["record typo: 'J' at position 3 is not a base or an IUPAC code"])
    """

    def __init__(self, source: "SequenceInput", *, joined: bool = False, text: str | None = None) -> None:
        self._source, self._joined, self._text = source, joined, text
        self._quiet = False
        self.failures: list[str] = []
        self._opened: Iterator[Record | InputError] | None = None
        self.path: Path | None = None
        self.name = ""
        if isinstance(source, str) and source == "-":
            self.name = "standard input"
        elif isinstance(source, os.PathLike) or (isinstance(source, str) and _is_path(source)):
            self.path = Path(source)
            self.name = str(source)

    @staticmethod
    def of(source: "SequenceInput") -> "Sequences":
        """`source` itself if it is a `Sequences`, and otherwise a new one."""
        return source if isinstance(source, Sequences) else Sequences(source)

    def __getstate__(self) -> dict[str, object]:
        """A worker on another machine needs only the names, for its messages."""
        return vars(self) | {
            "_opened": None,
            "_text": None,
            "_source": self._source if isinstance(self._source, str) else (),
        }

    def __iter__(self) -> Iterator[Record]:
        return self.successes(self.attempts())

    def attempts(self) -> Iterator[Record | InputError]:
        """Each record, or what is wrong with it."""
        opened, self._opened = self._opened, None
        return opened or self.check(self.entries())

    def peek(self, count: int) -> list[Record | InputError]:
        """The first attempts, which the next reading still includes."""
        rest = self.attempts()
        head = list(itertools.islice(rest, count))
        self._opened = itertools.chain(head, rest)
        return head

    def entries(self) -> Iterator[Entry]:
        """The records before their text is checked."""
        source = self._source
        if not self.name:
            return _literal_entries(source) if isinstance(source, str) else _collection_entries(source)
        if self._text is not None:
            blocks: Iterator[bytes] = iter([self._text.encode(errors="replace")])
        else:
            blocks = read_blocks(self.path, _BLOCK) if self.path else standard_input_blocks()
        stem = self.path.name.partition(".")[0] if self.path else ""
        return self._named(file_entries(blocks, stem or LITERAL_ID))

    def check(self, entries: Iterable[Entry]) -> Iterator[Record | InputError]:
        """The record of each of these `entries`, or what is wrong with it."""
        noted = False
        for header, has_header, body in _joined_entries(entries) if self._joined else entries:
            name, description = (*header.split(None, 1), "", "")[:2]
            try:
                if not isinstance(body, bytes):
                    raise body
                sequence, structure = parse_body(body)
            except InputError as error:
                yield self.blame(name, error)
                continue
            record = Record(name, sequence, description.strip(), structure, has_header)
            if self._joined or "&" not in sequence:
                yield record
                continue
            if not (noted or self._quiet):
                cause = "strands joined by & are taken one by one; `interact` folds two together"
                log.warning("%s", self.blame(name, InputError(cause)))
            noted = True
            yield from split_strands(record)

    def again(self) -> Iterator[Record | InputError]:
        """The attempts once more, to count them ahead; none if the source can be read only once."""
        if self.path and self.path.is_file():
            twin = Sequences(self.path, joined=self._joined)
            twin._quiet = True
            yield from twin.attempts()

    def noting_repeats(self) -> Iterator[Record]:
        """The records, and after them a note if several have one name."""
        names: Counter[str] = Counter()
        for record in self:
            names[record.id] += 1
            yield record
        if repeated := [name for name, count in names.items() if count > 1]:
            more = f" and {len(repeated) - 3} more" if repeated[3:] else ""
            log.warning(
                "%s: several records are named %s%s, so their hits cannot be told apart",
                *(self.name or "input", ", ".join(repeated[:3]), more),
            )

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

    def _named(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        with naming(self.name):
            yield from entries


def read_sequences(source: "SequenceInput") -> list[Record]:
    """Read every record at once. Unlike `sequences.Sequences`, this stops at the first bad one.

    Parameters
    ----------
    source
        A file, a sequence, or anything else that `sequences.Sequences` takes.

    Returns
    -------
    list of Record
        In upper case, with U for T.

    Raises
    ------
    InputError
        If a record is bad, or there is none.

    Examples
    --------
    >>> [(record.id, record.sequence[:10]) for record in mg.read_sequences("genome.fa")]
    [('rrna', 'UAUGCCAGCU')]
    """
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
    if text.lstrip().startswith(">") or "\n" in text.strip():
        return False
    return is_word(text) or bool(re.search(r"[/\\_]|\.[A-Za-z0-9]{1,8}$", text))


def _literal_entries(text: str) -> Iterator[Entry]:
    if re.search(r"^[ \t]*>", text, re.MULTILINE):
        yield from fasta_entries(iter([text.encode(errors="replace")]))
    else:
        yield LITERAL_ID, False, typed_body(text.replace("\r", "\n").replace("\ufeff", ""))


def is_frame(source: object) -> bool:
    return hasattr(source, "columns") and hasattr(source, "shape")


def _collection_entries(source: Any) -> Iterator[Entry]:
    """Data frames, series and Biopython's records are known by their attributes, to spare their imports."""
    if is_frame(source):
        from motifgraph.sequences.sequence_tables import table_entries

        titles = list(source.columns)
        columns = (["" if cell is None else str(cell) for cell in source[title]] for title in titles)
        yield from table_entries(list(zip(*columns)), list(map(str, titles)))
        return
    if isinstance(source, Record) or not isinstance(source, Iterable) or hasattr(type(source), "seq"):
        source = [source]
    # The index that pandas gives by default names nothing.
    elif hasattr(source, "items") and type(getattr(source, "index", None)).__name__ != "RangeIndex":
        source = (("_".join(str(key).split()), getattr(value, "seq", value)) for key, value in source.items())
    for number, item in enumerate(source, 1):
        if isinstance(item, (tuple, list)):
            record = Record(*item)
            header = f"{record.id} {record.description}".strip() or f"{LITERAL_ID}{number}"
            yield header, record.has_header, typed_body(record.sequence, record.structure)
        elif hasattr(item, "seq"):
            yield str(item.id), True, typed_body(item.seq)
        else:
            yield f"{LITERAL_ID}{number}", False, typed_body(item)


def _joined_entries(entries: Iterable[Entry]) -> Iterator[Entry]:
    """RNApdbee gives each strand of one structure a record, named like strand_A."""

    def is_strand(entry: Entry) -> bool:
        return entry[0].startswith("strand_") and isinstance(entry[2], bytes) and len(entry[2].split()) == 2

    for are_strands, group in itertools.groupby(entries, is_strand):
        run = list(group)
        if are_strands and run[1:]:
            lines = zip(*(body.split() for *_, body in run if isinstance(body, bytes)))
            yield LITERAL_ID, False, b"\n".join(map(b"&".join, lines))
        else:
            yield from run

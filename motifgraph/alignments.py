"""The one way to read and write multiple alignments: Stockholm and aligned FASTA."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from motifgraph.arrays import Bools, Ints
from motifgraph.errors import InputError
from motifgraph.files import PathLike, naming, read_text, standard_input_text
from motifgraph.graph.dot_bracket import parse_brackets
from motifgraph.graph.nesting import CAN_PAIR, encode_bases
from motifgraph.graph.text import line_error, numbered_lines, quoted
from motifgraph.outputs import write_text

AlignmentFormat: TypeAlias = Literal["stockholm", "fasta", "dbn"]
_Lines: TypeAlias = list[tuple[int, str]]

GAPS = "-._~"
_UNGAP = str.maketrans("", "", GAPS)
_STRAY = re.compile(r"[^ACGUTRYMKSWHBVDNXIacgutrymkswhbvdnxi._~-]")
_PSEUDOKNOT = re.compile("[A-Za-z]")
_HEADER = re.compile(r"#\s*STOCKHOLM", re.IGNORECASE)


@dataclass(frozen=True)
class Alignment:
    """Rows of equal length, as they were written: IUPAC letters in either case, and any of `GAPS`."""

    names: tuple[str, ...]
    rows: tuple[str, ...]
    #: Stockholm's `#=GC` lines, such as SS_cons and RF.
    columns: Mapping[str, str] = field(default_factory=dict)
    #: `#=GF` lines, such as ID and AC. Those with one tag are joined by line breaks.
    features: Mapping[str, str] = field(default_factory=dict)
    #: `#=GR` lines, such as PP, by row name and then tag.
    residues: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: `#=GS` lines, such as DE, by row name and then tag.
    row_features: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: The ID, or else the stem of the file.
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
        return len(self.rows[0])

    @property
    def structure(self) -> str | None:
        """SS_cons, in WUSS notation."""
        return self.columns.get("SS_cons")

    def partner(self, pseudoknots: bool = False) -> Ints:
        """Each column's partner in SS_cons, or -1. Letters (`Aa`) count only with `pseudoknots`."""
        structure = self.structure or "." * self.width
        return np.array(parse_brackets(structure if pseudoknots else _PSEUDOKNOT.sub(".", structure)), int)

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


def read_alignments(path: PathLike) -> list[Alignment]:
    """Every alignment of a Stockholm or aligned FASTA file, possibly compressed. `-` is standard input."""
    if str(path) == "-":
        with naming("standard input"):
            return parse_alignments(standard_input_text())
    with naming(path):
        return parse_alignments(read_text(path), Path(Path(path).name.removesuffix(".gz")).stem)


def read_alignment(path: PathLike) -> Alignment:
    """The one alignment of a file."""
    found = read_alignments(path)
    if len(found) > 1:
        raise InputError(f"{path}: holds {len(found)} alignments, where one is needed")
    return found[0]


def is_stockholm(text: str) -> bool:
    """The text, or its start, opens with Stockholm's header."""
    return bool(_HEADER.match(text.lstrip("\ufeff \t\r\n")))


def parse_alignments(text: str, name: str = "alignment") -> list[Alignment]:
    lines = [(number, line.replace("\ufeff", "").strip()) for number, line in numbered_lines(text)]
    if not lines:
        raise InputError("is empty")
    for at, (_, line) in enumerate(lines):
        if _HEADER.match(line):
            return [_parse_stockholm(record, name) for record in _records(lines[at:])]
        if line.startswith(">"):
            return [_parse_fasta(lines[at:], name)]
        if not line.startswith(("#", ";")):
            break
    raise line_error(lines[at][0], f"expected '# STOCKHOLM 1.0' or a FASTA '>' line, not {quoted(line)}")


class _Row:
    """A row or annotation, gathered from its pieces."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.pieces: _Lines = []

    def text(self) -> str:
        return "".join(piece for _, piece in self.pieces)

    def check_letters(self) -> None:
        for number, piece in self.pieces:
            if stray := _STRAY.search(piece):
                raise line_error(number, f"{stray[0]!r} in {self.label} is neither a nucleotide nor a gap")


def _check_widths(rows: list[_Row], annotations: Iterable[_Row] = ()) -> None:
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


def _parse_fasta(lines: _Lines, default_name: str) -> Alignment:
    rows: dict[str, _Row] = {}
    notes = {}
    for number, line in lines:
        if line.startswith(">"):
            name, *description = line[1:].split(maxsplit=1) or [f"sequence{len(rows) + 1}"]
            if name in rows:
                raise line_error(number, f"the name {quoted(name)} is also on line {rows[name].pieces[0][0]}")
            row = rows[name] = _Row(quoted(name))
            row.pieces.append((number, ""))
            if description:
                notes[name] = {"DE": description[0]}
        elif not line.startswith(("#", ";")):
            row.pieces.append((number, "".join(line.split())))
    for row in rows.values():
        row.check_letters()
    _check_widths(list(rows.values()))
    texts = tuple(row.text() for row in rows.values())
    return Alignment(tuple(rows), texts, row_features=notes, name=default_name)


def _records(lines: _Lines) -> Iterator[_Lines]:
    record: _Lines = []
    for number, line in lines:
        if _HEADER.match(line):
            if record:
                raise line_error(number, "a new alignment starts, but no '//' has ended the last one")
        elif not record:
            if line.startswith("#") and not line.startswith("#="):
                continue
            raise line_error(number, f"expected '# STOCKHOLM 1.0' after '//', not {quoted(line)}")
        record.append((number, line))
        if line.startswith("//"):
            yield record
            record = []
    if record:
        raise line_error(record[-1][0], "the alignment does not end with '//'; the file may be cut short")


def _parse_stockholm(lines: _Lines, default_name: str) -> Alignment:
    rows: dict[str, _Row] = {}
    columns: dict[str, _Row] = {}
    residues: dict[tuple[str, str], _Row] = {}
    features: dict[str, list[str]] = defaultdict(list)
    notes: dict[str, dict[str, str]] = defaultdict(dict)
    order: list[tuple[int, str]] = []
    for number, line in lines[1:-1]:
        words = line.split()
        if words[0] == "#=GF" and len(words) > 1:
            features[words[1]].append(" ".join(words[2:]))
        elif words[0] == "#=GS" and len(words) > 3:
            earlier = notes[words[1]].get(words[2])
            notes[words[1]][words[2]] = (earlier + "\n" if earlier else "") + " ".join(words[3:])
        elif words[0] == "#=GC" and len(words) > 2:
            columns.setdefault(words[1], _Row(words[1])).pieces.append((number, "".join(words[2:])))
        elif words[0] == "#=GR" and len(words) > 3:
            row = residues.setdefault((words[1], words[2]), _Row(f"{words[2]} of {quoted(words[1])}"))
            row.pieces.append((number, "".join(words[3:])))
        elif words[0] in ("#=GC", "#=GR") or (len(words) < 2 and not line.startswith("#")):
            raise line_error(number, f"expected a name and then aligned text, not {quoted(line)}")
        elif not line.startswith("#"):
            if words[0] not in rows:
                rows[words[0]] = _Row(quoted(words[0]))
            rows[words[0]].pieces.append((number, "".join(words[1:])))
            order.append((number, words[0]))
    if not rows:
        raise line_error(lines[-1][0], "the alignment has no sequences")
    _check_blocks(rows, order, {number for number, _ in lines})
    for row in rows.values():
        row.check_letters()
    _check_widths(list(rows.values()), [columns[tag] for tag in ("SS_cons", "RF") if tag in columns])
    # Some of Rfam's own seeds have remarks that were not kept in step with the rows.
    width = len(next(iter(rows.values())).text())
    columns = {tag: row for tag, row in columns.items() if _fits(row, width)}
    residues = {key: row for key, row in residues.items() if _fits(row, width)}
    if "SS_cons" in columns:
        _check_structure(columns["SS_cons"])
    per_row: dict[str, dict[str, str]] = defaultdict(dict)
    for (name, tag), row in residues.items():
        per_row[name][tag] = row.text()
    return Alignment(
        tuple(rows),
        tuple(row.text() for row in rows.values()),
        {tag: row.text() for tag, row in columns.items()},
        {tag: "\n".join(values) for tag, values in features.items()},
        dict(per_row),
        dict(notes),
        features.get("ID", [""])[0] or default_name,
    )


def _fits(row: _Row, width: int) -> bool:
    if len(row.text()) != width:
        logging.getLogger(__name__).warning(
            "line %d: ignoring %s, which is not as long as the rows", row.pieces[0][0], row.label
        )
    return len(row.text()) == width


def _check_blocks(rows: dict[str, _Row], order: list[tuple[int, str]], filled: set[int]) -> None:
    """A name comes back only in a later block: after a blank line, or once every row has had its turn."""
    usual = min(Counter(len(row.pieces) for row in rows.values()).most_common(), key=lambda c: (-c[1], c[0]))[
        0
    ]
    seen: dict[str, int] = {}
    previous = 0
    for number, name in order:
        after_blank = bool(seen) and not filled.issuperset(range(previous, number))
        if after_blank or (len(seen) == len(rows) > 1 and usual > 1):
            seen = {}
        if name in seen or (
            number > rows[name].pieces[usual - 1][0] if len(rows[name].pieces) > usual else 0
        ):
            first = seen.get(name, rows[name].pieces[0][0])
            raise line_error(number, f"the name {quoted(name)} is also on line {first}")
        seen[name] = previous = number


def _check_structure(row: _Row) -> None:
    try:
        parse_brackets(_PSEUDOKNOT.sub(".", row.text()))
    except InputError as error:
        raise line_error(row.pieces[0][0], f"SS_cons: {error}") from None


def format_alignment(alignment: Alignment, format: AlignmentFormat = "stockholm") -> str:
    """One line per row. Aligned FASTA keeps no annotation but the descriptions.

    `dbn` gives each row without gaps, and below it the consensus pairs that it can form.
    """
    names = {name: _safe_name(name) for name in alignment.names}
    if format == "dbn":
        records = zip(names.values(), alignment.sequences, _row_structures(alignment))
        return "".join(">{}\n{}\n{}\n".format(*record) for record in records)
    if format == "fasta":
        titles = (f"{names[n]} {alignment.row_features.get(n, {}).get('DE', '')}".split() for n in names)
        return "".join(f">{' '.join(title)}\n{row}\n" for title, row in zip(titles, alignment.rows))
    notes = [(f"#=GF {tag}", value) for tag, value in alignment.features.items()]
    body = []
    for name, row in zip(alignment.names, alignment.rows):
        notes += [(f"#=GS {names[name]} {tag}", v) for tag, v in alignment.row_features.get(name, {}).items()]
        body.append((names[name], row))
        body += [(f"#=GR {names[name]} {tag}", v) for tag, v in alignment.residues.get(name, {}).items()]
    body += [(f"#=GC {tag}", text) for tag, text in alignment.columns.items()]
    margin = max(len(label) for label, _ in body)
    head = "".join(f"{label} {line}\n" for label, value in notes for line in value.splitlines())
    return f"# STOCKHOLM 1.0\n{head}\n" + "".join(f"{a:{margin}} {text}\n" for a, text in body) + "//\n"


def _row_structures(alignment: Alignment) -> Iterator[str]:
    partner = alignment.partner()
    brackets = np.where(partner > np.arange(alignment.width), "(", ")")
    for row, occupied in zip(alignment.rows, alignment.occupied):
        bases = encode_bases(row.upper())
        yield "".join(np.where((partner >= 0) & CAN_PAIR[bases, bases[partner]], brackets, ".")[occupied])


def _safe_name(name: str) -> str:
    """A name that Stockholm cannot take for markup."""
    word = "_".join(name.split())
    return "_" + word if word.startswith(("#", "//")) or not word else word


def write_alignment(path: PathLike, alignment: Alignment, format: AlignmentFormat = "stockholm") -> None:
    write_text(path, format_alignment(alignment, format))

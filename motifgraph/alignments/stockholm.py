"""Reading Stockholm."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import multimode

from motifgraph._runtime.text import line_error, quoted
from motifgraph.alignments.alignment import PSEUDOKNOT, Alignment
from motifgraph.alignments.rows import AlignmentRow, Lines, check_widths, name_clash, note_copies
from motifgraph.errors import InputError
from motifgraph.graph.formats.dot_bracket import parse_brackets

HEADER = re.compile(r"#\s*STOCKHOLM", re.IGNORECASE)


def parse_stockholm(lines: Lines, default_name: str) -> list[Alignment]:
    return [_parse_record(record, default_name) for record in _records(lines)]


def _records(lines: Lines) -> Iterator[Lines]:
    record: Lines = []
    for number, line in lines:
        if HEADER.match(line):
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


def _parse_record(lines: Lines, default_name: str) -> Alignment:
    rows: dict[str, AlignmentRow] = {}
    columns: dict[str, AlignmentRow] = {}
    residues: dict[tuple[str, str], AlignmentRow] = {}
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
            columns.setdefault(words[1], AlignmentRow(words[1])).pieces.append((number, "".join(words[2:])))
        elif words[0] == "#=GR" and len(words) > 3:
            row = residues.setdefault((words[1], words[2]), AlignmentRow(f"{words[2]} of {quoted(words[1])}"))
            row.pieces.append((number, "".join(words[3:])))
        elif words[0] in ("#=GC", "#=GR") or (len(words) < 2 and not line.startswith("#")):
            raise line_error(number, f"expected a name and then aligned text, not {quoted(line)}")
        elif not line.startswith("#"):
            if words[0] not in rows:
                rows[words[0]] = AlignmentRow(quoted(words[0]))
            rows[words[0]].pieces.append((number, "".join(words[1:])))
            order.append((number, words[0]))
    if not rows:
        raise line_error(lines[-1][0], "the alignment has no sequences")
    blocks = min(len(row.pieces) for row in (*rows.values(), *filter(None, [columns.get("SS_cons")])))
    copied = [row.label for row in rows.values() if _drop_copies(row, blocks)]
    for row in residues.values():
        _drop_copies(row, blocks)
    kept = {number for row in rows.values() for number, _ in row.pieces}
    _check_blocks(rows, [each for each in order if each[0] in kept], {number for number, _ in lines})
    note_copies(copied)
    for row in rows.values():
        row.check_letters()
    check_widths(list(rows.values()), [columns[tag] for tag in ("SS_cons", "RF") if tag in columns])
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


def _drop_copies(row: AlignmentRow, blocks: int) -> bool:
    """Keep one piece for each block, if every block repeats it equally often."""
    copies = len(row.pieces) // blocks
    once = row.pieces[:: max(copies, 1)]
    if copies < 2 or [text for _, text in row.pieces] != [text for _, text in once for _ in range(copies)]:
        return False
    row.pieces = once
    return True


def _fits(row: AlignmentRow, width: int) -> bool:
    if len(row.text()) != width:
        logging.getLogger(__name__).warning(
            "line %d: ignoring %s, which is not as long as the rows", row.pieces[0][0], row.label
        )
    return len(row.text()) == width


def _check_blocks(rows: dict[str, AlignmentRow], order: list[tuple[int, str]], filled: set[int]) -> None:
    """A name comes back only in a later block: after a blank line, or once every row has had its turn."""
    usual = min(multimode(len(row.pieces) for row in rows.values()))
    seen: dict[str, int] = {}
    previous = 0
    for number, name in order:
        after_blank = bool(seen) and not filled.issuperset(range(previous, number))
        if after_blank or (len(seen) == len(rows) > 1 and usual > 1):
            seen = {}
        pieces = rows[name].pieces
        if name in seen or (len(pieces) > usual and number > pieces[usual - 1][0]):
            raise name_clash(name, number, seen.get(name, pieces[0][0]))
        seen[name] = previous = number


def _check_structure(row: AlignmentRow) -> None:
    try:
        parse_brackets(PSEUDOKNOT.sub(".", row.text()))
    except InputError as error:
        raise line_error(row.pieces[0][0], f"SS_cons: {error}") from None

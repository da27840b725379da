"""Telling sequences from alignments, for the commands that take either."""

import os
import re
from pathlib import Path

from motifgraph.alignments import Alignment, is_stockholm, parse_alignments
from motifgraph.files import naming, read_text, standard_input_text
from motifgraph.sequences import SequenceInput, Sequences

_BODY = re.compile(r"^[ \t]*[^>;#\s].*", re.MULTILINE)
_STRUCTURE = re.compile(r"[-.,()\[\]{}<>|\s]*(\(\s*[-+]?[\d.]+\))?\s*")


def source_text(source: str | os.PathLike[str]) -> tuple[str, str]:
    """What messages call a file or standard input, and its text. A literal sequence has no name."""
    name = Sequences(source).name
    if not name:
        return "", str(source)
    with naming(name):
        return name, standard_input_text() if source == "-" else read_text(source)


def body_lines(text: str) -> list[str]:
    """The lines that are no headers, comments or structures."""
    return [line for line in _BODY.findall(text.replace("\r", "\n")) if not _STRUCTURE.fullmatch(line)]


def find_alignments(name: str, text: str) -> list[Alignment]:
    """Those of Stockholm, or of FASTA that has gaps. Other text gives none."""
    stockholm = is_stockholm(text) or re.search(r"^#\s*STOCKHOLM", text[:10_000], re.MULTILINE)
    gapped = text.count(">") > 1 and any(gap in line for line in body_lines(text) for gap in "-.~")
    if not (stockholm or gapped):
        return []
    with naming(name or "alignment"):
        return parse_alignments(text, Path(name.removesuffix(".gz")).stem.replace(" ", "_") or "alignment")


def sequences_of(source: str | os.PathLike[str], name: str, text: str) -> Sequences:
    """The records of a source that `source_text` has read. Only a plain file can be read again."""
    if not name or (source != "-" and Path(source).is_file()):
        return Sequences(source)
    again: SequenceInput = text
    if not re.search(r"^\s*>", text, re.MULTILINE):
        again = [entry for entry in re.split(r"\n(?=\s*[A-Za-z])", text) if entry.strip()]
    return Sequences(again)

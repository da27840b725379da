"""Telling sequences from alignments, for the commands that take either."""

import os
import re
from pathlib import Path

from motifgraph.alignments import Alignment, parse_alignments
from motifgraph.files import naming, read_text, standard_input_text
from motifgraph.sequences import Sequences
from motifgraph.sequences.formats import format_of
from motifgraph.sequences.records import split_body

_GAP = re.compile("[-.~]")


def open_source(source: str | os.PathLike[str], joined: bool = False) -> list[Alignment] | Sequences:
    """The alignments of Stockholm, of Clustal or of FASTA that has gaps, or else the sequences."""
    name, text = Sequences(source).name, str(source)
    if name:
        with naming(name):
            text = standard_input_text() if source == "-" else read_text(source)
    sequences, format = Sequences(source, joined=joined, text=text), format_of(text)
    if format != "alignment" and not (format == "FASTA" and text.count(">") > 1 and _is_aligned(sequences)):
        return sequences
    with naming(name or "alignment"):
        return parse_alignments(text, Path(name.removesuffix(".gz")).stem.replace(" ", "_") or "alignment")


def _is_aligned(sequences: Sequences) -> bool:
    """Some records have gaps, and none is a loop."""
    bodies = (body for *_, body in sequences.entries() if isinstance(body, bytes))
    texts = [split_body(body)[0] for body in bodies if any(symbol in body for symbol in b"-.~*")]
    return any(map(_GAP.search, texts)) and not any("*" in text for text in texts)

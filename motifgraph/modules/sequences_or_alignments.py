"""What both methods take, sequences or alignments, and how they write places in them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from motifgraph._runtime.files import naming, read_text, standard_input_text
from motifgraph.alignments import Alignment, parse_alignments
from motifgraph.sequences import SequenceInput, Sequences
from motifgraph.sequences.records import split_body
from motifgraph.sequences.sequence_formats import format_of

_GAP = re.compile("[-.~]")


def open_source(source: "SequenceInput | Alignment", joined: bool = False) -> list[Alignment] | Sequences:
    """The alignments of Stockholm, of Clustal or of FASTA that has gaps, or else the sequences."""
    if isinstance(source, Alignment):
        return [source]
    if not isinstance(source, str | os.PathLike):
        return source if isinstance(source, Sequences) else Sequences(source, joined=joined)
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


def format_strands(strands: Iterable[range]) -> str:
    """Like 3-10,21-27, counting from 1."""
    return ",".join(f"{strand.start + 1}-{strand.stop}" for strand in strands)

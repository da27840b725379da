"""Telling formats apart by their first lines, and those that other parsers read."""

import io
import itertools
import re
import warnings
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any

from motifgraph._runtime.file_kinds import has_structure_records
from motifgraph._runtime.files import join_blocks
from motifgraph.alignments.rows import CLUSTAL
from motifgraph.errors import InputError
from motifgraph.sequences.fasta import fasta_entries
from motifgraph.sequences.records import LITERAL_ID, Entry

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

#: How much of a text `format_of` needs.
HEAD = 10_000
_OPENINGS = {
    "alignment": rf"(?i:#\s*STOCKHOLM)|{CLUSTAL.pattern}",
    "FASTA": r">",
    "FASTQ": r"@",
    "GenBank": r"LOCUS +\S+.* [0-9]+ (?:bp|aa|rc)\b",
    "EMBL": r"ID   \S.*;",
    "graph": r"<(?:\?xml|graphml)|\{\s*[\"{]|\[\s*\{|(?:.*\n){0,4}?[ \t]*1[ \t]+[A-Za-z][ \t]+[0-9]+\s",
}


def format_of(head: str) -> str:
    """A key of `_OPENINGS`, "coordinates", or nothing for bare lines and tables."""
    lines = re.sub(r"\r\n?", "\n", head[:HEAD].replace("\ufeff", "")).split("\n")
    remarks = re.compile(r"\s*(?:$|;|#(?!\s*STOCKHOLM))", re.IGNORECASE)
    text = "\n".join(itertools.dropwhile(remarks.match, lines)).lstrip()
    otherwise = "coordinates" if has_structure_records(text.encode(errors="replace")) else ""
    return next((name for name, opening in _OPENINGS.items() if re.match(opening, text)), otherwise)


def file_entries(blocks: Iterator[bytes], stem: str) -> Iterator[Entry]:
    """`stem` names a graph whose file does not."""
    first, size = [], 0
    while size < HEAD and (block := next(blocks, b"")):
        first.append(block)
        size += len(block)
    head = b"".join(block[:HEAD] for block in first)
    format, blocks = format_of(head.decode(errors="replace")), itertools.chain(first, blocks)
    if format == "coordinates":
        raise InputError("holds coordinates; `annotate --format dbn` gives their sequence and pairs")
    if format in ("FASTQ", "GenBank", "EMBL"):
        stream = io.TextIOWrapper(io.BufferedReader(_Blocks(blocks)), "utf-8-sig", "replace")
        yield from _biopython_entries(stream, format)
    elif format in ("alignment", "graph"):
        text = join_blocks(blocks).decode("utf-8-sig", "replace")
        yield from _alignment_entries(text) if format == "alignment" else _graph_entries(text, stem)
    else:
        yield from fasta_entries(blocks)


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._current = blocks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if count := self._current.readinto(buffer):
            return count
        self._current = io.BytesIO(next(self._blocks, b""))
        return self._current.readinto(buffer)


def _biopython_entries(stream: IO[str], format: str) -> Iterator[Entry]:
    try:
        yield from _reads(stream) if format == "FASTQ" else _database_entries(stream, format)
    except InputError:
        raise
    except (ValueError, AssertionError, IndexError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"the {format} file is cut short or damaged ({cause})") from None


def _reads(stream: IO[str]) -> Iterator[Entry]:
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    for number, (title, letters, _) in enumerate(FastqGeneralIterator(stream), 1):
        yield title.strip() or f"{LITERAL_ID}{number}", True, letters.encode()


def _database_entries(stream: IO[str], format: str) -> Iterator[Entry]:
    from Bio.GenBank import Scanner

    scanner: Any = (Scanner.GenBankScanner if format == "GenBank" else Scanner.EmblScanner)()
    records = scanner.parse_records(stream, do_features=False)
    while True:
        # Biopython only warns of missing bases, among remarks on fields that do not matter here.
        with warnings.catch_warnings(record=True) as remarks:
            warnings.simplefilter("always")
            record = next(records, None)
        for remark in remarks:
            if str(remark.message).startswith(("Premature end", "Expected sequence length")):
                raise ValueError(remark.message)
        if record is None:
            return
        name = record.id if re.match(r"\w", record.id) else record.name
        has_bases = record.seq is not None and record.seq.defined
        body = bytes(record.seq) if has_bases else InputError("lists no bases")
        yield f"{name} {record.description}", True, body


def _alignment_entries(text: str) -> Iterator[Entry]:
    from motifgraph.alignments import parse_alignments

    for alignment in parse_alignments(text):
        for name, sequence in zip(alignment.names, alignment.sequences):
            yield name, True, re.sub("[XI]", "N", sequence).encode()


def _graph_entries(text: str, stem: str) -> Iterator[Entry]:
    """Of a graph file, or of a table in JSON."""
    from motifgraph._runtime.text import load_json
    from motifgraph.graph.formats import parse_graphs
    from motifgraph.graph.labels import CWW
    from motifgraph.sequences.sequence_tables import table_entries

    rows = load_json(text) if text.lstrip().startswith("[") else None
    if isinstance(rows, list) and all(isinstance(row, dict) and "sequence" in row for row in rows):
        titles = list(rows[0])
        yield from table_entries([[str(row.get(title) or "") for title in titles] for row in rows], titles)
        return
    for graph in parse_graphs(text, stem):
        # The pairs of an ensemble are alternatives, which make no one structure.
        is_ensemble = (graph.label == CWW).all() and (graph.score < 1).any()
        lines = graph.to_dot_bracket()
        yield graph.name, True, "\n".join(lines[:1] if is_ensemble else lines).encode()

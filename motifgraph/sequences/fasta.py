"""FASTA, split into records as fast as it can be read."""

import itertools
import re
from collections.abc import Iterator

from motifgraph._runtime.files import MAX_BYTES
from motifgraph.errors import InputError
from motifgraph.sequences.records import COMMENT, LITERAL_ID, Entry

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_HEADER = re.compile(rb"\n[ \t]*>")


def fasta_entries(blocks: Iterator[bytes]) -> Iterator[Entry]:
    """Text in which no line starts with '>' is read as bare lines or as a table."""
    entries = _between_headers(blocks)
    preamble, first = next(entries).decode(errors="replace"), next(entries, None)
    if first is None:
        from motifgraph.sequences.lines import bare_entries

        yield from bare_entries(preamble)
        return
    if COMMENT.sub("", preamble).strip():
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

"""Files that hold several entries: one to a data block of mmCIF, or PDB files joined end to end.

Only reading a whole file shows that it is one of these. So each file is taken for one entry until its
reader raises `SeveralEntries`, and ordinary files are read just once.
"""

import re
import zlib
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from motifgraph._runtime.files import HeldFile
from motifgraph.errors import InputError
from motifgraph.graph.entry_names import SHORT_ID, pdb_id_of
from motifgraph.graph.units import safe_field

#: Files that were joined end to end may each bring a byte-order mark.
_BLOCK_OR_TEXT_FIELD = re.compile(rb"\n(?:;|(?:\xef\xbb\xbf)?[ \t]*data_(\S*))", re.IGNORECASE)
_COORDINATES = re.compile(rb"_atom_site\.cartn_x", re.IGNORECASE)
_HEADER = re.compile(rf"HEADER    .{{52}}((?i:{SHORT_ID})) *[\r\n]".encode())
_GZIP = 16 + zlib.MAX_WBITS


class DataBlock(NamedTuple):
    name: str
    #: Its text, or what an index holds of it.
    content: Any


class SeveralEntries(InputError):
    def __init__(self, blocks: Sequence[DataBlock]) -> None:
        super().__init__(f"holds {len(blocks)} entries, and one is expected")
        self.blocks = blocks


def check_one_entry(text: bytes) -> None:
    """Raises `SeveralEntries` for text with several blocks of atoms. Its lines must end in line feeds."""
    text, in_text_field = b"\n" + text, False
    starts, names = [], []
    for match in _BLOCK_OR_TEXT_FIELD.finditer(text):
        if match[1] is None:
            in_text_field = not in_text_field
        elif not in_text_field:
            starts.append(match.start() + 1)
            names.append(safe_field(match[1].decode(errors="replace")))
    # Other blocks hold dictionaries or reflections. An entry without atoms is kept, to be named as a failure.
    entries = [
        (name, start, stop)
        for name, start, stop in zip(names, starts, [*starts[1:], len(text)])
        if pdb_id_of(name) or _COORDINATES.search(text, start, stop)
    ]
    _check_count(text, entries)


def has_several_headers(head: bytes) -> bool:
    """Whether PDB text starts as an entry and goes on with another. Frames may repeat one header."""
    return bool(_HEADER.match(head)) and len(set(_HEADER.findall(head))) > 1


def check_one_pdb_entry(text: bytes) -> None:
    """As `check_one_entry`, for PDB text. A header with another id starts each entry."""
    headers = [next(same) for _, same in groupby(_HEADER.finditer(text), lambda header: header[1])]
    stops = [*(header.start() for header in headers[1:]), len(text)]
    _check_count(text, [(header[1].decode(), header.start(), stop) for header, stop in zip(headers, stops)])


def _check_count(text: bytes, entries: list[tuple[str, int, int]]) -> None:
    if len(entries) > 1:
        raise SeveralEntries([_held(name, text[start:stop]) for name, start, stop in entries])


def _held(name: str, text: bytes) -> DataBlock:
    """Entries are kept for the length of the run, so they are kept small."""
    return DataBlock(name, HeldFile(Path(f"{name}.cif"), len(text), zlib.compress(text, 1, _GZIP)))

"""Knowing a file of coordinates, or an archive of them, by its name or its first bytes."""

import codecs
import re

COMPRESSION = r"(\.(gz|bz2|xz|zst))?$"
STRUCTURE_SUFFIX = re.compile(r"\.(pdb\d*|ent|cif|mmcif|pdbx)" + COMPRESSION, re.IGNORECASE)
ARCHIVE_SUFFIX = re.compile(r"\.(zip$|tgz$|tbz2?$|txz$|tar" + COMPRESSION + ")", re.IGNORECASE)
SQLITE_HEADER = b"SQLite format 3\0"
_RECORD = re.compile(
    rb"[\r\n](?:(?:ATOM  |HETATM)[ \d]{5}|HEADER    |[ \t]*_atom_site\.|(?i:data_)\S*\s+(?:#|_|loop_))"
)


def has_structure_records(head: bytes) -> bool:
    """Whether a line of the text is one of PDB or mmCIF."""
    return bool(_RECORD.search(b"\n" + head.removeprefix(codecs.BOM_UTF8)))

"""The SQLite file of an index. Nothing here needs NumPy, so that checking an index starts fast."""

import contextlib
import os
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from motifgraph._runtime.file_kinds import SQLITE_HEADER
from motifgraph.errors import InputError, OutputError
from motifgraph.graph.entry_names import entry_name

VERSION = 1
_APPLICATION = int.from_bytes(b"mtfg")
#: Seconds to wait for another writer's transaction, which takes well under one.
_PATIENCE = 120
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
    # A file whose key has no annotation yet is waiting for one. Paths are bytes, as not all are text.
    "CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, pdb_id TEXT, key TEXT NOT NULL)",
    """CREATE TABLE annotations (
        key TEXT PRIMARY KEY, failure TEXT, notes TEXT NOT NULL, models INTEGER NOT NULL,
        nucleotides INTEGER NOT NULL, more_models INTEGER NOT NULL)""",
    """CREATE TABLE graphs (
        key TEXT NOT NULL REFERENCES annotations ON DELETE CASCADE, place INTEGER NOT NULL,
        checksum INTEGER NOT NULL, graph BLOB NOT NULL, PRIMARY KEY (key, place))""",
    """CREATE TABLE loops (
        key TEXT NOT NULL REFERENCES annotations ON DELETE CASCADE, model INTEGER NOT NULL,
        type TEXT NOT NULL, sequence TEXT NOT NULL, status TEXT NOT NULL, units TEXT NOT NULL)""",
    "CREATE INDEX loops_by_key ON loops (key)",
)
#: The entries of files that have several data blocks, in the order of their graphs. Made when first needed.
BLOCKS_TABLE = """CREATE TABLE IF NOT EXISTS blocks (
    key TEXT NOT NULL REFERENCES annotations ON DELETE CASCADE, place INTEGER NOT NULL, name TEXT NOT NULL,
    pdb_id TEXT, digest TEXT NOT NULL, models INTEGER NOT NULL, nucleotides INTEGER NOT NULL,
    notes TEXT NOT NULL, more_models INTEGER NOT NULL, failure TEXT, PRIMARY KEY (key, place))"""


class Stored(NamedTuple):
    """One structure file, as an index knows it."""

    index_path: Path
    path: Path
    #: The file's size and times when it was last looked at.
    stamp: str
    pdb_id: str | None
    #: The hash of its content, the annotator's version, and which models were read, joined by colons.
    key: str
    #: None while the file waits for its annotation, and 0 if that failed.
    nucleotides: int | None
    failure: str | None

    @property
    def digest(self) -> str:
        return self.key.partition(":")[0]


def is_index(path: Path) -> bool:
    """Whether a file is a database. It may still be damaged, or another program's."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(len(SQLITE_HEADER)) == SQLITE_HEADER
    return False


@contextlib.contextmanager
def opened(path: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """An index of a known version. It is writable if possible, to undo what a killed writer left."""
    try:
        uri = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
        with contextlib.closing(
            sqlite3.connect(uri, timeout=_PATIENCE, uri=True, isolation_level=None)
        ) as database:
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA trusted_schema = OFF")
            if create and not _number(database, "page_count"):
                with transaction(database):
                    for statement in () if _number(database, "application_id") else _SCHEMA:
                        database.execute(statement)
            if _number(database, "application_id") != _APPLICATION:
                raise InputError(f"{path}: a database, but not a motifgraph index")
            if (version := _number(database, "user_version")) > VERSION:
                raise InputError(f"{path}: has format version {version}, and needs a newer motifgraph")
            yield database
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(
            ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY")
        ):
            raise (OutputError if create else InputError)(
                f"{path}: cannot {'write' if create else 'read'}: {error}"
            ) from None
        raise damaged(path, str(error)) from None


def damaged(path: Path | str, cause: str) -> InputError:
    return InputError(f"{path}: not an index, or damaged ({cause}); index the structures into a new file")


def _number(database: sqlite3.Connection, pragma: str) -> int:
    return int(database.execute(f"PRAGMA {pragma}").fetchone()[0])


@contextlib.contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def list_files(database: sqlite3.Connection, path: Path) -> list[Stored]:
    """In the order in which a folder is searched."""
    query = (
        "SELECT path, stamp, pdb_id, key, nucleotides, failure FROM files LEFT JOIN annotations USING (key)"
    )
    rows = database.execute(query).fetchall()
    if not all(isinstance(name, bytes) and isinstance(key, str) for name, _, _, key, *_ in rows):
        raise damaged(path, "a file's record is unreadable")
    rows.sort(key=lambda row: (os.path.dirname(row[0]).split(os.sep.encode()), row[0]))  # noqa: PTH120
    whole = path.absolute()
    return [
        Stored(whole, Path(os.fsdecode(name)), stamp, pdb_id and entry_name(str(pdb_id)), *rest)
        for name, stamp, pdb_id, *rest in rows
    ]


def select_blocks(database: sqlite3.Connection, columns: str, where: str, *values: str) -> list[Any]:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'blocks'").fetchone():
        return []
    return database.execute(
        f"SELECT {columns} FROM blocks WHERE {where} ORDER BY key, place", values
    ).fetchall()


def checked(path: Path, checksum: int, blob: bytes) -> bytes:
    if not isinstance(blob, bytes) or zlib.crc32(blob) != checksum:
        raise damaged(path, "a graph fails its checksum")
    return blob


def verify(database: sqlite3.Connection, path: Path) -> None:
    (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise damaged(path, verdict.splitlines()[-1])
    for checksum, blob in database.execute("SELECT checksum, graph FROM graphs"):
        checked(path, checksum, blob)

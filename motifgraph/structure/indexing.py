"""Bringing an index up to date. The annotator is imported only if some file needs it."""

import functools
import hashlib
import logging
import os
import sqlite3
import time
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from motifgraph.data import DATA
from motifgraph.errors import InputError
from motifgraph.files import PathLike
from motifgraph.parallel import parallel_map
from motifgraph.progress import track
from motifgraph.store.index_file import Stored, list_files, opened, transaction, verify
from motifgraph.structure.paths import Inputs, expand_inputs, workers_for

if TYPE_CHECKING:
    from motifgraph.store.records import Record

#: Raise this with any change to reading or annotation that changes a result.
_ANNOTATOR_REVISION = 1
_SECONDS_PER_COMMIT = 0.5
_log = logging.getLogger(__name__)


class IndexSummary(NamedTuple):
    #: Files in the index now; those annotated in this run; and those dropped because they are gone.
    files: int
    annotated: int
    removed: int
    #: One message per input that cannot be used, whether that was found now or before.
    failures: tuple[str, ...]


@functools.cache
def annotator_version() -> str:
    parameters = b"".join((DATA / name).read_bytes() for name in ("annotation.json", "bases.tsv"))
    return f"{_ANNOTATOR_REVISION}.{hashlib.sha256(parameters).hexdigest()[:8]}"


def index(
    inputs: Inputs, path: PathLike, *, models: Literal["first", "all"] = "first", threads: int | None = None
) -> IndexSummary:
    """Annotate structure files into an index, which every function takes in their place.

    Only new and changed files are read. Files that are gone from a given folder are dropped; the index
    keeps whatever else it holds. A run that is stopped loses under a second of work.
    """
    target = Path(path)
    folders: list[Path] = []
    given = expand_inputs(inputs, folders)
    if not all(isinstance(item, Path | Stored | InputError) for item in given):
        raise InputError("an index takes files, folders, PDB ids and other indexes, not objects")
    if not target.exists() and not any(
        isinstance(item, Stored) or (isinstance(item, Path) and item.is_file()) for item in given
    ):
        raise given[0] if isinstance(given[0], InputError) else InputError(f"{given[0]}: no such file")
    failures = [str(item) for item in given if isinstance(item, InputError)]
    with opened(target, create=True) as database:
        verify(database, target)
        known = {stored.path: stored for stored in list_files(database, target)}
        paths = [Path(os.path.abspath(item)) for item in given if isinstance(item, Path)]  # noqa: PTH100 - keeps links
        _copy(database, [item for item in given if isinstance(item, Stored)])
        recipe = f"{annotator_version()}:{models}"
        if stamps := _changed(paths, known, recipe, failures):
            _register(database, stamps, recipe, threads, failures)
        present = set(paths)
        # A folder without any structure is more likely unmounted than emptied.
        searched = [folder for folder in folders if any(path.is_relative_to(folder) for path in paths)]
        gone = [
            old for old in known.keys() - present if any(map(old.is_relative_to, searched)) and _is_gone(old)
        ]
        with transaction(database):
            database.executemany("DELETE FROM files WHERE path = ?", [(bytes(old),) for old in gone])
        waiting = {
            stored.key: stored for stored in list_files(database, target) if stored.nucleotides is None
        }
        if waiting:
            _annotate(database, list(waiting.values()), threads, failures)
        with transaction(database):
            database.execute("DELETE FROM annotations WHERE key NOT IN (SELECT key FROM files)")
        files = list_files(database, target)
    failures += [
        f"{stored.path}: {stored.failure}" for stored in files if stored.failure and stored.path in present
    ]
    for message in failures:
        _log.error("%s", message)
    if not any(stored.nucleotides for stored in files):
        raise InputError(f"{target}: none of the inputs could be used")
    return IndexSummary(len(files), len(waiting), len(gone), tuple(failures))


def _is_gone(path: Path) -> bool:
    """Not merely out of reach."""
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _changed(
    paths: list[Path], known: dict[Path, Stored], recipe: str, failures: list[str]
) -> dict[Path, str]:
    """The stamps of the files that are new, or not as they were indexed."""
    stamps = {}
    for path in paths:
        try:
            stamp, old = _stamp(path), known.get(path)
            if not (old and old.stamp == stamp and old.key.endswith(recipe)):
                stamps[path] = stamp
        except OSError as error:
            failures.append(f"{path}: {error.strerror}")
    return stamps


def _digest(path: Path) -> str | OSError:
    try:
        if not path.is_file():
            raise OSError(0, "not a regular file")
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        return error


def _register(
    database: sqlite3.Connection,
    stamps: dict[Path, str],
    recipe: str,
    threads: int | None,
    failures: list[str],
) -> None:
    """Record each file under the key of its content, all at once, so that an unfinished index shows."""
    from motifgraph.structure.parsing import read_pdb_id

    rows = []
    digests = track(parallel_map(_digest, stamps, threads), "hashing", len(stamps))
    for (path, stamp), digest in zip(stamps.items(), digests, strict=True):
        if isinstance(digest, OSError):
            failures.append(f"{path}: {digest.strerror}")
        else:
            rows.append((bytes(path), stamp, read_pdb_id(path), f"{digest}:{recipe}"))
    with transaction(database):
        database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", rows)


def _copy(database: sqlite3.Connection, others: list[Stored]) -> None:
    for stored in others:
        from motifgraph.store.records import insert, load

        record = load(stored)
        with transaction(database):
            row = (bytes(stored.path), stored.stamp, stored.pdb_id, stored.key)
            database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", row)
            insert(database, stored.key, record)


def _annotate(
    database: sqlite3.Connection, waiting: list[Stored], threads: int | None, failures: list[str]
) -> None:
    # Imported once here, and not in each forked worker.
    import motifgraph.structure.inputs  # noqa: F401
    from motifgraph.store.records import insert

    workers = workers_for([int(stored.stamp.partition(":")[0]) for stored in waiting], threads)
    batch: list[tuple[str, Record]] = []
    due = 0.0

    def commit() -> None:
        with transaction(database):
            for key, record in batch:
                insert(database, key, record)
        batch.clear()

    # The index itself is the checkpoint.
    records = parallel_map(_read, waiting, workers, processes=True, task="annotating", resume=False)
    for stored, record in zip(waiting, records, strict=True):
        if isinstance(record, str):
            failures.append(f"{stored.path}: {record}")
        else:
            batch.append((stored.key, record))
        if time.monotonic() > due:
            commit()
            due = time.monotonic() + _SECONDS_PER_COMMIT
    commit()


def _read(stored: Stored) -> "Record | str":
    """The record, or the cause of a failure that is not the content's fault and so must not be stored."""
    from motifgraph.store.records import Record, encode_notes, record_of
    from motifgraph.structure.inputs import annotated_models
    from motifgraph.structure.reading import SEVERAL_MODELS, Note

    notes: dict[str, Note] = {}
    try:
        try:
            record = record_of(
                annotated_models(stored.path, "", "all" if stored.key.endswith(":all") else "first", notes)
            )
        except InputError as error:
            # Permissions, not the content, may be to blame.
            stored.path.open("rb").close()
            record, notes = Record([], [], failure=str(error)), {}
        if _stamp(stored.path) != stored.stamp:
            return "changed while it was indexed; run the command again"
    except OSError as error:
        return str(error.strerror)
    except MemoryError:
        return "too large for the available memory"
    more = notes.pop(SEVERAL_MODELS, None) is not None
    return record._replace(notes=encode_notes(list(notes.values())), more_models=more)

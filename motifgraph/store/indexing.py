"""Bringing an index up to date. The annotator is imported only if some file needs it."""

import functools
import hashlib
import logging
import os
import sqlite3
import time
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from motifgraph._runtime.files import InnerFile, PathLike, file_stamp, open_bytes
from motifgraph._runtime.parallel import parallel_map
from motifgraph._runtime.progress import track
from motifgraph.data import DATA
from motifgraph.errors import InputError
from motifgraph.graph.entry_names import entry_key
from motifgraph.store.index_file import Stored, list_files, opened, select_blocks, transaction, verify
from motifgraph.store.listing import expand_inputs
from motifgraph.store.moves import find_moved, is_gone
from motifgraph.store.repeats import bytes_digest, find_repeats
from motifgraph.structure.files.paths import Inputs, stem_of, workers_for

if TYPE_CHECKING:
    from motifgraph.store.index_records import IndexRecord

File: TypeAlias = Path | InnerFile

#: Raise this with any change to reading or annotation that changes a result.
_ANNOTATOR_REVISION = 2
_SECONDS_PER_COMMIT = 0.5
_log = logging.getLogger(__name__)


class IndexSummary(NamedTuple):
    """What a run of `index` did.

    Attributes
    ----------
    files
        How many files the index holds now.
    annotated
        How many were annotated in this run.
    removed
        How many were dropped as moved or gone.
    failures
        One message for each input that cannot be used, whether that was found now or before.

    Examples
    --------
    >>> mg.index("structures/430d.cif.gz", "rna.index")
    IndexSummary(files=1, annotated=1, removed=0, failures=())
    """

    files: int
    annotated: int
    removed: int
    failures: tuple[str, ...]


@functools.cache
def annotator_version() -> str:
    parameters = b"".join((DATA / name).read_bytes() for name in ("annotation.json", "bases.tsv"))
    return f"{_ANNOTATOR_REVISION}.{hashlib.sha256(parameters).hexdigest()[:8]}"


def index(
    inputs: Inputs, path: PathLike, *, models: Literal["first", "all"] = "first", threads: int | None = None
) -> IndexSummary:
    """Annotate structure files once, into an index that every function takes in their place.

    Only new and changed files are read. Files that have moved, or are gone from a given folder or archive,
    are dropped; the index keeps whatever else it holds. A run that is stopped loses under a second of work.

    Parameters
    ----------
    inputs
        Structure files, folders, archives, PDB ids or other indexes, but no objects.
    path
        A new index, or one to bring up to date.
    models
        Which models of a file to store: "first" or "all".
    threads
        How many cores to use; all by default.

    Returns
    -------
    IndexSummary
        The counts of files, and the failures.

    Raises
    ------
    InputError
        If no input can be used, or `path` is something other than a sound index.

    Examples
    --------
    >>> files = ["structures/1ehz.cif.gz", "structures/6tna.cif.gz"]
    >>> mg.index(files, "rna.index").annotated, mg.index(files, "rna.index").annotated
    (2, 0)
    >>> len(mg.find_loops("rna.index"))
    8
    """
    target = Path(path)
    folders: list[Path] = []
    given = expand_inputs(inputs, folders)
    if not all(isinstance(item, File | Stored | InputError) for item in given):
        raise InputError("an index takes files, folders, archives, PDB ids and other indexes, not objects")
    if not target.exists() and not any(
        isinstance(item, Stored | InnerFile) or (isinstance(item, Path) and item.is_file()) for item in given
    ):
        raise given[0] if isinstance(given[0], InputError) else InputError(f"{given[0]}: no such file")
    failures = [str(item) for item in given if isinstance(item, InputError)]
    with opened(target, create=True) as database:
        verify(database, target)
        known = {stored.path: stored for stored in list_files(database, target)}
        present = {Path(os.path.abspath(item)): item for item in given if isinstance(item, File)}  # noqa: PTH100 - keeps links
        present.update({path: path for path, item in present.items() if isinstance(item, Path)})
        _copy(database, [item for item in given if isinstance(item, Stored)])
        recipe = f"{annotator_version()}:{models}"
        if stamps := _changed(present, known, recipe, failures):
            _register(database, present, known, stamps, recipe, threads, failures)
        # A folder without any structure is more likely unmounted than emptied.
        searched = [folder for folder in folders if any(path.is_relative_to(folder) for path in present)]
        archives = {getattr(item, "archive", None) for item in present.values()} - {None}
        gone = [
            old
            for old in known.keys() - present
            if any(map(old.is_relative_to, searched))
            and (is_gone(old) or not archives.isdisjoint(old.parents))
        ]
        _drop(database, gone)
        # Of files with the same content, one that is here is read.
        waiting = {
            stored.key: (stored, present.get(stored.path, stored.path))
            for stored in sorted(list_files(database, target), key=lambda stored: stored.path in present)
            if stored.nucleotides is None
        }
        if waiting:
            _annotate(database, list(waiting.values()), threads, failures)
        moved = find_moved(database, list_files(database, target), present, _best_name)
        _drop(database, moved)
        with transaction(database):
            database.execute("DELETE FROM annotations WHERE key NOT IN (SELECT key FROM files)")
        files = list_files(database, target)
        failed_blocks = select_blocks(database, "key, name, failure", "failure IS NOT NULL")
    paths = {stored.key: stored.path for stored in files if stored.path in present}
    failures += [f"{paths[key]} (data_{name}): {cause}" for key, name, cause in failed_blocks if key in paths]
    failures += [
        f"{stored.path}: {stored.failure}" for stored in files if stored.failure and stored.path in present
    ]
    for message in failures:
        _log.error("%s", message)
    if not any(stored.nucleotides for stored in files):
        raise InputError(f"{target}: none of the inputs could be used")
    return IndexSummary(len(files), len(waiting), len(gone) + len(moved), tuple(failures))


def _drop(database: sqlite3.Connection, paths: list[Path]) -> None:
    with transaction(database):
        database.executemany("DELETE FROM files WHERE path = ?", [(bytes(path),) for path in paths])


def _best_name(stored: Stored) -> str:
    return entry_key(stored.pdb_id or stem_of(stored.path))


def _stamp(file: File) -> str:
    """It starts with the size. A member of an archive has the stamp of the archive."""
    return file_stamp(file) if isinstance(file, Path) else f"{file.size}:{getattr(file, 'stamp', '')}"


def _changed(
    present: dict[Path, File], known: dict[Path, Stored], recipe: str, failures: list[str]
) -> dict[Path, str]:
    """The stamps of the files that are new, or not as they were indexed."""
    stamps = {}
    for path, file in present.items():
        try:
            stamp, old = _stamp(file), known.get(path)
            if not (old and old.stamp == stamp and old.key.endswith(recipe)):
                stamps[path] = stamp
        except OSError as error:
            failures.append(f"{path}: {error.strerror}")
    return stamps


def _identify(file: File) -> tuple[str | None, str] | InputError:
    """Its PDB id, and the digest of its bytes."""
    from motifgraph.structure.reading.gemmi_models import read_pdb_id

    try:
        if isinstance(file, Path) and not file.is_file():
            raise InputError("not a regular file")
        return read_pdb_id(file), bytes_digest(file)
    except InputError as error:
        return error


def _register(
    database: sqlite3.Connection,
    present: dict[Path, File],
    known: dict[Path, Stored],
    stamps: dict[Path, str],
    recipe: str,
    threads: int | None,
    failures: list[str],
) -> None:
    """Record each file under the key of its content, all at once, so that an unfinished index shows."""
    # Imported once here, and not by several threads at a time.
    import motifgraph.structure.reading.gemmi_models  # noqa: F401

    files = [present[path] for path in stamps]
    # Threads would take turns at the archives, and decompress each many times.
    workers = 1 if any(isinstance(file, InnerFile) for file in files) else threads
    rows = [stored for path, stored in known.items() if path not in stamps]
    first_new = len(rows)
    identities = track(parallel_map(_identify, files, workers), "hashing", len(files))
    for (path, stamp), found in zip(stamps.items(), identities, strict=True):
        if isinstance(found, InputError):
            failures.append(f"{path}: {found}")
        else:
            rows.append(Stored(Path(), path, stamp, found[0], f"{found[1]}:{recipe}", None, None))
    # The same text in another compression takes the same key, by which readers count it once.
    contents = [*rows[:first_new], *(present[row.path] for row in rows[first_new:])]
    for index, original in find_repeats(contents, list(map(_best_name, rows))).items():
        rows[index] = rows[index]._replace(key=f"{rows[original].digest}:{recipe}")
    with transaction(database):
        _list(database, rows[first_new:])


def _list(database: sqlite3.Connection, files: list[Stored]) -> None:
    rows = [(bytes(stored.path), stored.stamp, stored.pdb_id, stored.key) for stored in files]
    database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", rows)


def _copy(database: sqlite3.Connection, others: list[Stored]) -> None:
    for stored in others:
        from motifgraph.store.index_records import insert, load

        record = load(stored)
        with transaction(database):
            _list(database, [stored])
            insert(database, stored.key, record)


def _annotate(
    database: sqlite3.Connection, waiting: list[tuple[Stored, File]], threads: int | None, failures: list[str]
) -> None:
    # Imported once here, and not in each forked worker.
    from motifgraph.store.index_records import insert

    workers = workers_for([int(stored.stamp.partition(":")[0]) for stored, _ in waiting], threads)
    batch: list[tuple[str, IndexRecord]] = []
    due = 0.0

    def commit() -> None:
        with transaction(database):
            for key, record in batch:
                insert(database, key, record)
        batch.clear()

    # The index itself is the checkpoint.
    records = parallel_map(_read, waiting, workers, processes=True, task="annotating", resume=False)
    for (stored, _), record in zip(waiting, records, strict=True):
        if isinstance(record, str):
            failures.append(f"{stored.path}: {record}")
        else:
            batch.append((stored.key, record))
        if time.monotonic() > due:
            commit()
            due = time.monotonic() + _SECONDS_PER_COMMIT
    commit()


def _read(job: tuple[Stored, File]) -> "IndexRecord | str":
    """The record, or the cause of a failure that is not the content's fault and so must not be stored."""
    from motifgraph.store.index_records import record_of

    stored, file = job
    try:
        record = record_of(file, "all" if stored.key.endswith(":all") else "first")
        if record.failure:
            # Permissions, or the archive around it, may be to blame and not the content.
            with open_bytes(file):
                pass
        if isinstance(file, Path) and _stamp(file) != stored.stamp:
            return "changed while it was indexed; run the command again"
    except InputError as error:
        return str(error)
    except OSError as error:
        return str(error.strerror)
    except MemoryError:
        return "too large for the available memory"
    return record

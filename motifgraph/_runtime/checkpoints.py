"""Keeping the finished jobs of long work, so that the same call can go on from there."""

import contextlib
import dataclasses
import enum
import io
import logging
import os
import pickle
import re
import shutil
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import platformdirs

#: Nothing is kept of the first seconds. After them, keeping may take this share of the time.
_QUIET_SECONDS, _TIME_SHARE = 2.0, 0.1
_MOST_BYTES, _DISK_SHARE, _PAGE = 4 << 30, 0.25, 4096
_SECONDS_KEPT = 7 * 86400
_FILE_NAME = re.compile(r"[0-9a-f]{32}(-journal)?")
_PLAIN_DATA = {
    "builtins": {"range", "slice", "set", "frozenset", "bytearray"},
    "collections": {"Counter"},
    "numpy": {"dtype", "ndarray", "record"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "numpy._core.numeric": {"_frombuffer"},
}


@dataclasses.dataclass
class _Work:
    """The tasks of one command or call."""

    start: float
    seconds_spent: float = 0.0
    resumed: bool = False
    files: list[Path] = dataclasses.field(default_factory=list)

    def clean_up(self) -> None:
        with contextlib.suppress(OSError):
            for path in self.files:
                path.unlink(missing_ok=True)
            for path in _folder().iterdir():
                if _FILE_NAME.fullmatch(path.name) and time.time() - path.stat().st_mtime > _SECONDS_KEPT:
                    path.unlink()


_work: ContextVar[_Work | None] = ContextVar("work", default=None)

_wanted: ContextVar[bool] = ContextVar("wanted", default=True)


@contextlib.contextmanager
def use_checkpoints(wanted: bool) -> Iterator[None]:
    """Turn checkpoints off, or on again, inside a `with` block.

    Work that takes over two seconds keeps its finished parts in the user's cache folder until it succeeds,
    so that the same call can go on after an interruption. That may take up to 4 GB for each stage.

    Parameters
    ----------
    wanted
        If false, no checkpoint is written or read.

    Examples
    --------
    >>> with mg.use_checkpoints(False):
    ...     loops = mg.find_loops(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"])
    >>> len(loops)
    8
    """
    token = _wanted.set(wanted)
    try:
        yield
    finally:
        _wanted.reset(token)


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    """For work of several stages: the checkpoints of its tasks stay until the whole block has succeeded."""
    if _work.get():
        yield
        return
    work = _Work(time.monotonic())
    token = _work.set(work)
    try:
        yield
    finally:
        _work.reset(token)
    work.clean_up()


def _folder() -> Path:
    return platformdirs.user_cache_path("motifgraph") / "unfinished"


class Checkpoints:
    """The results of one function, by job, in the user's cache. Failing to keep or recall one is no error.

    They are removed when the `with` block succeeds, or else when the `resumable` block around it does.
    """

    def __init__(self, function: object, first_job: object) -> None:
        from motifgraph._runtime.fingerprints import fingerprint

        self._work, self._since = _work.get() or _Work(time.monotonic()), time.time_ns()
        self._alone = not _work.get()
        name = fingerprint((function, first_job), self._since) if _wanted.get() else None
        self._path = _folder() / name.hex()[:32] if name else None
        self._database: sqlite3.Connection | None = None
        self._has_earlier = bool(self._path and os.path.exists(self._path))  # noqa: PTH110 - never raises

    def __enter__(self) -> "Checkpoints":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._database:
            self._database.close()
        if failure is None and self._alone:
            self._work.clean_up()

    def recall(self, job: object) -> list[Any]:
        """The job's result from an earlier run, in a list that is empty if there is none."""
        if not (self._has_earlier and (key := self._key(job))):
            return []
        for checksum, blob in self._execute("SELECT checksum, result FROM results WHERE job = ?", key):
            if isinstance(blob, bytes) and zlib.crc32(key + blob) == checksum:
                with contextlib.suppress(pickle.UnpicklingError):
                    result = _DataReader(io.BytesIO(blob)).load()
                    if not self._work.resumed:
                        self._work.resumed = True
                        logging.getLogger(__name__).info("going on from an earlier run")
                    return [result]
        return []

    def keep(self, job: object, result: object) -> None:
        """One that has a `failure` is tried again instead, since its cause may pass. So is any exception."""
        work, now = self._work, time.monotonic()
        due = self._has_earlier or work.resumed or now - work.start > _QUIET_SECONDS
        affordable = work.seconds_spent <= _TIME_SHARE * (now - work.start)
        if self._path and due and affordable and not getattr(result, "failure", None):
            if key := self._key(job):
                with contextlib.suppress(pickle.PicklingError, TypeError, AttributeError):
                    blob = pickle.dumps(result, 5)
                    self._execute("REPLACE INTO results VALUES (?, ?, ?)", key, zlib.crc32(key + blob), blob)
            work.seconds_spent += time.monotonic() - now

    def _key(self, job: object) -> bytes | None:
        from motifgraph._runtime.fingerprints import fingerprint
        from motifgraph._runtime.installation import version_stamp

        return fingerprint((version_stamp(), job), self._since)

    def _execute(self, statement: str, *values: object) -> list[Any]:
        try:
            if self._path:
                self._database = self._database or self._open(self._path)
                return self._database.execute(statement, values).fetchall()
        except (OSError, OverflowError, sqlite3.Error):
            # The disk is full, the file is damaged, or the same command is running beside this one.
            self._path = None
        return []

    def _open(self, path: Path) -> sqlite3.Connection:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        status = path.parent.lstat()
        if os.name == "posix" and (status.st_uid != os.geteuid() or status.st_mode & 0o022):
            raise PermissionError("another account could write there")
        self._work.files += [path, path.with_name(f"{path.name}-journal")]
        pages = int(min(_MOST_BYTES, _DISK_SHARE * shutil.disk_usage(path.parent).free) // _PAGE) + 1
        database = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
        database.executescript(
            f"""PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA max_page_count = {pages};
            CREATE TABLE IF NOT EXISTS results (job BLOB PRIMARY KEY, checksum INTEGER, result BLOB)"""
        )
        return database


class _DataReader(pickle.Unpickler):
    """Only we can have written the file. Even so, it can give nothing but arrays and our own records."""

    def find_class(self, module: str, name: str) -> Any:
        if name in _PLAIN_DATA.get(module, ()):
            return super().find_class(module, name)
        if module.startswith("motifgraph.") and "__" not in module and "." not in name:
            found = super().find_class(module, name)
            is_ours = isinstance(found, type) and found.__module__ == module
            if is_ours and (issubclass(found, tuple | list | enum.Enum) or dataclasses.is_dataclass(found)):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")

"""Keeping the finished part of long work, so that the same call can go on from there."""

import contextlib
import hashlib
import logging
import shutil
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np
import platformdirs

from motifgraph.arrays import Array
from motifgraph.files import replacing

Job = TypeVar("Job")
Columns: TypeAlias = tuple[Array, ...]

_SECONDS_PER_SAVE = 3.0
_SECONDS_KEPT = 7 * 86400


class Checkpoints:
    """They lie in the user's cache until the `with` block succeeds. Failing to keep one is no error."""

    def __init__(self) -> None:
        self._root = platformdirs.user_cache_path("motifgraph") / "unfinished"
        self._used: list[Path] = []

    def __enter__(self) -> "Checkpoints":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure is None:
            with contextlib.suppress(OSError):
                self._used += [
                    old for old in self._root.iterdir() if time.time() - old.stat().st_mtime > _SECONDS_KEPT
                ]
            for folder in self._used:
                shutil.rmtree(folder, ignore_errors=True)

    def run(
        self,
        key: Iterable[bytes | Array],
        work: Callable[[Sequence[Job]], Iterable[Columns]],
        jobs: Sequence[Job],
    ) -> Iterator[Columns]:
        """The rows that `work` gives for `jobs`, in parts. `key` is everything that they depend on."""
        digest = hashlib.sha256()
        for part in key:
            digest.update(hashlib.sha256(np.ascontiguousarray(part).tobytes()).digest())
        folder = self._root / digest.hexdigest()[:32]
        self._used.append(folder)
        done = 0
        while saved := _load(folder / f"{done}.npz"):
            done += int(saved[0])
            yield saved[1:]
        if done:
            logging.getLogger(__name__).info("going on from an earlier run, at %d of %d", done, len(jobs))
        batch, due = [], time.monotonic() + _SECONDS_PER_SAVE
        for columns in work(jobs[done:]):
            batch.append(columns)
            yield columns
            if time.monotonic() > due:
                _save(folder / f"{done}.npz", batch)
                done, batch, due = done + len(batch), [], time.monotonic() + _SECONDS_PER_SAVE


def _save(path: Path, batch: list[Columns]) -> None:
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch, scratch.open("wb") as stream:
            np.savez(stream, len(batch), *map(np.concatenate, zip(*batch)))


def _load(path: Path) -> Columns:
    with contextlib.suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as arrays:
        return tuple(arrays.values())
    return ()

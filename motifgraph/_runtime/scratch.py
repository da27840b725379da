"""The hidden files and folders in which results are made, and what a killed run leaves of them.

A run holds a lock on each. The system drops it when the run ends, however that happens.
"""

import contextlib
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from motifgraph._runtime.manifests import MANIFEST

_HIDDEN = re.compile(r"\.(.*)\.[0-9a-f]{12}\.tmp", re.DOTALL)
_LONGEST_STEM = 50
#: A folder with more entries is listed once, or else filling it would take quadratic time.
_CROWDED = 500
_crowded_folders: dict[Path, list[str]] = {}


def is_hidden_name(name: str) -> bool:
    return bool(_HIDDEN.fullmatch(name))


def hidden_beside(destination: Path) -> Path:
    return destination.parent / f".{_stem(destination)}.{os.urandom(6).hex()}.tmp"


def _stem(destination: Path) -> str:
    name = destination.name
    return name if len(name) <= _LONGEST_STEM else f"{name[:40]}-{zlib.crc32(os.fsencode(name)):08x}"


@contextlib.contextmanager
def locked(path: Path, *, alone: bool = False) -> Iterator[bool]:
    """Whether the lock was got. Not every system or file system has locks."""
    with contextlib.ExitStack() as stack:
        held = False
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):
                descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
                held = True
        yield held


@contextlib.contextmanager
def scratch_for(destination: Path, *, folder: bool = False) -> Iterator[Path]:
    """An empty file or folder beside `destination`. It is removed unless the block renames it."""
    with contextlib.ExitStack() as stack:
        # Until it is locked, another run may take it for abandoned.
        for _ in range(3):
            scratch = hidden_beside(destination)
            stack.callback(remove, scratch)
            if folder:
                scratch.mkdir(parents=True)
            else:
                scratch.touch(exist_ok=False)
            if stack.enter_context(locked(scratch)) and scratch.exists():
                break
        yield scratch


def remove(path: Path) -> None:
    # The manifest goes first, so that a folder that is half removed never passes for a result.
    for parent, _, _ in os.walk(path):
        with contextlib.suppress(OSError):
            Path(parent).chmod(0o700)
    for file in (path / MANIFEST, path):
        with contextlib.suppress(OSError):
            file.unlink()
    shutil.rmtree(path, ignore_errors=True)


def clear_abandoned(destination: Path) -> None:
    """Remove what killed runs left beside `destination`. A result that one had moved away is put back."""
    if any(map(is_hidden_name, destination.parts)):
        return
    destination = Path(os.path.realpath(destination))
    with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
        left = _hidden_for(destination)
        abandoned = [path for path in left if stack.enter_context(locked(path, alone=True))]
        results = [path for path in abandoned if (path / MANIFEST).exists()]
        # The oldest is the one that the user had. A run that is alive may be about to fill the place.
        if results and abandoned == left:
            with contextlib.suppress(OSError):
                min(results, key=lambda path: (path / MANIFEST).stat().st_mtime_ns).rename(destination)
        for path in abandoned:
            if path not in results or (destination / MANIFEST).exists():
                remove(path)


def _hidden_for(destination: Path) -> list[Path]:
    parent = destination.parent
    if (hidden := _crowded_folders.get(parent)) is None:
        names = os.listdir(parent)  # noqa: PTH208 - much faster
        hidden = list(filter(_HIDDEN.fullmatch, names))
        if len(names) > _CROWDED:
            _crowded_folders[parent] = hidden
    ours = (name for name in hidden if name.rsplit(".", 2)[0] == f".{_stem(destination)}")
    return [parent / name for name in ours if (parent / name).exists()]

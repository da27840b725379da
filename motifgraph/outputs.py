"""Writing files and folders whole or not at all."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from motifgraph.errors import OutputError
from motifgraph.files import PathLike

_MANIFEST = ".motifgraph-files"


@contextlib.contextmanager
def _blaming(destination: Path) -> Iterator[None]:
    try:
        yield
    except OutputError:
        raise
    except OSError as error:
        raise OutputError(f"{destination}: cannot write: {error.strerror or error}") from None


@contextlib.contextmanager
def _writing(destination: Path) -> Iterator[Path]:
    scratch = destination.parent / f".{destination.name[:50]}.{os.urandom(6).hex()}.tmp"
    try:
        with _blaming(destination):
            yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        with contextlib.suppress(OSError):
            scratch.unlink()


def is_stream(path: PathLike) -> bool:
    """Whether it is a pipe or a device such as /dev/null, which is written to and never replaced."""
    try:
        return stat.S_IFMT(Path(path).stat().st_mode) in (stat.S_IFCHR, stat.S_IFIFO)
    except OSError:
        return False


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block succeeds."""
    given = Path(path)
    if is_stream(given):
        with _blaming(given):
            yield given
        return
    destination = Path(os.path.realpath(given))
    with _writing(destination) as scratch:
        yield scratch
        scratch.replace(destination)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def _contents(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}


def _manifest(folder: Path) -> list[str]:
    """The command that wrote a folder, and then its files. Empty for any other folder."""
    try:
        return (folder / _MANIFEST).read_text("utf-8", "replace").splitlines()
    except OSError:
        return []


def written_by(folder: Path) -> str | None:
    """The command whose result the folder is."""
    return next(iter(_manifest(folder)), None)


def check_replaceable(path: PathLike, command: str) -> None:
    """Refuse a folder that holds anything but an earlier result of the same command."""
    folder = Path(path)
    with _blaming(folder):
        if not folder.exists():
            return
        if not folder.is_dir():
            raise OutputError(f"{folder}: exists and is not a folder")
        author, *ours = _manifest(folder) or [command]
        present = _contents(folder) - {_MANIFEST}
    if foreign := sorted(present.difference(ours)):
        raise OutputError(f"{folder}: holds other files, such as {foreign[0]}; choose a new or empty folder")
    if present and author != command:
        raise OutputError(f"{folder}: holds a result of `{author}`; choose a new or empty folder")
    if folder.resolve() == Path.cwd():
        raise OutputError(f"{folder}: is the current folder, which cannot be replaced; name a new one")


@contextlib.contextmanager
def replacing_folder(path: PathLike, command: str) -> Iterator[Path]:
    """A scratch folder that becomes `path` if the block succeeds, marked as a result of `command`."""
    check_replaceable(path, command)
    destination = Path(os.path.realpath(path))
    with _writing(destination) as scratch, _writing(destination) as previous:
        scratch.mkdir(parents=True)
        yield scratch
        (scratch / _MANIFEST).write_text("\n".join([command, *sorted(_contents(scratch))]) + "\n", "utf-8")
        check_replaceable(path, command)
        try:
            if destination.exists():
                destination.rename(previous)
            scratch.rename(destination)
        finally:
            if previous.exists() and not destination.exists():
                previous.rename(destination)

"""Writing files and folders whole or not at all, and never over a user's work."""

import contextlib
import itertools
import logging
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from motifgraph._runtime.file_kinds import (
    ARCHIVE_SUFFIX,
    COMPRESSION,
    SQLITE_HEADER,
    STRUCTURE_SUFFIX,
    has_structure_records,
)
from motifgraph._runtime.files import PathLike, read_blocks
from motifgraph._runtime.manifests import (
    MANIFEST,
    Manifest,
    digest_of,
    list_files,
    read_manifest,
    write_manifest,
)
from motifgraph._runtime.scratch import (
    clear_abandoned,
    hidden_beside,
    is_hidden_name,
    locked,
    remove,
    scratch_for,
)
from motifgraph.errors import InputError, OutputError

#: What file managers and office programs drop into any folder that they show.
_CLUTTER = re.compile(
    r"(?:^|/)(?:\.DS_Store|\._[^/]*|\.localized|Icon\r|(?:eh)?thumbs\.db|desktop\.ini|\.directory"
    r"|[^/]*:Zone\.Identifier|\.~lock\.[^/]*#|~\$[^/]*)$",
    re.IGNORECASE,
)
#: Editors' backups may hold a user's words, so they move into the new result.
_BACKUP = re.compile(r"~$|(?:^|/)(?:\.[^/]*\.sw[a-p]$|#[^/]*#$|\.ipynb_checkpoints/)")
#: Coordinates in formats that we do not read.
_FOREIGN_SUFFIX = re.compile(r"\.(bcif|mmtf|gro|mol2|dcd|xtc|trr)" + COMPRESSION, re.IGNORECASE)
_HEAD_BYTES = 1 << 20
_log = logging.getLogger(__name__)


@contextlib.contextmanager
def blaming(destination: Path) -> Iterator[None]:
    """Make an `OutputError` that names it of any failure to write."""
    try:
        yield
    except OutputError:
        raise
    except OSError as error:
        raise OutputError(f"{destination}: cannot write: {error.strerror or error}") from None


def is_stream(path: PathLike) -> bool:
    """Whether it is a pipe or a device such as /dev/null, which is written to and never replaced."""
    try:
        return stat.S_IFMT(Path(path).stat().st_mode) in (stat.S_IFCHR, stat.S_IFIFO)
    except OSError:
        return False


def holds_structure(path: Path) -> bool:
    """Whether a file with coordinates is there, by its content where that can be read."""
    if not os.path.isfile(path) or not path.stat().st_size:  # noqa: PTH113 - never raises
        return False
    try:
        head = next(read_blocks(path, _HEAD_BYTES), b"")
    except InputError:
        head = b"\0"
    suffixes = [_FOREIGN_SUFFIX, ARCHIVE_SUFFIX, *([STRUCTURE_SUFFIX] if b"\0" in head else [])]
    # An index may be all that is left of its structures.
    by_content = has_structure_records(head) or head.startswith(SQLITE_HEADER)
    return by_content or any(suffix.search(path.name) for suffix in suffixes)


def protect_structure(path: Path) -> None:
    if holds_structure(path):
        raise OutputError(f"{path}: would replace a structure file; choose another name, or delete it first")


def _copy_permissions(old: Path, new: Path, also: int = 0) -> None:
    """Nothing happens if either is absent, or the file system has no permissions."""
    with contextlib.suppress(OSError):
        status = old.stat()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.chown(new, -1, status.st_gid)
        new.chmod(stat.S_IMODE(status.st_mode) | also)


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block succeeds. Only a structure may replace a structure."""
    given = Path(path)
    # A scratch folder appears whole or not at all already.
    if any(map(is_hidden_name, given.parts)) or is_stream(given):
        with blaming(given):
            yield given
        return
    destination = Path(os.path.realpath(given))
    clear_abandoned(destination)
    with blaming(destination), scratch_for(destination) as scratch:
        _copy_permissions(destination, scratch, also=stat.S_IRUSR | stat.S_IWUSR)
        yield scratch
        if holds_structure(destination) and not holds_structure(scratch):
            protect_structure(destination)
        _copy_permissions(destination, scratch)
        scratch.replace(destination)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def written_by(folder: Path) -> str | None:
    """The command whose result the folder is."""
    manifest = read_manifest(folder)
    return manifest.command if manifest else None


def check_replaceable(path: PathLike, command: str, carried: Mapping[str, str | None] = {}) -> list[str]:
    """Refuse a folder that holds anything but an earlier result of the same command, as it was written.

    `carried` has the digests of edited files whose edits the caller takes over. Returns the files that
    have no digest, and so may have been edited unseen.
    """
    folder = Path(path)
    clear_abandoned(folder)
    with blaming(folder):
        if not folder.exists():
            return []
        if not folder.is_dir():
            raise OutputError(f"{folder}: exists and is not a folder")
        author, ours = read_manifest(folder) or Manifest(command, {})
        present = [name for name in list_files(folder) if name in ours or not _is_incidental(name)]
        if foreign := [name for name in present if name not in ours]:
            raise OutputError(
                f"{folder}: holds other files, such as {foreign[0]}; choose a new or empty folder"
            )
        if present and author != command:
            raise OutputError(f"{folder}: holds a result of `{author}`; choose a new or empty folder")
        if folder.resolve() == Path.cwd():
            raise OutputError(f"{folder}: is the current folder, which cannot be replaced; name a new one")
        digests = {name: carried.get(name) or ours[name] for name in present}
        if edited := [name for name in present if _is_edited(folder, name, digests[name])]:
            others = f" (and {len(edited) - 1} more)" if edited[1:] else ""
            raise OutputError(
                f"{folder / edited[0]}{others}: has changed since it was written, and would be lost; "
                "move it away, or choose a new folder"
            )
    return [name for name in present if not digests[name]]


def _is_incidental(name: str) -> bool:
    return bool(_CLUTTER.search(name) or _BACKUP.search(name)) or any(map(is_hidden_name, name.split("/")))


def _is_edited(folder: Path, name: str, digest: str) -> bool:
    if digest:
        return digest_of(folder / name) != digest
    return (folder / name).lstat().st_mtime_ns > (folder / MANIFEST).stat().st_mtime_ns


@contextlib.contextmanager
def replacing_folder(
    path: PathLike, command: str, carried: Mapping[str, str | None] = {}, keep_because: str = ""
) -> Iterator[Path]:
    """A scratch folder that becomes `path` if the block succeeds, marked as a result of `command`.

    The earlier result is kept beside it if there is a reason to, or if it cannot be shown to be unedited.
    """
    check_replaceable(path, command, carried)
    destination = Path(os.path.realpath(path))
    with blaming(destination), scratch_for(destination, folder=True) as scratch, locked(destination):
        _copy_permissions(destination, scratch, also=stat.S_IRWXU)
        yield scratch
        write_manifest(scratch, command)
        unproven = check_replaceable(path, command, carried)
        if not keep_because and any(digest_of(destination / n) != digest_of(scratch / n) for n in unproven):
            keep_because = "an older motifgraph wrote it, so edits in it cannot be ruled out"
        if not destination.exists():
            scratch.rename(destination)
            return
        _inherit(destination, scratch)
        previous = _spare_name(destination) if keep_because else hidden_beside(destination)
        try:
            destination.rename(previous)
            scratch.rename(destination)
        finally:
            if previous.exists() and not destination.exists():
                previous.rename(destination)
        if keep_because:
            _log.warning("the earlier %s is kept as %s: %s", path, previous.name, keep_because)
        else:
            remove(previous)


def _inherit(old: Path, new: Path) -> None:
    """Take over editors' backups, and the permissions of whatever has the same name."""
    names = list_files(old)
    for name in filter(_BACKUP.search, names):
        if not (new / name).exists():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(old / name, new / name, follow_symlinks=False)
    for name in {*names, *(name.rpartition("/")[0] for name in names), ""}:
        if not (new / name).is_symlink():
            _copy_permissions(old / name, new / name)


def _spare_name(folder: Path) -> Path:
    names = (f"{folder.name}.old{serial if serial > 1 else ''}" for serial in itertools.count(1))
    return next(path for path in map(folder.with_name, names) if not os.path.lexists(path))

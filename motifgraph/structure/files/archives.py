"""The files in zip and tar archives. None is ever written to disk under its own name."""

import contextlib
import functools
import io
import logging
import mmap
import os
import posixpath
import re
import tarfile
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from motifgraph._runtime.files import (
    HeldFile,
    InnerFile,
    check_expansion,
    check_size,
    file_stamp,
    read_blocks,
)
from motifgraph.errors import InputError

MAX_MEMBERS = 1_000_000
_ZIP_STARTS = (b"PK\3\4", b"PK\5\6")
#: Listing a tar moves the position of a map that all threads share.
_listing = threading.Lock()
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Member(InnerFile):
    archive: Path
    #: Its rank in a zip, or where its bytes start in the uncompressed tar, while the archive has this stamp.
    place: int
    stamp: str

    def _check_unchanged(self) -> None:
        if file_stamp(self.archive) != self.stamp:
            raise InputError("the archive changed while it was read")


class ZipMember(Member):
    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        self._check_unchanged()
        with _reporting_damage():
            archive = _open_zip(self.archive, self.stamp, os.getpid())
            info = archive.infolist()[self.place]
            if info.flag_bits & 1:
                raise InputError("is encrypted; unpack the archive first")
            stream: Any = archive.open(info)
            # xopen would go by the name, and not by the content.
            stream.name = ""
            with stream:
                yield stream


class TarMember(Member):
    def open(self) -> IO[bytes]:
        return io.BytesIO(self._read())

    def _read(self) -> bytes:
        self._check_unchanged()
        check_size(self.size)
        return _map_tar(self.archive, self.stamp)[self.place : self.place + self.size]

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the bytes, or else each worker would decompress the whole archive."""
        try:
            return HeldFile, (self.path, self.size, self._read())
        except (InputError, OSError) as error:
            return HeldFile, (self.path, self.size, b"", getattr(error, "strerror", None) or str(error))


class _Listed(NamedTuple):
    size: int
    place: int
    #: For what has no plain bytes of its own, the member that it stands for.
    link: str | None = None


@functools.lru_cache(2)
def _map_tar(path: Path, _stamp: str) -> mmap.mmap:
    """Unlike a seek, a map is safe beside other threads and forked processes.

    A compressed tar can be read only from its start, so it is decompressed once, into a nameless file.
    """
    with path.open("rb") as file:
        if _is_tar(file.read(tarfile.BLOCKSIZE)):
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        with tempfile.TemporaryFile() as plain:
            plain.writelines(read_blocks(path))
            plain.flush()
            return mmap.mmap(plain.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise InputError(f"cannot decompress it in {tempfile.gettempdir()}: {error.strerror}") from None


@functools.lru_cache(2)
def _open_zip(path: Path, _stamp: str, _process: int) -> zipfile.ZipFile:
    """Its directory is read once by each process, since forks would share the file's position."""
    return zipfile.ZipFile(path)


@contextlib.contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, tarfile.TarError, UnicodeDecodeError) as error:
        raise InputError(f"the archive is cut short or damaged ({error})") from None
    except NotImplementedError as error:
        raise InputError(f"unpack the archive first: {error}") from None
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None


def _is_tar(head: bytes) -> bool:
    return head.startswith(b"ustar", 257)


def _head(path: Path) -> bytes:
    return next(read_blocks(path, tarfile.BLOCKSIZE), b"")


def is_archive(path: Path) -> bool:
    """By its content. A pipe is not looked at, since it can be read only once."""
    try:
        head = _head(path) if os.path.isfile(path) else b""  # noqa: PTH113 - never raises
    except InputError:
        return False
    return head.startswith(_ZIP_STARTS) or _is_tar(head)


def list_members(path: Path, wanted: re.Pattern[str]) -> list[Member | InputError]:
    """The members whose names match, in the order in which a folder is searched, without hidden ones."""
    with _listing, _reporting_damage():
        stamp, is_zip = file_stamp(path), _head(path).startswith(_ZIP_STARTS)
        listed: dict[tuple[str, ...], _Listed] = {}
        for count, (name, member) in enumerate((_list_zip if is_zip else _list_tar)(path.absolute(), stamp)):
            if count == MAX_MEMBERS:
                raise InputError(f"holds more than the limit of {MAX_MEMBERS:,} files")
            parts = _parts(name)
            if parts and wanted.search(parts[-1]) and not any(map(_is_hidden, parts)):
                if parts in listed:
                    _log.warning("%s: holds %s more than once; using the last", path, "/".join(parts))
                listed[parts] = member
        check_expansion(sum(member.size for member in listed.values()), path.stat().st_size)
    found: list[Member | InputError] = []
    for parts in sorted(listed, key=lambda parts: (parts[:-1], parts[-1])):
        (size, place, link), inner = listed[parts], path.joinpath(*parts)
        if link is None:
            found.append((ZipMember if is_zip else TarMember)(inner, size, path.absolute(), place, stamp))
        # As in a folder, a file that is linked to counts once.
        elif _parts(link) not in listed or listed[_parts(link)].link is not None:
            found.append(InputError(f"{inner}: is a link or a sparse file; unpack the archive first"))
    return found


def _parts(name: str) -> tuple[str, ...]:
    """A path that stays inside the archive. Some Windows programs write backslashes."""
    return tuple("_" if part == ".." else part for part in re.split(r"[/\\]", name) if part not in ("", "."))


def _is_hidden(part: str) -> bool:
    return part[0] == "." or part == "__MACOSX"


def _list_zip(path: Path, stamp: str) -> Iterator[tuple[str, _Listed]]:
    for place, info in enumerate(_open_zip(path, stamp, os.getpid()).infolist()):
        if not info.filename.endswith(("/", "\\")):
            yield info.filename, _Listed(info.file_size, place)


def _list_tar(path: Path, stamp: str) -> Iterator[tuple[str, _Listed]]:
    view: Any = _map_tar(path, stamp)
    view.seek(0)
    try:
        archive = tarfile.TarFile(fileobj=view)
        for info in archive:
            if info.isreg() and not info.issparse():
                yield info.name, _Listed(info.size, info.offset_data)
            elif not info.isdir():
                folder = posixpath.dirname(info.name) if info.issym() else ""
                yield info.name, _Listed(0, 0, posixpath.normpath(posixpath.join(folder, info.linkname)))
    except ValueError as error:
        raise tarfile.ReadError(error) from None
    # tarfile takes a missing or damaged header for the end.
    if view[archive.offset : archive.offset + tarfile.BLOCKSIZE] != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it has no end mark")

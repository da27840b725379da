"""Reading users' files within limits."""

import abc
import contextlib
import io
import lzma
import math
import os
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TypeAlias

from motifgraph.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

MAX_BYTES = 512 << 20
_BLOCK = 4 << 20
# Coordinates compress 4 to 10 times. Far beyond that a file is padding, however small it is on disk.
_MAX_EXPANSION = 100
_FREE_EXPANSION = 64 << 20


@dataclass(frozen=True)
class InnerFile(abc.ABC):
    """A file inside another, which `read_blocks` takes in place of a path."""

    #: Where it would be if the outer file were a folder.
    path: Path
    size: int

    def __fspath__(self) -> str:
        return str(self.path)

    @abc.abstractmethod
    def open(self) -> contextlib.AbstractContextManager[IO[bytes]]: ...


@dataclass(frozen=True)
class HeldFile(InnerFile):
    """One that is in memory."""

    content: bytes = field(repr=False)
    #: Why the content could not be had.
    failure: str = ""

    def open(self) -> IO[bytes]:
        if self.failure:
            raise InputError(self.failure)
        return io.BytesIO(self.content)


def is_file(content: object) -> bool:
    """A file, or one inside another. Not a pipe, which can be read only once."""
    return isinstance(content, InnerFile) or (isinstance(content, Path) and os.path.isfile(content))  # noqa: PTH113


def file_stamp(path: Path) -> str:
    """It changes whenever the file does."""
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


@contextlib.contextmanager
def open_bytes(path: PathLike) -> Iterator[tuple[IO[bytes], int]]:
    """A nameless stream, so that xopen goes by the content; and its size, which is 0 for a pipe.

    Whatever keeps it from being read or decompressed raises `InputError`.
    """
    from xopen import igzip

    damage = (EOFError, zlib.error, lzma.LZMAError, igzip.isal_zlib.error if igzip else zlib.error)
    try:
        if isinstance(path, InnerFile):
            with path.open() as stream:
                yield stream, path.size
        else:
            with Path(path).open("rb") as named, io.open(named.fileno(), "rb", closefd=False) as raw:  # noqa: UP020
                yield raw, os.fstat(raw.fileno()).st_size
    except damage as error:
        raise InputError(f"the compressed file is cut short or damaged ({error})") from None
    except (OSError, ImportError) as error:
        raise InputError(getattr(error, "strerror", None) or str(error)) from None


@contextlib.contextmanager
def naming(source: PathLike) -> Iterator[None]:
    """Put the name of the file in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except MemoryError:
        raise InputError(f"{source}: too large for the available memory") from None


def read_blocks(path: PathLike, size: int = _BLOCK) -> Iterator[bytes]:
    """The bytes of a file, decompressed if its content is compressed."""
    from xopen import xopen

    with open_bytes(path) as (raw, packed), xopen(raw, "rb", threads=0) as stream:
        expanded = 0
        while block := stream.read(size):
            # A pipe has no size to compare with.
            check_expansion(expanded := expanded + len(block), packed or math.inf)
            yield block


def join_blocks(blocks: Iterator[bytes], first: bytes = b"") -> bytes:
    """All blocks as one, refusing more than `MAX_BYTES`."""
    parts, total = [first], len(first)
    for block in blocks:
        parts.append(block)
        total += len(block)
        check_size(total)
    return b"".join(parts)


def check_expansion(expanded: int, packed: float) -> None:
    if expanded > packed * _MAX_EXPANSION + _FREE_EXPANSION:
        raise InputError(f"expands to over {_MAX_EXPANSION} times its size; no real input does")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES >> 20} MB uncompressed")


def read_text(path: PathLike) -> str:
    """A UTF-8 text file, possibly compressed."""
    return _decoded(read_blocks(path))


def standard_input_blocks() -> Iterator[bytes]:
    return iter(lambda: sys.stdin.buffer.read(_BLOCK), b"")


def standard_input_text() -> str:
    return _decoded(standard_input_blocks())


def _decoded(blocks: Iterator[bytes]) -> str:
    text = join_blocks(blocks).decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("not UTF-8 text")
    return text

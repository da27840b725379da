"""Reading users' files within limits."""

import contextlib
import io
import lzma
import math
import os
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from motifgraph.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

MAX_BYTES = 512 << 20
_BLOCK = 4 << 20
# Coordinates compress 4 to 10 times. Far beyond that a file is padding, however small it is on disk.
_MAX_EXPANSION = 100
_FREE_EXPANSION = 64 << 20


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
    from xopen import igzip, xopen

    damage = (EOFError, zlib.error, lzma.LZMAError, igzip.isal_zlib.error if igzip else zlib.error)
    try:
        # Opened by descriptor, so that xopen goes by the content and not by the extension.
        with Path(path).open("rb") as named, io.open(named.fileno(), "rb", closefd=False) as raw:  # noqa: UP020
            # A pipe has no size to compare with.
            allowed = (os.fstat(raw.fileno()).st_size or math.inf) * _MAX_EXPANSION + _FREE_EXPANSION
            with xopen(raw, "rb", threads=0) as stream:
                while block := stream.read(size):
                    allowed -= len(block)
                    if allowed < 0:
                        raise InputError(
                            f"expands to over {_MAX_EXPANSION} times its size; no real input does"
                        )
                    yield block
    except damage as error:
        raise InputError(f"the compressed file is cut short or damaged ({error})") from None
    except (OSError, ImportError) as error:
        raise InputError(getattr(error, "strerror", None) or str(error)) from None


def join_blocks(blocks: Iterator[bytes], first: bytes = b"") -> bytes:
    """All blocks as one, refusing more than `MAX_BYTES`."""
    parts, total = [first], len(first)
    for block in blocks:
        parts.append(block)
        total += len(block)
        check_size(total)
    return b"".join(parts)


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

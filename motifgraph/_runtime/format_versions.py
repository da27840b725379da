"""What the readers of our own formats share."""

import contextlib
import zipfile
import zlib
from collections.abc import Iterator

from motifgraph.errors import InputError

_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, EOFError, RuntimeError)


def check_version(version: int, newest: int) -> None:
    if version > newest:
        raise InputError(f"has format version {version}, and needs a newer motifgraph")


@contextlib.contextmanager
def reporting_damage(message: str) -> Iterator[None]:
    """Whatever goes wrong while stored values are taken apart is the file's fault."""
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{message} ({type(error).__name__}: {error})") from None

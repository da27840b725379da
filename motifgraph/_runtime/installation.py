"""Which motifgraph this is, so that nothing that another one left in a cache is used."""

import functools
import hashlib
import importlib.util
from pathlib import Path

_LIBRARIES = ("numpy", "numba", "gemmi")


def package_files(package: str, pattern: str) -> list[Path]:
    """In a checkout, some of our subpackages lie beside the main folder and not inside it."""
    beside = ("motifgraph.cli", "motifgraph.data", "motifgraph.folding") if package == "motifgraph" else ()
    specs = filter(None, map(importlib.util.find_spec, (package, *beside)))
    folders = [Path(folder).resolve() for spec in specs for folder in spec.submodule_search_locations or ()]
    outermost = [folder for folder in folders if folder.parent not in folders]
    return sorted(path for folder in outermost for path in folder.rglob(pattern) if path.suffix != ".pyc")


@functools.cache
def source_digest(package: str) -> bytes:
    return hashlib.sha256(b"".join(map(Path.read_bytes, package_files(package, "*.py")))).digest()


@functools.cache
def version_stamp() -> bytes:
    """It changes with any file of this package, and with the libraries that compute its results."""
    libraries = [Path(spec.origin or "") for spec in map(importlib.util.find_spec, _LIBRARIES) if spec]
    states = map(file_state, package_files("motifgraph", "*.*") + libraries)
    return hashlib.sha256(repr(list(states)).encode()).digest()


def file_state(path: Path) -> tuple[str, *tuple[int, ...]]:
    """It ends with the time of the last change, in nanoseconds."""
    try:
        status = path.stat()
    # The path of a member of an archive leads through a file.
    except (FileNotFoundError, NotADirectoryError):
        return str(path), 0
    return str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

"""Which files of an index have moved, so that they are not held twice."""

import sqlite3
from collections.abc import Callable, Collection, Hashable, Sequence
from pathlib import Path

from motifgraph._runtime.grouping import grouped
from motifgraph.store.index_file import Stored


def find_moved(
    database: sqlite3.Connection,
    files: Sequence[Stored],
    present: Collection[Path],
    name_of: Callable[[Stored], str],
) -> list[Path]:
    """The files that are gone from their place, and that one of `present` takes over from.

    That is one with the same bytes, or with the same name and graphs. If a folder has moved, as such files
    show, it is also the one at the same place in the new folder, whatever it holds by now.
    """
    absent = [stored for stored in files if stored.path not in present]
    if not absent:
        return []
    checksums = grouped(database.execute("SELECT key, checksum FROM graphs ORDER BY key, place"))

    def signs(stored: Stored) -> list[Hashable]:
        own = checksums.get(stored.key)
        return [stored.digest, (name_of(stored), *own)] if own else [stored.digest]

    here = {sign: stored.path for stored in files if stored.path in present for sign in signs(stored)}
    moves = {
        old.path: here[sign] for old in absent for sign in signs(old) if sign in here and is_gone(old.path)
    }
    new_places: dict[Path, set[Path]] = {}
    for old, new in moves.items():
        if old.name == new.name:
            while old.name == new.name != "":
                old, new = old.parent, new.parent
            new_places.setdefault(old, set()).add(new)

    def has_successor(path: Path) -> bool:
        return any(
            new / path.relative_to(old) in present for old in path.parents for new in new_places.get(old, ())
        )

    absent_paths = (stored.path for stored in absent)
    return [path for path in absent_paths if path in moves or (has_successor(path) and is_gone(path))]


def is_gone(path: Path) -> bool:
    """Not merely out of reach, nor inside an archive that is still there."""
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False

"""What a user's inputs stand for, with each index opened into the files that it holds."""

import os
from pathlib import Path
from typing import Any

from motifgraph._runtime.files import InnerFile
from motifgraph.errors import InputError
from motifgraph.store.index_file import Stored, is_index, list_files, opened
from motifgraph.structure.files.paths import Inputs, find_files


def expand_inputs(inputs: Inputs, folders: list[Path] | None = None) -> list[Any]:
    """`find_files`, with index records. A file that is named twice, or that an index holds, counts once."""
    found: dict[object, Any] = {}
    for given in find_files(inputs, [] if folders is None else folders):
        for item in _list_index(given) if isinstance(given, Path) and is_index(given) else [given]:
            path = item.path if isinstance(item, Stored | InnerFile) else item
            found.setdefault(os.path.realpath(path) if isinstance(path, Path) else id(item), item)
    if not found:
        raise InputError("no input was given")
    return list(found.values())


def _list_index(path: Path) -> list[Stored | InputError]:
    with opened(path) as database:
        files = list_files(database, path)
    found: list[Stored | InputError] = [stored for stored in files if stored.nucleotides is not None]
    if len(found) < len(files) or not files:
        found.append(
            InputError(f"{path}: unfinished, with {len(found)} of {len(files)} files; run `index` again")
        )
    return found

"""From what a user names to a list of structures, each with an entry name of its own."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from motifgraph.errors import InputError
from motifgraph.files import is_result_folder, naming, read_blocks
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import safe_field
from motifgraph.structure.parsing import read_pdb_id

#: A file, a folder, a PDB id, a graph, a gemmi or Bio.PDB structure, or any number of these.
Inputs: TypeAlias = Any

_COMPRESSION = r"(\.(gz|bz2|xz|zst))?$"
_STRUCTURE_SUFFIX = re.compile(r"\.(pdb\d*|ent|cif|mmcif|pdbx)" + _COMPRESSION, re.IGNORECASE)
_ANY_SUFFIX = re.compile(r"(\.[a-z]\w{0,5})?" + _COMPRESSION, re.IGNORECASE)
_PDB_ID = re.compile(r"(?P<prefix>pdb:)?(?P<id>[1-9][a-z0-9]{3}|pdb_[a-z0-9]{8})", re.IGNORECASE | re.ASCII)


class Source(NamedTuple):
    #: A path or an object. An error stands for an input that is already known to fail.
    content: Any
    entry: str
    #: Annotation tables to use in place of our own calls.
    tables: tuple[Path, ...] | None = None

    def __str__(self) -> str:
        return str(self.content) if isinstance(self.content, Path) else self.entry


def find_sources(inputs: Inputs) -> list[Source]:
    """Folders are searched recursively, in name order. A file that is named twice counts once."""
    found: dict[object, Any] = {}
    for item in _flatten(inputs):
        found.setdefault(os.path.realpath(item) if isinstance(item, Path) else id(item), item)
    if not found:
        raise InputError("no input was given")
    contents = list(found.values())
    return list(map(Source, contents, _distinct([_names(content) for content in contents])))


def _is_structure_object(item: object) -> bool:
    return type(item).__module__.partition(".")[0] in ("gemmi", "Bio")


def _flatten(inputs: Inputs) -> Iterator[Any]:
    if isinstance(inputs, str | os.PathLike):
        # An empty string, as from an unset shell variable, would mean the current folder.
        if not os.fspath(inputs):
            raise InputError("an input name is empty")
        path = Path(inputs)
        # A Path is always a path, and so is any text that names something here.
        if isinstance(inputs, str) and (match := _PDB_ID.fullmatch(inputs)) and not os.path.lexists(path):
            yield _fetch(match["id"], explicit=bool(match["prefix"]))
            return
        yield from _search_folder(path) if os.path.isdir(path) else [path]  # noqa: PTH112 - never raises
    elif isinstance(inputs, InteractionGraph) or _is_structure_object(inputs):
        yield inputs
    elif isinstance(inputs, Iterable) and not isinstance(inputs, bytes):
        for item in inputs:
            yield from _flatten(item)
    else:
        raise TypeError(f"expected a path, a graph or a structure, not {type(inputs).__name__}")


def _fetch(pdb_id: str, explicit: bool) -> Path | InputError:
    """The downloaded entry, unless the id looks like a slip for something in the current folder."""
    import difflib

    from motifgraph.structure.download import fetch_entry

    if not explicit:
        here, typed = {path.name.lower(): path for path in Path().iterdir()}, pdb_id.lower()
        alike = [name for name in here if name.startswith(typed)]
        alike += difflib.get_close_matches(
            typed, [name for name, path in here.items() if path.is_dir()], 1, 0.75
        )
        if alike or pdb_id.isdigit():
            guess = f"did you mean {here[alike[0]]}? " if alike else ""
            return InputError(
                f"{pdb_id}: no such file or folder; {guess}To download the entry, write pdb:{pdb_id}"
            )
    try:
        return fetch_entry(pdb_id)
    except InputError as error:
        return error


def _search_folder(folder: Path) -> list[Path | InputError]:
    """Hidden files and our own result folders are passed over."""
    found: list[Path | InputError] = []
    visited = set()

    def unreadable(error: OSError) -> None:
        found.append(InputError(f"{error.filename}: {error.strerror}"))

    for parent, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
        here = Path(parent)
        if here.resolve() in visited or (here != folder and is_result_folder(here)):
            folders.clear()
            continue
        visited.add(here.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [here / name for name in sorted(files) if name[0] != "." and _STRUCTURE_SUFFIX.search(name)]
    return found or [InputError(f"{folder}: holds no .cif, .pdb or .ent files")]


def _names(content: Any) -> list[str]:
    """What a source may be called, from the best name to the most specific."""
    if isinstance(content, InteractionGraph):
        return [content.name]
    if not isinstance(content, Path):
        return [
            safe_field(str(getattr(content, "name", None) or getattr(content, "id", None) or "structure"))
        ]
    stem = _ANY_SUFFIX.sub("", content.name, count=1) or content.name
    folders = content.absolute().parent.parts[1:]
    # A pipe can be read only once.
    pdb_id = read_pdb_id(content) if os.path.isfile(content) else None  # noqa: PTH113 - never raises
    within = ["_".join([*folders[-depth:], stem]) for depth in range(1, len(folders) + 1)]
    return [safe_field(name) for name in (pdb_id or stem, stem, content.name, *within)]


def _distinct(choices: list[list[str]]) -> list[str]:
    """Sources that would share a name, in any letter case, all move on to their next one."""
    names = [options[0] for options in choices]
    for level in range(1, max(map(len, choices))):
        counts = Counter(map(str.casefold, names))
        names = [
            options[level] if counts[name.casefold()] > 1 and level < len(options) else name
            for name, options in zip(names, choices)
        ]
    counts, taken = Counter(map(str.casefold, names)), set(map(str.casefold, names))
    copies: Counter[str] = Counter()
    for index, name in enumerate(names):
        while counts[name.casefold()] > 1 and names[index].casefold() in taken:
            copies[name.casefold()] += 1
            names[index] = f"{name}-{copies[name.casefold()]}"
        taken.add(names[index].casefold())
    return names


def holds_coordinates(source: Source) -> bool:
    """False for a file that has neither the name nor the records of a structure, such as a dot-bracket."""
    path = source.content
    if not isinstance(path, Path) or not os.path.isfile(path) or _STRUCTURE_SUFFIX.search(path.name):  # noqa: PTH113
        return True
    with naming(path):
        return bool(re.search(rb"(?:^|[\r\n])(?:ATOM  |HETATM|HEADER|data_)", next(read_blocks(path), b"")))

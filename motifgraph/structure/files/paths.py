"""What the inputs that a user names stand for. Nothing here needs NumPy or gemmi."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from motifgraph._runtime.file_kinds import ARCHIVE_SUFFIX, COMPRESSION, STRUCTURE_SUFFIX
from motifgraph._runtime.files import InnerFile, PathLike, naming
from motifgraph._runtime.outputs import written_by
from motifgraph._runtime.parallel import worker_count
from motifgraph.errors import InputError
from motifgraph.graph.entry_names import entry_key, extended_id, pdb_id_of


class GraphObject(Protocol):
    """An `InteractionGraph`. Like the next two it is known by a method, so that its class need not load."""

    def interactions(self) -> Iterator[object]: ...


class GemmiStructure(Protocol):
    def setup_entities(self) -> None: ...


class BioStructure(Protocol):
    def get_models(self) -> object: ...


#: A file, a folder, an archive, an index, a PDB id, a graph, a gemmi or Bio.PDB structure, or many of these.
Inputs: TypeAlias = PathLike | GraphObject | GemmiStructure | BioStructure | Iterable["Inputs"]

_ANY_SUFFIX = re.compile(r"(\.[a-z]\w{0,5})?" + COMPRESSION, re.IGNORECASE)
#: What a motif library has, since its hidden mark is often not archived.
_LIBRARY_FILE = "loops.npz"
_WANTED_MEMBER = re.compile(
    f"{STRUCTURE_SUFFIX.pattern}|{ARCHIVE_SUFFIX.pattern}|^{_LIBRARY_FILE}$", re.IGNORECASE
)
_NO_STRUCTURES = "holds no .cif, .pdb or .ent files"
_LIBRARY_WRITERS = ("cluster", "demo")
#: Below about a second of work, starting a process costs more than it saves.
_BYTES_WORTH_A_PROCESS = 8 << 20
_BYTES_PER_FILE_OVERHEAD = 30_000


def stem_of(path: Path) -> str:
    return _ANY_SUFFIX.sub("", path.name, count=1) or path.name


def workers_for(sizes: Sequence[int], threads: int | None) -> int:
    """How many processes are worth starting for files of these sizes."""
    work = sum(sizes) - max(sizes, default=0) + _BYTES_PER_FILE_OVERHEAD * (len(sizes) - 1)
    return max(1, min(worker_count(threads), 1 + work // _BYTES_WORTH_A_PROCESS))


def find_files(inputs: Inputs, folders: list[Path]) -> Iterator[Any]:
    """Paths, members of archives, objects, and errors for inputs that are known to fail.

    Folders and archives are searched recursively, in name order, and added to `folders`.
    """
    if isinstance(inputs, str | os.PathLike):
        # An empty string, as from an unset shell variable, would mean the current folder.
        if not os.fspath(inputs):
            raise InputError("an input name is empty")
        path = Path(inputs)
        # A Path is always a path, and so is any text that names something here.
        if isinstance(inputs, str):
            explicit = inputs.lower().startswith("pdb:")
            if pdb_id_of(typed := inputs[4:] if explicit else inputs) and not os.path.lexists(path):
                yield _fetch(typed, explicit)
                return
        if os.path.isdir(path):  # noqa: PTH112 - never raises
            folders.append(Path(os.path.abspath(path)))  # noqa: PTH100 - keeps links
            yield from _search_folder(path)
        elif not STRUCTURE_SUFFIX.search(path.name) and _is_archive(path):
            folders.append(Path(os.path.abspath(path)))  # noqa: PTH100 - keeps links
            yield from _search_archive(path) or [InputError(f"{path}: {_NO_STRUCTURES}")]
        else:
            yield path
    elif type(inputs).__module__.partition(".")[0] in ("gemmi", "Bio") or hasattr(inputs, "interactions"):
        yield inputs
    elif isinstance(inputs, Iterable) and not isinstance(inputs, bytes):
        # A `Structures` among other inputs keeps its near interactions, which may come from a table.
        for item in inputs.map_inputs(iter) if hasattr(inputs, "map_inputs") else inputs:
            yield from find_files(item, folders)
    else:
        raise TypeError(f"expected a path, a graph or a structure, not {type(inputs).__name__}")


def _fetch(pdb_id: str, explicit: bool) -> Path | InputError:
    """The downloaded entry, unless the id looks like a slip for something in the current folder."""
    import difflib

    from motifgraph.structure.files.download import fetch_entry

    if not explicit:
        here, typed = {path.name.lower(): path for path in Path().iterdir()}, pdb_id.lower()
        alike = [name for name in here if name.startswith((entry_key(typed), extended_id(typed)))]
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


def _search_folder(folder: Path) -> list[Path | InnerFile | InputError]:
    """Hidden files are passed over, and so are motif libraries, whose coordinates are only copies."""
    if written_by(folder) in _LIBRARY_WRITERS:
        return [InputError(f"{folder}: is a motif library, not structures; `classify --motifs` takes one")]
    # By the folder or archive that they lie in.
    found: dict[tuple[str, ...], Sequence[Path | InnerFile | InputError]] = {}
    visited = set()

    def unreadable(error: OSError) -> None:
        found[Path(error.filename).parts] = [InputError(f"{error.filename}: {error.strerror}")]

    for parent, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
        here = Path(parent)
        if here.resolve() in visited or written_by(here) in _LIBRARY_WRITERS:
            folders.clear()
            continue
        visited.add(here.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        names = sorted(name for name in files if name[0] != ".")
        found[here.parts] = [here / name for name in names if STRUCTURE_SUFFIX.search(name)]
        for path in (here / name for name in names if ARCHIVE_SUFFIX.search(name)):
            found[path.parts] = _search_archive(path) if os.path.isfile(path) else []  # noqa: PTH113
    in_order = [item for place in sorted(found) for item in found[place]]
    return in_order or [InputError(f"{folder}: {_NO_STRUCTURES}")]


def _is_archive(path: Path) -> bool:
    from motifgraph.structure.files.archives import is_archive

    return is_archive(path)


def _search_archive(path: Path) -> list[InnerFile | InputError]:
    """As for a folder."""
    from motifgraph.structure.files.archives import list_members

    try:
        with naming(path):
            members = list_members(path, _WANTED_MEMBER)
    except InputError as error:
        return [error]
    files = (member.path for member in members if isinstance(member, InnerFile))
    libraries = {file.parent for file in files if file.name == _LIBRARY_FILE}
    found: list[InnerFile | InputError] = []
    for member in members:
        if isinstance(member, InputError):
            found.append(member)
        elif ARCHIVE_SUFFIX.search(member.path.name):
            found.append(InputError(f"{member.path}: is an archive in an archive; unpack the outer one"))
        elif not libraries or libraries.isdisjoint(member.path.parents):
            found.append(member)
    return found

"""Structures to read, each with an entry name of its own."""

import contextlib
import os
from collections import Counter
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from motifgraph._runtime.file_kinds import ARCHIVE_SUFFIX, STRUCTURE_SUFFIX, has_structure_records
from motifgraph._runtime.files import InnerFile, is_file, naming, read_blocks
from motifgraph._runtime.grouping import grouped
from motifgraph.graph.entry_names import entry_key, entry_name, pdb_id_of
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import safe_field
from motifgraph.store.index_file import Stored
from motifgraph.store.listing import expand_inputs
from motifgraph.store.repeats import find_repeats
from motifgraph.structure.files.paths import Inputs, stem_of
from motifgraph.structure.reading.data_blocks import DataBlock
from motifgraph.structure.reading.gemmi_models import read_pdb_id


class Source(NamedTuple):
    #: A path, a file inside another, an index record or an object. An error stands for an input that is
    #: already known to fail.
    content: Any
    entry: str
    #: What messages call it.
    label: str
    #: Annotation tables to use in place of our own calls.
    tables: tuple[Path, ...] | None = None
    pdb_id: str | None = None
    #: The file on disk that holds it.
    file: Path | None = None
    #: Other inputs with the same content, which are not read.
    repeats: tuple["Source", ...] = ()

    def __str__(self) -> str:
        return self.label


def find_sources(inputs: Inputs) -> list[Source]:
    found = list(map(_source_of, expand_inputs(inputs)))
    repeats = find_repeats([source.content for source in found], [source.entry for source in found])
    for index, original in repeats.items():
        found[original] = found[original]._replace(repeats=(*found[original].repeats, found[index]))
    kept = [source for index, source in enumerate(found) if index not in repeats]
    return [source._replace(entry=entry) for source, entry in zip(kept, _distinct(list(map(_names, kept))))]


def _source_of(content: Any) -> Source:
    """Under its best name, which another may have too."""
    if isinstance(content, InteractionGraph):
        return Source(content, content.name, content.name)
    file: Path | None
    if isinstance(content, Stored):
        path, pdb_id, file = content.path, content.pdb_id, content.index_path
    elif isinstance(content, InnerFile):
        path, pdb_id, file = content.path, read_pdb_id(content), getattr(content, "archive", None)
    elif isinstance(content, Path):
        # A pipe can be read only once.
        path, pdb_id = content, read_pdb_id(content) if is_file(content) else None
        # A worker on another machine has another current folder.
        content = file = path.absolute()
    else:
        name = getattr(content, "name", None) or getattr(content, "id", None) or "structure"
        entry = entry_name(safe_field(str(name)))
        return Source(content, entry, entry)
    return Source(content, pdb_id or entry_name(safe_field(stem_of(path))), str(path), None, pdb_id, file)


def _names(source: Source) -> list[str]:
    """What a source may be called, from the best name to the most specific."""
    if source.file is None:
        return [source.entry]
    path = Path(os.path.abspath(source.label))  # noqa: PTH100 - keeps links
    stem, folders = stem_of(path), [ARCHIVE_SUFFIX.sub("", part) for part in path.parent.parts[1:]]
    within = ["_".join([*folders[-depth:], stem]) for depth in range(1, len(folders) + 1)]
    return [source.entry, *(entry_name(safe_field(name)) for name in (stem, path.name, *within))]


def _distinct(choices: list[list[str]], taken: Container[str] = ()) -> list[str]:
    """Sources that would share a name, in any spelling, all move on to their next one."""
    names = [options[0] for options in choices]

    def clashing() -> list[bool]:
        keys = list(map(entry_key, names))
        counts = Counter(keys)
        return [counts[key] > 1 or key in taken for key in keys]

    for level in range(1, max(map(len, choices), default=0)):
        if not any(clashes := clashing()):
            break
        names = [
            options[level] if clash and level < len(options) else name
            for name, options, clash in zip(names, choices, clashes)
        ]
    used, copies = set(map(entry_key, names)), Counter[str]()
    for index, (name, clash) in enumerate(zip(list(names), clashing())):
        while clash and (entry_key(names[index]) in used or entry_key(names[index]) in taken):
            copies[entry_key(name)] += 1
            names[index] = f"{name}-{copies[entry_key(name)]}"
        used.add(entry_key(names[index]))
    return names


class EntryNames:
    """The names in use, so that the data blocks found in a file get others."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._taken = {entry_key(source.entry) for source in sources}
        self._by_pdb_id = grouped((source.pdb_id, source) for source in sources)

    def split(self, whole: Source, blocks: Sequence[DataBlock]) -> tuple[list[Source], list[Source]]:
        """A source for each block, named by its PDB id or else `<file>_<block>`; and the repeats among them.

        A repeat has the entry of the source that it repeats.
        """
        self._taken.discard(entry_key(whole.entry))
        with contextlib.suppress(ValueError):
            alike = self._by_pdb_id.get(whole.pdb_id, []) if whole.pdb_id else []
            del alike[[source.entry for source in alike].index(whole.entry)]
        stem = safe_field(stem_of(Path(whole.label))) if pdb_id_of(whole.entry) else whole.entry
        parts = [
            whole._replace(
                content=content,
                entry=f"{stem}_{name}",
                label=f"{whole} (data_{name})",
                pdb_id=read_pdb_id(content) if isinstance(content, InnerFile) else content.pdb_id,
                repeats=(),
            )
            for name, content in blocks
        ]
        ids = dict.fromkeys(part.pdb_id for part in parts if part.pdb_id)
        known = [source for pdb_id in ids for source in self._by_pdb_id.get(pdb_id, ())]
        every = known + parts
        # Blocks without a PDB id are told apart by their place.
        names = [source.pdb_id or f"block {index}" for index, source in enumerate(every)]
        repeats = find_repeats([source.content for source in every], names)
        new = [index for index in range(len(known), len(every)) if index not in repeats]
        choices = [list(filter(None, (every[index].pdb_id, every[index].entry))) for index in new]
        for index, entry in zip(new, _distinct(choices, self._taken)):
            every[index] = every[index]._replace(entry=entry)
            self._taken.add(entry_key(entry))
            self._by_pdb_id.setdefault(every[index].pdb_id, []).append(every[index])
        return [every[index] for index in new], [
            every[index]._replace(entry=every[original].entry)
            for index, original in repeats.items()
            if index >= len(known)
        ]


def holds_coordinates(source: Source) -> bool:
    """False for a file that has neither the name nor the records of a structure, such as a dot-bracket."""
    path = source.content
    if not isinstance(path, Path) or not is_file(path) or STRUCTURE_SUFFIX.search(path.name):
        return True
    with naming(path):
        return has_structure_records(next(read_blocks(path), b""))

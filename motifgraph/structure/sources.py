"""Structures to read, each with an entry name of its own."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from motifgraph.entries import entry_key, entry_name
from motifgraph.files import naming, read_blocks
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import safe_field
from motifgraph.store.index_file import Stored
from motifgraph.structure.parsing import read_pdb_id
from motifgraph.structure.paths import COMPRESSION, STRUCTURE_SUFFIX, expand_inputs
from motifgraph.structure.paths import Inputs as Inputs

_ANY_SUFFIX = re.compile(r"(\.[a-z]\w{0,5})?" + COMPRESSION, re.IGNORECASE)


class Source(NamedTuple):
    #: A path, an index record or an object. An error stands for an input that is already known to fail.
    content: Any
    entry: str
    #: What messages call it.
    label: str
    #: Annotation tables to use in place of our own calls.
    tables: tuple[Path, ...] | None = None

    def __str__(self) -> str:
        return self.label


def find_sources(inputs: Inputs) -> list[Source]:
    contents = expand_inputs(inputs)
    sources = []
    for content, entry in zip(contents, _distinct([_names(content) for content in contents])):
        if isinstance(content, Path):
            # A worker on another machine has another current folder.
            sources.append(Source(content.absolute(), entry, str(content)))
        else:
            sources.append(
                Source(content, entry, str(content.path) if isinstance(content, Stored) else entry)
            )
    return sources


def _names(content: Any) -> list[str]:
    """What a source may be called, from the best name to the most specific."""
    if isinstance(content, InteractionGraph):
        return [content.name]
    if isinstance(content, Stored):
        path, pdb_id = content.path, content.pdb_id
    elif isinstance(content, Path):
        # A pipe can be read only once.
        path, pdb_id = content, read_pdb_id(content) if os.path.isfile(content) else None  # noqa: PTH113
    else:
        name = getattr(content, "name", None) or getattr(content, "id", None) or "structure"
        return [entry_name(safe_field(str(name)))]
    stem = _ANY_SUFFIX.sub("", path.name, count=1) or path.name
    folders = Path(os.path.abspath(path)).parent.parts[1:]  # noqa: PTH100 - keeps links
    within = ["_".join([*folders[-depth:], stem]) for depth in range(1, len(folders) + 1)]
    return [entry_name(safe_field(name)) for name in (pdb_id or stem, stem, path.name, *within)]


def _distinct(choices: list[list[str]]) -> list[str]:
    """Sources that would share a name, in any letter case, all move on to their next one."""
    names = [options[0] for options in choices]
    for level in range(1, max(map(len, choices))):
        counts = Counter(map(entry_key, names))
        names = [
            options[level] if counts[entry_key(name)] > 1 and level < len(options) else name
            for name, options in zip(names, choices)
        ]
    counts, taken = Counter(map(entry_key, names)), set(map(entry_key, names))
    copies: Counter[str] = Counter()
    for index, name in enumerate(names):
        while counts[entry_key(name)] > 1 and entry_key(names[index]) in taken:
            copies[entry_key(name)] += 1
            names[index] = f"{name}-{copies[entry_key(name)]}"
        taken.add(entry_key(names[index]))
    return names


def holds_coordinates(source: Source) -> bool:
    """False for a file that has neither the name nor the records of a structure, such as a dot-bracket."""
    path = source.content
    if not isinstance(path, Path) or not os.path.isfile(path) or STRUCTURE_SUFFIX.search(path.name):  # noqa: PTH113
        return True
    with naming(path):
        return bool(re.search(rb"(?:^|[\r\n])(?:ATOM  |HETATM|HEADER|data_)", next(read_blocks(path), b"")))

"""The annotated models of one input, whether it is a file, a record of an index or an object."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from motifgraph._runtime.files import is_file, naming
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.inputs.outside_annotations import with_near, with_tables
from motifgraph.inputs.sources import Source
from motifgraph.store.index_file import Stored
from motifgraph.store.index_records import IndexRecord, StoredBlock, load, stored_models
from motifgraph.structure.annotation.annotator import annotate_models
from motifgraph.structure.reading.data_blocks import DataBlock, SeveralEntries
from motifgraph.structure.reading.file_models import Models, Note
from motifgraph.structure.reading.gemmi_models import parse_models

Result = TypeVar("Result")
Digest: TypeAlias = Callable[[Iterator[InteractionGraph]], Iterable[Result]]


class Outcome(NamedTuple):
    results: list[Any]
    notes: list[Note]
    failure: str | None = None
    #: The input turned out to be these entries, which are yet to be read.
    blocks: Sequence[DataBlock] = ()


def read_whole(function: Digest[Any], models: Models, source: Source) -> Outcome:
    notes: dict[str, Note] = {}
    try:
        return Outcome(list(read_lazily(function, models, source, notes)), list(notes.values()))
    except SeveralEntries as several:
        return Outcome([], [], blocks=several.blocks)
    except InputError as error:
        return Outcome([], [], str(error))


def can_reread(source: Source) -> bool:
    return not isinstance(source.content, Path) or source.content.is_file()


def data_blocks(source: Source) -> Sequence[DataBlock]:
    """None unless there are several. A failure is named when the input is annotated."""
    try:
        if isinstance(source.content, Stored):
            _load_one(source.content)
        elif is_file(source.content):
            next(parse_models(source.content, iter))
    except InputError as error:
        return error.blocks if isinstance(error, SeveralEntries) else ()
    return ()


def _load_one(stored: Stored) -> IndexRecord:
    record = load(stored)
    if record.blocks:
        raise SeveralEntries([DataBlock(block.name, block) for block in record.blocks])
    return record


def read_lazily(
    function: Digest[Result], models: Models, source: Source, notes: dict[str, Note]
) -> Iterator[Result]:
    if isinstance(source.content, InputError):
        raise source.content
    with naming(str(source)):
        graphs = _graphs_of(source.content, source.entry, models, notes)
        if source.tables is not None:
            graphs = (with_tables(graph, source.tables) for graph in graphs)
        try:
            yield from function(graphs)
            return
        except SeveralEntries as several:
            # `naming` would make a plain failure of it.
            blocks = several.blocks
    raise SeveralEntries(blocks)


def _graphs_of(
    content: Any, entry: str, models: Models, notes: dict[str, Note]
) -> Iterator[InteractionGraph]:
    if isinstance(content, InteractionGraph):
        yield with_near(_renamed(content, entry))
    elif isinstance(content, Stored | StoredBlock):
        record = _load_one(content) if isinstance(content, Stored) else content.record
        yield from stored_models(record, entry, models, notes)
    else:
        yield from annotate_models(content, entry, models, notes)


def _renamed(graph: InteractionGraph, name: str) -> InteractionGraph:
    if name == graph.name:
        return graph
    entry = graph.units[0].entry + name.removeprefix(graph.name)
    return replace(graph, units=tuple(unit._replace(entry=entry) for unit in graph.units))

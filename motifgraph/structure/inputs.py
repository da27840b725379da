"""Annotating many inputs, where one that fails does not stop the others."""

import copy
import functools
import logging
import os
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from motifgraph.errors import InputError
from motifgraph.files import PathLike, naming
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.parallel import parallel_map
from motifgraph.store.index_file import Stored
from motifgraph.structure.annotation import annotate_model
from motifgraph.structure.outside_annotations import assign_tables, with_near, with_tables
from motifgraph.structure.paths import workers_for
from motifgraph.structure.reading import SEVERAL_MODELS, Models, Note, read_models
from motifgraph.structure.sources import Inputs, Source, find_sources, holds_coordinates

Result = TypeVar("Result")
Digest: TypeAlias = Callable[[Iterator[InteractionGraph]], Iterable[Result]]

#: So many nucleotides from an index take about as long as a file of so many bytes.
_STORED_BLOCK, _BYTES_PER_STORED_BLOCK = 10_000, 1 << 20
_log = logging.getLogger(__name__)


class _Outcome(NamedTuple):
    results: list[Any]
    notes: list[Note]
    failure: str | None = None


class Structures:
    """Inputs to annotate: files, folders, indexes, PDB ids, graphs, and gemmi or Bio.PDB structures.

    Iterating gives one graph per model, near interactions included. An input that cannot be read is logged
    and kept in `failures`; if none can be read, `InputError` is raised. `annotations` names FR3D tables,
    or folders of them, to use in place of our own calls.
    """

    def __init__(
        self,
        inputs: Inputs,
        *,
        models: Models = "first",
        annotations: PathLike | Iterable[PathLike] | None = None,
        threads: int | None = None,
    ) -> None:
        self.sources = find_sources(inputs)
        if annotations:
            tables = assign_tables(annotations, self.sources)
            self.sources = [source._replace(tables=own) for source, own in zip(self.sources, tables)]
        self.models, self.threads, self._quiet = models, threads, False
        #: One message per failed input, naming it and the cause.
        self.failures: list[str] = []
        #: What was skipped or repaired, by input.
        self.notes: dict[str, list[Note]] = {}

    @staticmethod
    def of(inputs: Inputs, threads: int | None = None) -> "Structures":
        """`inputs` as `Structures`. `threads`, if given, holds for them from now on."""
        if not isinstance(inputs, Structures):
            return Structures(inputs, threads=threads)
        # Not a copy, since the caller looks for failures and notes in its own object.
        inputs.threads = inputs.threads if threads is None else threads
        return inputs

    @property
    def paths(self) -> list[Path]:
        """Every file that is read: structures, indexes and annotation tables."""
        found = [getattr(source.content, "index_path", source.content) for source in self.sources]
        found += [table for source in self.sources for table in source.tables or ()]
        return list(dict.fromkeys(path for path in found if isinstance(path, Path)))

    def again(self, entries: Container[str]) -> "Structures | None":
        """Some of the inputs, to read once more without repeating their notes. A pipe cannot be."""
        some = copy.copy(self)
        some.sources = [
            source for source in self.sources
            if source.entry in entries and (not isinstance(source.content, Path) or source.content.is_file())
        ]  # fmt: skip
        some._quiet = True
        return some if some.sources else None

    def __iter__(self) -> Iterator[InteractionGraph]:
        return self.map_inputs(iter)

    def map(self, function: Callable[[InteractionGraph], Result]) -> Iterator[Result]:
        """`function` of each model, computed where the file is read."""
        return self.map_inputs(functools.partial(map, function))

    def map_inputs(self, function: Digest[Result]) -> Iterator[Result]:
        """What `function` makes of the stream of each input's models.

        In a batch, an input that fails gives nothing. A lone input is streamed, and raises where it fails.
        """
        self.failures, self.notes = [], {}
        if len(self.sources) == 1:
            notes: dict[str, Note] = {}
            yield from _stream(function, self.models, self.sources[0], notes)
            self._record(self.sources[0], list(notes.values()))
            return
        job = functools.partial(_process, function, self.models)
        workers = self._workers()
        outcomes = (
            parallel_map(job, self.sources, workers, processes=True, task="reading")
            if workers
            else map(job, self.sources)
        )
        for source, outcome in zip(self.sources, outcomes, strict=True):
            if outcome.failure:
                self.failures.append(outcome.failure)
                _log.error("%s", outcome.failure)
            self._record(source, outcome.notes)
            yield from outcome.results
        if len(self.failures) == len(self.sources):
            raise InputError(f"none of the {len(self.sources)} inputs could be used")

    def _record(self, source: Source, notes: list[Note]) -> None:
        for note in () if self._quiet else notes:
            self.notes.setdefault(str(source), []).append(note)
            count = (
                f": {len(note.units)} ({note.units[0]}{', ...' * (len(note.units) > 1)})"
                if note.units
                else ""
            )
            _log.warning("%s: %s%s", source, note.message, count)

    def _workers(self) -> int | None:
        """None if an input is a pipe, which only this process can read."""
        contents = [source.content for source in self.sources]
        paths = [content for content in contents if isinstance(content, Path)]
        sizes = [path.stat().st_size for path in filter(os.path.isfile, paths)]
        if len(sizes) < sum(map(os.path.exists, paths)):
            return None
        stored = sum(content.nucleotides or 0 for content in contents if isinstance(content, Stored))
        return workers_for(sizes + [_BYTES_PER_STORED_BLOCK] * (stored // _STORED_BLOCK), self.threads)


def annotate(structure: Inputs, *, near: bool = False) -> InteractionGraph:
    """The pairs, stacks and backbone contacts in the first model of one structure.

    `near` adds the interactions that just miss their class, such as ncWW. For many files or all models,
    iterate over `Structures`.
    """
    structures = Structures.of(structure)
    if len(structures.sources) > 1:
        first, second, *_ = structures.sources
        raise InputError(
            f"expected one structure, not {len(structures.sources)}, such as {first} and {second}"
        )
    (graph,) = structures.map_inputs(lambda models: [next(models)] if structures.models == "all" else models)
    return graph if near else graph.without_near()


def read_graph(source: Inputs, *, near: bool = False) -> InteractionGraph:
    """The one graph of a graph file, such as a dot-bracket, or else the annotation of a structure."""
    from motifgraph.graph.formats import read_graphs

    structures = Structures.of(source)
    first = structures.sources[0]
    if len(structures.sources) > 1 or holds_coordinates(first):
        return annotate(structures, near=near)
    if first.tables is not None:
        raise InputError(f"{first}: is a graph, and annotation tables go with structures")
    graphs = read_graphs(first.label)
    if len(graphs) > 1:
        raise InputError(f"{first}: holds {len(graphs)} structures, and one is expected")
    return graphs[0]


def _process(function: Digest[Any], models: Models, source: Source) -> _Outcome:
    notes: dict[str, Note] = {}
    try:
        return _Outcome(list(_stream(function, models, source, notes)), list(notes.values()))
    except InputError as error:
        return _Outcome([], [], str(error))


def _stream(
    function: Digest[Result], models: Models, source: Source, notes: dict[str, Note]
) -> Iterator[Result]:
    if isinstance(source.content, InputError):
        raise source.content
    with naming(str(source)):
        graphs = annotated_models(source.content, source.entry, models, notes)
        if source.tables is not None:
            graphs = (with_tables(graph, source.tables) for graph in graphs)
        yield from function(graphs)


def annotated_models(
    content: Any, entry: str, models: Models, notes: dict[str, Note]
) -> Iterator[InteractionGraph]:
    """Notes are added to `notes` by message, since the models of an ensemble would each say the same."""
    if isinstance(content, InteractionGraph):
        yield with_near(_renamed(content, entry))
    elif isinstance(content, Stored):
        yield from _stored_models(content, entry, models, notes)
    else:
        for model in read_models(content, entry, models):
            graph = annotate_model(model)
            for note in model.notes:
                notes.setdefault(note.message, note)
            yield graph


def _stored_models(
    stored: Stored, entry: str, models: Models, notes: dict[str, Note]
) -> Iterator[InteractionGraph]:
    from motifgraph.store.records import decode, load

    record = load(stored)
    if record.failure:
        raise InputError(record.failure)
    if models == "all" and record.more_models:
        raise InputError("only its first model is in the index; run `index` with --models all")
    for graph, stored_notes in islice(decode(stored, record, entry), 1 if models == "first" else None):
        notes.update({message: Note(message, units) for message, units in stored_notes})
        if models == "first" and (record.more_models or len(record.graphs) > 1):
            notes[SEVERAL_MODELS] = Note(SEVERAL_MODELS)
        yield graph


def _renamed(graph: InteractionGraph, name: str) -> InteractionGraph:
    if name == graph.name:
        return graph
    entry = graph.units[0].entry + name.removeprefix(graph.name)
    return replace(graph, units=tuple(unit._replace(entry=entry) for unit in graph.units))

"""Annotating many inputs, where one that fails does not stop the others."""

import functools
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from motifgraph.errors import InputError
from motifgraph.files import naming
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.parallel import parallel_map, worker_count
from motifgraph.structure.annotation import annotate_graph, annotate_model
from motifgraph.structure.reading import Models, Note, read_models
from motifgraph.structure.sources import Inputs, Source, find_sources

Result = TypeVar("Result")

#: Below about a second of work, starting processes costs more than it saves.
_BYTES_WORTH_A_PROCESS = 8 << 20
_BYTES_PER_FILE_OVERHEAD = 30_000
_log = logging.getLogger(__name__)


class _Outcome(NamedTuple):
    results: list[Any]
    notes: list[Note]
    failure: str | None = None


class Structures:
    """Inputs to annotate: files, folders, graphs, and gemmi or Bio.PDB structures.

    Iterating gives one graph per model, near interactions included. An input that cannot be read is logged
    and kept in `failures`; if none can be read, `InputError` is raised.
    """

    def __init__(
        self,
        inputs: Inputs,
        *,
        models: Models = "first",
        annotations: Inputs = None,
        threads: int | None = None,
    ) -> None:
        self.sources = find_sources(inputs)
        self.models, self.annotations, self.threads = models, annotations, threads
        #: One message per failed input, naming it and the cause.
        self.failures: list[str] = []
        #: What was skipped or repaired, by input.
        self.notes: dict[str, list[Note]] = {}

    @staticmethod
    def of(inputs: Inputs, threads: int | None = None) -> "Structures":
        return inputs if isinstance(inputs, Structures) else Structures(inputs, threads=threads)

    def __iter__(self) -> Iterator[InteractionGraph]:
        return self.map_inputs(list)

    def map(self, function: Callable[[InteractionGraph], Result]) -> Iterator[Result]:
        """`function` of each model, computed where the file is read."""
        return self.map_inputs(functools.partial(map, function))

    def map_inputs(
        self, function: Callable[[Iterator[InteractionGraph]], Iterable[Result]]
    ) -> Iterator[Result]:
        """What `function` makes of the stream of each input's models. A failed input gives nothing."""
        self.failures, self.notes = [], {}
        job = functools.partial(_process, function, self.models)
        for source, outcome in zip(
            self.sources, parallel_map(job, self.sources, self._workers(), processes=True)
        ):
            if outcome.failure:
                if len(self.sources) == 1:
                    raise InputError(outcome.failure)
                self.failures.append(outcome.failure)
                _log.error("%s", outcome.failure)
            elif outcome.notes:
                self.notes[str(source)] = outcome.notes
                for note in outcome.notes:
                    _log.warning("%s: %s", source, describe_note(note))
            yield from outcome.results
        if len(self.failures) == len(self.sources):
            raise InputError(f"none of the {len(self.sources)} inputs could be used")

    def _workers(self) -> int:
        paths = [source.content for source in self.sources if isinstance(source.content, Path)]
        sizes = [path.stat().st_size + _BYTES_PER_FILE_OVERHEAD for path in filter(os.path.isfile, paths)]
        # Pipes and objects belong to this process.
        if len(sizes) < sum(map(os.path.exists, paths)):
            return 1
        return min(
            worker_count(self.threads), 1 + (sum(sizes) - max(sizes, default=0)) // _BYTES_WORTH_A_PROCESS
        )


def describe_note(note: Note) -> str:
    if not note.units:
        return note.message
    return f"{note.message}: {len(note.units)} ({note.units[0]}{', ...' if len(note.units) > 1 else ''})"


def annotate(structure: Inputs, *, near: bool = False) -> InteractionGraph:
    """The pairs, stacks and backbone contacts in the first model of one structure.

    `near` adds the interactions that just miss their class, such as ncWW. For many files or all models,
    iterate over `Structures`.
    """
    structures = Structures.of(structure)
    if len(structures.sources) > 1:
        raise InputError(
            f"annotate takes one structure, not {len(structures.sources)}; iterate over Structures"
        )
    graph = next(iter(structures))
    return graph if near else graph.without_near()


def _process(function: Callable[..., Iterable[Any]], models: Models, source: Source) -> _Outcome:
    if isinstance(source.content, InputError):
        return _Outcome([], [], str(source.content))
    notes: dict[str, Note] = {}
    try:
        with naming(str(source)):
            results = list(function(_annotated_models(source, models, notes)))
    except InputError as error:
        return _Outcome([], [], str(error))
    return _Outcome(results, list(notes.values()))


def _annotated_models(source: Source, models: Models, notes: dict[str, Note]) -> Iterator[InteractionGraph]:
    if isinstance(source.content, InteractionGraph):
        yield _with_near(_renamed(source.content, source.entry))
        return
    for model in read_models(source.content, source.entry, models):
        graph = annotate_model(model)
        # The models of an ensemble would each say the same.
        for note in model.notes:
            notes.setdefault(note.message, note)
        yield graph


def _renamed(graph: InteractionGraph, name: str) -> InteractionGraph:
    if name == graph.name:
        return graph
    entry = graph.units[0].entry + name.removeprefix(graph.name)
    return replace(graph, units=tuple(unit._replace(entry=entry) for unit in graph.units))


def _with_near(graph: InteractionGraph) -> InteractionGraph:
    """Loops depend on near interactions, so a graph that was stripped of them gets them back."""
    if graph.geometry is None or labels.IS_NEAR[graph.label].any():
        return graph
    measured = annotate_graph(graph)
    ours, theirs = (each.source.astype(int) * len(graph) + each.target for each in (measured, graph))
    taken = labels.IS_MUTUAL[measured.label] & np.isin(ours, theirs[labels.IS_MUTUAL[graph.label]])
    added = measured.select(labels.IS_NEAR[measured.label] & ~taken)
    columns = ("source", "target", "label", "score")
    joined: dict[str, Any] = {name: np.append(getattr(graph, name), getattr(added, name)) for name in columns}
    return replace(graph, **joined)

"""Annotating many inputs, where one that fails does not stop the others."""

import copy
import functools
import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from motifgraph._runtime.files import InnerFile, PathLike
from motifgraph._runtime.parallel import parallel_map
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import Interaction, InteractionGraph
from motifgraph.inputs.outside_annotations import assign_tables
from motifgraph.inputs.source_graphs import (
    Digest,
    Outcome,
    Result,
    can_reread,
    data_blocks,
    read_lazily,
    read_whole,
)
from motifgraph.inputs.sources import EntryNames, Source, find_sources, holds_coordinates
from motifgraph.store.index_file import Stored
from motifgraph.structure.files.paths import Inputs, workers_for
from motifgraph.structure.reading.data_blocks import DataBlock, SeveralEntries
from motifgraph.structure.reading.file_models import Models, Note
from motifgraph.tables import Table

#: So many nucleotides from an index take about as long as a file of so many bytes.
_STORED_BLOCK, _BYTES_PER_STORED_BLOCK = 10_000, 1 << 20
_REPEAT = "has the same content as {}, and counts once"
_log = logging.getLogger(__name__)


class Structures:
    """Many structures, and the options for reading them. It goes wherever a function takes inputs.

    Iterating reads and annotates them, and gives an `InteractionGraph` for each model, as `annotate` does for
    one. An input that cannot be read is logged, and the others go on.

    Parameters
    ----------
    inputs
        PDB or mmCIF files, folders or archives of them, indexes, PDB ids, graphs, or gemmi or Bio.PDB
        structures: one, or any iterable of them.
    models
        Which models of a file to use: "first" or "all".
    near
        Whether iterating and `table` give the interactions that just miss their class, such as ncWW. It does
        not change the result of a function that is handed this object.
    annotations
        FR3D annotation tables, or folders of them, to use in place of motifgraph's own calls.
    threads
        How many cores to use; all by default.

    Attributes
    ----------
    failures
        After reading, a list with one message for each input that failed, naming it and the cause.
    notes
        After reading, what was skipped or repaired, by input.

    Raises
    ------
    InputError
        While reading, if no input can be read.

    Examples
    --------
    >>> structures = mg.Structures(["structures/1ehz.cif.gz", "typo.cif"])
    >>> [graph.name for graph in structures], structures.failures
    (['1EHZ'], ['typo.cif: No such file or directory'])
    >>> list(structures) == [mg.annotate("structures/1ehz.cif.gz")]
    True
    >>> structures.table()["interaction"].count("cWW")
    22
    """

    def __init__(
        self,
        inputs: Inputs,
        *,
        models: Models = "first",
        near: bool = False,
        annotations: PathLike | Iterable[PathLike] | None = None,
        threads: int | None = None,
    ) -> None:
        given = [annotations] if isinstance(annotations, str | os.PathLike) else annotations
        self._annotations = list(given) if given and annotations else []
        #: One per entry. A file with several data blocks is replaced by them once it has been read.
        self.sources = self._with_tables(find_sources(inputs))
        #: Those that `only` has left out, whose names are still taken.
        self._others: list[Source] = []
        self._by_entry: tuple[list[Source], dict[str, Source]] = [], {}
        self.models, self.near, self.threads, self._quiet = models, near, threads, False
        self.failures: list[str] = []
        self.notes: dict[str, list[Note]] = {}

    def _with_tables(self, sources: list[Source]) -> list[Source]:
        if not self._annotations:
            return sources
        tables = assign_tables(self._annotations, sources)
        return [source._replace(tables=own) for source, own in zip(sources, tables)]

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
        """Every file that is read: structures, archives, indexes and annotation tables."""
        found = [each.file for source in self.sources for each in (source, *source.repeats)]
        found += [table for source in self.sources for table in source.tables or ()]
        return list(dict.fromkeys(path for path in found if isinstance(path, Path)))

    def source_of(self, entry: str) -> Source | None:
        """The source of an entry that has been read."""
        if self._by_entry[0] is not self.sources:
            self._by_entry = self.sources, {source.entry: source for source in self.sources}
        return self._by_entry[1].get(entry)

    def only(self, entries: Collection[str]) -> "Structures":
        """A copy with those of these entries that the inputs hold."""
        some = copy.copy(self)
        if not set(entries) <= {source.entry for source in self.sources}:
            some._find_data_blocks()
        some._others = [*self._others, *(source for source in some.sources if source.entry not in entries)]
        some.sources = [source for source in some.sources if source.entry in entries]
        return some

    def _find_data_blocks(self) -> None:
        """Make `sources` complete before any is annotated. This costs a reading of each file."""
        names, sources = EntryNames(self._others + self.sources), []
        for source in self.sources:
            blocks = data_blocks(source)
            sources += self._split(source, blocks, names) if blocks else [source]
        self.sources = sources

    def again(self, entries: Collection[str]) -> "Structures | None":
        """Some of the inputs, to read once more without repeating their notes. A pipe cannot be."""
        some = self.only(entries)
        some.sources, some._quiet = list(filter(can_reread, some.sources)), True
        return some if some.sources else None

    def __iter__(self) -> Iterator[InteractionGraph]:
        return self.map_inputs(iter) if self.near else self.map(InteractionGraph.without_near)

    def table(self, notes: bool = False) -> Table:
        """The table of `annotate`. Each call reads the inputs.

        `notes` lists the residues that were skipped or repaired instead.
        """
        if not notes:
            interactions = (row for graph in self for row in graph.interactions())
            return Table.from_rows(Interaction._fields, interactions)
        list(self.map(len))
        found = [(source, note) for source, own in self.notes.items() for note in own]
        rows = [(source, str(unit), note.message) for source, note in found for unit in note.units or [""]]
        return Table.from_rows(("input", "unit", "note"), rows)

    def map(self, function: Callable[[InteractionGraph], Result]) -> Iterator[Result]:
        """`function` of each model, computed on the core that reads the file.

        The function is handed the graph with its near interactions, since loops and searches need them.
        """
        return self.map_inputs(functools.partial(map, function))

    def map_inputs(self, function: Digest[Result]) -> Iterator[Result]:
        """What `function` makes of the stream of each input's models.

        In a batch, an input that fails gives nothing. A lone input is streamed, and raises where it fails.
        """
        self.failures, self.notes = [], {}
        names = EntryNames(self._others + self.sources)
        if len(self.sources) == 1:
            notes: dict[str, Note] = {}
            try:
                yield from read_lazily(function, self.models, self.sources[0], notes)
            except SeveralEntries as several:
                self.sources = self._split(self.sources[0], several.blocks, names)
            else:
                self._record(self.sources[0], list(notes.values()))
                return
        job = functools.partial(read_whole, function, self.models)
        workers, given = self._workers(), self.sources
        outcomes = (
            parallel_map(job, given, workers, processes=True, task="reading") if workers else map(job, given)
        )

        def by_entry() -> Iterator[tuple[Source, Outcome]]:
            for number, (source, outcome) in enumerate(zip(given, outcomes, strict=True)):
                if outcome.blocks:
                    parts = self._split(source, outcome.blocks, names)
                    place = number + len(self.sources) - len(given)
                    self.sources = [*self.sources[:place], *parts, *self.sources[place + 1 :]]
                    yield from zip(parts, map(job, parts))
                else:
                    yield source, outcome

        for source, outcome in by_entry():
            if outcome.failure:
                self.failures.append(outcome.failure)
                _log.error("%s", outcome.failure)
            self._record(source, outcome.notes)
            yield from outcome.results
        if len(self.failures) == len(self.sources):
            raise InputError(f"none of the {len(self.sources)} inputs could be used")

    def _split(self, whole: Source, blocks: Sequence[DataBlock], names: EntryNames) -> list[Source]:
        self._record(whole, [])
        parts, repeats = names.split(whole, blocks)
        for repeat in repeats:
            self._record(repeat, [Note(_REPEAT.format(repeat.entry))])
        return self._with_tables(parts)

    def _record(self, source: Source, notes: list[Note]) -> None:
        for repeat in source.repeats:
            self._record(repeat, [Note(_REPEAT.format(source))])
        for note in () if self._quiet else notes:
            self.notes.setdefault(str(source), []).append(note)
            size = len(note.units)
            count = f": {size} ({note.units[0]}{', ...' * (size > 1)})" if size else ""
            _log.warning("%s: %s%s", source, note.message, count)

    def _workers(self) -> int | None:
        """None if an input is a pipe, which only this process can read."""
        contents = [source.content for source in self.sources]
        paths = [content for content in contents if isinstance(content, Path)]
        sizes = [path.stat().st_size for path in filter(os.path.isfile, paths)]
        if len(sizes) < sum(map(os.path.exists, paths)):
            return None
        sizes += [content.size for content in contents if isinstance(content, InnerFile)]
        stored = sum(content.nucleotides or 0 for content in contents if isinstance(content, Stored))
        return workers_for(sizes + [_BYTES_PER_STORED_BLOCK] * (stored // _STORED_BLOCK), self.threads)


def annotate(structure: Inputs, *, near: bool = False) -> InteractionGraph:
    """Find the base pairs, stacks, and base-phosphate and base-ribose contacts of one structure.

    Labels are FR3D's (Sarver et al. 2008), with pairs in the families of Leontis and Westhof (2001). The
    first model is used. For many files or all models, iterate over `Structures`.

    Parameters
    ----------
    structure
        A PDB or mmCIF file, a PDB id, a gemmi or Bio.PDB structure, or a `Structures` with one entry.
    near
        Add the interactions that just miss their class, such as ncWW.

    Returns
    -------
    InteractionGraph
        The nucleotides, with their coordinates and interactions.

    Raises
    ------
    InputError
        If the structure cannot be read, or the input holds several entries.

    Examples
    --------
    >>> trna = mg.annotate("structures/1ehz.cif.gz")
    >>> len(trna), int(trna.canonical.sum())
    (76, 21)
    >>> [row["unit2"] for row in trna.table().rows() if row["interaction"] == "tWH"]
    ['1EHZ|1|A|A|14', '1EHZ|1|A|1MA|58']
    """
    structures = Structures.of(structure)
    _check_one(structures.sources)
    graphs = list(structures.map_inputs(_first_model if structures.models == "all" else iter))
    # Reading may have found several data blocks.
    _check_one(structures.sources)
    return graphs[0] if near or structures.near else graphs[0].without_near()


def _first_model(models: Iterator[InteractionGraph]) -> list[InteractionGraph]:
    return [next(models)]


def _check_one(sources: list[Source]) -> None:
    if len(sources) > 1:
        raise InputError(f"expected one structure, not {len(sources)}, such as {sources[0]} and {sources[1]}")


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

"""Ensembles, such as NMR models and simulation frames: how often each interaction is there."""

import functools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from motifgraph.comparison.fidelity import score_model
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.inputs.source_graphs import Digest, Result
from motifgraph.inputs.structures import Structures
from motifgraph.structure.files.paths import Inputs
from motifgraph.tables import Results, Table


class Occupied(NamedTuple):
    """Nucleotides are named as in the first model that has them."""

    unit1: UnitId
    interaction: str
    unit2: UnitId
    frames: int
    occupancy: float


class Frame(NamedTuple):
    """One model. RMSD and fidelity are to the first."""

    entry: str
    model: int
    canonical_pairs: int
    other_pairs: int
    stacks: int
    rmsd: float
    #: None if the first model has no pairs or stacks, or this one no bases.
    inf_all: float | None
    structure: str


@dataclass(frozen=True)
class Occupancy:
    entry: str
    frames: int
    interactions: tuple[Occupied, ...]


class Occupancies(Results[Occupancy]):
    def table(self) -> Table:
        """The table of `occupancy`."""
        return Table.from_rows(Occupied._fields, (row for each in self for row in each.interactions))


class Frames(Iterator[Frame]):
    def __init__(self, structures: Structures) -> None:
        self._structures, self._frames = structures, _over_all_models(structures, _summarise)

    def __next__(self) -> Frame:
        return next(self._frames)

    @property
    def failures(self) -> tuple[str, ...]:
        """One message for each input that has failed so far, naming it and the cause."""
        return tuple(self._structures.failures)

    def table(self) -> Table:
        """The table of `occupancy --frames`. It reads all inputs afresh, wherever the iterator stands."""
        return Table.from_rows(Frame._fields, _over_all_models(self._structures, _summarise))


def _over_all_models(structures: Structures, function: Digest[Result]) -> Iterator[Result]:
    chosen, structures.models = structures.models, "all"
    try:
        yield from structures.map_inputs(function)
    finally:
        structures.models = chosen


def occupancy(inputs: Inputs, *, near: bool = False, threads: int | None = None) -> Occupancies:
    """Per input, the share of its models that have each interaction. Models are read one at a time."""
    structures = Structures.of(inputs, threads)
    found = list(_over_all_models(structures, functools.partial(_count, near)))
    return Occupancies(found, structures.failures)


def summarise_frames(inputs: Inputs, *, threads: int | None = None) -> Frames:
    """A summary of each model, as it is read."""
    return Frames(Structures.of(inputs, threads))


def _count(near: bool, models: Iterator[InteractionGraph]) -> Iterator[Occupancy]:
    numbers: dict[object, int] = {}
    units: list[UnitId] = []
    counts: Counter[tuple[int, int, int]] = Counter()
    total = 0
    for graph in models:
        total += 1
        for unit in graph.units:
            if numbers.setdefault(unit.position, len(units)) == len(units):
                units.append(unit)
        number = np.array([numbers[unit.position] for unit in graph.units])
        keep = near | ~labels.IS_NEAR[graph.label]
        i, j, label = number[graph.source[keep]], number[graph.target[keep]], graph.label[keep]
        swap = labels.IS_MUTUAL[label] & (i > j)
        columns = np.where(swap, j, i), np.where(swap, i, j), np.where(swap, labels.REVERSE[label], label)
        counts.update(zip(*(column.tolist() for column in columns)))
    rows = (
        Occupied(units[i], labels.NAMES[label], units[j], count, round(count / total, 6))
        for (i, j, label), count in sorted(counts.items())
    )
    yield Occupancy(units[0].entry, total, tuple(rows))


def _summarise(models: Iterator[InteractionGraph]) -> Iterator[Frame]:
    first = None
    for graph in models:
        first = first or graph
        places = {unit.position: index for index, unit in enumerate(graph.units)}
        partner = np.array([places.get(unit.position, -1) for unit in first.units])
        if partner.max() < 0:
            raise InputError(f"model {graph.units[0].model} has no nucleotide in common with the first")
        scores, canonical = score_model(first, graph, partner), int(graph.canonical.sum())
        pairs, stacks = (int(table[graph.label].sum()) for table in (labels.IS_PAIR, labels.IS_STACK))
        yield Frame(
            *graph.units[0][:2],
            canonical,
            pairs - canonical,
            stacks,
            scores.rmsd,
            scores.inf_all,
            graph.to_dot_bracket()[1],
        )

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
    """How often an ensemble has one interaction.

    Attributes
    ----------
    unit1, interaction, unit2
        The nucleotides, named as in the first model that has them, and FR3D's label.
    frames, occupancy
        How many models have it, and their share of all, from 0 to 1.

    Examples
    --------
    >>> first = mg.occupancy("structures/2n82.cif.gz")[0].interactions[0]
    >>> str(first.unit1), first.interaction, first.occupancy
    ('2N82|1|A|G|20', 's35', 1.0)
    """

    unit1: UnitId
    interaction: str
    unit2: UnitId
    frames: int
    occupancy: float


class Frame(NamedTuple):
    """One model of an ensemble.

    Attributes
    ----------
    entry, model
        The entry, and the model's number in its file.
    canonical_pairs, other_pairs, stacks
        How many it has.
    rmsd
        To the first model, in angstroms, over heavy atoms.
    inf_all
        The interaction network fidelity to the first model, from 0 to 1. None if that has no pairs or stacks,
        or this one no bases.
    structure
        Its canonical pairs as a dot-bracket.

    Examples
    --------
    >>> first = next(mg.summarise_frames("structures/2n82.cif.gz"))
    >>> first.model, first.rmsd, first.structure
    (1, 0.0, '.((((.............)))).')
    """

    entry: str
    model: int
    canonical_pairs: int
    other_pairs: int
    stacks: int
    rmsd: float
    inf_all: float | None
    structure: str


@dataclass(frozen=True)
class Occupancy:
    """The interactions of one ensemble.

    Attributes
    ----------
    entry
        Its name.
    frames
        How many models it has.
    interactions
        An `Occupied` for each interaction that any model has.

    Examples
    --------
    >>> mg.write_mmcif(mg.Structures(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"]), "two.cif")
    >>> [ensemble] = mg.occupancy("two.cif")
    >>> ensemble.entry, ensemble.frames
    ('two', 2)
    """

    entry: str
    frames: int
    interactions: tuple[Occupied, ...]


class Occupancies(Results[Occupancy]):
    """A list with an `Occupancy` for each entry, as `occupancy` gives it.

    Attributes
    ----------
    failures
        One message for each input that failed, naming it and the cause.

    Examples
    --------
    >>> list(mg.occupancy("structures/2n82.cif.gz").table())
    ['unit1', 'interaction', 'unit2', 'frames', 'occupancy']
    """

    def table(self) -> Table:
        """The table of `occupancy`."""
        return Table.from_rows(Occupied._fields, (row for each in self for row in each.interactions))


class Frames(Iterator[Frame]):
    """An iterator that gives a `Frame` for each model as it is read. `summarise_frames` makes it.

    Parameters
    ----------
    structures
        The ensembles.

    Examples
    --------
    >>> mg.write_mmcif(mg.Structures(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"]), "two.cif")
    >>> mg.summarise_frames("two.cif").table()["model"]
    [1, 2]
    """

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
    """Count how often each interaction occurs in NMR models or simulation frames.

    Each entry is one ensemble. All its models are used, one at a time.

    Parameters
    ----------
    inputs
        Structure files, folders, archives, indexes, PDB ids or objects, or a `Structures`.
    near
        Also count the interactions that just miss their class, such as ncWW.
    threads
        How many cores to use; all by default.

    Returns
    -------
    Occupancies
        One for each entry.

    Raises
    ------
    InputError
        If no input can be read.

    Examples
    --------
    >>> mg.write_mmcif(mg.Structures(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"]), "two.cif")
    >>> [ensemble] = mg.occupancy("two.cif")
    >>> sum(each.interaction == "cWW" and each.occupancy == 1 for each in ensemble.interactions)
    22
    """
    structures = Structures.of(inputs, threads)
    found = list(_over_all_models(structures, functools.partial(_count, near)))
    return Occupancies(found, structures.failures)


def summarise_frames(inputs: Inputs, *, threads: int | None = None) -> Frames:
    """Follow ensembles model by model: pairs, stacks, dot-bracket, and RMSD and fidelity to the first.

    Parameters
    ----------
    inputs
        Structure files, folders, archives, indexes, PDB ids or objects, or a `Structures`.
    threads
        How many cores to use; all by default.

    Returns
    -------
    Frames
        An iterator. It raises `InputError` if no input can be read.

    Examples
    --------
    >>> mg.write_mmcif(mg.Structures(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"]), "two.cif")
    >>> [round(frame.rmsd, 1) for frame in mg.summarise_frames("two.cif")]
    [0.0, 1.1]
    """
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

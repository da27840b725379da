"""The central type."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, frozen, ranges
from motifgraph.alphabet import CAN_PAIR, encode_bases
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.coordinates import Geometry
from motifgraph.graph.elements import Element, element_memberships, find_elements
from motifgraph.graph.nesting import crossing_numbers, nested_partners
from motifgraph.graph.shortcuts import Convertible, Drawable
from motifgraph.graph.units import UnitId
from motifgraph.tables import Table

EDGE_COLUMNS = ("source", "target", "label", "score")


class Interaction(NamedTuple):
    unit1: UnitId
    interaction: str
    unit2: UnitId
    crossing: int
    long_range: bool
    score: float


def _no_edges() -> Ints:
    return np.zeros(0, np.int32)


@dataclass(frozen=True, eq=False, repr=False)
class InteractionGraph(Convertible, Drawable):
    """An immutable graph of nucleotides with labelled edges, held as read-only NumPy columns.

    `annotate` makes one from a structure. A secondary structure is the same type with only cWW edges.
    Nucleotides count from 0, chain by chain, 5' to 3'. Each interaction is one row, and rows are sorted by
    source and target. It draws itself in Jupyter if it has up to 1,000 nucleotides.

    Attributes
    ----------
    units
        The `UnitId` of each nucleotide.
    sequence
        The parent base of each nucleotide: A, C, G, U, T, or N if unknown.
    linked
        For each nucleotide, whether it is bonded to the next. This is the backbone.
    source, target
        The nucleotides of each interaction. Pairs and stacks have source < target; base-phosphate and
        base-ribose contacts run from the base.
    label
        The kind of each interaction, as an index into `motifgraph.graph.labels.NAMES`.
    score
        The confidence in each interaction, from 0 to 1.
    geometry
        Coordinates in Å and base frames, or None.

    Examples
    --------
    >>> knot = mg.InteractionGraph.from_dot_bracket("GGAGGACCAACC", "((.[[.))..]]", name="knot")
    >>> knot.partner.tolist(), knot.long_range.tolist()
    ([7, 6, -1, -1, -1, -1, 1, 0, -1, -1, -1, -1], [False, False, True, True])
    >>> mg.annotate("structures/1ehz.cif.gz").subgraph(range(52, 61)).to_dot_bracket()
    ('GUUCGAUCC', '(.......)')
    """

    units: tuple[UnitId, ...]
    sequence: str
    linked: Bools
    source: Ints = field(default_factory=_no_edges)
    target: Ints = field(default_factory=_no_edges)
    label: Ints = field(default_factory=_no_edges)
    score: Floats = field(default_factory=lambda: np.zeros(0))
    geometry: Geometry | None = None

    def __post_init__(self) -> None:
        source, target, label = (np.asarray(column, int) for column in (self.source, self.target, self.label))
        if not len(self.units) == len(self.sequence) == len(self.linked) or np.any(self.linked[-1:]):
            raise ValueError("units, sequence and linked must be equally long, and the last link False")
        if not len(source) == len(target) == len(label) == len(self.score):
            raise ValueError("source, target, label and score must be equally long")
        low, high = np.minimum(source, target), np.maximum(source, target)
        if ((low < 0) | (high >= len(self)) | (low == high)).any():
            raise InputError("an interaction must join two different nucleotides of the graph")
        if (label <= labels.BACKBONE).any():
            raise InputError("the backbone is not an interaction; `linked` holds it")
        swap = labels.IS_MUTUAL[label] & (source > target)
        source, target = np.where(swap, low, source), np.where(swap, high, target)
        label = np.where(swap, labels.REVERSE[label], label)
        _, rows = np.unique((source * len(self) + target) * len(labels.NAMES) + label, return_index=True)
        columns = {
            "units": tuple(self.units),
            "linked": frozen(self.linked, bool),
            "source": frozen(source[rows], np.int32),
            "target": frozen(target[rows], np.int32),
            "label": frozen(label[rows], np.uint8),
            "score": frozen(np.asarray(self.score)[rows], np.float32),
        }
        for name, column in columns.items():
            object.__setattr__(self, name, column)

    def __len__(self) -> int:
        return len(self.units)

    def __repr__(self) -> str:
        return f"<InteractionGraph {self.name}: {len(self)} nucleotides, {len(self.label)} interactions>"

    def __eq__(self, other: object) -> bool:
        """The same nucleotides and edges. Scores and coordinates are not compared."""
        if not isinstance(other, InteractionGraph):
            return NotImplemented
        columns = ("linked", "source", "target", "label")
        return (self.units, self.sequence) == (other.units, other.sequence) and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in columns
        )

    def __hash__(self) -> int:
        return hash((self.units, self.label.tobytes()))

    @property
    def name(self) -> str:
        """The entry, followed by the model if that is not 1."""
        if not self.units:
            return ""
        entry, model = self.units[0][:2]
        return entry if model == 1 else f"{entry}|{model}"

    @property
    def coordinates(self) -> Geometry:
        """`geometry`, for work that cannot do without it."""
        if self.geometry is None:
            raise InputError(f"{self.name}: has no 3D coordinates")
        return self.geometry

    @cached_property
    def bases(self) -> Ints:
        """0 to 3 for A, C, G and U or T; 4 for N."""
        return frozen(encode_bases(self.sequence), np.int8)

    @cached_property
    def chains(self) -> Ints:
        """Each nucleotide's chain, numbered from 0. A symmetry copy is a chain of its own."""
        molecules = [unit.molecule for unit in self.units]
        changes = [before != after for before, after in zip(molecules[:1] + molecules, molecules)]
        return frozen(np.cumsum(changes), np.int64)

    @cached_property
    def complementary(self) -> Bools:
        """Per interaction: its bases are AU, GC or GU."""
        return frozen(CAN_PAIR[self.bases[self.source], self.bases[self.target]], bool)

    @cached_property
    def canonical(self) -> Bools:
        """Per interaction: a cWW pair of AU, GC or GU."""
        return frozen(self.complementary & (self.label == labels.CWW), bool)

    @cached_property
    def partner(self) -> Ints:
        """Each nucleotide's partner in the nested secondary structure, or -1. Pseudoknots are left out."""
        return frozen(
            nested_partners(self.source[self.canonical], self.target[self.canonical], self.chains), int
        )

    @cached_property
    def crossing(self) -> Ints:
        """Per interaction: how many nested pairs it crosses. Pseudoknots have at least 1."""
        return frozen(crossing_numbers(self.source, self.target, self.partner, self.chains), int)

    @cached_property
    def elements(self) -> tuple[Element, ...]:
        """The stems and loops of the nested secondary structure."""
        return find_elements(self.partner, self.chains)

    @cached_property
    def memberships(self) -> Ints:
        """(n, 3): the indices in `elements` of those that hold each nucleotide, with repeats."""
        return frozen(element_memberships(self.elements, len(self)), int)

    @cached_property
    def long_range(self) -> Bools:
        """Per interaction: its two nucleotides share no secondary structure element."""
        shared = self.memberships[self.source][:, :, None] == self.memberships[self.target][:, None, :]
        return frozen(~shared.any(axis=(1, 2)), bool)

    @cached_property
    def _edge_bounds(self) -> Ints:
        return np.searchsorted(self.source, np.arange(len(self) + 1))

    @cached_property
    def _indices(self) -> dict[UnitId, int]:
        return {unit: index for index, unit in enumerate(self.units)}

    def index(self, unit: UnitId | str) -> int:
        """The index of a nucleotide."""
        try:
            return self._indices[UnitId.parse(unit) if isinstance(unit, str) else unit]
        except KeyError:
            raise InputError(f"{self.name} has no nucleotide {unit}") from None

    def interactions(self) -> Iterator[Interaction]:
        """Every edge but the backbone, once."""
        columns = (self.source, self.label, self.target, self.crossing, self.long_range, self.rounded_scores)
        for i, label, j, *properties in zip(*(column.tolist() for column in columns)):
            yield Interaction(self.units[i], labels.NAMES[label], self.units[j], *properties)

    def table(self) -> Table:
        """The interactions, as `annotate` prints them."""
        units, names = np.array(list(map(str, self.units)), object), np.array(labels.NAMES, object)
        columns = [units[self.source], names[self.label], units[self.target]]
        columns += [self.crossing, self.long_range, self.rounded_scores]
        return Table(zip(Interaction._fields, (column.tolist() for column in columns)))

    @property
    def rounded_scores(self) -> Floats:
        """`score` to three decimals, as in tables."""
        return self.score.astype(float).round(3)

    def with_interactions(self, edges: Iterable[tuple[int, str, int]]) -> "InteractionGraph":
        """The same nucleotides with just these interactions, each given like (0, "cWW", 7)."""
        rows = np.array([(i, labels.parse_label(name), j) for i, name, j in edges], int).reshape(-1, 3)
        return replace(self, source=rows[:, 0], label=rows[:, 1], target=rows[:, 2], score=np.ones(len(rows)))

    def select(self, keep: Bools) -> "InteractionGraph":
        """The same nucleotides with only the interactions where `keep` is true."""
        return replace(self, **{name: getattr(self, name)[keep] for name in EDGE_COLUMNS})

    def without_near(self) -> "InteractionGraph":
        """The same nucleotides without the interactions that just miss their class, such as ncWW."""
        return self.select(~labels.IS_NEAR[self.label])

    def subgraph(self, indices: Sequence[int] | Ints) -> "InteractionGraph":
        """These nucleotides, in the order given, with the edges among them.

        An index may repeat, as in a loop that lies on both sides of a lone pair. Edges then end at
        its first copy.
        """
        given = np.asarray(indices)
        if given.size and (given.dtype == bool or given.min() < 0 or given.max() >= len(self)):
            raise InputError(f"a subgraph of {self.name} needs indices from 0 to {len(self) - 1}")
        nodes = given.astype(int)
        order = np.argsort(nodes, kind="stable")
        sources, rows = ranges(self._edge_bounds[nodes], self._edge_bounds[nodes + 1])
        targets = order[np.searchsorted(nodes, self.target[rows], sorter=order) % max(len(nodes), 1)]
        inside = nodes[targets] == self.target[rows]
        linked = self.linked[nodes] & (np.append(nodes[1:], -1) == nodes + 1)
        return InteractionGraph(
            tuple(self.units[index] for index in nodes.tolist()),
            "".join(self.sequence[index] for index in nodes.tolist()),
            linked,
            sources[inside],
            targets[inside],
            self.label[rows[inside]],
            self.score[rows[inside]],
            self.geometry and self.geometry.take(nodes),
        )

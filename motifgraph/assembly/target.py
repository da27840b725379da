"""What is to be built: a graph and constraints, checked and put in terms of indices."""

import logging
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints
from motifgraph.alphabet import BASES, CAN_PAIR
from motifgraph.assembly import nucleotide
from motifgraph.assembly.constraints import Constraints, Distance, Position, Positions, Template, listed
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOT
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.selection import select_nucleotides
from motifgraph.inputs.structures import annotate
from motifgraph.structure.geometry.bases import CONTACT_CLASS, DONOR, HYDROGENS

MAX_NUCLEOTIDES = 1000
#: The bit of a nucleotide's conformation that each constraint is about, and the value that it asks for.
CONFORMATIONS = {
    "syn": (nucleotide.SYN, nucleotide.SYN),
    "anti": (nucleotide.SYN, 0),
    "c2_endo": (nucleotide.SOUTH, nucleotide.SOUTH),
    "c3_endo": (nucleotide.SOUTH, 0),
}
_IS_RELATION = labels.IS_PAIR | labels.IS_STACK
_ANY_STACK = tuple(labels.CODES[name] for name in labels.STACKS)
#: The atom that stands for each kind of backbone contact, and how far it is from the base's donor at most.
_ACCEPTORS = {labels.Kind.BASE_PHOSPHATE: (SLOT["P"], 4.4), labels.Kind.BASE_RIBOSE: (SLOT["O2'"], 4.0)}
_RANGE = re.compile(r"(?:(\w+):)?(-?[0-9]{1,9})(?:-(-?[0-9]{1,9}))?")
_log = logging.getLogger(__name__)


class Relation(NamedTuple):
    """A pair or stack, with first < second."""

    first: int
    second: int
    #: Any one of these will do.
    labels: tuple[int, ...]
    canonical: bool
    required: bool
    name: str

    @property
    def is_pair(self) -> bool:
        return bool(labels.IS_PAIR[self.labels[0]])

    @property
    def binding(self) -> bool:
        """A model without it is not sound."""
        return self.canonical or self.required


class DistanceRange(NamedTuple):
    """Limits on a distance between two atoms."""

    first: int
    second: int
    slots: tuple[int, int]
    low: float
    high: float
    required: bool
    name: str


class Part(NamedTuple):
    """A template: its nucleotides, and the one of the target for each."""

    members: list[int]
    graph: InteractionGraph
    fixed: bool
    name: str
    #: If it is not fixed: how strongly it is favoured, up to 1.
    weight: float = 1.0


@dataclass(frozen=True)
class Target:
    graph: InteractionGraph
    relations: Sequence[Relation]
    spans: Sequence[DistanceRange]
    #: Each is a nucleotide and a key of CONFORMATIONS.
    conformations: Sequence[tuple[int, str]]
    parts: Sequence[Part]

    def __len__(self) -> int:
        return len(self.graph)

    def with_pairs(self, pairs: Sequence[tuple[int, int]]) -> "Target":
        """With these cWW pairs as the interactions of its graph."""
        graph = self.graph.with_interactions((i, "cWW", j) for i, j in pairs)
        own = [_relation(graph, i, j, (labels.CWW,), False) for i, j in pairs]
        return replace(self, graph=graph, relations=_merged(own, self.relations))

    @property
    def fixed_parts(self) -> list[Part]:
        return [part for part in self.parts if part.fixed]

    @cached_property
    def allowed(self) -> Bools:
        """(n, 4): which conformations each nucleotide may take."""
        allowed = np.ones((len(self), 4), bool)
        for index, name in self.conformations:
            bit, value = CONFORMATIONS[name]
            allowed[index] &= np.arange(4) & bit == value
        return allowed

    @cached_property
    def partner(self) -> Ints:
        """Each nucleotide's canonical partner or -1, pseudoknots included."""
        partner = np.full(len(self), -1)
        for relation in self.relations:
            if relation.canonical and partner[relation.first] < 0 and partner[relation.second] < 0:
                partner[relation.first], partner[relation.second] = relation.second, relation.first
        return partner

    @cached_property
    def helical(self) -> Bools:
        """Per nucleotide: it and the next are in consecutive pairs of one helix."""
        following = np.roll(self.partner, -1)
        stacked = (following >= 0) & (following == self.partner - 1) & (following != np.arange(len(self)))
        helical: Bools = self.graph.linked & stacked & self.graph.linked[following]
        return helical


def name_of(graph: InteractionGraph, index: int) -> str:
    """Like G18, or B:G18 where there are several chains."""
    unit = graph.units[index]
    chain = f"{unit.chain}:" if graph.chains[-1] else ""
    return f"{chain}{unit.residue}{unit.number}{unit.insertion}"


def make_target(graph: InteractionGraph, constraints: Constraints) -> Target:
    graph = _as_plain_rna(graph)
    given = [_given_relation(graph, words, labels.IS_PAIR, (labels.CWW,)) for words in constraints.pairs]
    given += [_given_relation(graph, words, labels.IS_STACK, _ANY_STACK) for words in constraints.stacks]
    edges = list(zip(graph.source.tolist(), graph.target.tolist(), graph.label.tolist()))
    own = [_relation(graph, i, j, (code,), False) for i, j, code in edges if _IS_RELATION[code]]
    spans = [_given_span(graph, distance) for distance in constraints.distances]
    spans += [span for edge in edges for span in _contact_spans(graph, *edge)]
    conformations = {(i, name) for name in CONFORMATIONS for i in _indices(graph, getattr(constraints, name))}
    parts = [_part(graph, template) for template in constraints.templates]
    fixed = [member for part in parts if part.fixed for member in part.members]
    if len(set(fixed)) < len(fixed):
        raise InputError(f"two templates fix {name_of(graph, int(np.bincount(fixed).argmax()))}")
    return Target(graph, _merged(own, given), spans, sorted(conformations), parts)


def _merged(own: Sequence[Relation], given: Sequence[Relation]) -> list[Relation]:
    return sorted({relation[:3]: relation for relation in [*own, *given]}.values())


def check_length(length: int) -> None:
    if not 2 <= length <= MAX_NUCLEOTIDES:
        raise InputError(f"a model can have 2 to {MAX_NUCLEOTIDES:,} nucleotides, not {length:,}")


def _as_plain_rna(graph: InteractionGraph) -> InteractionGraph:
    check_length(len(graph))
    if "N" in graph.sequence:
        raise InputError(f"cannot build {name_of(graph, graph.sequence.index('N'))}: it is not A, C, G or U")
    units = tuple(unit._replace(residue=BASES[base], alt="") for unit, base in zip(graph.units, graph.bases))
    if changed := sum(old.residue not in (new.residue, "T") for old, new in zip(graph.units, units)):
        _log.warning("%d modified or DNA nucleotides are built as their parent RNA bases", changed)
    return replace(
        graph.without_near(), units=units, sequence=graph.sequence.replace("T", "U"), geometry=None
    )


def _indices(graph: InteractionGraph, positions: Positions) -> list[int]:
    found: list[int] = []
    for word in (word for each in listed(positions) for word in str(each).split(",")):
        if not (match := _RANGE.fullmatch("".join(word.split()))):
            raise InputError(f"{word!r} is not a position such as 12, 12-15 or B:3")
        start, stop = (_locate(graph, match[1], int(number)) for number in (match[2], match[3] or match[2]))
        if stop < start:
            raise InputError(f"the range {word!r} runs backwards")
        found += range(start, stop + 1)
    return found


def _locate(graph: InteractionGraph, chain: str | None, number: int) -> int:
    if chain is None:
        if not 1 <= number <= len(graph):
            raise InputError(f"there is no position {number}; they run from 1 to {len(graph)}")
        return number - 1
    for index, unit in enumerate(graph.units):
        if (unit.chain, unit.number) == (chain, number):
            return index
    raise InputError(f"there is no nucleotide {chain}:{number}")


def _couple(graph: InteractionGraph, first: Position, second: Position) -> tuple[int, int]:
    found = _indices(graph, [first, second])
    if len(found) != 2 or found[0] == found[1]:
        raise InputError(f"a constraint must join two different nucleotides, not {first} and {second}")
    return found[0], found[1]


def _relation(graph: InteractionGraph, i: int, j: int, codes: tuple[int, ...], required: bool) -> Relation:
    if i > j:
        i, j, codes = j, i, tuple(sorted(labels.REVERSE[list(codes)].tolist()))
    canonical = codes == (labels.CWW,) and bool(CAN_PAIR[graph.bases[i], graph.bases[j]])
    kind = labels.NAMES[codes[0]] if len(codes) == 1 else "stack"
    return Relation(i, j, codes, canonical, required, f"{name_of(graph, i)} {kind} {name_of(graph, j)}")


def _given_relation(
    graph: InteractionGraph, words: Sequence[Any], accepted: Bools, codes: tuple[int, ...]
) -> Relation:
    if len(words) not in (2, 3):
        raise InputError(f"{words} is not two positions, with or without an interaction between them")
    if len(words) == 3:
        codes = (labels.parse_label(str(words[1]).strip()),)
        if not accepted[codes[0]]:
            raise InputError(f"{words[1]} is not one of {', '.join(np.array(labels.NAMES)[accepted])}")
    return _relation(graph, *_couple(graph, words[0], words[-1]), codes, True)


def _given_span(graph: InteractionGraph, distance: Distance) -> DistanceRange:
    ends, slots, names = _couple(graph, distance.first, distance.second), [], []
    for index, atom in zip(ends, distance.atoms, strict=True):
        known, atom = nucleotide.ATOM_NAMES[graph.bases[index]], re.sub("[*\u2019\u2032]", "'", atom.upper())
        if not atom or atom not in known:
            raise InputError(f"{name_of(graph, index)} has no heavy atom {atom!r}")
        slots.append(known.index(atom))
        names.append(f"{name_of(graph, index)}/{atom}")
    name = f"distance {names[0]} to {names[1]}"
    if not 0 <= distance.min <= distance.max or (distance.min in (0, math.inf) and distance.max == math.inf):
        raise InputError(f"the {name} needs a min or a max, with 0 <= min <= max")
    return DistanceRange(*ends, (slots[0], slots[1]), float(distance.min), float(distance.max), True, name)


def _contact_spans(graph: InteractionGraph, base: int, backbone: int, code: int) -> Iterator[DistanceRange]:
    """A base-phosphate or base-ribose contact, as the distance from one of its donors."""
    if (kind := labels.Kind(labels.KIND[code])) in _ACCEPTORS:
        number, own = int(labels.NAMES[code][0]), graph.bases[base]
        # Classes 4 and 8 have two donors, of which one is that of the next lower class.
        matching = (CONTACT_CLASS[own] == number - (number in (4, 8))) & np.isfinite(HYDROGENS[own, :, 0])
        name = f"{name_of(graph, base)} {labels.NAMES[code]} {name_of(graph, backbone)}"
        for donor in DONOR[own][matching][:1].tolist():
            slot, limit = _ACCEPTORS[kind]
            yield DistanceRange(base, backbone, (FIRST_BASE_SLOT + donor, slot), 0.0, limit, False, name)


def _part(graph: InteractionGraph, template: Template) -> Part:
    known = annotate(template.structure)
    name = f"template {known.name}"
    if template.select:
        known = known.subgraph(select_nucleotides(known, template.select))
    members = _indices(graph, template.positions)
    if len(set(members)) != len(members) or len(members) < 2:
        raise InputError(f"the {name} needs two or more positions, each named once")
    if len(members) != len(known):
        raise InputError(f"the {name} has {len(known)} nucleotides, but {len(members)} positions")
    order = np.argsort(members)
    known = known.subgraph(order)
    if (unplaced := np.isnan(known.coordinates.centres[:, 0])).any():
        raise InputError(f"the {name} lacks the base of {known.units[unplaced.argmax()]}")
    return Part(sorted(members), known, template.fixed, name)

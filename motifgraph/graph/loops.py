"""Hairpins, internal loops and junctions, cut out as the RNA 3D Motif Atlas does (Petrov et al. 2013)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import groupby
from typing import TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph._runtime.grouping import connected_parts, grouped
from motifgraph.alphabet import CAN_PAIR
from motifgraph.graph import labels
from motifgraph.graph.coordinates import FIRST_BASE_SLOT
from motifgraph.graph.elements import find_elements, loop_type
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.packing import concatenate
from motifgraph.graph.shortcuts import Drawable
from motifgraph.graph.units import UnitId, format_units
from motifgraph.tables import Results, Table

Strands: TypeAlias = tuple[range, ...]

_BASE_SIZES = np.array([10, 8, 11, 8, 0])


class Status(StrEnum):
    """The first of these checks that a loop fails."""

    GAP = "gap"
    SYMMETRY_COPY = "symmetry_copy"
    INCOMPLETE = "incomplete"
    SELF_COMPLEMENTARY = "self_complementary"
    MODIFIED = "modified"
    VALID = "valid"


@dataclass(frozen=True)
class Loop(Drawable):
    """A hairpin, internal loop or junction, with its closing pairs.

    The last nucleotide of each strand pairs with the first of the next. `len` counts its nucleotides.

    Attributes
    ----------
    id
        The type, the entry and a serial number that rises from 5' to 3', such as HL_1EHZ_001.
    source
        The graph that `strands` index: the whole structure, or just the part that is in loops.
    strands
        For each strand, the range of its nucleotides in `source`, from 0.
    status
        The first quality check that it fails: "gap", "symmetry_copy", "incomplete", "self_complementary" or
        "modified". Otherwise "valid".

    Examples
    --------
    >>> loop = mg.find_loops("structures/430d.cif.gz")[0]
    >>> loop.id, loop.type, loop.sequence, loop.status.value
    ('IL_430D_001', 'IL', 'CUCAGUAC*GGAACCG', 'valid')
    >>> str(loop.units[0]), len(loop)
    ('430D|1|A|C|6', 15)
    """

    id: str
    source: InteractionGraph = field(repr=False, compare=False)
    strands: Strands
    status: Status = Status.VALID

    def __len__(self) -> int:
        return sum(map(len, self.strands))

    @property
    def type(self) -> str:
        """HL, IL, J3, J4, ..."""
        return loop_type(len(self.strands))

    @property
    def indices(self) -> list[int]:
        """Its nucleotides in `source`, from 0, strand by strand."""
        return [index for strand in self.strands for index in strand]

    @property
    def units(self) -> tuple[UnitId, ...]:
        """The unit ids of its nucleotides, strand by strand."""
        return tuple(self.source.units[index] for index in self.indices)

    @property
    def sequence(self) -> str:
        """Parent bases, with * between strands."""
        return "*".join(self.source.sequence[strand.start : strand.stop] for strand in self.strands)

    @cached_property
    def graph(self) -> InteractionGraph:
        """The loop alone, with the interactions inside it."""
        return self.source.subgraph(self.indices)


class LoopList(Results[Loop]):
    """A list of `Loop`s, as `find_loops` gives it.

    Attributes
    ----------
    failures
        One message for each input that failed, naming it and the cause.

    Examples
    --------
    >>> loops = mg.find_loops(["structures/430d.cif.gz", "typo.cif"])
    >>> loops.table()["type"], loops.failures
    (['IL', 'HL'], ('typo.cif: No such file or directory',))
    """

    def table(self) -> Table:
        """The table of `loops`."""
        rows = (
            (each.id, each.type, each.sequence, format_units(each.units), each.status.value) for each in self
        )
        return Table.from_rows(("loop_id", "type", "sequence", "units", "status"), rows)


def extract_loops(graph: InteractionGraph, *, extended: bool = True) -> LoopList:
    """The loops of one graph, 5' to 3'. Pseudoknotted nucleotides count as unpaired.

    `extended` applies the current Atlas's additions to the rules of 2013: near-canonical pairs lengthen a
    helix, and two loops that interact across a lone pair are also given merged, so loops can overlap.
    """
    contacts = _Contacts(graph)
    partner = _extend_helices(graph) if extended else graph.partner
    found = [
        part.strands for part in find_elements(partner, graph.chains) if part.type not in ("stem", "exterior")
    ]
    # Chains that pair in a ring can enclose a region that lies on both sides of one pair.
    found = [strands for strands in found if len(set().union(*strands)) == sum(map(len, strands))]
    if extended:
        found = [strands for strands in found if not contacts.is_helix(strands)]
        found += _merge_neighbours(found, contacts)
    found.sort(key=lambda strands: [(strand.start, strand.stop) for strand in strands])
    name = graph.name.replace("|", "_model")
    serials: Counter[str] = Counter()
    loops = LoopList()
    for strands, status in zip(found, _statuses(graph, found, contacts)):
        serials[kind := loop_type(len(strands))] += 1
        loops.append(Loop(f"{kind}_{name}_{serials[kind]:03d}", graph, strands, status))
    return loops


def compact_loops(loops: Sequence[Loop]) -> list[Loop]:
    """The same loops on one shared graph that holds nothing else."""
    parts, moved, done = [], [], 0
    for _, run in groupby(loops, key=lambda loop: id(loop.source)):
        group = list(run)
        kept = sorted({index for loop in group for index in loop.indices})
        place = {index: new for new, index in enumerate(kept, done)}
        moved += [
            tuple(range(place[s.start], place[s.start] + len(s)) for s in loop.strands) for loop in group
        ]
        source = group[0].source
        parts.append(source if len(kept) == len(source) else source.subgraph(kept))
        done += len(kept)
    if not parts:
        return []
    source = concatenate(parts) if len(parts) > 1 else parts[0]
    return [Loop(loop.id, source, strands, loop.status) for loop, strands in zip(loops, moved)]


class _Contacts:
    """Pairs and true stacks by nucleotide, each read from that nucleotide."""

    def __init__(self, graph: InteractionGraph) -> None:
        self.bases = graph.bases
        self.pairs: dict[int, dict[int, int]] = {}
        self.stacks: dict[int, dict[int, int]] = {}
        is_pair = labels.KIND[graph.label] == labels.Kind.PAIR
        for table, rows in ((self.pairs, is_pair), (self.stacks, labels.IS_STACK[graph.label])):
            label = graph.label[rows]
            columns = (graph.source[rows], graph.target[rows], label, labels.REVERSE[label])
            for i, j, forward, backward in zip(*(column.tolist() for column in columns)):
                table.setdefault(i, {})[j] = forward
                table.setdefault(j, {})[i] = backward

    def facing_labels(self, strands: Strands) -> list[int] | None:
        """For an internal loop that could zip up into a helix: the pairs that its facing bases make."""
        if len(strands) != 2 or len(strands[0]) != len(strands[1]):
            return None
        facing = list(zip(strands[0][1:-1], strands[1][-2:0:-1]))
        if not all(CAN_PAIR[self.bases[i], self.bases[j]] for i, j in facing):
            return None
        return [self.pairs.get(i, {}).get(j, 0) for i, j in facing]

    def is_helix(self, strands: Strands) -> bool:
        facing = self.facing_labels(strands)
        return facing is not None and all(label == labels.NEAR_CWW for label in facing)

    def is_self_complementary(self, strands: Strands) -> bool:
        if self.facing_labels(strands) is None:
            return False
        inside = {*strands[0], *strands[1]}
        found = (label for i in inside for j, label in self.pairs.get(i, {}).items() if j in inside)
        return not any(labels.IS_PAIR[label] and label != labels.CWW for label in found)

    def pair_between(self, first: set[int], second: set[int]) -> bool:
        return any(
            j in second and labels.IS_PAIR[label] for i in first for j, label in self.pairs.get(i, {}).items()
        )

    def stacks_on(self, base: int, face: str, others: set[int]) -> bool:
        return any(
            j in others and labels.NAMES[label][1] == face for j, label in self.stacks.get(base, {}).items()
        )


def _extend_helices(graph: InteractionGraph) -> Ints:
    """The nested pairs, with each near-canonical pair that continues a helix."""
    partner, chains = graph.partner.copy(), graph.chains
    near = graph.complementary & (graph.label == labels.NEAR_CWW) & (graph.crossing == 0)
    waiting = set(zip(graph.source[near].tolist(), graph.target[near].tolist()))

    def continues(i: int, j: int, step: int) -> bool:
        k, m = i + step, j - step
        return (
            0 <= k < m < len(graph) and partner[k] == m and chains[k] == chains[i] and chains[m] == chains[j]
        )

    pending = sorted(waiting, reverse=True)
    while pending:
        i, j = pending.pop()
        if partner[i] < 0 and partner[j] < 0 and (continues(i, j, 1) or continues(i, j, -1)):
            partner[i], partner[j] = j, i
            pending += sorted(waiting & {(i + 1, j - 1), (i - 1, j + 1)})
    return partner


def _closing_pairs(strands: Strands) -> list[tuple[int, int]]:
    """(end of a strand, start of the next)."""
    return [(strand[-1], following[0]) for strand, following in zip(strands, strands[1:] + strands[:1])]


def _merge_neighbours(loops: list[Strands], contacts: _Contacts) -> Iterator[Strands]:
    """One loop for each set of loops that are joined across lone pairs."""
    owner = {pair: index for index, strands in enumerate(loops) for pair in _closing_pairs(strands)}
    links, opened = [], set()
    for (end, start), first in owner.items():
        second = owner.get((start, end), first)
        if first < second and _interact(loops[first], loops[second], end, start, contacts):
            opened |= {end, start}
            links.append((first, second))
    for group in grouped(zip(connected_parts(len(loops), links), loops)).values():
        if len(group) > 1:
            yield from _join_loops(group, opened)


def _interact(first: Strands, second: Strands, end: int, start: int, contacts: _Contacts) -> bool:
    """`end` and `start` are the shared pair, as the first loop sees it."""
    members = [
        {index for strand in strands for index in strand} - {end, start} for strands in (first, second)
    ]
    interiors = [{index for strand in strands for index in strand[1:-1]} for strands in (first, second)]
    return contacts.pair_between(*members) or any(
        contacts.stacks_on(last, "5", beyond) or contacts.stacks_on(following, "3", beyond)
        for last, following, beyond in ((end, start, interiors[1]), (start, end, interiors[0]))
    )


def _join_loops(loops: list[Strands], opened: set[int]) -> Iterator[Strands]:
    """What the loops become once the `opened` nucleotides no longer end a strand. A ring leaves two."""
    pieces = {strand.start: strand for strands in loops for strand in strands}
    partner = dict(pair for strands in loops for pair in _closing_pairs(strands))
    for start in sorted(pieces.keys() - opened):
        strands = []
        while start in pieces:
            end = pieces.pop(start)[-1]
            while end in opened:
                end = pieces.pop(end)[-1]
            strands.append(range(start, end + 1))
            start = partner[end]
        if strands:
            yield tuple(strands)


def _statuses(graph: InteractionGraph, loops: list[Strands], contacts: _Contacts) -> Iterator[Status]:
    modified = np.array([unit.residue != base for unit, base in zip(graph.units, graph.sequence)], bool)
    incomplete = np.zeros(len(graph), bool)
    if graph.geometry:
        present = np.isfinite(graph.geometry.atoms[:, FIRST_BASE_SLOT:, 0]).sum(axis=1)
        # A modified base may rightly lack an atom of its parent, as inosine does.
        incomplete = np.isnan(graph.geometry.centres[:, 0]) | (
            ~modified & (present < _BASE_SIZES[graph.bases])
        )
    linked, is_modified, is_incomplete = graph.linked.tolist(), modified.tolist(), incomplete.tolist()
    seen = set()
    for strands in loops:
        ends = [(graph.units[strand[0]], graph.units[strand[-1]]) for strand in strands]
        place = frozenset((first.position[:3], last.position[:3]) for first, last in ends)
        operators = {first.symmetry for first, _ in ends}
        if not all(all(linked[strand.start : strand.stop - 1]) for strand in strands):
            yield Status.GAP
        elif "" not in operators or place in seen:
            yield Status.SYMMETRY_COPY
        elif any(any(is_incomplete[strand.start : strand.stop]) for strand in strands):
            yield Status.INCOMPLETE
        elif contacts.is_self_complementary(strands):
            yield Status.SELF_COMPLEMENTARY
        elif any(any(is_modified[strand.start : strand.stop]) for strand in strands):
            yield Status.MODIFIED
        else:
            yield Status.VALID
        seen.add(place)

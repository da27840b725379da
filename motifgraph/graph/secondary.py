"""Between graphs and plain secondary structures: a sequence, strand ends, and one partner per base."""

import re
from collections.abc import Sequence
from itertools import pairwise, repeat
from string import ascii_uppercase

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph._runtime.text import line_error, quoted
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId, safe_field

MAX_NUCLEOTIDES = 5_000_000
_NOT_LETTER = re.compile("[^A-Za-z]")
_UNKNOWN_BASE = re.compile("[^ACGUT]")
_WITH_MODEL = re.compile(r"([^|]+)\|([0-9]{1,9})")


class Names:
    """Gives each record of a file its own entry and model. A repeated name becomes the next model."""

    def __init__(self, default: str) -> None:
        self._default = default
        self._taken: set[tuple[str, int]] = set()
        self._highest: dict[str, int] = {}

    def take(self, title: str) -> str:
        entry, model = split_name(title or self._default)
        if (entry, model) in self._taken:
            model = self._highest[entry] + 1
        self._taken.add((entry, model))
        self._highest[entry] = max(model, self._highest.get(entry, 0))
        return f"{entry}|{model}"


def split_name(name: str) -> tuple[str, int]:
    """The entry and model behind `InteractionGraph.name`."""
    match = _WITH_MODEL.fullmatch(name)
    return (safe_field(match[1]), int(match[2])) if match else (safe_field(name), 1)


def chain_name(index: int) -> str:
    """A to Z, then AA, AB and so on."""
    return (chain_name(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]


def check_length(length: int) -> None:
    if length > MAX_NUCLEOTIDES:
        raise InputError(f"more than the limit of {MAX_NUCLEOTIDES:,} nucleotides in one graph")


def secondary_graph(
    sequence: str,
    partner: Sequence[int] | Ints,
    breaks: Sequence[int] = (),
    name: str = "rna",
    numbers: Sequence[int] | None = None,
) -> InteractionGraph:
    """A graph with a cWW edge from each nucleotide to its `partner`, which is an index or -1.

    A new strand starts at each index in `breaks`. Strands become the chains A, B and so on, each numbered
    from 1 unless `numbers` gives it rising numbers.
    """
    if not sequence:
        raise InputError("the sequence is empty")
    check_length(len(sequence))
    if stray := _NOT_LETTER.search(sequence):
        raise InputError(f"{stray[0]!r} at position {stray.start() + 1} of the sequence is not a base")
    residues = sequence.upper()
    entry, model = split_name(name)
    linked = np.ones(len(sequence), bool)
    units: list[UnitId] = []
    for strand, (start, stop) in enumerate(pairwise([0, *breaks, len(sequence)])):
        given = numbers[start:stop] if numbers else ()
        own = given if given and all(a < b for a, b in pairwise(given)) else range(1, stop - start + 1)
        chain = repeat(chain_name(strand))
        units += map(UnitId, repeat(entry), repeat(model), chain, residues[start:stop], own)
        linked[stop - 1] = False
    partners = np.asarray(partner, int)
    first = np.flatnonzero(partners > np.arange(len(partners)))
    label, score = np.full(len(first), labels.CWW), np.ones(len(first))
    bases = _UNKNOWN_BASE.sub("N", residues)
    return InteractionGraph(tuple(units), bases, linked, first, partners[first], label, score)


def pair_table(graph: InteractionGraph) -> Ints:
    """Each nucleotide's canonical partner or -1, pseudoknots included.

    A base with two keeps the nested one, or else the better scored. A graph that is nothing but a secondary
    structure (only cWW edges, no coordinates) keeps its mismatched pairs too.
    """
    is_plain = graph.geometry is None and (graph.label == labels.CWW).all()
    partner = graph.partner.copy()
    rows = np.flatnonzero((graph.canonical | is_plain) & (partner[graph.source] < 0))
    if rows.size:
        rows = rows[np.lexsort((-graph.score[rows], ~graph.canonical[rows]))]
        for i, j in zip(graph.source[rows].tolist(), graph.target[rows].tolist()):
            if partner[i] < 0 and partner[j] < 0:
                partner[i], partner[j] = j, i
    return partner


def strand_bounds(graph: InteractionGraph) -> list[int]:
    """Where each strand starts, followed by the length of the graph."""
    return [0, *(np.flatnonzero(~graph.linked) + 1).tolist()]


class NumberedRows:
    """One record of a format that has a line per nucleotide. Positions count from 1, as in the file."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.lines: list[int] = []
        self.bases: list[str] = []
        self.partners: list[int] = []
        self.numbers: list[int] = []
        self.breaks: list[int] = []

    def __len__(self) -> int:
        return len(self.lines)

    def add(self, line: int, position: int, base: str, partner: int) -> None:
        if position != len(self.lines) + 1:
            raise line_error(line, f"expected nucleotide {len(self.lines) + 1}, not {position}")
        if len(base) != 1 or _NOT_LETTER.match(base):
            raise line_error(line, f"{quoted(base)} is not a one-letter base")
        check_length(position)
        self.lines.append(line)
        self.bases.append(base)
        self.partners.append(partner)

    def graph(self, names: Names) -> InteractionGraph:
        size = len(self)
        for position, (line, partner) in enumerate(zip(self.lines, self.partners), 1):
            if partner > size:
                cause = f"{partner}, but there are only {size}; the file may be cut short"
            elif partner == position:
                cause = "itself"
            elif partner and self.partners[partner - 1] != position:
                cause = f"{partner}, but line {self.lines[partner - 1]} does not pair that one back"
            else:
                continue
            raise line_error(line, f"nucleotide {position} pairs with {cause}")
        partners = np.array(self.partners) - 1
        return secondary_graph(
            "".join(self.bases), partners, self.breaks, names.take(self.title), self.numbers
        )

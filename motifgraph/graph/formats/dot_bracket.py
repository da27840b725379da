"""Dot-bracket notation, as ViennaRNA writes it, with further brackets for pseudoknots."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from string import ascii_lowercase, ascii_uppercase

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints
from motifgraph._runtime.files import naming
from motifgraph._runtime.text import PADDING, line_error, numbered_lines, quoted
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.nesting import crossing_numbers, nest_greedily, nest_pairs
from motifgraph.graph.secondary import Names, check_length, pair_table, secondary_graph, strand_bounds

OPENING, CLOSING = "([{<" + ascii_uppercase, ")]}>" + ascii_lowercase
_OPENED_BY = dict(zip(CLOSING, OPENING))
_NOT_UNPAIRED = re.compile(r"[^.,:_~-]")
_STRAND_BREAK = re.compile("[&+]")
#: The energies after a structure or, from RNAsubopt, after the sequence.
_ENERGY = re.compile(r"(?:[(\[{] ?|(?<=[\s,;])) {0,8}[-+]?[0-9]+(?:[.,][0-9]+)?(?![0-9A-Za-z])")
_SEQUENCE = re.compile(r"[A-Za-z&+\s]+")
_BASES = re.compile(r"[ACGUTN&+\s]+", re.IGNORECASE)
_STRUCTURE = re.compile(r"[-.,:_~()\[\]{}<>&+A-Za-z\s]+")
_PUNCTUATED = re.compile(r"[.()\[\]{}<>]")


def parse_brackets(structure: str) -> list[int]:
    """Each position's partner, or -1."""
    partner = [-1] * len(structure)
    waiting: dict[str, list[int]] = {}
    for match in _NOT_UNPAIRED.finditer(structure):
        symbol, position = match[0], match.start()
        if symbol in OPENING:
            waiting.setdefault(symbol, []).append(position)
        elif symbol not in _OPENED_BY:
            raise InputError(f"{symbol!r} at position {position + 1} of the structure is no dot or bracket")
        elif stack := waiting.get(_OPENED_BY[symbol]):
            partner[position] = stack.pop()
            partner[partner[position]] = position
        else:
            raise InputError(f"{symbol!r} at position {position + 1} of the structure closes nothing")
    if unclosed := [stack[-1] for stack in waiting.values() if stack]:
        position = min(unclosed)
        raise InputError(
            f"{structure[position]!r} at position {position + 1} of the structure is never closed"
        )
    return partner


def from_dot_bracket(sequence: str, structure: str, name: str = "rna") -> InteractionGraph:
    """Strands are split by `&` or `+`, in either string or in both."""
    check_length(len(sequence))
    (letters, breaks), (symbols, structure_breaks) = _join_strands(sequence), _join_strands(structure)
    if len(letters) != len(symbols):
        raise InputError(f"the sequence has {len(letters)} bases but the structure {len(symbols)} symbols")
    if breaks and structure_breaks and breaks != structure_breaks:
        raise InputError("the sequence and the structure split into strands at different places")
    return secondary_graph(letters, parse_brackets(symbols), breaks or structure_breaks, name)


def _join_strands(text: str) -> tuple[str, list[int]]:
    strands = _STRAND_BREAK.split("".join(text.split()))
    if len(strands) > 1 and not all(strands):
        raise InputError("a strand is empty")
    return "".join(strands), list(accumulate(map(len, strands[:-1])))


def to_dot_bracket(graph: InteractionGraph) -> tuple[str, str]:
    """The sequence and the structure. Round brackets are the nested pairs; pseudoknots take the others."""
    partner = pair_table(graph)
    symbols = np.full(len(graph), ord("."), np.uint8)
    pending = np.flatnonzero(partner > np.arange(len(graph)))
    for opening, closing in zip(OPENING, CLOSING):
        if not pending.size:
            break
        nest, placed = nest_greedily, np.ones(len(pending), bool)
        if opening == "(":
            nest, placed = nest_pairs, _round_candidates(graph, pending, partner)
        placed[np.flatnonzero(placed)] = nest(pending[placed], partner[pending[placed]], len(graph))
        symbols[pending[placed]], symbols[partner[pending[placed]]] = ord(opening), ord(closing)
        pending = pending[~placed]
    if pending.size:
        raise InputError(
            f"{graph.name}: its pseudoknots need over {len(OPENING)} kinds of bracket; use CT or BPSEQ"
        )
    structure, strands = symbols.tobytes().decode(), list(pairwise(strand_bounds(graph)))
    return "&".join(graph.sequence[a:b] for a, b in strands), "&".join(structure[a:b] for a, b in strands)


def _round_candidates(graph: InteractionGraph, first: Ints, partner: Ints) -> Bools:
    """The nested pairs, and the mismatches that cross none of them."""
    nested: Bools = graph.partner[first] >= 0
    if nested.all():
        return nested
    one_chain = np.zeros(len(graph), int)
    nested |= crossing_numbers(first, partner[first], graph.partner, one_chain) == 0
    return nested


def format_dot_bracket(graphs: Iterable[InteractionGraph]) -> str:
    return "".join(">{}\n{}\n{}\n".format(graph.name, *to_dot_bracket(graph)) for graph in graphs)


@dataclass
class _Record:
    line: int
    title: str = ""
    sequence: list[str] = field(default_factory=list)
    #: Each structure's first line number and its lines.
    structures: list[tuple[int, list[str]]] = field(default_factory=list)
    length: int = 0
    #: How many symbols the last structure still lacks.
    lacking: int = 0

    def add_structure(self, line: int, text: str) -> None:
        if self.lacking <= 0:
            self.structures.append((line, []))
            self.lacking = self.length
        self.structures[-1][1].append(text)
        self.lacking -= _count_positions(text)


def _count_positions(text: str) -> int:
    return sum(map(len, text.split())) - text.count("&") - text.count("+")


def parse_dot_bracket(text: str, name: str = "rna") -> list[InteractionGraph]:
    """Every structure of every record. Further structures of one sequence become further models."""
    names, graphs = Names(name), []
    for record in _join_strand_records(_records(text)):
        if not record.structures:
            missing = "a sequence but no structure" if record.sequence else "a name but no sequence"
            raise line_error(record.line, f"the record has {missing}")
        sequence = "".join(record.sequence)
        for line, parts in record.structures:
            with naming(f"line {line}"):
                graphs.append(from_dot_bracket(sequence, "".join(parts), names.take(record.title)))
    return graphs


def _join_strand_records(records: Iterator[_Record]) -> Iterator[_Record]:
    """RNApdbee gives each strand of one structure a record, named like strand_A."""
    for is_strand, group in groupby(
        records, lambda r: r.title.startswith("strand_") and len(r.structures) == 1
    ):
        run = list(group)
        if is_strand and len(run) > 1:
            sequence = "&".join("".join(record.sequence) for record in run)
            structure = "&".join("".join(record.structures[0][1]) for record in run)
            run = [_Record(run[0].line, "", [sequence], [(run[0].structures[0][0], [structure])])]
        yield from run


def _records(text: str) -> Iterator[_Record]:
    record = None
    for number, raw in numbered_lines(text):
        line = raw.strip(PADDING)
        if line.startswith(("#", "frequency of mfe structure")):
            continue
        if line.startswith(">") and not (record and record.lacking > 0 and is_structure(line)):
            if record:
                yield record
            record = _Record(number, next(iter(line[1:].split()), ""))
            continue
        if record is None and not _BASES.fullmatch(line) and _is_title(line):
            continue
        if energy := _ENERGY.search(line):
            # RNAfold -p puts the ensemble's energy in square brackets, after symbols that are no structure.
            if energy[0].startswith("[") and record and record.structures:
                continue
            line = line[: energy.start()].strip(PADDING)
        if _SEQUENCE.fullmatch(line) and not (record and record.lacking > 0):
            if record and record.structures:
                yield record
            if record is None or record.structures:
                record = _Record(number)
            record.sequence.append(line)
            record.length += _count_positions(line)
        elif record and record.sequence and _STRUCTURE.fullmatch(line):
            record.add_structure(number, line)
        else:
            expected = "a structure" if record and record.sequence else "a sequence of letters"
            raise line_error(number, f"expected {expected}, not {quoted(line)}")
    if record:
        yield record


def _is_title(line: str) -> bool:
    """Before the first record: neither mostly bases nor mostly brackets."""
    first = next(iter(line.split(maxsplit=1)), "")
    bases = sum(map(len, _BASES.findall(first)))
    return not (bases > 0.7 * len(first) > 4 or is_structure(line))


def is_structure(line: str) -> bool:
    """The line starts with a word that is mostly dots and brackets."""
    first = next(iter(line.split(maxsplit=1)), "")
    return len(_PUNCTUATED.findall(first)) > 0.5 * len(first)

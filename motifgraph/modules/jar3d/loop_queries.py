"""The loops to ask about: written out, or cut from a structure, a folding ensemble or an alignment."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph._runtime.files import PathLike
from motifgraph.alignments import GAPS, Alignment
from motifgraph.errors import InputError
from motifgraph.graph.elements import find_elements
from motifgraph.graph.formats.dot_bracket import parse_brackets
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.loops import Loop
from motifgraph.modules.jar3d.library_predictor import CLOSING_PAIRS
from motifgraph.modules.sequences_or_alignments import format_strands, open_source
from motifgraph.sequences import Record, Sequences
from motifgraph.sequences.records import Entry, split_body, with_structure

MAX_LOOP = 300
#: Longer text without * is a sequence to fold.
_LONGEST_HAIRPIN = 30
_SAMPLES, _ROWS_FOLDED = 1000, 50
_FORM = (
    "write a loop with its closing pairs and * between strands, as in the hairpin CGAAAG "
    "or the internal loop CUCAGUAU*AGAACCG"
)
_PLAIN = str.maketrans("acgutT", "ACGUUU", GAPS)
_SURE_LOOP = re.compile(r"[-A-Z.]*\*[-A-Z.*]*")
_log = logging.getLogger(__name__)

Source: TypeAlias = PathLike | Record | Sequences | Alignment | InteractionGraph | Loop
Reading: TypeAlias = Literal["auto", "loop", "sequence"]
_Strands: TypeAlias = tuple[range, ...]


class Query(NamedTuple):
    """A loop that `predict` was asked about.

    Attributes
    ----------
    id
        The loop itself, the name of its record, or `name/positions` with positions from 1.
    sequences
        One loop or, from an alignment, each distinct loop of its rows, the commonest first.
    strands
        Its indices in the sequence, or columns in the alignment, from 0. Empty for a loop given alone.
    weight
        Its probability in the ensemble, or the share of the alignment's rows that have it; otherwise 1.

    Examples
    --------
    >>> mg.predict("GGCGAAAGCC", structure="(((....)))")[0].query
    Query(id='sequence/3-8', sequences=('CGAAAG',), strands=(range(2, 8),), weight=1.0)
    """

    id: str
    sequences: tuple[str, ...]
    strands: _Strands = ()
    weight: float = 1.0


def parse_loop(text: str) -> str:
    """In upper case, with U for T and without gaps, or an error that shows the right form."""
    loop = "".join(text.translate(_PLAIN).split())
    if foreign := re.search(r"[^ACGU*]", loop):
        raise InputError(f"{foreign[0]!r} is not one of A, C, G and U; {_FORM}")
    strands = loop.split("*")
    if min(map(len, strands)) < 2 or len(loop) < 3:
        raise InputError(f"a strand is too short to hold both its closing bases; {_FORM}")
    if len(loop) > MAX_LOOP:
        raise InputError(f"longer than the limit of {MAX_LOOP} for a loop")
    for strand, following in zip(strands, strands[1:] + strands[:1]):
        if strand[-1] + following[0] not in CLOSING_PAIRS:
            raise InputError(f"{following[0]} and {strand[-1]} cannot be a closing pair; {_FORM}")
    return loop


def _is_loop(text: str) -> bool:
    """It has several strands, or is short and no stem of five Watson-Crick pairs."""
    letters = text.translate(_PLAIN).strip()
    stem = len(letters) > 12 and all(letters[k] + letters[-1 - k] in CLOSING_PAIRS[:4] for k in range(5))
    return "*" in letters or (len(letters) <= _LONGEST_HAIRPIN and not stem and not re.search("[&+(]", text))


@dataclass
class QueryReader:
    structure: str | None = None
    read_as: Reading = "auto"
    min_weight: float = 0.1
    seed: int = 0
    failures: list[str] = field(default_factory=list)

    def read(self, sources: Sequence[Source]) -> list[Query]:
        """A bad input among several is logged and kept in `failures`. If all are bad, the error is raised."""
        if self.read_as not in ("auto", "loop", "sequence"):
            raise InputError(f"cannot read input as {self.read_as!r}; choose auto, loop or sequence")
        items = [item for source in sources for item in self._items(source)]
        if self.structure is not None and len(items) > 1:
            raise InputError("a structure goes with one sequence; in a file, put each below its sequence")
        queries: list[Query] = []
        for label, item in items:
            try:
                queries += self._queries(label, item)
            except InputError as error:
                self.failures.append(f"{label}: {error}" if label else str(error))
        hopeless = len(self.failures) == len(items)
        for failure in self.failures[: len(items) - 1]:
            _log.error("%s", failure)
        if hopeless:
            raise InputError(self.failures[-1] if items else f"no input; {_FORM}")
        return queries

    def _items(self, source: Source) -> list[tuple[str, Source | InputError]]:
        """The records or alignments of a source, each with what messages call it."""
        if isinstance(source, Record | Loop):
            return [(source.id, source)]
        if isinstance(source, Alignment | InteractionGraph):
            return [(source.name, source)]
        if isinstance(source, str) and (_SURE_LOOP.fullmatch(source) or self._is_typed_loop(source)):
            return [(source[:60], Record(source.strip(), source, has_header=False))]
        try:
            whole = source if isinstance(source, str | os.PathLike | Sequences) else [source]
            opened = open_source(whole, joined=True)
            if isinstance(opened, list):
                return [(Sequences(source).name, alignment) for alignment in opened]
            entries = list(opened.entries())
            records = _loop_records(opened, entries) or list(opened.check(entries))
        except InputError as error:
            return [("", error)]
        prefix = f"{opened.name}: " if opened.name else ""
        return [
            (f"{prefix}record {record.id}" if isinstance(record, Record) else "", record)
            for record in records
        ] or [(opened.name, InputError("holds no loops or sequences"))]

    def _is_typed_loop(self, text: str) -> bool:
        return ">" not in text and self._means_loop(text) and not Sequences(text).name

    def _means_loop(self, text: str) -> bool:
        if self.read_as != "auto":
            return self.read_as == "loop"
        return self.structure is None and _is_loop(text)

    def _queries(self, label: str, item: Source | InputError) -> list[Query]:
        if isinstance(item, InputError):
            raise item
        if isinstance(item, Loop):
            return [Query(item.id, (parse_loop(item.sequence),), item.strands)]
        if isinstance(item, InteractionGraph):
            loops = {part.strands: 1.0 for part in item.elements if part.type not in ("stem", "exterior")}
            found = _cut(item.name, [item.sequence], loops)
        elif isinstance(item, Alignment):
            found = _cut(item.name, item.rows, _loops(self._consensus(item), [item.width]))
        else:
            assert isinstance(item, Record)
            if not item.structure and self._means_loop(item.sequence):
                loop = parse_loop(item.sequence)
                return [Query(item.id if item.has_header else loop, (loop,))]
            found = _cut(item.id, [re.sub("[&+]", "", item.sequence)], self._weighted_loops(item))
        if not found:
            _log.warning("%s: has no loops", label)
        return found

    def _weighted_loops(self, record: Record) -> dict[_Strands, float]:
        if structure := self.structure or record.structure:
            strands = with_structure(record.sequence, structure)[1].split("&")
            return _loops(_nested("".join(strands)), list(map(len, strands)))
        if "&" in record.sequence:
            raise InputError("several strands need their structure, which `interact` predicts for two")
        from motifgraph.folding import ensemble

        return common_loops(ensemble(record).sample(_SAMPLES, self.seed), self.min_weight)

    def _consensus(self, alignment: Alignment) -> Ints:
        """The structure that was given, or else the pairs of columns that are more likely than not."""
        if structure := (self.structure or alignment.structure or "").strip():
            if len(structure) != alignment.width:
                raise InputError(
                    f"the alignment has {alignment.width} columns but the structure {len(structure)} symbols"
                )
            return _nested(structure)
        from motifgraph.folding import ensemble

        filled = np.flatnonzero(alignment.occupied.any(axis=1))
        rows = filled[:: 1 + len(filled) // _ROWS_FOLDED].tolist()
        shares: dict[tuple[int, int], float] = {}
        for row in rows:
            columns = np.flatnonzero(alignment.occupied[row])
            folded = ensemble(re.sub("[XI]", "N", alignment.sequences[row]))
            first, second, chances = folded.pairs.at_least(0.01)
            for pair, chance in zip(zip(columns[first].tolist(), columns[second].tolist()), chances.tolist()):
                shares[pair] = shares.get(pair, 0) + chance / len(rows)
        partner = np.full(alignment.width, -1)
        for (i, j), share in shares.items():
            if share > 0.5 + 1e-9:
                partner[i], partner[j] = j, i
        return partner


def common_loops(structures: Sequence[str], min_share: float) -> dict[_Strands, float]:
    """The loops in at least this share of some nested structures, too many to find each one's elements."""
    counts: Counter[tuple[int, ...]] = Counter()
    for structure, count in Counter(structures).items():
        # For the exterior and each open pair: the ends of its loop's strands so far.
        ends: list[list[int]] = [[]]
        for at, symbol in enumerate(structure):
            if symbol == "(":
                ends.append([at])
            elif symbol == ")":
                own = ends.pop()
                ends[-1] += own[0], at
                is_stack = len(own) == 3 and own[1] == own[0] + 1 and own[2] == at - 1
                if not is_stack:
                    counts[(*own, at)] += count
    return {
        tuple(range(first, last + 1) for first, last in zip(loop[::2], loop[1::2])): count / len(structures)
        for loop, count in counts.items()
        if count / len(structures) >= min_share
    }


def _loop_records(sequences: Sequences, entries: list[Entry]) -> list[Record | InputError]:
    """Every record as a loop, if any is written with *."""
    if not any(isinstance(body, bytes) and b"*" in body for *_, body in entries):
        return []
    records: list[Record | InputError] = []
    for header, has_header, body in entries:
        name = header.split()[0]
        if isinstance(body, bytes):
            loop = "".join(split_body(body)[0].split())
            records.append(Record(name if has_header else loop[:60], loop, has_header=has_header))
        else:
            records.append(sequences.blame(name, body))
    return records if any(isinstance(each, Record) and "*" in each.sequence for each in records) else []


def _nested(structure: str) -> Ints:
    """The partners in a structure. Pseudoknots count as unpaired: letters, and pairs across earlier kinds."""
    structure, length = re.sub("[A-Za-z]", ".", structure), len(structure)
    partner = np.array(parse_brackets(structure), int)
    kept = np.full(length, -1)
    for i in sorted(np.flatnonzero(partner > np.arange(length)), key=lambda i: "(<[{".index(structure[i])):
        inner = kept[i : partner[i]]
        if ((inner < 0) | ((inner > i) & (inner < partner[i]))).all():
            kept[i], kept[partner[i]] = partner[i], i
    return kept


def _loops(partner: Ints, strand_lengths: list[int]) -> dict[_Strands, float]:
    elements = find_elements(partner, np.repeat(np.arange(len(strand_lengths)), strand_lengths))
    return {element.strands: 1.0 for element in elements if element.type not in ("stem", "exterior")}


def _cut(name: str, rows: Iterable[str], weights: dict[_Strands, float]) -> list[Query]:
    """A row has a loop if it has the closing bases, and more than these. Most rows must."""
    queries, rows = [], list(rows)
    for strands in sorted(weights, key=lambda loop: [(strand.start, strand.stop) for strand in loop]):
        label = f"{name}/{format_strands(strands)}"
        closed = (row for row in rows if not any(row[s[0]] in GAPS or row[s[-1]] in GAPS for s in strands))
        texts = ("*".join(row[s.start : s.stop] for s in strands).translate(_PLAIN) for row in closed)
        loops = [text for text in texts if len(strands) > 2 or len(text) > 3 * len(strands) - 1]
        if 2 * len(loops) < len(rows):
            continue
        counts = Counter(loop for loop in loops if len(loop) <= MAX_LOOP and re.fullmatch("[ACGU*]+", loop))
        if not counts:
            _log.warning("%s: passed over, for unknown bases or more than %d symbols", label, MAX_LOOP)
            continue
        ranked = tuple(loop for loop, _ in counts.most_common())
        queries.append(Query(label, ranked, strands, weights[strands] * len(loops) / len(rows)))
    return queries

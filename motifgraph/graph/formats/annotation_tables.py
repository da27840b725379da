"""Tables of interactions between unit ids: ours, fr3d-python's and the RNA 3D Hub's."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from motifgraph._runtime.files import PathLike, naming, read_text
from motifgraph._runtime.grouping import grouped
from motifgraph._runtime.text import PADDING, line_error, load_json, numbered_lines, quoted
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.entry_names import entry_key, pdb_id_of
from motifgraph.graph.formats.attributes import parse_score
from motifgraph.graph.formats.operator_names import match_operators
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId, parent_base

_UNIT = re.compile(r'\|\s?[0-9]+\s?\|[^|\t,;"]*\|[^|\t,;"]+\|\s?-?[0-9]')
#: FR3D marks an alternative geometry with an a, before or after the family.
_ALTERNATIVE = re.compile("(n?)a?([ct][whs]{2})a?")
_SYNONYMS = {"cwb": "bif", "cbw": "bif", "csr": "rib", "crs": "rib", "tsr": "rib", "trs": "rib"}
#: Coplanarity, stacking on a backbone oxygen, and covalent links.
_NO_EDGE = re.compile("n?(cp|s[35]op?[1-5]'?|sop?[1-5]'?[35])|p_-?[0-9]+")
_LABEL_HEADING = re.compile(
    "interaction(type)?|label|annotation|family|type|lw|fr3d.*|f(lwbp|stacks|bphs|brbs)"
)
_NO_EDGES = "lists no pairs, stacks or backbone contacts between unit ids such as 1EHZ|1|A|G|18"


class AnnotationRow(NamedTuple):
    line: int
    first: UnitId
    second: UnitId
    #: None for a relation that is not an edge here.
    label: int | None
    score: float


class _Columns(NamedTuple):
    first: int
    second: int
    interactions: list[int]
    score: int | None
    #: How many cells a row has at least.
    width: int


def count_units(text: str) -> int:
    return len(_UNIT.findall(text))


def is_table_header(line: str) -> bool:
    return {"unit1", "unit2"} <= set(_headings(re.split("[\t,; ]", line)))


def _headings(cells: list[str]) -> list[str]:
    return [re.sub("[^a-z0-9]", "", cell.lower()).replace("unitid", "unit") for cell in cells]


@lru_cache(maxsize=1024)
def parse_fr3d_label(name: str) -> int | None:
    """The code of a label as any version of FR3D spells it; None for relations that are not edges here."""
    plain = name.lower()
    if _NO_EDGE.fullmatch(plain) or plain == "b53":
        return None
    if match := _ALTERNATIVE.fullmatch(plain):
        return labels.parse_label(match[1] + match[2])
    if synonym := _SYNONYMS.get(plain.removeprefix("n")):
        return labels.CODES["n" * plain.startswith("n") + synonym]
    return labels.parse_label(name)


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return [cell.strip(PADDING) for cell in line.split()]
    try:
        cells = line.split(delimiter)
        if '"' in line:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(str(error)) from None
    return [cell.strip(PADDING) for cell in cells]


def _find_columns(cells: list[str], header: list[str]) -> _Columns:
    units = [column for column, cell in enumerate(cells) if _UNIT.search(cell)]
    if len(units) != 2:
        raise InputError("expected two unit ids, in columns of their own")
    headings = _headings(header)
    first, second = units
    if "unit1" in headings and "unit2" in headings and headings.index("unit1") > headings.index("unit2"):
        first, second = second, first
    named = [column for column, heading in enumerate(headings) if _LABEL_HEADING.fullmatch(heading)]
    between = list(range(units[0] + 1, units[1]))
    after = [column for column in range(units[1] + 1, len(cells)) if not cells[column].isdigit()]
    if not (interactions := named or between or after):
        raise InputError("no column holds the interaction")
    score = headings.index("score") if "score" in headings else None
    return _Columns(first, second, interactions, score, max(*units, interactions[0], score or 0) + 1)


def parse_rows(text: str) -> Iterator[AnnotationRow]:
    """Every interaction of a table. Text above the first row is a title, and its last line the header."""
    columns, delimiter, header = None, "", ""
    for number, line in numbered_lines(text):
        if line.lstrip(PADDING).startswith("#") and not is_table_header(line):
            continue
        try:
            if columns is None:
                if not _UNIT.search(line):
                    header = header if is_table_header(header) else line
                    continue
                delimiter = next((mark for mark in "\t;," if mark in line.strip()), " ")
                columns = _find_columns(_split(line, delimiter), _split(header.lstrip("# "), delimiter))
            elif "|" not in line and is_table_header(line):
                continue
            cells = _split(line, delimiter)
            if len(cells) < columns.width:
                raise InputError(f"expected {columns.width} columns or more, not {quoted(line.strip())}")
            first, second = _parse_units(cells[columns.first], cells[columns.second])
            score = parse_score(None if columns.score is None else cells[columns.score])
            names = [
                cells[column] for column in columns.interactions if column < len(cells) and cells[column]
            ]
            if not names and len(columns.interactions) == 1:
                raise InputError("the interaction is missing")
            for label in map(parse_fr3d_label, names):
                yield AnnotationRow(number, first, second, label, score)
        except InputError as error:
            raise line_error(number, error) from None


def is_json_table(text: str) -> bool:
    return re.match(r'\s*\[\s*\{[^{}\[]*"unit1"', text) is not None


def _json_rows(text: str) -> Iterator[AnnotationRow]:
    """The table as a list of objects. Lines are counted as we write it: the bracket, then a row a line."""
    items: Any = load_json(text)
    for number, item in enumerate(items, 2):
        with naming(f"row {number - 1}"):
            if not isinstance(item, dict) or not {"unit1", "interaction", "unit2"} <= set(item):
                raise InputError("expected an object with unit1, interaction and unit2")
            first, second = _parse_units(str(item["unit1"]), str(item["unit2"]))
            label = parse_fr3d_label(str(item["interaction"]))
            yield AnnotationRow(number, first, second, label, parse_score(item.get("score")))


@lru_cache(maxsize=1 << 16)
def _parse_unit(text: str) -> UnitId:
    return UnitId.parse(text).safe()


def _parse_units(*cells: str) -> tuple[UnitId, UnitId]:
    first, second = map(_parse_unit, cells)
    if first[:2] != second[:2]:
        raise InputError(f"{first} and {second} belong to different entries or models")
    return first, second


def _rows_by_model(text: str) -> dict[tuple[str, int], list[AnnotationRow]]:
    """The rows that are edges. A table of other relations has none, and so has an empty one."""
    rows = list(_json_rows(text) if is_json_table(text) else parse_rows(text))
    if not rows and not all(is_table_header(line) for _, line in numbered_lines(text)):
        raise InputError(_NO_EDGES)
    return grouped((row.first[:2], row) for row in rows if row.label is not None)


def _first_lines(rows: list[AnnotationRow]) -> dict[UnitId, int]:
    return {unit: row.line for row in reversed(rows) for unit in (row.second, row.first)}


def _with_rows(
    graph: InteractionGraph, rows: list[AnnotationRow], places: Mapping[UnitId, int]
) -> InteractionGraph:
    """Rows that leave the graph, and contacts of a base with its own backbone, give no edge."""
    source = np.array([places.get(row.first, -1) for row in rows])
    target = np.array([places.get(row.second, -1) for row in rows])
    label, score = np.array([row.label for row in rows]), np.array([row.score for row in rows])
    keep = (source >= 0) & (target >= 0) & (source != target)
    return replace(graph, source=source[keep], target=target[keep], label=label[keep], score=score[keep])


def parse_annotations(text: str, _name: str = "") -> list[InteractionGraph]:
    """A graph for each entry and model, of the nucleotides that the table names, linked by their numbers."""
    if not (models := _rows_by_model(text)):
        raise InputError(_NO_EDGES)
    return [_table_graph(rows) for rows in models.values()]


def _table_graph(rows: list[AnnotationRow]) -> InteractionGraph:
    lines = _first_lines(rows)
    chosen: dict[tuple[str, int, str, str], UnitId] = {}
    for unit in sorted(lines, key=lambda unit: (unit.symmetry, *unit.position, unit.alt)):
        other = chosen.setdefault(unit.position, unit)
        if other.alt == unit.alt and other.residue.upper() != unit.residue.upper():
            earlier, later = sorted((unit, other), key=lines.__getitem__)
            raise line_error(lines[later], f"{later} takes the place of {earlier} of line {lines[earlier]}")
    units = tuple(chosen.values())
    linked = [before.precedes(after) for before, after in pairwise(units)]
    sequence = "".join(parent_base(unit.residue) for unit in units)
    graph = InteractionGraph(units, sequence, np.array([*linked, False]))
    return _with_rows(graph, rows, _find_places(graph, lines))


def _find_places(graph: InteractionGraph, lines: Mapping[UnitId, int]) -> dict[UnitId, int]:
    """The index of each of the table's nucleotides that the graph has, in the same conformer."""
    indices = {unit.position: index for index, unit in enumerate(graph.units)}
    places = {}
    for unit, line in lines.items():
        index = indices.get(unit.position)
        if index is None or len({unit.alt, graph.units[index].alt} - {""}) == 2:
            continue
        own = graph.units[index]
        if unit.residue != own.residue:
            # Modified residues get renamed, and U and T are one base to FR3D.
            bases = {parent_base(unit.residue), graph.sequence[index]} - {"N"}
            if len(bases) == 2 and bases != {"U", "T"}:
                raise line_error(line, f"{unit} is {own} in the structure, so the two do not belong together")
        places[unit] = index
    return places


def apply_annotations(graph: InteractionGraph, path: PathLike) -> InteractionGraph:
    """Give a structure the interactions of a table in place of its own, as `--annotations` does.

    Nucleotides are matched by chain, number, insertion code and symmetry operator. The table may cover more
    than the graph: other entries, models, chains, conformers or symmetry copies.

    Parameters
    ----------
    graph
        An annotated structure.
    path
        A table from `motifgraph annotate`, fr3d-python or the RNA 3D Hub.

    Returns
    -------
    InteractionGraph
        With the same nucleotides, backbone and coordinates.

    Raises
    ------
    InputError
        If the table is of another structure.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("pairs.txt").write_text("1EHZ|1|A|G|1 cWW 1EHZ|1|A|C|72")
    >>> mg.apply_annotations(mg.annotate("structures/1ehz.cif.gz"), "pairs.txt")
    <InteractionGraph 1EHZ: 76 nucleotides, 1 interactions>
    """
    return apply_tables(graph, [path])[0]


def apply_tables(graph: InteractionGraph, paths: Sequence[PathLike]) -> list[InteractionGraph]:
    """As `apply_annotations`, for each of the tables that has interactions in this model. One at least must.

    fr3d-python writes a file for each kind of relation, whether or not it found any.
    """
    if not len(graph):
        raise InputError("the graph has no nucleotides")
    own, model = graph.units[0][:2]
    tables: dict[PathLike, list[AnnotationRow]] = {}
    lack = f"{paths[0]}: {_NO_EDGES}"
    for path in paths:
        with naming(path):
            if models := _rows_by_model(read_text(path)):
                entry = _choose_entry(own, list(dict.fromkeys(name for name, _ in models)))
                lack = f"{path}: has no interactions for model {model} of {own}"
                if (entry, model) in models:
                    tables[path] = models[entry, model]
    if not tables:
        raise InputError(lack)
    operators = match_operators(graph, [(row.first, row.second) for rows in tables.values() for row in rows])
    return [_apply_rows(graph, path, _with_operators(rows, operators)) for path, rows in tables.items()]


def _with_operators(rows: list[AnnotationRow], operators: Mapping[str, str]) -> list[AnnotationRow]:
    def moved(unit: UnitId) -> UnitId:
        return unit._replace(symmetry=operators.get(unit.symmetry, unit.symmetry))

    if not operators:
        return rows
    return [row._replace(first=moved(row.first), second=moved(row.second)) for row in rows]


def _apply_rows(graph: InteractionGraph, path: PathLike, rows: list[AnnotationRow]) -> InteractionGraph:
    with naming(path):
        renamed = entry_key(rows[0].first.entry) != entry_key(graph.units[0].entry)
        lines = _first_lines(rows)
        places = _find_places(graph, lines)
        deposited = sum(not unit.symmetry for unit in lines)
        if not places or (renamed and len(places) < 0.9 * min(deposited, len(graph))):
            absent = min((unit for unit in lines if unit not in places), key=lines.__getitem__)
            raise line_error(
                lines[absent],
                f"{graph.name} has no {absent}, and only {len(places)} of the table's {len(lines)} "
                "nucleotides, so the two do not belong together",
            )
        return _with_rows(graph, rows, places)


def _choose_entry(own: str, entries: list[str]) -> str:
    if alike := [entry for entry in entries if entry_key(entry) == entry_key(own)]:
        return own if own in alike else alike[0]
    # A structure is named after its file unless it has a PDB id, so other names may differ.
    if len(entries) > 1 or (pdb_id_of(own) and pdb_id_of(entries[0])):
        raise InputError(f"annotates {', '.join(entries[:5])}, not {own}")
    return entries[0]

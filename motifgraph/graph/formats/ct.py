"""Connectivity tables: a line with the length and title, then a line per nucleotide.

The columns are position, base, previous, next, partner and the author's number. A 0 for the previous or
next nucleotide ends a strand.
"""

import re
from collections.abc import Iterable

from motifgraph._runtime.text import PADDING, line_error, numbered_lines, quoted
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.secondary import Names, NumberedRows, pair_table

_GAP = r'[\s,;"]+'
_COUNT = "([0-9]{1,9})"
# UNAFold adds two columns for stacking.
_ROW = re.compile(
    _GAP.join([_COUNT, r'([^\s,;"0-9]+)', _COUNT, _COUNT, _COUNT])
    + rf"(?:{_GAP}(-?[0-9]{{1,9}})(?![0-9]).*)?"
)
_HEADER = re.compile(rf"{_COUNT}(?:{_GAP}(.*))?")
_ENERGY = re.compile(r"(?:energy|dg|dh)\s*=\s*[-+0-9.,]+|\[initially\s[^\]]{0,20}\]", re.IGNORECASE)


def is_ct_row(line: str) -> bool:
    return _ROW.fullmatch(line.strip(PADDING)) is not None


def format_ct(graphs: Iterable[InteractionGraph]) -> str:
    return "".join(map(_format_record, graphs))


def _format_record(graph: InteractionGraph) -> str:
    width = max(5, len(str(len(graph))))
    linked = graph.linked.tolist()
    lines = [f"{len(graph):{width}} {graph.name}\n"]
    rows = zip(graph.sequence, [False, *linked], linked, (pair_table(graph) + 1).tolist(), graph.units)
    layout = f"%{width}d %s %{width + 2}d %{width}d %{width}d %{width}d\n"
    lines += [
        layout % (position, base, (position - 1) * entered, (position + 1) * left, partner, unit.number)
        for position, (base, entered, left, partner, unit) in enumerate(rows, 1)
    ]
    return "".join(lines)


def parse_ct(text: str, name: str = "rna") -> list[InteractionGraph]:
    names = Names(name)
    graphs: list[InteractionGraph] = []
    rows: NumberedRows | None = None
    length, header_line, ended = 0, 0, False
    for number, raw in numbered_lines(text):
        line = raw.strip(PADDING)
        if line.startswith("#"):
            continue
        if row := _ROW.fullmatch(line):
            if rows is None:
                cause = f"more nucleotides than the {length} that line {header_line} announces"
                raise line_error(number, cause if graphs else "no line with the length stands above this one")
            if rows and (ended or int(row[3]) == 0):
                rows.breaks.append(len(rows))
            rows.add(number, int(row[1]), row[2], int(row[5]))
            rows.numbers.append(int(row[6] or row[1]))
            ended = int(row[4]) == 0
            if len(rows) == length:
                graphs.append(rows.graph(names))
                rows = None
        elif rows or (rows is not None and graphs):
            raise line_error(
                number,
                f"expected the six columns of nucleotide {len(rows) + 1} of {length}, not {quoted(line)}",
            )
        elif header := _HEADER.fullmatch(line):
            length, header_line = int(header[1]), number
            rows = NumberedRows(" ".join(_ENERGY.sub("", header[2] or "").strip(PADDING).split()))
        elif graphs:
            raise line_error(number, f"expected the length of the next structure, not {quoted(line)}")
    if rows is not None:
        raise line_error(header_line, f"announces {length} nucleotides, but {len(rows)} follow")
    return graphs

"""BPSEQ: a line per nucleotide, with its position, base and partner.

The format has no place for names or strands, so comments hold them where they are needed.
"""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from motifgraph._runtime.text import PADDING, line_error, numbered_lines, quoted, split_cells
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.secondary import Names, NumberedRows, pair_table, strand_bounds

_ROW = re.compile(r'([0-9]{1,9})[\s,;"]+([^\s,;"]+)[\s,;"]+([0-9]{1,9})(?:[\s,;"]*#.*)?')
_NAME = re.compile(
    r"(?:#?\s*(?:file)?name\s*:|>)[\s,;\"]*([^\s,;\"]+?)(?:\.bpseq)?(?:[\s,;\"].*)?", re.IGNORECASE
)
_STRANDS = re.compile(r"#\s*strands:([0-9\s,;\"]+)", re.IGNORECASE)


def is_bpseq_row(line: str) -> bool:
    row = _ROW.fullmatch(line.strip(PADDING))
    return row is not None and len(row[2]) == 1


def format_bpseq(graphs: Sequence[InteractionGraph]) -> str:
    lines = []
    for graph in graphs:
        if len(graphs) > 1:
            lines.append(f"#Name: {graph.name}\n")
        if len(bounds := strand_bounds(graph)) > 2:
            lines.append(f"#Strands: {','.join(str(stop - start) for start, stop in pairwise(bounds))}\n")
        rows = enumerate(zip(graph.sequence, (pair_table(graph) + 1).tolist()), 1)
        lines += [f"{position} {base} {partner}\n" for position, (base, partner) in rows]
    return "".join(lines)


def parse_bpseq(text: str, name: str = "rna") -> list[InteractionGraph]:
    """A record starts wherever the position returns to 1."""
    records: list[tuple[NumberedRows, tuple[int, str] | None]] = []
    title, strands, heading = "", None, None
    for number, raw in numbered_lines(text):
        line = raw.strip(PADDING)
        if row := _ROW.fullmatch(line):
            if int(row[1]) == 1 or not records:
                records.append((NumberedRows(title), strands))
                title, strands, heading = "", None, None
            elif heading:
                break
            records[-1][0].add(number, int(row[1]), row[2], int(row[3]))
        elif match := _STRANDS.fullmatch(line):
            strands = number, match[1]
        elif match := _NAME.fullmatch(line):
            title, heading = match[1], heading or (number, line)
        elif not line.startswith("#"):
            heading = heading or (number, line)
    # Other text may only stand above a record.
    if heading:
        raise line_error(heading[0], f"expected a position, a base and a partner, not {quoted(heading[1])}")
    names = Names(name)
    for rows, strands in records:
        if strands:
            lengths = [int(cell[:10]) for cell in split_cells(strands[1])]
            if sum(lengths) != len(rows) or not all(lengths):
                raise line_error(strands[0], f"these strands do not add up to the {len(rows)} nucleotides")
            rows.breaks = list(accumulate(lengths[:-1]))
    return [rows.graph(names) for rows, _ in records]

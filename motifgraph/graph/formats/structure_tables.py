"""Tables with a sequence and its dot-bracket in each row, as `fold` writes them."""

import re

from motifgraph._runtime.files import naming
from motifgraph.errors import InputError
from motifgraph.graph.formats.dot_bracket import from_dot_bracket
from motifgraph.graph.formats.unit_tables import parse_rows
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.secondary import Names
from motifgraph.tables import unguarded


def is_structure_header(line: str) -> bool:
    return {"sequence", "structure"} <= {cell.strip(' "') for cell in re.split("[\t;,]", line.lower())}


def is_json_structures(text: str) -> bool:
    return re.match(r'\s*\[\s*\{(?:"(?:[^"\\]|\\.)*+"|[^"{}\[])*?"structure"\s*:', text) is not None


def parse_structure_table(text: str, name: str) -> list[InteractionGraph]:
    """A graph for each row, named by its id."""
    names, graphs = Names(name), []
    for place, row in parse_rows(text, "structure"):
        with naming(place):
            if not (row.get("sequence") and row.get("structure")):
                raise InputError("needs both a sequence and a structure")
            title = unguarded(row.get("id") or row.get("name", ""))
            graphs.append(from_dot_bracket(row["sequence"], row["structure"], names.take(title)))
    return graphs

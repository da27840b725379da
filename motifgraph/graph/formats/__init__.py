"""Reading and writing graphs in any format. Each format's module is imported when it is needed."""

import re
from collections.abc import Iterable
from pathlib import Path

from motifgraph._runtime.files import PathLike, naming, read_text
from motifgraph._runtime.outputs import write_text
from motifgraph._runtime.text import PADDING, numbered_lines
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph

FORMATS = ("dbn", "bpseq", "ct", "graphml", "json")
_SUFFIXES = {f".{name}": name for name in FORMATS} | {".db": "dbn", ".dot": "dbn", ".xml": "graphml"}
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def format_graphs(graphs: InteractionGraph | Iterable[InteractionGraph], format: str) -> str:
    """The text of one file that holds all the graphs."""
    if format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    listed = [graphs] if isinstance(graphs, InteractionGraph) else list(graphs)
    if not all(map(len, listed)):
        raise InputError("a graph without nucleotides cannot be written")
    if format == "dbn":
        from motifgraph.graph.formats.dot_bracket import format_dot_bracket

        return "".join(map(format_dot_bracket, listed))
    if format == "bpseq":
        from motifgraph.graph.formats.bpseq import format_bpseq

        return format_bpseq(listed)
    if format == "ct":
        from motifgraph.graph.formats.ct import format_ct

        return "".join(map(format_ct, listed))
    if format == "graphml":
        from motifgraph.graph.formats.graphml import format_graphml

        return format_graphml(listed)
    from motifgraph.graph.formats.node_link import format_node_link

    return format_node_link(listed)


def write_graphs(
    graphs: InteractionGraph | Iterable[InteractionGraph], path: PathLike, format: str | None = None
) -> None:
    """Write one file, whole or not at all. Without `format`, the extension decides."""
    format = format or _SUFFIXES.get(Path(path).suffix.lower())
    if format is None:
        raise InputError(f"{path}: the extension names no format; choose from {', '.join(FORMATS)}")
    write_text(path, format_graphs(graphs, format))


def read_graphs(path: PathLike) -> list[InteractionGraph]:
    """The graphs of a file in one of `FORMATS`, or of an annotation table. The content tells which."""
    file = Path(path)
    stem = Path(file.stem).stem if file.suffix.lower() in _COMPRESSED else file.stem
    with naming(path):
        return parse_graphs(read_text(path), stem)


def parse_graphs(text: str, name: str = "rna") -> list[InteractionGraph]:
    """Like `read_graphs`, for text. `name` is for graphs that have none."""
    if not text.strip():
        raise InputError("the file is empty")
    if not (graphs := _parse(text.removeprefix("\ufeff"), name)):
        raise InputError("holds no graph")
    return graphs


def parse_graph(text: str, name: str, format: str) -> InteractionGraph:
    """The one graph in text of a known format, other than dot-bracket."""
    from motifgraph.graph.formats import bpseq, ct, graphml, node_link

    parsers = {
        "bpseq": bpseq.parse_bpseq,
        "ct": ct.parse_ct,
        "graphml": graphml.parse_graphml,
        "json": node_link.parse_node_link,
    }
    if len(graphs := parsers[format](text, name)) != 1:
        raise InputError(f"expected one graph, but the text holds {len(graphs)}")
    return graphs[0]


def _parse(text: str, name: str) -> list[InteractionGraph]:
    if re.match(r"\s*<(\?xml|!|(\w+:)?graphml)", text):
        from motifgraph.graph.formats.graphml import parse_graphml

        return parse_graphml(text, name)
    from motifgraph.graph.formats import annotation_tables, bpseq, ct, dot_bracket

    if annotation_tables.is_json_table(text):
        return annotation_tables.parse_annotations(text)
    if re.match(r"\s*(\{|\[\s*[{\]])", text):
        from motifgraph.graph.formats.node_link import parse_node_link

        return parse_node_link(text, name)
    for _, raw in numbered_lines(text):
        line = raw.strip(PADDING)
        if line.startswith(("#", ">")):
            continue
        if annotation_tables.count_units(line) >= 2 or annotation_tables.is_table_header(line):
            return annotation_tables.parse_annotations(text)
        if ct.is_ct_row(line):
            return ct.parse_ct(text, name)
        if bpseq.is_bpseq_row(line):
            return bpseq.parse_bpseq(text, name)
        if dot_bracket.is_structure(line):
            return dot_bracket.parse_dot_bracket(text, name)
    if re.search(r"^>", text, re.MULTILINE):
        return dot_bracket.parse_dot_bracket(text, name)
    if annotation_tables.count_units(text):
        return annotation_tables.parse_annotations(text)
    raise InputError("not dot-bracket, BPSEQ, CT, GraphML, node-link JSON or a table of interactions")

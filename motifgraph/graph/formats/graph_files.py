"""Graph files of any format: choosing the writer by name, and the reader by content."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from pkgutil import resolve_name

from motifgraph._runtime.file_kinds import COMPRESSION
from motifgraph._runtime.files import PathLike, naming, read_text
from motifgraph._runtime.outputs import write_text
from motifgraph._runtime.text import PADDING, numbered_lines
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph

#: Each format's module, writer and parser, by name, since a command should import only those that it needs.
_CODE = {
    "dbn": ("dot_bracket", "format_dot_bracket", "parse_dot_bracket"),
    "bpseq": ("bpseq", "format_bpseq", "parse_bpseq"),
    "ct": ("ct", "format_ct", "parse_ct"),
    "graphml": ("graphml", "format_graphml", "parse_graphml"),
    "json": ("node_link", "format_node_link", "parse_node_link"),
}
FORMATS = tuple(_CODE)
_Parser = Callable[[str, str], list[InteractionGraph]]
_SUFFIXES = {f".{name}": name for name in FORMATS} | {".db": "dbn", ".dot": "dbn", ".xml": "graphml"}


def format_graphs(graphs: InteractionGraph | Iterable[InteractionGraph], format: str) -> str:
    """The text of one file that holds all the graphs.

    Parameters
    ----------
    graphs
        One graph or several.
    format
        "dbn", "bpseq" or "ct", which keep the canonical pairs; or "graphml" or "json", which keep all edges.

    Returns
    -------
    str
        What `write_graphs` would write.

    Examples
    --------
    >>> from motifgraph.graph.formats import format_graphs
    >>> print(format_graphs(mg.annotate("structures/1dqf.cif.gz"), "dbn"), end="")
    >1DQF
    GCCACCCUG&CAGGGUCGGC
    (((((((((&)))))).)))
    """
    if format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    listed = [graphs] if isinstance(graphs, InteractionGraph) else list(graphs)
    if not all(map(len, listed)):
        raise InputError("a graph without nucleotides cannot be written")
    module, writer, _ = _CODE[format]
    return str(resolve_name(f"{__package__}.{module}:{writer}")(listed))


def write_graphs(
    graphs: InteractionGraph | Iterable[InteractionGraph], path: PathLike, format: str | None = None
) -> None:
    """Write graphs to one file, whole or not at all. No such format holds coordinates; `write_mmcif` does.

    Parameters
    ----------
    graphs
        One graph or several.
    path
        The file.
    format
        "dbn", "bpseq" or "ct", which keep the canonical pairs; or "graphml" or "json", which keep all edges.
        By default the extension decides.

    Examples
    --------
    >>> trna = mg.annotate("structures/1ehz.cif.gz")
    >>> mg.write_graphs(trna, "trna.graphml")
    >>> mg.read_graphs("trna.graphml") == [trna]
    True
    """
    format = format or _SUFFIXES.get(Path(path).suffix.lower())
    if format is None:
        raise InputError(f"{path}: the extension names no format; choose from {', '.join(FORMATS)}")
    write_text(path, format_graphs(graphs, format))


def read_graphs(path: PathLike) -> list[InteractionGraph]:
    """Read the graphs of a file. Its content tells the format.

    Parameters
    ----------
    path
        Dot-bracket, BPSEQ, CT, GraphML, node-link JSON, a table of interactions as from `annotate` or FR3D,
        or a table of sequences and structures as from `fold`. It may be compressed.

    Returns
    -------
    list of InteractionGraph
        A graph without a name takes the file's, and a repeated name becomes the next model.

    Raises
    ------
    InputError
        If any of it cannot be read. The message names the line.

    Examples
    --------
    >>> mg.write_graphs(mg.annotate("structures/1ehz.cif.gz"), "trna.ct")
    >>> mg.read_graphs("trna.ct")
    [<InteractionGraph 1EHZ: 76 nucleotides, 21 interactions>]
    """
    stem = Path(re.sub(COMPRESSION, "", Path(path).name, flags=re.IGNORECASE)).stem
    with naming(path):
        return parse_graphs(read_text(path), stem)


def parse_graphs(text: str, name: str = "rna") -> list[InteractionGraph]:
    r"""Read the graphs in a text, of any format that `read_graphs` takes.

    Parameters
    ----------
    text
        The content of a file.
    name
        For graphs that have none.

    Returns
    -------
    list of InteractionGraph
        In the order of the text.

    Examples
    --------
    >>> from motifgraph.graph.formats import parse_graphs
    >>> parse_graphs("id,sequence,structure\nhairpin,GGGAAACCC,(((...)))")
    [<InteractionGraph hairpin: 9 nucleotides, 3 interactions>]
    """
    if not text.strip():
        raise InputError("the file is empty")
    text = text.removeprefix("\ufeff")
    if not (graphs := _parser_for(text)(text, name)):
        raise InputError("holds no graph")
    return graphs


def parse_graph(text: str, name: str, format: str) -> InteractionGraph:
    """The one graph in text of a known format."""
    if len(graphs := _parser_of(format)(text, name)) != 1:
        raise InputError(f"expected one graph, but the text holds {len(graphs)}")
    return graphs[0]


def _parser_of(format: str) -> _Parser:
    module, _, name = _CODE[format]
    parser: _Parser = resolve_name(f"{__package__}.{module}:{name}")
    return parser


def _parser_for(text: str) -> _Parser:
    from motifgraph.graph.formats import annotation_tables, bpseq, ct, dot_bracket, structure_tables

    if re.match(r"\s*<(\?xml|!|(\w+:)?graphml)", text):
        return _parser_of("graphml")
    if annotation_tables.is_json_table(text):
        return annotation_tables.parse_annotations
    if structure_tables.is_json_structures(text):
        return structure_tables.parse_structure_table
    if re.match(r"\s*(\{|\[\s*[{\]])", text):
        return _parser_of("json")
    headed = False
    for _, raw in numbered_lines(text):
        line = raw.strip(PADDING)
        if line.startswith(("#", ">")):
            continue
        if annotation_tables.count_units(line) >= 2 or annotation_tables.is_table_header(line):
            return annotation_tables.parse_annotations
        # Such a header may also be the title of another format, so a row must follow it.
        if headed and re.search("[\t;,]", line) and re.search("[A-Za-z]", line):
            return structure_tables.parse_structure_table
        headed = headed or structure_tables.is_structure_header(line)
        if ct.is_ct_row(line):
            return ct.parse_ct
        if bpseq.is_bpseq_row(line):
            return bpseq.parse_bpseq
        if dot_bracket.is_structure(line):
            return dot_bracket.parse_dot_bracket
    if headed:
        return structure_tables.parse_structure_table
    if re.search(r"^>", text, re.MULTILINE):
        return dot_bracket.parse_dot_bracket
    if annotation_tables.count_units(text):
        return annotation_tables.parse_annotations
    raise InputError(
        "not dot-bracket, BPSEQ, CT, GraphML, node-link JSON or a table of interactions or structures"
    )

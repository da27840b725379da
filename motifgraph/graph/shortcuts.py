"""The methods by which objects convert and draw themselves.

Formats and diagrams are built on the graph, so this is the one module that imports from above its place,
and only once such a method is called.
"""

from typing import TYPE_CHECKING, Any

from motifgraph.graph import formats

if TYPE_CHECKING:
    import igraph
    import networkx as nx

    from motifgraph.graph.interaction_graph import InteractionGraph


class Drawable:
    """It shows as a diagram in Jupyter."""

    def _repr_svg_(self: Any) -> str | None:
        from motifgraph.report.diagrams.drawing import draw_in_notebook

        return draw_in_notebook(self)


class Convertible:
    """An `InteractionGraph` as other libraries' graphs, and as text."""

    def to_networkx(self: Any, both_ways: bool = False) -> "nx.MultiDiGraph[str]":
        """Nodes are unit ids and edge keys are labels. `both_ways` adds each pair and stack reversed."""
        return formats.to_networkx(self, both_ways)

    @staticmethod
    def from_networkx(network: "nx.Graph[Any]") -> "InteractionGraph":
        """An edge without a label is backbone between neighbours, and a cWW pair otherwise."""
        return formats.from_networkx(network)

    def to_igraph(self: Any, both_ways: bool = False) -> "igraph.Graph":
        """Vertex i is nucleotide i, named by its unit id. The attributes are those of `to_networkx`."""
        return formats.to_igraph(self, both_ways)

    @staticmethod
    def from_igraph(network: "igraph.Graph") -> "InteractionGraph":
        """Takes the same attributes as `from_networkx`."""
        return formats.from_igraph(network)

    def to_dot_bracket(self: Any) -> tuple[str, str]:
        """The sequence and its canonical pairs as brackets, both with `&` between strands."""
        return formats.to_dot_bracket(self)

    @staticmethod
    def from_dot_bracket(sequence: str, structure: str, name: str = "rna") -> "InteractionGraph":
        """Each pair becomes a cWW edge, and each strand a chain."""
        return formats.from_dot_bracket(sequence, structure, name)

    def to_bpseq(self: Any) -> str:
        """The text of a BPSEQ file."""
        return formats.format_graphs(self, "bpseq")

    @staticmethod
    def from_bpseq(text: str, name: str = "rna") -> "InteractionGraph":
        """The one graph in BPSEQ text. `name` is used if it has none."""
        return formats.parse_graph(text, name, "bpseq")

    def to_ct(self: Any) -> str:
        """The text of a CT file."""
        return formats.format_graphs(self, "ct")

    @staticmethod
    def from_ct(text: str, name: str = "rna") -> "InteractionGraph":
        """The one graph in CT text. `name` is used if it has none."""
        return formats.parse_graph(text, name, "ct")

    def to_graphml(self: Any) -> str:
        """The text of a GraphML file."""
        return formats.format_graphs(self, "graphml")

    @staticmethod
    def from_graphml(text: str, name: str = "rna") -> "InteractionGraph":
        """The one graph in GraphML text. `name` is used if it has none."""
        return formats.parse_graph(text, name, "graphml")

    def to_json(self: Any) -> str:
        """The text of a node-link JSON file."""
        return formats.format_graphs(self, "json")

    @staticmethod
    def from_json(text: str, name: str = "rna") -> "InteractionGraph":
        """The one graph in node-link JSON text. `name` is used if it has none."""
        return formats.parse_graph(text, name, "json")

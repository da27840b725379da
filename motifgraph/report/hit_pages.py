"""The report of `search`."""

from typing import TYPE_CHECKING, Any

from motifgraph._runtime.files import PathLike
from motifgraph.graph import labels
from motifgraph.inputs.excerpts import fetch_excerpts, superposed_excerpts
from motifgraph.inputs.structures import Structures
from motifgraph.report.diagrams.drawing import draw
from motifgraph.report.pages import write_page
from motifgraph.report.projection import MOST_SHOWN, view_of
from motifgraph.structure.files.paths import Inputs
from motifgraph.tables import Table

if TYPE_CHECKING:
    from motifgraph.search.by_graph import Occurrences
    from motifgraph.search.by_shape import ShapeHits

_MOST_QUERIES, _MOST_ROWS = 30, 2000


def write_search_report(hits: "Occurrences | ShapeHits", path: PathLike, inputs: Inputs) -> None:
    """Write the page of `motifgraph search --report`: each query's hits, drawn, superposed and listed.

    Parameters
    ----------
    hits
        A result of `search_shape`, `search_pattern` or `search_rins`.
    path
        The HTML file.
    inputs
        The structures that were searched, of which a few are read again.

    Examples
    --------
    >>> from pathlib import Path
    >>> hits = mg.search_pattern("structures/430d.cif.gz", "1 tSH 2")
    >>> mg.write_search_report(hits, "hits.html", "structures/430d.cif.gz")
    >>> "Search hits" in Path("hits.html").read_text("utf-8")
    True
    """
    by_query: dict[str, list[Any]] = {}
    for hit in hits:
        by_query.setdefault(hit.query, []).append(hit)
    shown = sorted(by_query.items(), key=lambda item: -len(item[1]))[:_MOST_QUERIES]
    excerpts = fetch_excerpts(
        Structures.of(inputs), (hit.units for _, own in shown for hit in own[:MOST_SHOWN])
    )
    sections = []
    for query, own in shown:
        graphs = superposed_excerpts(excerpts, (hit.units for hit in own[:MOST_SHOWN]))
        positions = map(str, range(1, len(own[0].units) + 1))
        table = Table.from_rows(
            ["rank", hits.COLUMNS[2], *positions],
            ((rank, round(hit[2], 4), *hit.units) for rank, hit in enumerate(own, 1)),
        )
        diagrams = [
            (draw(graph, stacks=not labels.IS_PAIR[graph.label].any()), graph.units[0])
            for graph in graphs[: 3 if len(shown) > 1 else 7]
        ]
        sections.append((query, len(own), view_of(graphs) if graphs else None, diagrams, table))
    counts = Table.from_rows(("query", "hits"), ((query, len(own)) for query, own in by_query.items()))
    warnings = hits.failures + hits.limits_reached
    write_page(
        path, "hits.html", "Search hits", warnings=warnings, total=len(hits), queries=len(by_query),
        counts=counts, sections=sections, most=_MOST_ROWS // max(len(shown), 1),
    )  # fmt: skip

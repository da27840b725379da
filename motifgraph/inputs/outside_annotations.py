"""Annotation tables that a user brings, in place of our own calls."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from motifgraph._runtime.files import PathLike
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.entry_names import entry_key
from motifgraph.graph.interaction_graph import EDGE_COLUMNS, InteractionGraph
from motifgraph.inputs.sources import Source
from motifgraph.structure.annotation.annotator import annotate_graph


def assign_tables(given: Iterable[PathLike], sources: Sequence[Source]) -> list[tuple[Path, ...]]:
    """Per source, the tables whose names start with its entry; a lone table serves every source."""
    paths = list(map(Path, given))
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder of annotations")
    if not any(map(Path.is_dir, paths)) and 1 in (len(paths), len(sources)):
        return [tuple(paths)] * len(sources)
    entries = {entry_key(source.entry): index for index, source in enumerate(sources)}
    structures = {source.content.resolve() for source in sources if isinstance(source.content, Path)}
    tables: list[list[Path]] = [[] for _ in sources]
    offered = (found for path in paths for found in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    for table in offered:
        name = table.name.casefold()
        prefixes = [entry_key(name[: gap.start()]) for gap in re.finditer(r"[\W_]|$", name)]
        entry = next((prefix for prefix in reversed(prefixes) if prefix in entries), None)
        # fr3d-python's table of glycosidic angles is about single nucleotides.
        is_about_pairs = not name.endswith("_glycosidic.txt")
        if entry and is_about_pairs and table.is_file() and table.resolve() not in structures:
            tables[entries[entry]].append(table)
    return list(map(tuple, tables))


def with_tables(graph: InteractionGraph, tables: Sequence[Path]) -> InteractionGraph:
    from motifgraph.graph.formats.annotation_tables import apply_tables

    if not tables:
        raise InputError(f"no annotation table has a name that starts with {graph.units[0].entry}")
    return with_near(_joined(apply_tables(graph, tables)))


def with_near(graph: InteractionGraph) -> InteractionGraph:
    """Loops depend on near interactions, so a graph that has none at all gets ours."""
    if graph.geometry is None or labels.IS_NEAR[graph.label].any():
        return graph
    measured = annotate_graph(graph)
    ours, theirs = (each.source.astype(int) * len(graph) + each.target for each in (measured, graph))
    taken = labels.IS_MUTUAL[measured.label] & np.isin(ours, theirs[labels.IS_MUTUAL[graph.label]])
    return _joined([graph, measured.select(labels.IS_NEAR[measured.label] & ~taken)])


def _joined(graphs: list[InteractionGraph]) -> InteractionGraph:
    """The edges of several graphs on the same nucleotides."""
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(graph, name) for graph in graphs]) for name in EDGE_COLUMNS
    }
    return replace(graphs[0], **columns)

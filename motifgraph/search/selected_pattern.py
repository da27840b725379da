"""A pattern from nucleotides of a structure."""

from pathlib import Path

import numpy as np

from motifgraph._runtime.grouping import connected_parts
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.inputs.structures import Structures
from motifgraph.search.notation import parse_pattern
from motifgraph.search.patterns import Pattern
from motifgraph.search.results import read_selection
from motifgraph.structure.files.paths import Inputs


def pattern_like(
    structure: Inputs, selection: str | None = None, *, stacks: bool = False, same_bases: bool = False
) -> Pattern:
    """Make a pattern of the backbone and pairs among some nucleotides, as `search --like --by graph` does.

    Parameters
    ----------
    structure
        One structure or graph. Its first model is used.
    selection
        Its nucleotides, written like "A:10-14,A:22"; by default all.
    stacks
        Add their stacks, as happens anyway if nothing else connects them.
    same_bases
        Require their bases.

    Returns
    -------
    Pattern
        Its nodes are in the order selected, and its pairs match at any range. Its name is its notation.

    Raises
    ------
    InputError
        If not even stacks connect the nucleotides.

    Examples
    --------
    >>> mg.pattern_like("structures/1q9a.cif.gz", "A:2655-2657,2664,2665").name
    '1>2, 2>3, 4>5, 1 cSH 2, 2 tWH 5, 3 tHS 4'
    """
    graph, indices = read_selection(structure, selection)
    part = graph.subgraph(indices)
    number = {index: place for place, index in enumerate(indices)}
    bonds = [(number[i], number[i + 1], ">") for i in indices if graph.linked[i] and i + 1 in number]
    for kinds in [labels.IS_PAIR, labels.IS_PAIR | labels.IS_STACK][int(stacks) :]:
        rows = np.column_stack([part.source, part.target, part.label])[kinds[part.label]].tolist()
        edges = bonds + [(i, j, f" {labels.NAMES[label]} ") for i, j, label in rows]
        parts = connected_parts(len(part), edges)
        if len(set(parts)) == 1:
            bases = [f"{place}:{base}" for place, base in enumerate(part.sequence, 1)] if same_bases else []
            return parse_pattern(", ".join([f"{i + 1}{link}{j + 1}" for i, j, link in edges] + bases))
    apart = next(unit for unit, own in zip(part.units, parts) if own != parts[0])
    raise InputError(
        f"no backbone, pairs or stacks in the selection connect {apart} to {part.units[0]}; "
        "select the nucleotides between them, or search by shape"
    )


def annotated_alike(like: str, structures: Structures, annotations: list[Path] | None) -> Structures:
    """A query takes the annotation tables of a search too, if it is an input or a folder has some for it."""
    query = Structures(like, annotations=[path for path in annotations or () if path.is_dir()])
    tables = {source.entry: source.tables for source in structures.sources}
    query.sources = [
        each._replace(tables=tables.get(each.entry) or each.tables or None) for each in query.sources
    ]
    return query

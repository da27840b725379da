"""`draw`: one entry to the diagrams of everything that has one."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import write_text
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.loops import Loop, extract_loops
from motifgraph.graph.selection import select_nucleotides
from motifgraph.graph.shortcuts import Drawable
from motifgraph.motifs.motif import Motif
from motifgraph.report.diagrams.sketch import Sketch, sketch_of, sketch_of_motif, sketch_of_rin
from motifgraph.report.diagrams.svg import format_diagram

if TYPE_CHECKING:
    from motifgraph.networks.catalogue import Rin
    from motifgraph.structure.files.paths import Inputs

_LARGEST_IN_NOTEBOOK = 1000


def draw(
    subject: "Inputs | Loop | Motif | Rin",
    path: PathLike | None = None,
    *,
    select: str | None = None,
    loop: str | None = None,
    near: bool = False,
    stacks: bool = False,
) -> str:
    """Draw a diagram with the symbols of Leontis and Westhof (2001), as `motifgraph draw` does.

    Parameters
    ----------
    subject
        One structure, graph file, graph, loop, motif or RIN, of up to 50,000 nucleotides.
    path
        A file to write it to as well.
    select
        Draw only these nucleotides of a structure or graph, written like "A:10-14,A:22".
    loop
        Draw only its loop with this id, as `find_loops` names it.
    near
        Add the near pairs that the subject has, dashed.
    stacks
        Add the stacks between nucleotides that are not neighbours, dotted.

    Returns
    -------
    str
        The SVG text.

    Examples
    --------
    >>> picture = mg.draw("structures/1ehz.cif.gz", "t-loop.svg", loop="HL_1EHZ_003")
    >>> picture[:4], 'class="tWH"' in picture
    ('<svg', True)
    """
    if not isinstance(subject, Drawable):
        from motifgraph.inputs.structures import read_graph

        subject = read_graph(subject, near=True)
    if loop is not None:
        if select is not None or not isinstance(subject, InteractionGraph):
            raise InputError("`loop` names a loop of a structure or graph, and does not go with `select`")
        subject = _find_loop(subject, loop)
    if isinstance(subject, Motif):
        sketch, title = sketch_of_motif(subject), subject.id
    elif isinstance(subject, Loop):
        sketch, title = sketch_of(_shown(subject.graph, near), stacks=stacks), subject.id
    elif not isinstance(subject, InteractionGraph):
        sketch, title = sketch_of_rin(subject), subject.id
    else:
        chosen = sorted(select_nucleotides(subject, select, gaps=True)) if select is not None else None
        sketch, title = sketch_within(_shown(subject, near), chosen, stacks), subject.name
    text = format_diagram(sketch, title)
    if path is not None:
        write_text(path, text)
    return text


def _find_loop(graph: InteractionGraph, loop_id: str) -> Loop:
    for loop in extract_loops(graph):
        if loop.id.casefold() == loop_id.casefold():
            return loop
    raise InputError(f"{graph.name} has no loop {loop_id}; `motifgraph loops` lists them")


def _shown(graph: InteractionGraph, near: bool) -> InteractionGraph:
    """Loops may close with a near pair, without which they would fall apart."""
    if near:
        return graph
    ends = ~graph.linked[graph.source] | ~np.roll(graph.linked, 1)[graph.source]
    ends &= ~graph.linked[graph.target] | ~np.roll(graph.linked, 1)[graph.target]
    return graph.select(
        ~labels.IS_NEAR[graph.label] | ((graph.label == labels.NEAR_CWW) & graph.complementary & ends)
    )


def sketch_within(graph: InteractionGraph, indices: list[int] | None, stacks: bool = False) -> Sketch:
    """Some nucleotides, or all, with the pairs marked that are long-range in the whole graph."""
    if indices is None:
        return sketch_of(graph, stacks=stacks, long_range=graph.long_range)
    # The score column carries the flags into the part, whose own nesting would differ.
    part = replace(graph, score=graph.long_range.astype(float)).subgraph(indices)
    return sketch_of(part, stacks=stacks, long_range=part.score > 0)


def draw_in_notebook(subject: "InteractionGraph | Loop | Motif | Rin") -> str | None:
    fits = not isinstance(subject, InteractionGraph) or 0 < len(subject) <= _LARGEST_IN_NOTEBOOK
    return draw(subject) if fits else None

"""`motifgraph draw`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.options import argument, option
from motifgraph.cli.output import emit, protect_inputs
from motifgraph.errors import OutputError

if TYPE_CHECKING:
    from motifgraph.structure.files.paths import Inputs


def draw(
    source: Annotated[
        str,
        argument(
            "INPUT", "A structure, a PDB id, a dot-bracket or other graph file, or a dot-bracket itself."
        ),
    ],
    output: options.OutputFile = None,
    select: options.Select = None,
    loop: Annotated[str | None, option("ID", "Draw only this loop, as `loops` names it.")] = None,
    sequence: Annotated[str | None, option("TEXT", "The letters for a dot-bracket given as INPUT.")] = None,
    near: options.Near = False,
    stacks: Annotated[bool, "Add stacks, as dotted lines."] = False,
    annotations: options.Annotations = None,
    threads: options.Threads = None,
) -> None:
    """Draw a Leontis-Westhof diagram as SVG."""
    from motifgraph.report.diagrams import drawing

    if select is not None and loop is not None:
        raise typer.BadParameter("give --select or --loop, not both")
    if output and output.suffix.lower() in (".png", ".pdf", ".jpg", ".jpeg", ".eps", ".tif", ".tiff"):
        raise OutputError(f"{output}: diagrams are SVG; name the file .svg")
    subject = _subject(source, sequence, annotations, output)
    emit([drawing.draw(subject, select=select, loop=loop, near=near, stacks=stacks)], output)


def _subject(
    source: str, sequence: str | None, annotations: list[Path] | None, output: Path | None
) -> "Inputs":
    from motifgraph.graph.interaction_graph import InteractionGraph
    from motifgraph.inputs.structures import Structures

    is_file = os.path.lexists(source)
    if is_file and sequence is not None:
        raise typer.BadParameter(f"--sequence goes with a dot-bracket, and {source} is a file")
    if not is_file and (sequence or re.fullmatch(r"[.&]*[(\[{<][A-Za-z.&()\[\]{}<>]*", source)):
        return InteractionGraph.from_dot_bracket(sequence or re.sub("[^&]", "N", source), source)
    structures = Structures(source, annotations=annotations)
    protect_inputs(structures, output)
    return structures

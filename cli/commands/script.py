"""`motifgraph script`."""

from pathlib import Path
from typing import Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.options import argument, option
from motifgraph.errors import InputError


def script(
    inputs: Annotated[list[str], argument("INPUT...", "The structures, or one library folder.")],
    output: Annotated[Path, option("FILE", "A .pml for PyMOL or a .cxc for ChimeraX.", "--output", "-o")],
    table: Annotated[
        Path | None, option("FILE", "Select the `units` of each row, as from search, rins or classify.")
    ] = None,
    only: Annotated[
        str | None, option("ID", "The motif of a library, or the value that a table's row must hold.")
    ] = None,
    select: options.Select = None,
    threads: options.Threads = None,
) -> None:
    """Write a PyMOL or ChimeraX script for a motif or for hits."""
    from motifgraph.graph.formats.unit_tables import read_unit_sets
    from motifgraph.graph.selection import select_nucleotides
    from motifgraph.inputs.structures import Structures, annotate
    from motifgraph.motifs.library_files import read_library
    from motifgraph.report.viewer_scripts import write_motif_script, write_script

    if table and select is None:
        write_script(read_unit_sets(table, only), output, Structures(inputs, threads=threads))
    elif select is not None and not table and not only:
        graph = annotate(inputs)
        units = [graph.units[row] for row in select_nucleotides(graph, select, gaps=True)]
        write_script({"selection_1": units}, output, inputs)
    elif only and select is None and len(inputs) == 1:
        motifs = {motif.id: motif for motif in read_library(inputs[0])}
        if only not in motifs:
            raise InputError(f"{inputs[0]}: has no motif {only}")
        write_motif_script(motifs[only], output)
    else:
        raise typer.BadParameter("give structures with --table or --select, or a library with --only")

"""The folder that `cluster` writes."""

from pathlib import Path

import numpy as np

from motifgraph.files import PathLike, replacing_folder
from motifgraph.graph.tabulate import tabulate_loops
from motifgraph.graph.units import format_units
from motifgraph.motifs.library import Library
from motifgraph.motifs.similarity import ordered_similarity
from motifgraph.motifs.storage import store_library
from motifgraph.report.pages import heat_map, render
from motifgraph.structure.writing import write_mmcif
from motifgraph.tables import Table, write_table


def write_library(library: Library, folder: PathLike) -> None:
    """Write tables, superposed coordinates, index.html, and the files that `read_library` loads.

    The folder appears whole or not at all. One that holds anything but an earlier result is refused.
    """
    with replacing_folder(folder) as scratch:
        fill_library_folder(library, scratch)


def fill_library_folder(library: Library, folder: Path) -> None:
    store_library(library, folder)
    write_table(folder / "motifs.tsv", tabulate_motifs(library))
    write_table(folder / "instances.tsv", tabulate_instances(library))
    write_table(folder / "loops.tsv", tabulate_loops(library.loops))
    (folder / "coordinates").mkdir()
    for motif in library:
        write_mmcif(folder / "coordinates" / f"{motif.id}.cif.gz", motif.superposed(), motif.id)
    similarities = [ordered_similarity(motif, library.rules) for motif in library]
    page = render(
        "atlas.html",
        library=library,
        entries=[
            (motif, each.instances, heat_map(each.matrix)) for motif, each in zip(library, similarities)
        ],
        scale=heat_map(np.linspace(0, 1, 64)[None]),
        format_units=format_units,
    )
    (folder / "index.html").write_text(page, "utf-8")


def tabulate_motifs(library: Library) -> Table:
    rows = (
        (
            motif.id,
            motif.type,
            len(motif),
            motif.signature,
            motif.name,
            sum(motif.strand_lengths),
            motif.exemplar.loop.id,
        )
        for motif in library
    )
    return Table.from_rows(("motif_id", "type", "size", "signature", "name", "core_size", "exemplar"), rows)


def tabulate_instances(library: Library) -> Table:
    rows = (
        (
            motif.id,
            each.loop.id,
            format_units(each.loop.units),
            format_units(each.core_units),
            each.discrepancy,
            each.loop.sequence,
        )
        for motif in library
        for each in motif.instances
    )
    return Table.from_rows(("motif_id", "loop_id", "units", "core_units", "discrepancy", "sequence"), rows)

"""The folder that `cluster` writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import replacing_folder
from motifgraph._runtime.parallel import parallel_map, worker_count
from motifgraph._runtime.progress import track
from motifgraph._runtime.text import quoted
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.motifs.given_names import MOTIF_TABLE
from motifgraph.motifs.library import Library
from motifgraph.motifs.library_files import read_library, store_library
from motifgraph.motifs.motif import Motif
from motifgraph.motifs.rules import Rules
from motifgraph.motifs.similarity import ordered_similarity
from motifgraph.report.diagrams.drawing import draw
from motifgraph.report.library_edits import find_given_names
from motifgraph.report.logo import format_logo
from motifgraph.report.pages import Card, heat_map, write_page
from motifgraph.report.projection import MOST_SHOWN, view_of
from motifgraph.structure.writing.mmcif import write_superposition
from motifgraph.tables import Table, write_table

#: Each process may have to load the library, which pays only for this many instances.
_INSTANCES_WORTH_A_PROCESS = 2500


def write_library(
    library: Library, folder: PathLike, *, report: bool = True, threads: int | None = None
) -> None:
    """Write a motif library: its tables, superposed coordinates, report, and what `read_library` loads.

    The folder appears whole or not at all. If `library` lacks a name that a user gave in the folder that it
    replaces, that folder is kept beside the new one.

    Parameters
    ----------
    library
        The library.
    folder
        A new folder, or an earlier library to replace.
    report
        Whether to write index.html and its pages.
    threads
        How many cores to use; all by default.

    Raises
    ------
    OutputError
        If the folder holds anything but an earlier result, or was edited in more than the names in
        motifs.tsv.

    Examples
    --------
    >>> from pathlib import Path
    >>> mg.write_library(mg.cluster("structures/430d.cif.gz"), "atlas")
    >>> sorted(path.name for path in Path("atlas").glob("*.tsv"))
    ['instances.tsv', 'loops.tsv', 'motifs.tsv']
    """
    given = find_given_names(folder)
    lost = ", ".join(f"{motif.id} {quoted(motif.name)}" for motif in given.lost_in(library))
    reason = f"no motif carries on the name given to {lost}" if lost else ""
    with replacing_folder(folder, "cluster", given.carried, keep_because=reason) as scratch:
        fill_library_folder(library, scratch, report=report, threads=threads)


def fill_library_folder(
    library: Library,
    folder: Path,
    links: Sequence[tuple[str, str]] = (),
    report: bool = True,
    threads: int | None = 1,
) -> None:
    store_library(library, folder)
    for name in ("coordinates", "motifs")[: 1 + report]:
        (folder / name).mkdir()
    workers = min(worker_count(threads), 1 + sum(map(len, library)) // _INSTANCES_WORTH_A_PROCESS)
    writer = _Writer(folder, links, report, library)
    jobs = [None, *(motif.id for motif in sorted(library, key=len, reverse=True))]
    for _ in track(parallel_map(writer, jobs, workers, processes=True), "writing", len(jobs)):
        pass


@dataclass
class _Writer:
    """Writes the files of one motif, or for None those of the whole library."""

    folder: Path
    links: Sequence[tuple[str, str]]
    report: bool
    library: Library | None

    def __getstate__(self) -> dict[str, object]:
        """A process that did not inherit the library reads it from the folder."""
        return vars(self) | {"library": None}

    def __call__(self, motif_id: str | None) -> None:
        self.library = library = self.library or read_library(self.folder)
        folder = self.folder
        if motif_id is None:
            write_table(library.table(), folder / MOTIF_TABLE)
            write_table(library.instance_table(), folder / "instances.tsv")
            write_table(library.loop_table(), folder / "loops.tsv")
            if self.report:
                _write_gallery(folder / "index.html", library, self.links)
            return
        motif = library[motif_id]
        superposed = motif.superposed()
        write_superposition(superposed, folder / "coordinates" / f"{motif_id}.cif.gz", motif_id)
        if self.report:
            draw(motif, folder / "motifs" / f"{motif_id}.svg")
            _write_motif_page(folder / "motifs" / f"{motif_id}.html", motif, library.rules, superposed)


def _write_gallery(path: Path, library: Library, links: Sequence[tuple[str, str]]) -> None:
    cards = []
    for rank, motif in sorted(enumerate(library), key=lambda item: -len(item[1])):
        words = {word for each in motif.instances for word in (each.loop.id, each.loop.sequence)}
        facts = {
            "type": motif.type,
            "name": motif.name,
            "size": len(motif),
            "core": sum(motif.strand_lengths),
        }
        summary, stem = f"{len(motif)} \u00d7 {motif.signature}", f"motifs/{motif.id}"
        text = " ".join(sorted(words))
        cards.append(Card(motif.id, f"{stem}.html", f"{stem}.svg", summary, text, facts | {"rank": -rank}))
    entries = len({loop.source.units[loop.strands[0][0]][:2] for loop in library.loops})
    warnings = [*library.failures, *library.limits_reached]
    write_page(
        path, "atlas.html", "Motif atlas", links, warnings, library=library, cards=cards, entries=entries
    )


def _write_motif_page(path: Path, motif: Motif, rules: Rules, superposed: list[InteractionGraph]) -> None:
    ordered, matrix = ordered_similarity(motif, rules)
    whole = len(ordered) == len(motif)
    rows = (
        (each.loop.id, each.loop.sequence, each.discrepancy, *each.core_units)
        for each in (ordered if whole else motif.instances)
    )
    positions = [str(position) for position in range(1, sum(motif.strand_lengths) + 1)]
    write_page(
        path,
        "motif.html",
        f"{motif.id} {motif.name}".strip(),
        links=[("All motifs", "../index.html")],
        motif=motif,
        view=view_of(superposed[:: 1 + (len(superposed) - 1) // MOST_SHOWN]),
        matrix=heat_map(matrix) if len(motif) > 1 else None,
        caption="Discrepancy, in the table's order"
        if whole
        else f"Discrepancy between a sample of {len(ordered)}",
        logo=format_logo([each.core_sequence for each in motif.instances], motif.strand_lengths),
        instances=Table.from_rows(["loop", "sequence", "discrepancy", *positions], rows),
    )

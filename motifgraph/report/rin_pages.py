"""The folder that `rins` writes."""

from collections.abc import Sequence
from pathlib import Path

from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import replacing_folder
from motifgraph.graph.units import format_unit
from motifgraph.networks.catalogue import OCCURRENCE_COLUMNS, Catalogue, Rin
from motifgraph.networks.rin_files import FILE_NAME, format_rins
from motifgraph.report.diagrams.drawing import draw
from motifgraph.report.mesh import format_mesh
from motifgraph.report.pages import Card, write_page
from motifgraph.report.projection import view_of
from motifgraph.tables import Table, stream_rows, write_table

#: Occurrences on the page, per RIN. The table has them all.
_SHOWN = 500


def write_rins(catalogue: Catalogue, folder: PathLike, *, report: bool = True) -> None:
    """Write the folder of `motifgraph rins`: rins.json, the catalogue's three tables and the report.

    Parameters
    ----------
    catalogue
        A result of `find_rins`.
    folder
        It appears whole or not at all.
    report
        Add index.html, with a page and a diagram for each RIN.

    Raises
    ------
    OutputError
        If the folder holds anything but an earlier, unedited result.

    Examples
    --------
    >>> from pathlib import Path
    >>> files = [f"structures/{name}.cif.gz" for name in ("1y26", "2gdi", "4qk8", "5k7c")]
    >>> mg.write_rins(mg.find_rins(files), "networks", report=False)
    >>> sorted(path.name for path in Path("networks").glob("*.tsv"))
    ['chains.tsv', 'occurrences.tsv', 'rins.tsv']
    """
    with replacing_folder(folder, "rins") as scratch:
        fill_rins_folder(catalogue, scratch, report=report)


def fill_rins_folder(
    catalogue: Catalogue,
    folder: Path,
    page_name: str = "index.html",
    links: Sequence[tuple[str, str]] = (),
    report: bool = True,
) -> None:
    (folder / FILE_NAME).write_text(format_rins(catalogue, not catalogue.limits_reached), "utf-8")
    write_table(catalogue.table(), folder / "rins.tsv")
    write_table(catalogue.chain_table(), folder / "chains.tsv")
    with (folder / "occurrences.tsv").open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(stream_rows(OCCURRENCE_COLUMNS, catalogue.occurrence_rows(), "tsv"))
    if report:
        _write_pages(catalogue, folder, page_name, links)


def _write_pages(
    catalogue: Catalogue, folder: Path, page_name: str, links: Sequence[tuple[str, str]]
) -> None:
    (folder / "rins").mkdir()
    within: dict[str, list[str]] = {rin.id: [] for rin in catalogue}
    for rin in catalogue:
        for part in rin.contains:
            within[part].append(rin.id)
    meshes = {number: rins for number, rins in catalogue.meshes.items() if len(rins) > 1}
    cards = []
    for rin in catalogue:
        stem = f"rins/{rin.id}"
        back = [("All RINs", f"../{page_name}")]
        if rin.mesh in meshes:
            back.append(("Its mesh", f"../meshes.html#mesh-{rin.mesh}"))
        draw(rin, folder / f"{stem}.svg")
        _write_rin_page(folder / f"{stem}.html", rin, within[rin.id], back)
        words = {edge.label for edge in rin.network.pairs} | {units[0].entry for units in rin.occurrences}
        keywords = " ".join([*rin.motifs, *sorted(words)])
        facts = {"name": rin.name, "mesh": rin.mesh * (rin.mesh in meshes) or "", "size": rin.count}
        facts |= {"distinct": rin.representative_count, "nodes": rin.network.size}
        summary = f"{rin.count} occurrences, {rin.representative_count} distinct"
        cards.append(Card(rin.id, f"{stem}.html", f"{stem}.svg", summary, keywords, facts))
    write_page(
        folder / page_name,
        "rins.html",
        "Recurrent interaction networks",
        links=[*links, ("Inclusion meshes", "meshes.html")],
        warnings=catalogue.failures + catalogue.limits_reached,
        catalogue=catalogue,
        cards=cards,
    )
    pictures = [(number, len(rins), format_mesh(rins, "rins")) for number, rins in meshes.items()]
    alone = len(catalogue.meshes) - len(meshes)
    back = [("All RINs", page_name)]
    write_page(folder / "meshes.html", "meshes.html", "Inclusion meshes", back, meshes=pictures, alone=alone)


def _write_rin_page(path: Path, rin: Rin, within: list[str], links: Sequence[tuple[str, str]]) -> None:
    chosen = sorted(range(rin.count), key=lambda row: not rin.representative[row])[:_SHOWN]
    rows = (
        ("yes" if rin.representative[row] else "copy", *map(format_unit, rin.occurrences[row]))
        for row in chosen
    )
    write_page(
        path,
        "rin.html",
        f"{rin.id} {rin.name}".strip(),
        links=links,
        rin=rin,
        view=view_of(rin.examples) if rin.examples else None,
        relatives=[("Contains", rin.contains), ("Is part of", within)],
        occurrences=Table.from_rows(["distinct", *map(str, range(1, rin.network.size + 1))], rows),
        most=_SHOWN,
    )

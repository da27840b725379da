"""The folder that `rins` writes."""

from collections.abc import Sequence
from pathlib import Path

from motifgraph.files import PathLike, replacing_folder
from motifgraph.graph.units import UnitId
from motifgraph.networks.catalogue import Catalogue
from motifgraph.networks.storage import FILE_NAME, format_rins
from motifgraph.report.pages import render
from motifgraph.tables import Table, stream_rows, write_table

#: Occurrences on the page, per RIN. The table has them all.
_SHOWN = 5


def write_rins(catalogue: Catalogue, folder: PathLike) -> None:
    """Write rins.json, the tables and index.html. The folder appears whole or not at all."""
    with replacing_folder(folder) as scratch:
        fill_rins_folder(catalogue, scratch)


def fill_rins_folder(
    catalogue: Catalogue, folder: Path, page_name: str = "index.html", links: Sequence[tuple[str, str]] = ()
) -> None:
    (folder / FILE_NAME).write_text(format_rins(catalogue, not catalogue.limits_reached), "utf-8")
    write_table(folder / "rins.tsv", tabulate_rins(catalogue))
    write_table(folder / "chains.tsv", tabulate_chains(catalogue))
    names = _UnitNames()
    rows = (
        (rin.id, names.join(units), representative)
        for rin in catalogue
        for units, representative in zip(rin.occurrences, rin.representative)
    )
    with (folder / "occurrences.tsv").open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(stream_rows(("rin_id", "units", "representative"), rows, "tsv"))
    page = render(
        "rins.html",
        "Recurrent interaction networks",
        links=links,
        warnings=catalogue.failures + catalogue.limits_reached,
        catalogue=catalogue,
        shown=_SHOWN,
        format_units=names.join,
    )
    (folder / page_name).write_text(page, "utf-8")


class _UnitNames(dict[UnitId, str]):
    """A nucleotide is in many occurrences, so its name is formatted once."""

    def __missing__(self, unit: UnitId) -> str:
        return self.setdefault(unit, str(unit))

    def join(self, units: tuple[UnitId, ...]) -> str:
        return ",".join(map(self.__getitem__, units))


def tabulate_rins(catalogue: Catalogue) -> Table:
    header = (
        "rin_id",
        "name",
        "size",
        "count",
        "representative_count",
        "mesh",
        "contains",
        "motifs",
        "pattern",
    )
    rows = (
        (
            *(rin.id, rin.name, rin.network.size, rin.count, rin.representative_count, rin.mesh),
            *(",".join(rin.contains), ",".join(rin.motifs), rin.network.notation),
        )
        for rin in catalogue
    )
    return Table.from_rows(header, rows)


def tabulate_chains(catalogue: Catalogue) -> Table:
    rows = ((chain.name, chain.length, chain.group, chain.representative) for chain in catalogue.chains)
    return Table.from_rows(("chain", "length", "group", "representative"), rows)

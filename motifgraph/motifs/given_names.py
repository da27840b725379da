"""The names that a user types into the `motifs.tsv` of a library."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from motifgraph._runtime.files import naming, read_text
from motifgraph._runtime.text import quoted
from motifgraph.errors import InputError
from motifgraph.graph.formats.unit_tables import parse_rows
from motifgraph.motifs.motif import Motif
from motifgraph.tables import unguarded

MOTIF_TABLE = "motifs.tsv"
_log = logging.getLogger(__name__)


def with_given_names(motifs: Sequence[Motif], folder: Path) -> tuple[Motif, ...]:
    """The motifs, renamed as in the folder's table. One without a row there keeps its name."""
    if not (folder / MOTIF_TABLE).exists():
        return tuple(motifs)
    names: dict[str, str] = {}
    with naming(MOTIF_TABLE):
        for place, row in parse_rows(read_text(folder / MOTIF_TABLE), "motif_id"):
            if "name" not in row:
                continue
            name = _spaced(unguarded(row["name"]))
            if "\ufffd" in name:
                raise InputError(
                    f"{place}: the name {quoted(name)} is not UTF-8 text; save the table as UTF-8"
                )
            if "\t" in row["name"]:
                raise InputError(f"{place}: a name opens a quotation mark and does not close it")
            if names.setdefault(row.get("motif_id", ""), name) != name:
                raise InputError(f"{place}: {row.get('motif_id')} has another name in an earlier row")
    if unknown := sorted(names.keys() - {motif.id for motif in motifs}):
        _log.warning("%s: the library has no motif %s", folder / MOTIF_TABLE, quoted(unknown[0]))
    return tuple(
        replace(motif, name=names[motif.id], renamed=True)
        if names.get(motif.id, motif.name) not in (motif.name, _spaced(motif.name))
        else motif
        for motif in motifs
    )


def _spaced(name: str) -> str:
    """A spreadsheet's cell may hold line breaks and no-break spaces."""
    return " ".join(name.split())

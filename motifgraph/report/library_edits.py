"""What becomes of the names given in a library's `motifs.tsv` when its folder is replaced."""

from pathlib import Path
from typing import NamedTuple

from motifgraph._runtime.files import PathLike, read_text
from motifgraph._runtime.manifests import digest_of, read_manifest
from motifgraph._runtime.outputs import check_replaceable
from motifgraph._runtime.scratch import clear_abandoned
from motifgraph._runtime.text import numbered_lines, quoted
from motifgraph.errors import InputError, OutputError
from motifgraph.graph.formats.unit_tables import parse_rows
from motifgraph.motifs.given_names import MOTIF_TABLE
from motifgraph.motifs.library import Library
from motifgraph.motifs.library_files import has_renamed_motifs, read_library
from motifgraph.motifs.motif import Motif


class GivenNames(NamedTuple):
    #: The motifs that a user named, in this folder or in one that it continues.
    motifs: list[Motif]
    #: The digest of motifs.tsv, if its names are all that was edited.
    carried: dict[str, str | None]

    def lost_in(self, library: Library | None) -> list[Motif]:
        kept = {(_handle(motif), motif.name) for motif in library or ()}
        return [motif for motif in self.motifs if (_handle(motif), motif.name) not in kept]


def _handle(motif: Motif) -> str:
    return motif.id.rpartition(".")[0]


def find_given_names(path: PathLike) -> GivenNames:
    folder = Path(path)
    clear_abandoned(folder)
    manifest = read_manifest(folder)
    if manifest is None or manifest.command != "cluster":
        return GivenNames([], {})
    try:
        digest = digest_of(folder / MOTIF_TABLE)
        untouched = digest in (None, manifest.digests.get(MOTIF_TABLE))
        if untouched and not has_renamed_motifs(folder):
            return GivenNames([], {})
        library = read_library(folder)
        only_names = not untouched and _differs_only_in_names(read_text(folder / MOTIF_TABLE), library)
    except (InputError, OSError):
        # Whatever made it unreadable is an edit like any other, for which the folder is refused.
        return GivenNames([], {})
    return GivenNames(
        [motif for motif in library if motif.renamed], {MOTIF_TABLE: digest} if only_names else {}
    )


def check_library_replaceable(path: PathLike, previous: Library | None) -> None:
    """Refuse a folder with edits, but for names that `previous` hands on."""
    given = find_given_names(path)
    lost = given.lost_in(previous)
    # Names that were only handed on to this folder may since have been changed at their source.
    if lost and (given.carried or previous is None):
        raise OutputError(
            f"{Path(path) / MOTIF_TABLE}: the name {quoted(lost[0].name)} that was given to {lost[0].id} "
            f"would be lost; add --previous {path}, or choose a new folder"
        )
    check_replaceable(path, "cluster", given.carried)


def _differs_only_in_names(text: str, library: Library) -> bool:
    """However a spreadsheet has quoted, separated or sorted it."""
    written = {row["motif_id"]: row for _, row in parse_rows(str(library.table()), "motif_id")}
    rows = [row for _, row in parse_rows(text, "motif_id")]
    # Titles and comments are no rows, but they are a user's words.
    return (
        sum(1 for _ in numbered_lines(text)) == 1 + sum(1 + row.get("name", "").count("\n") for row in rows)
        and sorted(row.get("motif_id", "") for row in rows) == sorted(written)
        and all(
            cell == written[row["motif_id"]].get(column, "")
            for row in rows
            for column, cell in row.items()
            if column != "name"
        )
    )

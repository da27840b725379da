"""The hits of a search, and their formats."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple
from urllib.parse import quote

from motifgraph.tables import stream_rows

#: Readers of BED pass over a line that starts so, as a comment or a heading.
_BED_HEADING = re.compile("#|track|browser", re.IGNORECASE)


class FamilyHit(NamedTuple):
    model: str
    target: str
    #: From 1 and inclusive, on the forward strand, so that start <= end on either strand.
    start: int
    end: int
    strand: str
    #: The local Inside score in bits, less `bias`.
    score: float
    evalue: float
    #: The composition correction.
    bias: float
    #: The first and last consensus column, from 1.
    model_start: int
    model_end: int
    #: Which ends of the RNA the target cuts off: "", "5'", "3'" or "5'3'".
    truncated: str
    #: The hit, 5' to 3'.
    sequence: str


def format_hits(
    hits: Iterable[FamilyHit], format: Literal["tsv", "json", "bed", "gff3", "fasta"] = "tsv"
) -> Iterator[str]:
    """The text of a table, of BED6, of GFF3, or of the hits' sequences."""
    rounded = (
        hit._replace(score=round(hit.score, 2), evalue=float(f"{hit.evalue:.3g}"), bias=round(hit.bias, 2))
        for hit in hits
    )
    if format in ("tsv", "json"):
        yield from stream_rows(FamilyHit._fields[:-1], (hit[:-1] for hit in rounded), format)
        return
    if format == "gff3":
        yield "##gff-version 3\n"
    renamed: set[str] = set()
    for number, hit in enumerate(rounded, 1):
        fields: tuple[object, ...]
        if format == "bed":
            prefix = "_" if _BED_HEADING.match(hit.target) else ""
            if prefix and hit.target not in renamed:
                renamed.add(hit.target)
                logging.getLogger(__name__).warning(
                    "%s is written as _%s, since BED would take its rows for headings", hit.target, hit.target
                )
            fields = (
                prefix + hit.target,
                hit.start - 1,
                hit.end,
                hit.model,
                min(max(round(hit.score), 0), 1000),
                hit.strand,
            )
        elif format == "gff3":
            name = quote(hit.model, safe="")
            notes = f"ID=hit{number};Name={name};Target={name} {hit.model_start} {hit.model_end}"
            notes += f";evalue={hit.evalue}"
            target = quote(hit.target, safe=".:^*$@!+_?-|")
            fields = (target, "motifgraph", "ncRNA", hit.start, hit.end, hit.score, hit.strand, ".", notes)
        else:
            first, last = (hit.start, hit.end) if hit.strand == "+" else (hit.end, hit.start)
            fields = (f">{hit.target}/{first}-{last} {hit.model}\n{hit.sequence}",)
        yield "\t".join(map(str, fields)) + "\n"

"""The hits of a search, and their formats."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple
from urllib.parse import quote

from motifgraph.tables import Results, Table, stream_rows

#: Readers of BED pass over a line that starts so, as a comment or a heading.
_BED_HEADING = re.compile("#|track|browser", re.IGNORECASE)
_HIGHEST_BED_SCORE = 1000


class FamilyHit(NamedTuple):
    """A member of a family, as `search` finds it. Its positions count from 1, as Infernal's do.

    Attributes
    ----------
    model, target
        The names of the model and of the record.
    start, end
        From 1 and inclusive, on the forward strand, so that start <= end on either strand.
    strand
        "+" or "-".
    score
        The local Inside score in bits, less `bias`.
    evalue
        How many hits of this model would score as well by chance, in all the sequences searched.
    bias
        The correction for composition, in bits.
    model_start, model_end
        The first and last consensus column, from 1.
    truncated
        Which ends of the RNA the target cuts off: "", "5'", "3'" or "5'3'".
    sequence
        The hit, 5' to 3'.

    Examples
    --------
    >>> [hit] = mg.covariance.search(mg.covariance.build("sarcin.sto"), "genome.fa", evalue=0.001)
    >>> hit.start, hit.end, hit.strand, hit.sequence
    (2524, 2550, '+', 'ACCGUAUAGUACGAGAGGAACUACGGU')
    """

    model: str
    target: str
    start: int
    end: int
    strand: str
    score: float
    evalue: float
    bias: float
    model_start: int
    model_end: int
    truncated: str
    sequence: str


class FamilyHits(Results[FamilyHit]):
    """What `search` returns: a list of `FamilyHit`, by model and best first.

    Attributes
    ----------
    failures
        One message for each record that could not be read.

    Examples
    --------
    >>> hits = mg.covariance.search(mg.covariance.build("sarcin.sto"), "genome.fa", evalue=0.001)
    >>> hits.table()["start"], hits.failures
    ([2524], ())
    """

    def table(self) -> Table:
        """The table of `cm search`, which has every field of a hit but its sequence."""
        return Table.from_rows(_COLUMNS, (_rounded(hit)[:-1] for hit in self))


_COLUMNS = FamilyHit._fields[:-1]


def _rounded(hit: FamilyHit) -> FamilyHit:
    return hit._replace(score=round(hit.score, 2), evalue=float(f"{hit.evalue:.3g}"), bias=round(hit.bias, 2))


def format_hits(
    hits: FamilyHit | Iterable[FamilyHit], format: Literal["tsv", "json", "bed", "gff3", "fasta"] = "tsv"
) -> Iterator[str]:
    """The text that `cm search` prints.

    Parameters
    ----------
    hits
        One hit, or several.
    format
        The table as "tsv" or "json"; "bed" for BED6; "gff3"; or "fasta" for the hits' sequences.

    Returns
    -------
    iterator of str
        Pieces of the text, for `"".join` or a file's `writelines`.

    Examples
    --------
    >>> hits = mg.covariance.search(mg.covariance.build("sarcin.sto"), "genome.fa", evalue=0.001)
    >>> "".join(mg.covariance.format_hits(hits, "fasta")).splitlines()
    ['>rrna/2524-2550 sarcin', 'ACCGUAUAGUACGAGAGGAACUACGGU']
    """
    rounded = map(_rounded, [hits] if isinstance(hits, FamilyHit) else hits)
    if format in ("tsv", "json"):
        yield from stream_rows(_COLUMNS, (hit[:-1] for hit in rounded), format)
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
            shade = min(max(round(hit.score), 0), _HIGHEST_BED_SCORE)
            fields = (prefix + hit.target, hit.start - 1, hit.end, hit.model, shade, hit.strand)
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

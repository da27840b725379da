"""Writing alignments."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

import numpy as np

from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import write_text
from motifgraph.alignments.alignment import Alignment
from motifgraph.alphabet import CAN_PAIR, encode_bases
from motifgraph.errors import InputError

AlignmentFormat: TypeAlias = Literal["stockholm", "fasta", "dbn"]


def format_alignment(alignment: Alignment, format: AlignmentFormat = "stockholm") -> str:
    """The text of an alignment, with one line for each row.

    Parameters
    ----------
    alignment
        One `Alignment`.
    format
        "stockholm"; "fasta", which keeps no annotation but the descriptions; or "dbn", which gives each row
        without gaps, and below it the consensus pairs that it can form.

    Returns
    -------
    str

    Examples
    --------
    >>> from motifgraph.alignments import format_alignment
    >>> print(format_alignment(mg.read_alignment("sarcin.sto").select([1]), "dbn"))
    >430D
    GGUGCUCAGUACGAGAGGAACCGCACC
    (((((......(....).....)))))
    """
    names = {name: _safe_name(name) for name in alignment.names}
    if format == "dbn":
        records = zip(names.values(), alignment.sequences, _row_structures(alignment))
        return "".join(">{}\n{}\n{}\n".format(*record) for record in records)
    if format == "fasta":
        titles = (f"{names[n]} {alignment.row_features.get(n, {}).get('DE', '')}".split() for n in names)
        return "".join(f">{' '.join(title)}\n{row}\n" for title, row in zip(titles, alignment.rows))
    notes = [(f"#=GF {tag}", value) for tag, value in alignment.features.items()]
    body = []
    for name, row in zip(alignment.names, alignment.rows):
        notes += [(f"#=GS {names[name]} {tag}", v) for tag, v in alignment.row_features.get(name, {}).items()]
        body.append((names[name], row))
        body += [(f"#=GR {names[name]} {tag}", v) for tag, v in alignment.residues.get(name, {}).items()]
    body += [(f"#=GC {tag}", text) for tag, text in alignment.columns.items()]
    margin = max(len(label) for label, _ in body)
    head = "".join(f"{label} {line}\n" for label, value in notes for line in value.splitlines())
    return f"# STOCKHOLM 1.0\n{head}\n" + "".join(f"{a:{margin}} {text}\n" for a, text in body) + "//\n"


def _row_structures(alignment: Alignment) -> Iterator[str]:
    partner = alignment.partner()
    brackets = np.where(partner > np.arange(alignment.width), "(", ")")
    for row, occupied in zip(alignment.rows, alignment.occupied):
        bases = encode_bases(row.upper())
        yield "".join(np.where((partner >= 0) & CAN_PAIR[bases, bases[partner]], brackets, ".")[occupied])


def _safe_name(name: str) -> str:
    """A name that Stockholm cannot take for markup."""
    word = "_".join(name.split())
    return "_" + word if word.startswith(("#", "//")) or not word else word


def write_alignment(
    alignment: Alignment | Iterable[Alignment], path: PathLike, format: AlignmentFormat = "stockholm"
) -> None:
    """Write alignments to one file.

    Parameters
    ----------
    alignment
        One alignment, or several. Aligned FASTA holds only one.
    path
        The file, which appears whole or not at all.
    format
        "stockholm", "fasta" or "dbn", as for `format_alignment`.

    Examples
    --------
    >>> from motifgraph.alignments import write_alignment
    >>> write_alignment(mg.read_alignment("sarcin.sto").select([0, 1]), "two.fa", "fasta")
    >>> mg.read_alignment("two.fa")
    <Alignment two: 2 rows, 27 columns>
    """
    alignments = [alignment] if isinstance(alignment, Alignment) else list(alignment)
    if format == "fasta" and len(alignments) > 1:
        raise InputError(f"{path}: aligned FASTA holds one alignment; write several as Stockholm")
    write_text(path, "".join(format_alignment(each, format) for each in alignments))

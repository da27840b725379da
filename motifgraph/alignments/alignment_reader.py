"""Reading alignments in any format."""

import io
import re
from collections import defaultdict
from pathlib import Path

from motifgraph._runtime.files import PathLike, naming, read_text, standard_input_text
from motifgraph._runtime.text import line_error, numbered_lines, quoted
from motifgraph.alignments.alignment import Alignment
from motifgraph.alignments.rows import CLUSTAL, Lines, distinct_rows
from motifgraph.alignments.stockholm import HEADER, parse_stockholm
from motifgraph.errors import InputError

_CONSERVATION = re.compile(r"[\s*:.]+")


def read_alignments(path: PathLike) -> list[Alignment]:
    """Read every alignment of a Stockholm, Clustal or aligned FASTA file.

    Parameters
    ----------
    path
        The file, which may be compressed, or "-" for standard input. The content tells the format.

    Returns
    -------
    list of Alignment
        In the order of the file. Identical rows of one name count once.

    Examples
    --------
    >>> from motifgraph.alignments import read_alignments
    >>> read_alignments("sarcin.sto")
    [<Alignment sarcin: 3 rows, 27 columns>]
    """
    if str(path) == "-":
        with naming("standard input"):
            return parse_alignments(standard_input_text())
    with naming(path):
        return parse_alignments(read_text(path), Path(Path(path).name.removesuffix(".gz")).stem)


def read_alignment(path: PathLike) -> Alignment:
    """Read the one alignment of a Stockholm, Clustal or aligned FASTA file.

    Parameters
    ----------
    path
        A file with one alignment, which may be compressed, or "-" for standard input.

    Returns
    -------
    Alignment

    Raises
    ------
    InputError
        If the file is damaged, or holds several alignments; `alignments.read_alignments` reads those.

    Examples
    --------
    >>> alignment = mg.read_alignment("sarcin.sto")
    >>> alignment.names, alignment.structure
    (('1Q9A', '430D', '6ZU5'), '<<<<<<-----<____>---->>>>>>')
    """
    found = read_alignments(path)
    if len(found) > 1:
        raise InputError(f"{path}: holds {len(found)} alignments, where one is needed")
    return found[0]


def parse_alignments(text: str, name: str = "alignment") -> list[Alignment]:
    r"""Read alignments from text, as `read_alignments` does from a file.

    Parameters
    ----------
    text
        Stockholm, Clustal or aligned FASTA.
    name
        What to call an alignment that has no ID.

    Returns
    -------
    list of Alignment

    Examples
    --------
    >>> from motifgraph.alignments import parse_alignments
    >>> parse_alignments(">a\nGCAAAGC\n>b\nGCA-AGC\n", "pair")
    [<Alignment pair: 2 rows, 7 columns>]
    """
    lines = [(number, line.replace("\ufeff", "").strip()) for number, line in numbered_lines(text)]
    if not lines:
        raise InputError("is empty")
    for at, (_, line) in enumerate(lines):
        if HEADER.match(line):
            return parse_stockholm(lines[at:], name)
        if CLUSTAL.match(line):
            return _parse_clustal(lines[at:], name)
        if line.startswith(">"):
            return [_parse_fasta(lines[at:], name)]
        if not line.startswith(("#", ";")):
            break
    raise line_error(
        lines[at][0], f"expected '# STOCKHOLM 1.0', 'CLUSTAL' or a FASTA '>' line, not {quoted(line)}"
    )


def _parse_fasta(lines: Lines, default_name: str) -> Alignment:
    named: list[tuple[str, Lines]] = []
    notes: dict[str, dict[str, str]] = {}
    for number, line in lines:
        if line.startswith(">"):
            name, *description = line[1:].split(maxsplit=1) or [f"sequence{len(named) + 1}"]
            named.append((name, pieces := [(number, "")]))
            if description:
                notes.setdefault(name, {"DE": description[0]})
        elif not line.startswith(("#", ";")):
            pieces.append((number, "".join(line.split())))
    return Alignment(*distinct_rows(named), row_features=notes, name=default_name)


def _parse_clustal(lines: Lines, name: str) -> list[Alignment]:
    from Bio import AlignIO

    # Biopython insists on the blanks of conservation lines and margins, which editors and mail change.
    kept = [(at, line) for at, line in lines if not (_CONSERVATION.fullmatch(line) or line.startswith("#"))]
    if not kept[1:] or CLUSTAL.match(kept[-1][1]):
        raise line_error(kept[-1][0], "the alignment has no sequences")
    margin, text = max(len(line.split()[0]) for _, line in kept), []
    filled = {number for number, _ in kept} | {number for number, line in lines if line.startswith("#")}
    starts: dict[str, list[int]] = defaultdict(list)
    for number, line in kept:
        label, *rest = line.split()
        starts[label].append(number)
        letters = "".join(rest[:-1] if rest and rest[-1].isdecimal() else rest)
        text.append("CLUSTAL\n\n" if CLUSTAL.match(line) else f"{label:{margin}} {letters}\n")
        text.append("" if number + 1 in filled else "\n")
    try:
        parsed = list(AlignIO.parse(io.StringIO("".join(text).lstrip()), "clustal"))  # type: ignore[no-untyped-call]
    except (ValueError, AssertionError, IndexError) as error:
        cause = " ".join(str(error).split()) if isinstance(error, ValueError) else "its rows differ in length"
        raise InputError(f"the Clustal alignment is cut short or damaged ({cause[:200]})") from None
    alignments = []
    for records in parsed:
        numbers = {label: iter(own) for label, own in starts.items()}
        named = [(record.id, [(next(numbers[record.id]), str(record.seq))]) for record in records]
        alignments.append(Alignment(*distinct_rows(named), name=name))
    return alignments

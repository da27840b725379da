"""Cutting from mmCIF text what no nucleotide depends on, which is two thirds of a typical entry.

Each cut is made only where the layout proves it harmless. Any other text goes to the parser as it is.
"""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from motifgraph.structure.reading.atoms import lookup

_NEEDED = re.compile(
    rb"_(?:(?:atom_site|entity|cell|symmetry|exptl|pdbx_struct_assembly_gen|pdbx_struct_oper_list)\.|(?<=data_))",
    re.IGNORECASE,
)
_ATOM_SITE_HEAD = re.compile(rb"#.*\nloop_ *\n((?:_atom_site\.\S+ *\n)+)(.*\n)")
_NOT_NUCLEOTIDES = b"ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL HOH "
#: Each name with the space after it, as one integer.
_NOT_NUCLEOTIDE_CELLS = np.sort(np.frombuffer(_NOT_NUCLEOTIDES, np.uint32))


def slim_mmcif(text: bytes) -> bytes:
    """The text without unneeded categories, amino acids and water."""
    bounds = [0, *_category_breaks(text)]
    if text.endswith((b"\n#\n", b"\n# \n")):
        bounds.append(text.rindex(b"#"))
    # The parser always gets the last section, so that it notices a file that is cut short.
    kept = [
        _without_other_residues(text, start, stop)
        for start, stop in itertools.pairwise(bounds)
        if _NEEDED.search(text, start, text.rfind(b"_", start, stop) + 30)
    ]
    return b"".join([*kept, text[bounds[-1] :]])


def _line_starts(text: bytes, mark: bytes) -> Iterator[int]:
    """Where lines start with a character. A search for one byte is many times faster than for two."""
    place = 0
    while (place := text.find(mark, place + 1)) > 0:
        if text[place - 1] == ord("\n"):
            yield place


def _category_breaks(text: bytes) -> list[int]:
    """The comment lines that lie outside text fields and are followed by a loop or a tag."""
    comments = [
        place
        for place in _line_starts(text, b"#")
        if text.startswith((b"_", b"loop_"), text.find(b"\n", place) + 1)
    ]
    in_text_field = np.searchsorted(list(_line_starts(text, b";")), comments) % 2
    return [
        place
        for place, inside in zip(comments, in_text_field.tolist())
        if not inside and not _awaits_more(text[text.rfind(b"\n", 0, place - 1) + 1 : place].split())
    ]


def _awaits_more(line: list[bytes]) -> bool:
    """Whether the line before a comment may be part of the head of a loop."""
    return not line or line[-1].lower().startswith((b"_", b"loop_")) or b"#" in b"".join(line)


def _without_other_residues(text: bytes, start: int, stop: int) -> bytes:
    """A section; if it is a table of atoms in aligned columns, without its amino acids and water."""
    head = _ATOM_SITE_HEAD.match(text, start, stop)
    if not head:
        return text[start:stop]
    tags, cells, width = head[1].split(), list(re.finditer(rb"\S+", head[2])), len(head[2])
    count, remainder = divmod(stop - head.start(2), width)
    if remainder or len(cells) != len(tags) or b"_atom_site.label_comp_id" not in tags[1:-2]:
        return text[start:stop]
    rows = np.frombuffer(text, np.uint8, count * width, head.start(2)).reshape(count, width)
    column = cells[tags.index(b"_atom_site.label_comp_id")].start()
    record = rows[:, :4].view("S4")
    whole_rows = ((record == b"ATOM") | (record == b"HETA")).all() and (rows[:, -1] == ord("\n")).all()
    if not whole_rows or (rows[:, column - 1] != ord(" ")).any():
        return text[start:stop]
    other = lookup(rows[:, column : column + 4].view(np.uint32).ravel(), _NOT_NUCLEOTIDE_CELLS)[1]
    return text[start:stop] if other.all() else text[start : head.start(2)] + rows[~other].tobytes()

import gemmi
import pytest

from motifgraph.errors import InputError
from motifgraph.structure.reading.slimming import slim_mmcif
from tests.structure.structure_files import atom_lines, cif_text, put, read

RNA = list(atom_lines())
OTHERS = [put(line, 12, f" CA  {name} B") for line, name in zip(RNA[::50], ["ALA", "HOH", "MSE"])]
UNNEEDED = "loop_\n_citation.id\n_citation.title\n1 first\n2 second\n# \n"
CLEAN = cif_text([*RNA, *OTHERS], before=UNNEEDED, after=UNNEEDED.replace("citation", "other"))


def atoms(text):
    """What gemmi reads from the text, but for the residues that may be cut."""
    return [
        (block.name, list(row))
        for block in gemmi.cif.read_string(text)
        for row in block.find("_atom_site.", ["label_comp_id", "label_atom_id", "Cartn_x", "auth_asym_id"])
        if row[0] not in ("ALA", "HOH")
    ]


def test_other_categories_amino_acids_and_water_are_cut():
    slim = slim_mmcif(CLEAN.encode())
    assert not any(word in slim for word in (b"_citation", b"_other", b"ALA", b"HOH"))
    assert b"MSE" in slim


LAYOUTS = {
    "clean": CLEAN,
    "atoms quoted in a text field": CLEAN.replace(
        "_entry.id test\n", "_entry.id\n;text\n# \nloop_\n_atom_site.id\n1\n# \n_more.text 1\n;\n"
    ),
    "comment among the tags": CLEAN.replace("_atom_site.Cartn_x", "# note\n_atom_site.Cartn_x"),
    "comment after loop_": CLEAN.replace("loop_\n_atom", "loop_\n# note\n_atom"),
    "comment among the rows": CLEAN.replace("\nATOM", "\n# note\nATOM", 3),
    "no comments": CLEAN.replace("# \n", ""),
    "no comment before the atoms": CLEAN.replace("second\n# \n", "second\n"),
    "upper case": CLEAN.replace("_atom_site.", "_ATOM_SITE."),
    "indented": CLEAN.replace("_atom_site.", "  _atom_site."),
    "unaligned": "".join(" ".join(line.split()) + "\n" for line in CLEAN.splitlines()),
    "wrapped rows": CLEAN.replace(" ? ", "\n? "),
    "two blocks": CLEAN + CLEAN.replace("data_test", "data_second"),
    "block after a category": CLEAN.removesuffix("# \n") + CLEAN.replace("data_test", "data_second"),
    "comments first": "# a program\n#\n" + CLEAN,
    "no final line feed": CLEAN.rstrip(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_layout_loses_an_atom(layout):
    text = LAYOUTS[layout].encode()
    assert len(atoms(text)) > len(RNA)
    assert atoms(slim_mmcif(text)) == atoms(text)


def test_a_cut_after_the_atoms_is_reported_with_its_true_line(tmp_path):
    text = CLEAN[: CLEAN.rindex(" second")]
    line = text[: text.rindex("loop_")].count("\n") + 1
    with pytest.raises(InputError, match=f"cut short or malformed: line {line}:"):
        read(tmp_path, text)

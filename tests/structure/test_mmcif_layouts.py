"""mmCIF as programs other than the wwPDB's write it."""

import pytest

from motifgraph.errors import InputError
from tests.structure.structure_files import atom_lines, cif_text, put, read, summary

WHOLE = cif_text(atom_lines())
ATOMS = WHOLE[WHOLE.index("loop_") :]
SIFTS_TAGS = "entity_id asym_id seq_id_ordinal seq_id observed unp_res unp_num unp_acc"
#: It refers to a residue that the file does not have, as it does once a protein is cut away.
SIFTS = "loop_\n" + "".join(f"_pdbx_sifts_xref_db.{tag}\n" for tag in SIFTS_TAGS.split())
SIFTS += "1 A 1 500 y S 438 Q08831\n"
ENTITY = "loop_\n_entity.id\n_entity.type\n1 polymer\n"
LAYOUTS = {
    "no data_ line": ATOMS,
    "comments and no data_ line": "# cut from 1Q9A\n\n#\n" + ATOMS,
    "items and no data_ line": "_entry.id test\n" + ATOMS,
    "a stale category at the end": cif_text(atom_lines(), before=ENTITY, after=SIFTS),
    "a stale category and no # lines": cif_text(atom_lines(), before=ENTITY + SIFTS).replace("# \n", "\n"),
}


@pytest.mark.parametrize("case", LAYOUTS)
def test_the_layout_changes_nothing(tmp_path, case):
    assert summary(read(tmp_path, LAYOUTS[case])) == summary(read(tmp_path, WHOLE))


@pytest.mark.parametrize("case", LAYOUTS)
def test_each_layout_is_refused_when_it_is_cut_short(tmp_path, case):
    text = LAYOUTS[case]
    last_atom = text.rindex("\nATOM")
    for end in last_atom + 1, last_atom + 40:
        with pytest.raises(InputError, match="cut short"):
            read(tmp_path, text[:end])


def test_lines_keep_their_numbers_without_a_data_line(tmp_path):
    with pytest.raises(InputError, match="line 2:"):
        read(tmp_path, "_entry.id test\n_entry.title 'unclosed\n" + ATOMS)


def ending_in(kept, *more):
    """mmCIF that stops at its last atom, as gemmi's does, with only these atoms of the last nucleotide."""
    lines = atom_lines()
    last = lines[-1][22:26]
    lines = [line for line in lines if line[22:26] != last or line[12:16].strip() in kept.split()]
    return cif_text([*lines, *more]).rstrip("# \n") + "\n"


@pytest.mark.parametrize(
    "text",
    [
        ending_in("P OP1 OP2"),
        ending_in("P OP1 OP2 O5'"),
        ending_in("P OP1 OP2 O5' C5'", put(atom_lines()[-1], 12, " O   HOH A 900")),
        ending_in("P OP1 OP2 O5' C5'", put(atom_lines()[-1], 12, " CA  ALA B   1")),
    ],
    ids=["phosphate", "phosphate and O5'", "then water", "then protein"],
)
def test_a_chain_may_fade_out_where_the_file_ends(tmp_path, text):
    assert summary(read(tmp_path, text)) == summary(read(tmp_path, text + "#\n"))


def test_the_line_that_is_advised_closes_the_file(tmp_path):
    text = ending_in("P OP1 OP2 O5' C5'")
    with pytest.raises(InputError, match=r"add the line #\)"):
        read(tmp_path, text)
    assert summary(read(tmp_path, text + "#\n"))[0] == summary(read(tmp_path, WHOLE))[0]

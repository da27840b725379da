"""Files whose coordinates are easy to misread, each with its right secondary structure."""

import pytest

import motifgraph as mg

DUPLEX = "(" * 14 + "&" + ")" * 14
HAIRPIN = ".(((((((...((((.((((.....))..))..))).).)))))))"
#: The structure of every model, and words of the note.
CASES = {
    "faults/periodic_strand_jump.pdb": ([DUPLEX] * 2, "periodic box"),
    "faults/periodic_wrapped_atoms.pdb": ([DUPLEX], "periodic box"),
    "faults/255d.pdb1": (["(((((..(((((&)))))..)))))"], "copies of one assembly"),
    "faults/reference.pdb": ([HAIRPIN], ""),
    "faults/overlap_same_chain.pdb": ([HAIRPIN], "on which they lie"),
    "faults/repeated_number_real.pdb": (["." * 7], "insertion code"),
    "faults/repeated_number_hairpin.pdb": ([HAIRPIN], "insertion code"),
    "faults/pna_rna_duplex.pdb": ([DUPLEX], ""),
    "faults/one_bead_model.pdb": (["." * 30], "without a base"),
    "alignment/queries/1ffk_0_kt7.cif": (["(...((&))......)"], ""),
}


@pytest.mark.parametrize("name", CASES)
def test_each_file_gives_its_structure_and_note(reference, name):
    structures, (expected, words) = mg.Structures(reference / name, models="all"), CASES[name]
    assert [graph.to_dot_bracket()[1] for graph in structures] == expected
    messages = " ".join(note.message for notes in structures.notes.values() for note in notes)
    assert words in messages if words else not messages


def test_a_stale_cross_reference_is_no_sign_of_a_cut(reference):
    assert mg.annotate(reference / "faults" / "sifts_no_hash_lines.cif").sequence == "UAAUCUUUGACAGAUU"

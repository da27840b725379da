import bz2
import codecs
import gzip
import io
import random
import subprocess
import sys

import gemmi
import pytest

from motifgraph.errors import InputError
from motifgraph.structure.annotation.annotator import annotate_model
from motifgraph.structure.reading.file_models import read_models
from motifgraph.structure.reading.gemmi_models import read_pdb_id
from tests.structure.structure_files import (
    atom_lines,
    cif_text,
    edges,
    example,
    moved,
    name_of,
    noted,
    number_of,
    pdb_text,
    put,
    read,
    summary,
    write,
)

LINES = list(atom_lines())
FIRST = number_of(LINES[0])
SEQUENCE = "UGCUCCUAGUACGAGAGGACCGGAGUG"
FAR = moved(LINES, shift=(150, 0, 0))
FORMATS = pytest.mark.parametrize("text", [pdb_text, cif_text])
CHARMM = {"A": "ADE", "C": "CYT", "G": "GUA", "U": "URA"}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return summary(read(tmp_path_factory.mktemp("clean"), pdb_text(LINES)))


def residue(index):
    return [line for line in LINES if number_of(line) == FIRST + index]


def with_residue(index, lines):
    before = [line for line in LINES if number_of(line) < FIRST + index]
    return [*before, *lines, *LINES[len(before) + len(residue(index)) :]]


def renumbered(lines, step):
    return [put(line, 22, f"{number_of(line) + step:4}") for line in lines]


def test_a_clean_file_is_one_strand_without_notes(tmp_path):
    model = read(tmp_path, pdb_text(LINES))
    assert model.graph.sequence == SEQUENCE
    assert model.graph.linked.tolist() == [True] * 26 + [False]
    assert str(model.graph.units[0]) == f"test|1|A|U|{FIRST}"
    assert model.notes == []


SAME = {
    "byte-order mark": codecs.BOM_UTF8 + pdb_text(LINES).encode(),
    "byte-order mark in mmCIF": codecs.BOM_UTF8 + cif_text(LINES).encode(),
    "CRLF": pdb_text(LINES).replace("\n", "\r\n"),
    "CR in mmCIF": cif_text(LINES).replace("\n", "\r"),
    "Latin-1 remark": "REMARK 2.1 \xc5\n" + pdb_text(LINES),
    "gzip": gzip.compress(pdb_text(LINES).encode()),
    "bzip2": bz2.compress(cif_text(LINES).encode()),
    "no END": "\n".join(LINES),
    "only coordinates": pdb_text(line[:54] for line in LINES),
    "wrong elements": pdb_text(put(line, 76, " H") for line in LINES),
    "starred names": pdb_text(line.replace("'", "*").replace("OP1", "O1P") for line in LINES),
    "CHARMM names": pdb_text(put(line, 17, CHARMM[line[19]]) for line in LINES),
    "Amber names": pdb_text(put(line, 18, "R") for line in LINES),
    "blank chain": pdb_text(put(line, 21, " ") for line in LINES),
    "negative numbers": pdb_text(renumbered(LINES, -FIRST - 9)),
    "insertion codes": pdb_text(
        put(line, 22, "{:4}{}".format((number_of(line) - FIRST) // 3, " AB"[(number_of(line) - FIRST) % 3]))
        for line in LINES
    ),
    "overflowed serials": pdb_text(put(line, 6, "*****") for line in LINES),
    **{
        f"mmCIF without {tag}": cif_text(LINES, without=[tag])
        for tag in ("id", "type_symbol", "label_alt_id", "label_asym_id", "occupancy", "auth_asym_id")
    },
}


@pytest.mark.parametrize("case", SAME)
def test_the_way_a_file_is_saved_changes_nothing(tmp_path, clean, case):
    assert summary(read(tmp_path, SAME[case])) == clean


BAD = {
    "empty": ("", "empty"),
    "web page": ("<html>\n<body>Not found</body>\n</html>\n", "no ATOM"),
    "UTF-16": (pdb_text(LINES).encode("utf-16"), "UTF-16"),
    "cut gzip": (gzip.compress(pdb_text(LINES).encode())[:-2000], "cut short"),
    "cut line": (pdb_text(LINES)[: 81 * 300 + 40], "line 301 is cut short"),
    "cut residue": ("\n".join(LINES[:-3]), "stops inside G"),
    "cut model": ("\n".join(["MODEL        1", *LINES]), "cut short"),
    "cut mmCIF": (cif_text(LINES)[:-50], "cut short"),
    "stars": (pdb_text([*LINES[:5], put(LINES[5], 30, "*" * 8), *LINES[6:]]), "line 6"),
    "not a number in mmCIF": (cif_text([put(LINES[0], 30, "       ?"), *LINES[1:]]), "not a usable number"),
    "protein": (pdb_text(put(line, 12, " CA  ALA") for line in LINES[::30]), "no nucleotides"),
    "repeated atom": (pdb_text([LINES[0], *LINES]), "two atoms named"),
    "nanometres": (pdb_text(moved(LINES, [[0.1, 0, 0], [0, 0.1, 0], [0, 0, 0.1]])), "angstroms"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, case):
    content, cause = BAD[case]
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "content",
    [
        pdb_text([*LINES, "TER", *FAR]),
        pdb_text([*(put(line, 72, "RNAA") for line in LINES), *(put(line, 72, "RNAB") for line in FAR)]),
        pdb_text([*LINES, *FAR]),
        pdb_text([*LINES, *renumbered(FAR, -4)]),
        pdb_text([*LINES, *renumbered(FAR, 4)]),
        cif_text([*LINES, *(put(line, 72, "B") for line in FAR)]),
        cif_text([*LINES, *FAR]),
    ],
    ids=["TER", "segment", "nothing", "lower numbers", "higher numbers", "subchain", "nothing in mmCIF"],
)
def test_strands_that_share_a_chain_and_numbers_stay_apart(tmp_path, clean, content):
    model = read(tmp_path, content)
    sequence, linked, found = clean
    assert summary(model) == (sequence * 2, linked * 2, found | {(i + 27, n, j + 27) for i, n, j in found})
    assert [unit.chain for unit in model.graph.units] == ["A"] * 27 + ["A-2"] * 27
    assert noted(model, "new chain id") == model.graph.units[27:]


@pytest.mark.parametrize(
    ("lines", "numbers"),
    [
        ([*LINES, "END", *FAR], [1, 2]),
        (["MODEL        1", *LINES, "ENDMDL", "MODEL        1", *FAR, "ENDMDL"], [1, 2]),
        (["MODEL        3", *LINES, "ENDMDL", "MODEL        7", *FAR, "ENDMDL"], [3, 7]),
    ],
)
def test_the_first_model_is_the_default_and_all_can_be_read(tmp_path, clean, lines, numbers):
    assert "several models" in read(tmp_path, pdb_text(lines)).notes[0].message
    models = list(read_models(write(tmp_path, pdb_text(lines)), "test", "all"))
    assert [model.graph.units[0].model for model in models] == numbers
    assert [summary(model) for model in models] == [clean, clean]


@FORMATS
@pytest.mark.parametrize(("occupancies", "chosen"), [((0.3, 0.7), "B"), ((0.7, 0.3), "A"), ((0.5, 0.5), "A")])
def test_the_most_occupied_conformer_is_used(tmp_path, clean, text, occupancies, chosen):
    conformers = [
        put(put(line, 16, alt), 54, f"{occupancy:6.2f}")
        for alt, occupancy in zip("AB", occupancies)
        for line in moved(residue(4), shift=(0 if alt == chosen else 9, 0, 0))
    ]
    model = read(tmp_path, text(with_residue(4, conformers)))
    assert summary(model) == clean
    assert [unit.alt for unit in noted(model, "alternate conformers")] == [chosen]


@pytest.mark.parametrize(("first", "second", "kept"), [(0.4, 0.6, "B"), (0.6, 0.4, "A"), (1, 1, "A")])
def test_of_two_states_of_a_strand_the_more_occupied_is_used(tmp_path, clean, first, second, kept):
    states = [
        put(put(line, 21, chain), 54, f"{occupancy:6.2f}")
        for chain, occupancy in (("A", first), ("B", second))
        for line in moved(LINES, shift=(0 if chain == kept else 0.7, 0, 0))
    ]
    model = read(tmp_path, pdb_text(states))
    assert summary(model) == clean
    assert {unit.chain for unit in model.graph.units} == {kept}
    assert len(noted(model, "alternative state")) == 27


def test_a_gap_breaks_the_strand_but_a_jump_in_numbers_does_not(tmp_path, clean):
    assert (~read(tmp_path, pdb_text(with_residue(9, []))).graph.linked).nonzero()[0].tolist() == [8, 25]
    jumping = [put(line, 22, f"{(number_of(line) - FIRST) * 10:4}") for line in LINES]
    assert summary(read(tmp_path, pdb_text(jumping))) == clean


@FORMATS
def test_unknown_names_are_read_by_their_atoms(tmp_path, clean, text):
    model = read(tmp_path, text([put(line, 17, "XYZ") for line in LINES]))
    assert summary(model) == clean
    assert len(noted(model, "told from their atoms")) == 27


def test_atoms_overrule_a_wrong_name(tmp_path, clean):
    model = read(tmp_path, pdb_text(with_residue(1, [put(line, 17, "  A") for line in residue(1)])))
    assert summary(model) == clean
    assert noted(model, "told from their atoms") == model.graph.units[1:2]


def test_inosine_pairs_as_guanosine(tmp_path):
    inosine = [put(line, 17, "  I") for line in residue(21) if name_of(line) != "N2"]
    graph = annotate_model(read(tmp_path, pdb_text(with_residue(21, inosine))))
    assert (graph.sequence, graph.units[21].residue) == (SEQUENCE, "I")
    assert (5, "cWW", 21) in edges(graph)


def test_dna_pairs_without_hydroxyls(tmp_path):
    dna = [put(line, 18, "D" + line[19].replace("U", "T")) for line in LINES if name_of(line) != "O2'"]
    graph = annotate_model(read(tmp_path, pdb_text(dna)))
    assert graph.sequence == SEQUENCE.replace("U", "T")
    assert {(2, "cWW", 24), (3, "cWW", 23), (4, "cWW", 22)} <= edges(graph)


def test_a_residue_without_a_base_stays_in_its_strand(tmp_path):
    backbone = [line for line in LINES if "'" in name_of(line) or "P" in name_of(line)]
    model = read(tmp_path, pdb_text(backbone))
    assert summary(model) == (SEQUENCE, [True] * 26 + [False], set())
    assert len(noted(model, "without a base")) == 27


def test_a_base_that_lacks_an_atom_is_noted_and_still_pairs(tmp_path):
    model = read(
        tmp_path, pdb_text(with_residue(21, [line for line in residue(21) if name_of(line) != "C8"]))
    )
    assert noted(model, "lack some base atoms") == model.graph.units[21:22]
    assert (5, "cWW", 21) in summary(model)[2]


def test_a_free_nucleotide_is_left_out_and_noted(tmp_path, clean):
    ligand = [put(put(line, 0, "HETATM"), 17, "GMP A 900") for line in moved(residue(1), shift=(60, 0, 0))]
    model = read(tmp_path, pdb_text([*LINES, "TER", *ligand]))
    assert summary(model) == clean
    assert [unit.residue for unit in noted(model, "ligands")] == ["GMP"]


def test_stacked_ligands_with_other_atom_names_are_no_strand(tmp_path):
    def ligand(number):
        records = [line for line in residue(number) if name_of(line) not in ("P", "OP1", "OP2")]
        return [
            put(put(line, 0, "HETATM"), 12, f"{line[12:16]} LIG A{900 + number:4}".replace("'", "X"))
            for line in moved(records, shift=(60, 0, 0))
        ]

    model = read(tmp_path, pdb_text([*LINES, "TER", *ligand(3), *ligand(4)]))
    assert summary(model) == summary(read(tmp_path, pdb_text(LINES)))
    assert [unit.number for unit in noted(model, "ligands")] == [903, 904]


@pytest.mark.parametrize(
    ("head", "found"),
    [("data_1abc\n", "1ABC"), ("HEADER".ljust(62) + "1ABC\n", "1ABC"), ("data_model_1\n", None), ("", None)],
)
def test_the_pdb_id_comes_from_the_head_of_the_file(tmp_path, head, found):
    assert read_pdb_id(write(tmp_path, head)) == found


def test_structures_in_memory_read_like_files(tmp_path, clean):
    from Bio.PDB import PDBParser

    lesser = [put(put(line, 16, "A"), 54, "  0.30") for line in moved(residue(4), shift=(9, 0, 0))]
    greater = [put(put(line, 16, "B"), 54, "  0.70") for line in residue(4)]
    text = pdb_text(with_residue(4, lesser + greater))
    for structure in gemmi.read_pdb_string(text), PDBParser(QUIET=True).get_structure("x", io.StringIO(text)):
        (model,) = read_models(structure, "test")
        assert summary(model) == clean
        assert model.graph == read(tmp_path, text).graph


def test_objects_that_hold_no_structure_are_refused():
    with pytest.raises(InputError, match="no models"):
        list(read_models(gemmi.Structure(), "test"))
    with pytest.raises(TypeError, match="not Model"):
        list(read_models(example("1q9a")[0], "test"))


def test_annotating_imports_nothing_heavy():
    code = "import sys, motifgraph.inputs.structures; print({'Bio', 'numba', 'networkx'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def damaged(content, chance):
    lines = content.splitlines(keepends=True)
    for _ in range(chance.choice([1, 2, 10])):
        row = chance.choice([chance.randrange(len(lines)), chance.randrange(45)]) % len(lines)
        line, column = lines[row], chance.randrange(80)
        junk = chance.choice(
            [chance.randbytes(2), b"'", b"-", b"9", b"?", b".", b" ", b"1e99", b"\xe9", b"A"]
        )
        record = chance.choice([b"END\n", b"TER\n", b"MODEL 2\n", b";\n", b"loop_\n", b"# \n", b"data_x\n"])
        lines[row : row + 1] = chance.choice(
            [
                [line[:column] + junk + line[column + len(junk) :]],
                [line[:column] + junk + line[column + len(junk) :]],
                [line[:column]],
                [record, line],
                [line, *lines[chance.randrange(len(lines)) :][:60]],
                [],
            ]
        )
    return b"".join(lines)


@FORMATS
def test_damage_gives_a_result_or_an_input_error(tmp_path, text):
    chance, outcomes = random.Random(1), set()
    content = text(LINES[:150]).encode()
    for _ in range(400):
        try:
            for model in read_models(write(tmp_path, damaged(content, chance)), "test", "all"):
                outcomes.add(len(annotate_model(model)) > 0)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}

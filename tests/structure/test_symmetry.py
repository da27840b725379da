import gemmi
import numpy as np
import pytest

from motifgraph.structure.annotation.annotator import annotate_model
from motifgraph.structure.reading.file_models import read_models
from tests.structure.structure_files import (
    atom_lines,
    cif_text,
    edges,
    moved,
    noted,
    number_of,
    pdb_text,
    put,
    read,
    summary,
)

# The two halves of a hairpin as chains A and B. B is deposited where only the operator brings it back.
MIDDLE = number_of(atom_lines()[0]) + 14
A = [line for line in atom_lines() if number_of(line) < MIDDLE]
B = [put(line, 21, "B") for line in atom_lines() if number_of(line) >= MIDDLE]
TURN, SHIFT = np.diag([-1.0, -1, 1]), np.array([400.0, 0, 0])
APART = A + moved(B, TURN, SHIFT)
MOTIONS = {
    "1": (np.eye(3), np.zeros(3), "1_555"),
    "2": (TURN, SHIFT, "2_655"),
    "3": (np.eye(3), np.array([0, 0, 200]), "1_556"),
    "4": (np.eye(3), np.array([0.5, 0, 0]), "?"),
    "5": (TURN, np.zeros(3), "?"),
    "6": (np.eye(3), SHIFT, "?"),
    "7": (TURN, SHIFT + 0.3, "?"),
}


def with_assembly(*instructions):
    tags = [f"matrix[{r}][{c}]" if c < 4 else f"vector[{r}]" for r in (1, 2, 3) for c in (1, 2, 3, 4)]
    lines = ["loop_", *(f"_pdbx_struct_oper_list.{tag}" for tag in ("id", "name", *tags))]
    for key, (turn, shift, name) in MOTIONS.items():
        lines.append(" ".join([key, name, *map(str, np.column_stack([turn, shift]).ravel())]))
    lines += ["# ", "loop_"]
    lines += [
        f"_pdbx_struct_assembly_gen.{tag}" for tag in ("assembly_id", "oper_expression", "asym_id_list")
    ]
    return cif_text(APART, after="\n".join([*lines, *instructions, "# ", ""]))


def copies(graph):
    return {(unit.chain, unit.symmetry) for unit in graph.units if unit.symmetry}


def test_a_copy_that_pairs_is_added_with_all_its_interactions(tmp_path):
    model = read(tmp_path, with_assembly("1 1 A", "1 2,3 B"))
    graph = annotate_model(model)
    assert str(graph.units[27]) == f"test|1|B|G|{MIDDLE}||||2_655"
    assert noted(model, "added as symmetry copies") == graph.units[27:]
    assert edges(graph.subgraph([*range(14), *range(27, 40)])) == summary(read(tmp_path, pdb_text(A + B)))[2]
    assert annotate_model(model) == graph
    assert len(model.notes) == 1


@pytest.mark.parametrize(
    ("instructions", "added"),
    [
        (["1 (1-3) A,B"], {("A", "2_655"), ("B", "2_655")}),
        (["1 1,3 A,B"], set()),
        (["1 1 A,B", "XAU 2 A,B"], set()),
        (["1 1 A", "1 (6)(5) B"], {("B", "ASM_6-5")}),
        (["1 1 A", "1 (5)(6) B"], set()),
        (["1 3 A", "1 (3)(2) B"], {("B", "ASM_1_2")}),
        (["1 1 A", "1 2 B", "2 1 A", "2 7 B"], {("B", "2_655")}),
    ],
    ids=["range", "far", "unnumbered", "product", "product reversed", "other frame", "rival copies"],
)
def test_which_copies_are_added(tmp_path, instructions, added):
    assert copies(annotate_model(read(tmp_path, with_assembly(*instructions)))) == added


def test_a_copy_on_top_of_the_deposited_chain_is_left_out(tmp_path):
    model = read(tmp_path, with_assembly("1 1,4 A"))
    assert copies(annotate_model(model)) == set()
    assert len(noted(model, "lie on another chain")) == 14


@pytest.mark.parametrize("expression", ["99", "1-999999999", "(1-7)" * 9, "()", "5-2"])
def test_a_damaged_assembly_gives_a_note(tmp_path, expression):
    model = read(tmp_path, with_assembly(f"1 {expression} A,B"))
    assert noted(model, "assembly is damaged") == ()
    assert len(annotate_model(model)) == 27


def test_pdb_remarks_and_gemmi_structures_give_copies_too(tmp_path):
    remarks = ["REMARK 350 BIOMOLECULE: 1", "REMARK 350 APPLY THE FOLLOWING TO CHAINS: A, B"]
    for key in "12":
        for row, (turn, shift) in enumerate(zip(*MOTIONS[key][:2]), 1):
            remarks.append(
                "REMARK 350   BIOMT{}{:>4}{:10.6f}{:10.6f}{:10.6f}{:15.5f}".format(row, key, *turn, shift)
            )
    text = pdb_text(remarks + APART)
    for model in read(tmp_path, text), next(read_models(gemmi.read_pdb_string(text), "test")):
        assert copies(annotate_model(model)) == {("A", "ASM_2"), ("B", "ASM_2")}

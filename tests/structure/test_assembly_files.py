"""Models that are the copies of an assembly, and models that are not."""

import gzip

import numpy as np
import pytest

from motifgraph.errors import InputError
from motifgraph.structure.annotation.annotator import annotate_model
from motifgraph.structure.reading.file_models import read_models
from tests.structure.structure_files import atom_lines, moved, pdb_text, put, read, summary

A, B = ([line for line in atom_lines("1dqf") if line[21] == chain] for chain in "AB")
TURN, SHIFT = np.diag([-1.0, -1, 1]), (200, 0, 0)
#: Strand B lies where only a half turn brings it back, so the pairs are all between this and its copy.
HALF = [*A, *moved(B, TURN, SHIFT)]
OTHER_HALF = moved(HALF, TURN, SHIFT)
HAIRPIN = list(atom_lines())
X_RAY, NMR = "EXPDTA    X-RAY DIFFRACTION", "EXPDTA    SOLUTION NMR"


def read_all(folder, name, models, header=(), which="all"):
    records = [[f"MODEL     {number:4}", *lines, "ENDMDL"] for number, lines in enumerate(models, 1)]
    content = pdb_text([*header, *(line for model in records for line in model)]).encode()
    (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return list(read_models(folder / name, "test", which))


@pytest.mark.parametrize("which", ["first", "all"])
@pytest.mark.parametrize("name", ["x.pdb1", "X.PDB2.gz", "renamed.pdb"])
def test_copies_pair_as_they_do_in_one_model(tmp_path, name, which):
    (model,) = read_all(tmp_path, name, [HALF, OTHER_HALF], which=which)
    assert [note.message for note in model.notes] == [
        "its models are the copies of one assembly, and are read together"
    ]
    renamed = [put(line, 21, {"A": "C", "B": "D"}[line[21]]) for line in OTHER_HALF]
    assert summary(model) == summary(read(tmp_path, pdb_text(HALF + renamed)))
    graph = annotate_model(model)
    assert graph.canonical.sum() == 18
    assert {(unit.model, unit.symmetry) for unit in graph.units} == {(1, ""), (1, "ASM_2")}


@pytest.mark.parametrize("second_id", "AB")
def test_models_may_hold_different_chains_or_no_rna(tmp_path, second_id):
    protein = [put(line, 12, " CA  ALA") for line in moved(A[::30], shift=SHIFT)]
    (model,) = read_all(tmp_path, "x.pdb1", [protein, A, [put(line, 21, second_id) for line in B]])
    assert summary(model) == summary(read(tmp_path, pdb_text(A + B)))


@pytest.mark.parametrize(
    ("name", "header", "count"),
    [("x.pdb1", [], 1), ("x.pdb", [X_RAY], 1), ("x.pdb", [], 2), ("pdb1xyz.ent", [], 2)],
)
def test_copies_that_do_not_pair_need_a_name_or_a_header(tmp_path, name, header, count):
    assert len(read_all(tmp_path, name, [HAIRPIN, moved(HAIRPIN, TURN, SHIFT)], header)) == count


@pytest.mark.parametrize("header", [[], [NMR], [X_RAY]])
@pytest.mark.parametrize("case", ["same", "nudged", "shaken", "shaken and far", "an atom fewer"])
def test_an_ensemble_stays_one_under_any_name(tmp_path, header, case):
    chance = np.random.default_rng(0)
    shaken = [moved([line], shift=chance.normal(0, 0.2, 3))[0] for line in HAIRPIN]
    second = {
        "same": HAIRPIN,
        "nudged": moved(HAIRPIN, shift=(1.5, 0, 0)),
        "shaken": shaken,
        "shaken and far": moved(shaken, TURN, SHIFT),
        "an atom fewer": shaken[1:],
    }[case]
    models = read_all(tmp_path, "x.pdb1", [HAIRPIN, second, HAIRPIN], header)
    assert [model.graph.units[0].model for model in models] == [1, 2, 3]


def test_a_damaged_second_model_spoils_an_assembly_but_not_a_first_frame(tmp_path):
    models = [HALF, [OTHER_HALF[0][:40]]]
    assert len(read_all(tmp_path, "x.pdb", models, which="first")) == 1
    for name, which in ("x.pdb", "all"), ("x.pdb1", "first"):
        with pytest.raises(InputError, match="cut short"):
            read_all(tmp_path, name, models, which=which)

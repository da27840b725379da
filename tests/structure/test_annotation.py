import random

import gemmi
import numpy as np
import pytest

from motifgraph.graph import labels
from motifgraph.structure.annotation.annotator import annotate_model
from motifgraph.structure.reading.file_models import read_models
from tests.structure.structure_files import (
    atom_lines,
    cif_text,
    example,
    moved,
    name_of,
    number_of,
    pdb_text,
    put,
    read,
    summary,
)


def numbered(entry):
    graph = annotate_model(next(read_models(example(entry), entry)))
    return {(edge.unit1.number, edge.interaction, edge.unit2.number) for edge in graph.interactions()}


def test_the_sarcin_ricin_loop_has_its_known_interactions():
    pairs = {(2655, "cSH", 2656), (2656, "tWH", 2665)}
    pairs |= {(2657, "tHS", 2664), (2658, "cWW", 2663), (2659, "tSH", 2662)}
    others = {(2660, "s35", 2661), (2657, "s55", 2665), (2655, "4BPh", 2665)}
    assert pairs | others <= numbered("1q9a")
    assert {(9, "tHH", 21), (10, "cSH", 11), (11, "tWH", 20), (12, "tHS", 19)} <= numbered("430d")


def test_the_modified_bases_of_a_trna_make_its_known_tertiary_pairs():
    known = {(8, "tWH", 14), (15, "tWW", 48), (19, "cWW", 56), (22, "tHW", 46), (54, "tWH", 58)}
    assert known | {(10, "cWW", 25), (30, "cWW", 40), (49, "cWW", 65)} <= numbered("1ehz")


def test_a_ribosome_has_every_family_and_one_call_for_each_couple():
    graph = annotate_model(next(read_models(example("1s72"), "1S72")))
    assert {labels.NAMES[label] for label in graph.label} >= {*labels.PAIRS} - {"cHH"}
    assert ((graph.score > 0) & (graph.score <= 1)).all()
    mutual = labels.IS_MUTUAL[graph.label]
    assert len(set(zip(graph.source[mutual], graph.target[mutual]))) == mutual.sum()
    assert np.bincount(np.append(graph.source[graph.canonical], graph.target[graph.canonical])).max() == 1


def shuffled_within_residues(lines):
    chance = random.Random(0)
    return sorted(lines, key=lambda line: (number_of(line), chance.random()))


def with_hydrogens(lines):
    hydrogens = [put(line, 12, f"H{name_of(line)[1:]:3}") for line in lines if name_of(line)[0] == "C"]
    return sorted([*lines, *moved(hydrogens, shift=(0.6, 0.6, 0.6))], key=number_of)


CHANGES = {
    # Quarter turns are exact in three decimals.
    "rigid motion": lambda lines: pdb_text(moved(lines, [[0, 0, 1], [-1, 0, 0], [0, -1, 0]], (300, -70, 11))),
    "mirror image": lambda lines: pdb_text(moved(lines, np.diag([1, 1, -1]))),
    "atom order": lambda lines: pdb_text(shuffled_within_residues(lines)),
    "reversed file": lambda lines: pdb_text(lines[::-1]),
    "chain name": lambda lines: pdb_text(put(line, 21, "z") for line in lines),
    "hydrogens": lambda lines: pdb_text(with_hydrogens(lines)),
    "mmCIF": cif_text,
}


@pytest.mark.parametrize("entry", ["1ehz", "1y26"])
@pytest.mark.parametrize("change", CHANGES)
def test_changes_that_must_not_matter(tmp_path, entry, change):
    lines = atom_lines(entry)
    assert summary(read(tmp_path, CHANGES[change](lines))) == summary(read(tmp_path, pdb_text(lines)))


@pytest.mark.parametrize("seed", range(3))
def test_any_rotation_gives_the_same_interactions(seed):
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    motion = gemmi.Transform(gemmi.Mat33((turn * np.linalg.det(turn)).tolist()), gemmi.Vec3(5, 60, -200))
    structure = example("2gdi")
    before = summary(next(read_models(structure, "2GDI")))
    structure[0].transform_pos_and_adp(motion)
    assert summary(next(read_models(structure, "2GDI"))) == before

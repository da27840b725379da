"""Molecules that a simulation's periodic box has split."""

import itertools

import gemmi
import numpy as np
import pytest

from motifgraph.comparison.occupancy import summarise_frames
from motifgraph.structure.geometry import periodic
from motifgraph.structure.geometry.neighbours import come_within
from motifgraph.structure.reading.file_models import read_models
from tests.structure.structure_files import (
    atom_lines,
    cif_text,
    moved,
    name_of,
    noted,
    pdb_text,
    position_of,
    put,
    read,
    summary,
    write,
)

#: A duplex of chains A and B, around the corner of any box.
DUPLEX = moved(atom_lines("1dqf"), shift=-np.mean([position_of(line) for line in atom_lines("1dqf")], axis=0))
CELLS = {
    "cube": (70, 70, 70, 90, 90, 90),
    "dodecahedron": (70, 70, 70, 60, 60, 90),
    "octahedron": (70, 70, 70, 109.47, 109.47, 109.47),
}
WRAPPED_TOGETHER = {"atoms": lambda line: line, "residues": lambda line: line[21:27]}


def cryst1(cell, space_group="P 1"):
    return "CRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} {}".format(*cell, space_group)


def wrapped(lines, cell, together="atoms"):
    unit, result = gemmi.UnitCell(*cell), []
    for _, (first, *rest) in itertools.groupby(lines, WRAPPED_TOGETHER[together]):
        image = np.floor(unit.fractionalize(gemmi.Position(*position_of(first))).tolist())
        result += moved([first, *rest], shift=unit.orthogonalize(gemmi.Fractional(*-image)).tolist())
    return result


def jumped(cell, image=(1, 0, -2)):
    shift = gemmi.UnitCell(*cell).orthogonalize(gemmi.Fractional(*image)).tolist()
    return [moved([line], shift=shift)[0] if line[21] == "B" else line for line in DUPLEX]


def assert_whole(model, lines, tmp_path):
    clean = read(tmp_path, pdb_text(lines))
    assert summary(model) == summary(clean)
    shifts = (model.graph.coordinates.atoms - clean.graph.coordinates.atoms).reshape(-1, 3)
    assert np.nanstd(shifts, axis=0).max() < 0.01
    assert noted(model, "moved across the periodic box")


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
@pytest.mark.parametrize("split", ["atoms", "residues", "strands"])
def test_a_split_duplex_is_made_whole(tmp_path, cell, split):
    lines = jumped(cell) if split == "strands" else wrapped(DUPLEX, cell, split)
    assert_whole(read(tmp_path, pdb_text([cryst1(cell), *lines])), DUPLEX, tmp_path)


def test_the_box_of_an_mmcif_file_or_an_object_counts(tmp_path):
    cell = CELLS["dodecahedron"]
    tags = ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"]
    header = "".join(f"_cell.{tag} {value}\n" for tag, value in zip(tags, cell)) + "# \n"
    assert_whole(read(tmp_path, cif_text(wrapped(DUPLEX, cell), before=header)), DUPLEX, tmp_path)
    (model,) = read_models(gemmi.read_pdb_string(pdb_text([cryst1(cell), *jumped(cell)])), "test")
    assert_whole(model, DUPLEX, tmp_path)


def test_beads_are_joined_across_the_box(tmp_path):
    beads, cell = [line for line in DUPLEX if name_of(line) == "C4'"], CELLS["cube"]
    assert_whole(read(tmp_path, pdb_text([cryst1(cell), *wrapped(beads, cell)])), beads, tmp_path)


@pytest.mark.parametrize("box_first", [True, False])
def test_each_frame_has_its_own_box(tmp_path, box_first):
    lines = []
    for number, side in enumerate([70, 66, 75], 1):
        cell = (side, side, side, 60, 60, 90)
        head = [cryst1(cell), f"MODEL     {number:4}"]
        lines += [*(head if box_first else head[::-1]), *jumped(cell, (number - 1, 0, 0)), "ENDMDL"]
    frames = list(summarise_frames(write(tmp_path, pdb_text(lines))))
    assert [(frame.canonical_pairs, round(frame.rmsd, 2)) for frame in frames] == [(9, 0)] * 3


def rmsds(tmp_path, frames, cell):
    lines = [cryst1(cell)]
    for number, frame in enumerate(frames, 1):
        lines += [f"MODEL     {number:4}", *frame, "ENDMDL"]
    return [round(frame.rmsd, 2) for frame in summarise_frames(write(tmp_path, pdb_text(lines)))]


def second_duplex(shift):
    return [put(line, 21, {"A": "C", "B": "D"}[line[21]]) for line in moved(DUPLEX, shift=shift)]


@pytest.mark.parametrize("shape", CELLS)
def test_molecules_that_touch_nothing_keep_their_images_from_frame_to_frame(tmp_path, shape):
    cell, whole = (120, 120, 120, *CELLS[shape][3:]), DUPLEX + second_duplex((45, 0, 0))
    drifted = [moved(whole, shift=(30 * step, 5 * step, 0)) for step in range(1, 5)]
    frames = [whole, *(wrapped(frame, cell, "residues") for frame in drifted)]
    assert rmsds(tmp_path, frames, cell) == [0] * 5


def test_molecules_that_touch_in_two_images_keep_one(tmp_path):
    atoms = np.array([position_of(line) for line in DUPLEX])
    step = next(x for x in np.arange(40, 0, -0.5) if come_within(atoms, atoms + np.array([x, 0, 0]), 3))
    cell = (2 * step, 90, 90, 90, 90, 90)
    # The closer side changes with each frame.
    frames = [DUPLEX + second_duplex((step + nudge, 0, 0)) for nudge in (-0.2, 0.2, -0.2)]
    assert rmsds(tmp_path, frames, cell) == pytest.approx([0, 0.2, 0], abs=0.02)


def test_molecules_that_turn_as_one_are_not_parted(tmp_path):
    whole = DUPLEX + second_duplex((45, 0, 0))
    assert rmsds(tmp_path, [whole, moved(whole, np.diag([-1.0, -1, 1]))], (120, 120, 120, 90, 90, 90)) == [
        0,
        0,
    ]


def test_strands_that_meet_across_the_box_pair(tmp_path):
    cell, lines = (120, 120, 120, 90, 90, 90), []
    for number, shift in enumerate([70, 120], 1):
        frame = [moved([line], shift=(shift, 0, 0))[0] if line[21] == "B" else line for line in DUPLEX]
        lines += [cryst1(cell), f"MODEL     {number:4}", *frame, "ENDMDL"]
    frames = summarise_frames(write(tmp_path, pdb_text(lines)))
    assert [frame.canonical_pairs for frame in frames] == [0, 9]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ([cryst1(CELLS["cube"], "P 21 3")], CELLS["cube"]),
        (["EXPDTA    X-RAY DIFFRACTION", cryst1(CELLS["cube"])], CELLS["cube"]),
        ([cryst1((30, 30, 40, 90, 90, 90))], (30, 30, 40, 90, 90, 90)),
    ],
    ids=["symmetry", "experiment", "dense packing"],
)
def test_the_strands_of_a_crystal_stay_where_they_are(tmp_path, header, cell):
    model = read(tmp_path, pdb_text([*header, *jumped(cell)]))
    assert model.graph == read(tmp_path, pdb_text(jumped(cell))).graph
    assert model.notes == []


@pytest.mark.parametrize(
    "cell", [CELLS["cube"], (1, 1, 1, 90, 90, 90), (0,) * 6, (70, 70, 70, 170, 170, 170)]
)
def test_a_whole_molecule_is_untouched_by_any_cell(tmp_path, cell):
    model = read(tmp_path, pdb_text([cryst1(cell), *DUPLEX]))
    assert (model.graph, model.notes) == (read(tmp_path, pdb_text(DUPLEX)).graph, [])


def test_a_split_without_a_box_is_noted(tmp_path):
    assert noted(read(tmp_path, pdb_text(wrapped(DUPLEX, CELLS["cube"]))), "lie far apart")


@pytest.mark.parametrize("seed", range(6))
def test_contacts_are_those_found_by_trying_every_image(seed):
    chance = np.random.default_rng(seed)
    box = periodic.box_vectors([*chance.uniform(24, 30, 3), *chance.uniform(70, 110, 3)])
    points, strand = chance.uniform(-0.5, 1.5, (150, 3)) @ box, np.repeat(np.arange(5), 30)
    expected = [
        (strand[i], strand[j], *image)
        for image in itertools.product(range(-3, 4), repeat=3)
        for i, j in np.argwhere(np.linalg.norm(points[:, None] - (points + image @ box), axis=2) <= 5)
        if strand[i] < strand[j]
    ]
    assert expected
    assert sorted(periodic._contacts(points, strand, box, 5).elements()) == sorted(expected)

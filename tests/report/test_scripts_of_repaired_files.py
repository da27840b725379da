"""A viewer must show the nucleotides as they were read, also where the file itself has them otherwise."""

import numpy as np
import pytest

import motifgraph as mg
from tests.report.test_viewer_scripts import SARCIN, assert_same_points, needs_pymol, run_pymol, sugars
from tests.structure.structure_files import atom_lines, moved, number_of, pdb_text, put

LINES = [line for line in atom_lines() if line[16] in " A"]
MIDDLE = number_of(LINES[0]) + 10


def side_by_side(path):
    graph = mg.annotate(SARCIN)
    mg.write_mmcif([graph.subgraph(range(15)), graph.subgraph(range(3, 20))], path.with_suffix(".cif"))


def repeated_number(path):
    lines = [put(line, 22, f"{number_of(line) - (number_of(line) >= MIDDLE):4}") for line in LINES]
    path.write_text(pdb_text(lines))


def split_by_a_box(path):
    box = "CRYST1   90.000   90.000   90.000  90.00  90.00  90.00 P 1           1"
    lines = [moved([line], shift=(90 * (number_of(line) < MIDDLE), 0, 0))[0] for line in LINES]
    path.write_text(pdb_text([box, *lines]))


@needs_pymol
@pytest.mark.parametrize("write", [side_by_side, repeated_number, split_by_a_box])
def test_pymol_selects_what_was_read(tmp_path, write):
    write(tmp_path / "model.pdb")
    (path,) = tmp_path.iterdir()
    graph, rows = mg.annotate(path), np.arange(8, 11)
    chosen = {f"nucleotide_{row}": [graph.units[row]] for row in rows}
    mg.write_script(chosen, tmp_path / "view.pml", path)
    found = run_pymol(tmp_path / "view.pml")
    for row, name in zip(rows, chosen):
        assert_same_points(found[name], sugars(graph, [row]))

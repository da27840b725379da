"""Residues that overlap, repeat a number, or have no ordinary backbone."""

import itertools

import numpy as np
import pytest

from motifgraph.errors import InputError
from motifgraph.graph.coordinates import SLOT
from motifgraph.structure.annotation.annotator import annotate_model
from tests.structure.structure_files import (
    atom_lines,
    cif_text,
    moved,
    name_of,
    noted,
    number_of,
    pdb_text,
    put,
    read,
    summary,
)

FIRST = number_of(atom_lines()[0])
#: A hairpin of 27, numbered from 0.
LINES = [put(line, 22, f"{number_of(line) - FIRST:4}") for line in atom_lines()]
FORMATS = pytest.mark.parametrize("text", [pdb_text, cif_text])


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return summary(read(tmp_path_factory.mktemp("clean"), pdb_text(LINES)))


def span(start, stop):
    return [line for line in LINES if start <= number_of(line) < stop]


def numbered(lines, new_number):
    return [put(line, 22, f"{new_number(number_of(line)):4}") for line in lines]


def copy_of(start, stop, step):
    return numbered(moved(span(start, stop), shift=(0.3, 0.2, 0)), lambda number: number + step)


OVERLAPS = {
    "at the end": ([*LINES, *copy_of(4, 5, 100)], 1),
    "at the start": ([*copy_of(4, 5, 100), *LINES], 1),
    "a stretch": ([*LINES, *copy_of(3, 7, 100)], 4),
    "in another chain": ([*LINES, *(put(line, 21, "B") for line in copy_of(4, 5, 0))], 1),
    "next to it": ([*span(0, 5), *copy_of(4, 5, 100), *span(5, 27)], 1),
    "next to it, under its number": ([*span(0, 5), *copy_of(4, 5, 0), *span(5, 27)], 1),
}


@FORMATS
@pytest.mark.parametrize("case", OVERLAPS)
def test_a_residue_on_top_of_another_is_left_out(tmp_path, clean, text, case):
    lines, count = OVERLAPS[case]
    model = read(tmp_path, text(lines))
    assert summary(model)[:2] == clean[:2]
    assert (
        annotate_model(model).to_dot_bracket() == annotate_model(read(tmp_path, text(LINES))).to_dot_bracket()
    )
    assert len(noted(model, "on which they lie")) == count


def test_bases_that_only_clash_both_stay(tmp_path):
    # The base of 4 is laid on that of its partner, and its backbone stays.
    partner = {name_of(line): line[30:54] for line in span(22, 23)}
    lines = [
        put(line, 30, partner[name_of(line)])
        if number_of(line) == 4 and name_of(line) in ("N1", "C2", "N3", "C4", "C5", "C6")
        else line
        for line in LINES
    ]
    assert read(tmp_path, pdb_text(lines)).graph.linked.tolist() == [True] * 26 + [False]


@pytest.mark.parametrize("count", [1, 3], ids=["loose, with its base", "linked, with its base and C1'"])
def test_a_rough_model_keeps_a_nucleotide_that_runs_into_another(tmp_path, count):
    geometry = read(tmp_path, pdb_text(LINES)).graph.geometry
    centre = geometry.centres[12]
    axis = geometry.frames[12, :, 2] if count == 1 else geometry.atoms[12, SLOT["C1'"]] - centre
    half_turn = 2 * np.outer(axis, axis) / (axis @ axis) - np.eye(3)
    turned = moved(span(12, 12 + count), half_turn, centre - half_turn @ centre)
    lines = [*LINES, *numbered(turned, lambda number: number + 100)]
    graph = read(tmp_path, pdb_text(put(line, 54, "  1.00") for line in lines)).graph
    assert len(graph) == 27 + count
    assert graph.geometry.centres[27] == pytest.approx(centre, abs=0.01)


REPEATS = {
    "between different bases": (lambda number: number - (number >= 10), 1),
    "between equal bases": (lambda number: number - (number >= 5), 1),
    "three times": (lambda number: number - (number >= 10) - (number >= 11), 2),
    "numbering starts again": (lambda number: number % 20, 7),
    "after a drop": (lambda number: number + 100 * (number < 3) - (number >= 5), 1),
}


@FORMATS
@pytest.mark.parametrize("case", REPEATS)
def test_a_repeated_number_does_not_cut_a_strand(tmp_path, clean, text, case):
    new_number, count = REPEATS[case]
    model = read(tmp_path, text(numbered(LINES, new_number)))
    assert summary(model) == clean
    assert {unit.chain for unit in model.graph.units} == {"A"}
    assert len({unit.position for unit in model.graph.units}) == 27
    assert len(noted(model, "insertion code")) == count


def test_a_strand_under_one_number_is_refused_when_codes_run_out(tmp_path):
    with pytest.raises(InputError, match="renumber"):
        read(tmp_path, pdb_text(numbered(atom_lines("1xjr") + atom_lines("1ehz"), lambda _: 1)))


#: PNA's backbone is as long as RNA's, so its atoms can take their places. None is a C1', C4' or P.
PNA_ATOMS = {"P": "N", "O5'": "C2'", "C5'": "C3'", "C4'": "N4'", "C3'": "C5'", "O3'": "C"}
PNA_ATOMS |= {"O4'": "C7'", "C1'": "C8'"}


def as_pna(lines, name):
    return [
        put(put(line, 0, "HETATM"), 12, f" {PNA_ATOMS.get(name_of(line), name_of(line)):3} {name(line[19])}")
        for line in lines
        if name_of(line) not in ("OP1", "OP2", "OP3", "C2'", "O2'")
    ]


@FORMATS
@pytest.mark.parametrize("name", ["{}PN".format, "XX{}".format], ids=["wwPDB names", "unknown names"])
@pytest.mark.parametrize("chains", ["B", "AB"])
def test_pna_pairs_like_the_rna_that_it_replaces(tmp_path, text, name, chains):
    duplex = atom_lines("1dqf")
    lines = [line for line in duplex if line[21] not in chains]
    lines += as_pna([line for line in duplex if line[21] in chains], name)
    found, expected = (annotate_model(read(tmp_path, text(part))) for part in (lines, duplex))
    assert found.to_dot_bracket() == expected.to_dot_bracket()
    assert found.canonical.sum() == 9


def test_an_analogue_whose_atom_names_say_nothing_stays_in_its_strand(tmp_path, clean):
    # Remdesivir is deposited so: its C1 to C12 and N1 to N5 do not follow the numbering of a nucleotide.
    numbers = {"C": itertools.count(1), "N": itertools.count(1), "O": itertools.count(1), "P": iter([1])}
    analogue = [put(line, 12, f" {line[13]}{next(numbers[line[13]]):<2} XYZ") for line in span(21, 22)]
    graph = annotate_model(read(tmp_path, pdb_text([*span(0, 21), *analogue, *span(22, 27)])))
    assert (graph.sequence, graph.linked.tolist()) == clean[:2]
    assert graph.partner[21] == 5


@pytest.mark.parametrize("bead", ["P", "C1'", "C3'", "C4'"])
@pytest.mark.parametrize("prime", "'*")
def test_one_bead_for_each_nucleotide_makes_a_strand(tmp_path, bead, prime):
    # tRNA, for its modified residues and wide turns.
    beads = [line.replace("'", prime) for line in atom_lines("1ehz") if name_of(line) == bead]
    graph = read(tmp_path, pdb_text(beads)).graph
    assert graph.linked.tolist() == [True] * 75 + [False]
    assert graph.sequence == read(tmp_path, pdb_text(atom_lines("1ehz"))).graph.sequence
    with_gap = read(tmp_path, pdb_text(beads[:30] + beads[33:])).graph
    assert (~with_gap.linked).nonzero()[0].tolist() == [29, 72]


def test_strands_of_beads_that_share_numbers_stay_apart(tmp_path):
    beads = [line for line in LINES if name_of(line) == "C3'"]
    graph = read(tmp_path, pdb_text(beads + moved(beads, shift=(90, 0, 0)))).graph
    assert graph.linked.tolist() == ([True] * 26 + [False]) * 2

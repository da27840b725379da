from dataclasses import replace

import numpy as np
import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.graph.loops import extract_loops
from motifgraph.graph.packing import pack, unpack


def graph_of(sequence, structure, *more):
    graph = mg.InteractionGraph.from_dot_bracket(sequence, structure, name="x")
    return graph.with_interactions(
        [(int(i), "cWW", int(j)) for i, j in zip(graph.source, graph.target)] + list(more)
    )


def found(graph, **options):
    return [(loop.id, loop.sequence, loop.status) for loop in extract_loops(graph, **options)]


def test_loops_of_every_order_hold_their_closing_pairs():
    graph = graph_of("GGAGGAGGAAACCGGUUUCCCCCC", "((.((.((...))((...))))))")
    assert found(graph) == [
        ("IL_x_001", "GAG*CC", "valid"),
        ("J3_x_001", "GAG*CG*CC", "valid"),
        ("HL_x_001", "GAAAC", "valid"),
        ("HL_x_002", "GUUUC", "valid"),
    ]


def test_pseudoknotted_nucleotides_lie_inside_the_loop():
    assert [sequence for _, sequence, _ in found(graph_of("GGAGGACCAAAAAACC", "((.[[.))......]]"))] == [
        "GAGGAC"
    ]


def test_two_chains_close_an_internal_loop_but_not_a_hairpin():
    assert found(graph_of("GGAGG&CCCC", "((.((&))))")) == [("IL_x_001", "GAG*CC", "valid")]


def test_a_near_canonical_pair_lengthens_a_helix():
    graph = graph_of("GGAGAAAUCC", "((......))", (2, "ncWW", 7))
    assert [extract_loops(graph, extended=flag)[0].sequence for flag in (True, False)] == [
        "AGAAAU",
        "GAGAAAUC",
    ]


@pytest.mark.parametrize(
    ("contact", "merged"),
    [((2, "tHS", 5), True), ((3, "s55", 5), True), ((3, "s35", 5), False), ((2, "ntHS", 5), False)],
)
def test_loops_that_interact_across_a_lone_pair_are_also_given_merged(contact, merged):
    graph = graph_of("GGAGAAAACCC", "((.(....)))", contact)
    sequences = [loop.sequence for loop in extract_loops(graph)]
    assert sequences == ["GAG*CC", *["GAGAAAACC"] * merged, "GAAAAC"]
    assert len(extract_loops(graph, extended=False)) == 2


def test_statuses():
    graph = graph_of("GGAGGAAACCUCC", "((.((...)).))")
    assert [loop.status for loop in extract_loops(graph)] == ["self_complementary", "valid"]
    assert extract_loops(graph_of("GGAGGAAACCUCC", "((.((...)).))", (2, "tWH", 10)))[0].status == "valid"
    assert extract_loops(replace(graph, linked=graph.linked & (np.arange(13) != 6)))[1].status == "gap"
    copy = replace(graph, units=tuple(unit._replace(symmetry="2_555") for unit in graph.units))
    assert {loop.status for loop in extract_loops(copy)} == {"symmetry_copy"}


def test_trna_is_a_cloverleaf_with_modified_loops():
    loops = mg.find_loops(EXAMPLES / "1ehz.cif.gz")
    assert [(loop.type, loop.units[0].number, loop.status) for loop in loops] == [
        ("J4", 7, "modified"),
        ("HL", 13, "modified"),
        ("HL", 30, "modified"),
        ("HL", 53, "modified"),
    ]


def test_a_base_that_lacks_an_atom_makes_its_loop_incomplete():
    graph = mg.annotate(EXAMPLES / "1q9a.cif.gz", near=True)
    hairpin = extract_loops(graph)[-1]
    atoms = graph.geometry.atoms.copy()
    atoms[hairpin.indices[1], 14] = np.nan
    damaged = replace(graph, geometry=replace(graph.geometry, atoms=atoms))
    assert (hairpin.status, extract_loops(damaged)[-1].status) == ("valid", "incomplete")


def test_compact_and_packed_loops_are_the_same_loops():
    path = EXAMPLES / "4qk8.cif.gz"
    whole, compact = extract_loops(mg.annotate(path, near=True)), mg.find_loops(path)
    source = unpack(pack(compact[0].source))
    assert [loop.graph for loop in whole] == [replace(loop, source=source).graph for loop in compact]
    np.testing.assert_array_equal(source.geometry.frames, compact[0].source.geometry.frames)

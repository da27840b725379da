"""Structures that are deeper or wider than any natural one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph.report.diagrams import placing, tree_layout
from motifgraph.report.diagrams.skeleton import skeleton
from motifgraph.report.diagrams.sketch import RUNG, Sketch, SketchLine, sketch_of
from motifgraph.report.diagrams.svg import lay_out
from motifgraph.structure.geometry.neighbours import close_pairs
from tests.report.test_diagrams import helices

HAIRPIN = "((...))"


def sketched(structure):
    sequence = structure.translate(str.maketrans("(.)", "GAC"))
    return sketch_of(mg.InteractionGraph.from_dot_bracket(sequence, structure))


def assert_clear(sketch, points):
    flat = np.column_stack([points.real, points.imag, np.zeros(len(points))])
    i, j = close_pairs(flat, flat, 0.7)
    assert (i == j).all()
    assert [abs(points[link.first] - points[link.second]) for link in sketch.links] == pytest.approx(
        [RUNG] * len(sketch.links)
    )


@pytest.mark.parametrize(
    "structure",
    [
        ("(" + HAIRPIN) * 3000 + ")" * 3000,
        ("((" + HAIRPIN + "(.") * 200 + HAIRPIN + (")" + HAIRPIN + ".))") * 200,
        "((" + HAIRPIN * 1000 + "))",
    ],
    ids=["comb", "zigzag", "star"],
)
def test_large_shapes_are_clear_and_compact(structure):
    sketch = sketched(structure)
    points = np.array(lay_out(sketch))
    assert_clear(sketch, points)
    assert np.abs(np.diff(points)).mean() < 2


@given(helices)
def test_any_structure_can_be_drawn_with_trunks(monkeypatch, structure):
    monkeypatch.setattr(tree_layout, "_DEEPEST_ROUND", 0)
    monkeypatch.setattr(tree_layout, "_DEEPEST_ON_TRUNK", 0)
    sketch = sketched(structure)
    assert_clear(sketch, np.array(tree_layout.tree_layout(sketch)))


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(4, 19)), max_size=25))
def test_other_pairs_join_the_skeleton_longest_first_if_they_cross_none(spans):
    pairs = [(i, i + span) for i, span in spans]
    kept = []
    for i, j in sorted(pairs, key=lambda pair: pair[0] - pair[1]):
        if not any({i, j} & {a, b} or (a < i < b) != (a < j < b) for a, b in kept):
            kept.append((i, j))
    sketch = Sketch("A" * 40, [], [], [True] * 39 + [False], [SketchLine(i, "tHH", j) for i, j in pairs])
    assert {(i, j) for i, j in enumerate(skeleton(sketch)) if j > i} == set(kept)


def test_a_full_place_stays_full_without_growing():
    room, crowding = placing.Room(), []
    for _ in range(2):
        for _ in range(1000):
            room.take(0j, 0.2)
        crowding.append(room.crowding([0j], 0.2))
    assert crowding[0] == crowding[1] > 10

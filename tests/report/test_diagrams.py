from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.graph import labels
from motifgraph.report.diagrams.sketch import sketch_of
from motifgraph.report.diagrams.svg import lay_out

SVG = "{http://www.w3.org/2000/svg}"
dots = st.integers(0, 5).map(lambda count: "." * count)
helices = st.recursive(
    st.integers(3, 9).map(lambda count: "." * count),
    lambda inner: st.lists(st.tuples(dots, st.integers(1, 7), inner), min_size=1, max_size=4).map(
        lambda parts: "".join(f"{before}{'(' * size}{body}{')' * size}" for before, size, body in parts)
    ),
    max_leaves=25,
)


def closest(points):
    distances = np.abs(np.subtract.outer(points, points))
    return distances[np.triu_indices(len(points), 1)].min(initial=9)


def text_boxes(svg):
    for group in ElementTree.fromstring(svg).iter(f"{SVG}g"):
        for text in group.iter(f"{SVG}text"):
            size, x, y = float(group.get("font-size")), float(text.get("x")), float(text.get("y"))
            half = (0.28 if size < 12 else 0.38) * size * len(text.text)
            yield x - half, x + half, y - 0.72 * size, y


def overlaps(svg):
    return sum(
        a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3]
        for a, b in combinations(text_boxes(svg), 2)
    )


@given(helices)
def test_no_secondary_structure_overlaps_itself(structure):
    graph = mg.InteractionGraph.from_dot_bracket(structure.translate(str.maketrans("(.)", "GAC")), structure)
    assert closest(lay_out(sketch_of(graph))) > 0.7


def test_labels_of_real_loops_and_molecules_do_not_overlap():
    library = mg.bundled_library()
    subjects = [
        *library.loops[::7],
        *library.motifs[::7],
        *(mg.annotate(EXAMPLES / f"{name}.cif.gz") for name in ("1ehz", "4qk8", "1ykq")),
    ]
    assert [subject for subject in subjects if overlaps(mg.draw(subject))] == []


def test_a_ribosomal_subunit_does_not_overlap_itself():
    graph = mg.annotate(EXAMPLES / "3jbv.cif.gz")
    assert closest(lay_out(sketch_of(graph, long_range=graph.long_range))) > 0.7


@given(st.sets(st.integers(0, 75), min_size=1, max_size=20))
def test_any_selection_shows_all_its_nucleotides_and_pairs(trna, rows):
    svg = mg.draw(trna, select=",".join(str(trna.units[row]) for row in rows))
    part = trna.subgraph(sorted(rows))
    drawn = [
        path.get("class") for path in ElementTree.fromstring(svg).iter(f"{SVG}path") if path.get("class")
    ]
    assert sorted(drawn) == sorted(labels.NAMES[label] for label in part.label if labels.IS_PAIR[label])
    assert all(f"<title>{unit}</title>" in svg for unit in part.units)
    assert not overlaps(svg)


@pytest.fixture(scope="module")
def trna():
    return mg.annotate(EXAMPLES / "1ehz.cif.gz")


@pytest.mark.parametrize("family", labels.PAIRS)
def test_each_edge_has_its_symbol_on_its_own_side(family):
    graph = mg.InteractionGraph.from_dot_bracket("A&G", ".&.").with_interactions([(0, family, 1)])
    root = ElementTree.fromstring(mg.draw(graph))
    first = next(float(text.get("x")) for text in root.iter(f"{SVG}text") if text.text == "A")
    found = []
    for shape in (element for element in root.iter() if element.tag in (f"{SVG}circle", f"{SVG}polygon")):
        xs = [float(x) for x in shape.get("points", shape.get("cx")).split()[::2]]
        found.append(
            (abs(np.mean(xs) - first), {1: "W", 4: "H", 3: "S"}[len(xs)], shape.get("fill") == "#fff")
        )
    assert [(edge, hollow) for _, edge, hollow in sorted(found)] == [
        (edge, family[0] == "t") for edge in dict.fromkeys(family[1:])
    ]


def test_objects_draw_themselves_in_a_notebook(trna):
    motif = mg.bundled_library().motifs[0]
    for subject in (trna, motif, motif.exemplar.loop):
        assert ElementTree.fromstring(subject._repr_svg_()).tag == f"{SVG}svg"

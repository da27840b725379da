from hypothesis import given, settings

from motifgraph.graph.interaction_graph import InteractionGraph
from tests.graph.random_graphs import graphs, nested_pairs
from tests.reference import secondary_structure as twin


@settings(max_examples=400)
@given(graphs)
def test_elements_match_the_twin(graph):
    expected = twin.elements(nested_pairs(graph), graph.chains)
    found = [(element.type, sorted(set(element.indices))) for element in graph.elements]
    assert sorted(found) == sorted((kind, sorted(members)) for kind, members in expected)


@given(graphs)
def test_each_strand_pairs_with_the_next(graph):
    for kind, strands in graph.elements:
        following = strands[1:] if kind == "exterior" else strands[1:] + strands[:1]
        assert all(graph.partner[strand[-1]] == after[0] for strand, after in zip(strands, following))


@settings(max_examples=300)
@given(graphs)
def test_long_range_means_sharing_no_element(graph):
    elements = [members for _, members in twin.elements(nested_pairs(graph), graph.chains)]
    ends = zip(graph.source.tolist(), graph.target.tolist())
    assert graph.long_range.tolist() == [not any({i, j} <= members for members in elements) for i, j in ends]


def test_elements_of_a_junction():
    structure = ".((.((...))(.(...))))."
    sequence = structure.translate(str.maketrans("(.)", "GAC"))
    elements = InteractionGraph.from_dot_bracket(sequence, structure).elements
    assert [element.type for element in elements] == ["exterior", "J3", "HL", "IL", "HL", *["stem"] * 4]
    assert elements[1].strands == (range(2, 5), range(10, 12), range(18, 20))


def test_adjacent_elements_are_long_range_unless_they_share_the_closing_pair():
    hairpin = InteractionGraph.from_dot_bracket("GGGAAAACCC", "(((....)))")
    graph = hairpin.with_interactions(
        [(0, "cWW", 9), (1, "cWW", 8), (2, "cWW", 7), (1, "cSS", 4), (2, "cSS", 5)]
    )
    assert [(edge.unit1.number, edge.unit2.number) for edge in graph.interactions() if edge.long_range] == [
        (2, 5)
    ]

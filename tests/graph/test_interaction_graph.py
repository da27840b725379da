from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId, parent_base
from tests.graph.random_graphs import graphs, named_edges

HAIRPIN = InteractionGraph.from_dot_bracket("GGGAAACCC", "(((...)))", name="hairpin")


def described(graph):
    """Every edge by its units, from both ends if it has two readings."""
    edges = {(graph.units[i], "b53", graph.units[i + 1], 1) for i in np.flatnonzero(graph.linked)}
    for i, j, label, score in zip(graph.source, graph.target, graph.label, graph.score):
        edges.add((graph.units[i], labels.NAMES[label], graph.units[j], score))
        if labels.IS_MUTUAL[label]:
            edges.add((graph.units[j], labels.NAMES[labels.REVERSE[label]], graph.units[i], score))
    return edges


@given(graphs, st.randoms(use_true_random=True), st.booleans())
def test_a_subgraph_has_the_edges_among_its_nucleotides(graph, random, in_order):
    indices = random.sample(range(len(graph)), random.randint(0, len(graph)))
    indices = sorted(indices) if in_order else indices
    part = graph.subgraph(indices)
    places = {graph.units[index]: place for place, index in enumerate(indices)}
    assert part.units == tuple(places)
    assert part.sequence == "".join(graph.sequence[index] for index in indices)
    assert described(part) == {
        (a, label, b, score)
        for a, label, b, score in described(graph)
        if a in places and b in places and (label != "b53" or places[b] == places[a] + 1)
    }


@pytest.mark.parametrize("indices", [[0, 9], [-1, 0], [True] * 9])
def test_a_subgraph_needs_indices_of_the_graph(indices):
    with pytest.raises(InputError, match="indices from 0 to 8"):
        HAIRPIN.subgraph(indices)


def test_a_subgraph_can_repeat_a_nucleotide():
    part = HAIRPIN.subgraph([0, 8, 8])
    assert (part.sequence, part.source.tolist(), part.target.tolist()) == ("GCC", [0], [1])


def test_an_empty_graph_has_empty_properties():
    empty = HAIRPIN.subgraph([])
    assert (empty.name, empty.elements, list(empty.interactions())) == ("", (), [])


def test_pairs_are_stored_once_from_the_lower_index_but_backbone_contacts_keep_their_direction():
    graph = HAIRPIN.with_interactions([(5, "tHS", 2), (2, "tSH", 5), (4, "s35", 3), (5, "4BPh", 1)])
    assert named_edges(graph) == {(3, "tSH", 6), (4, "s53", 5), (6, "4BPh", 2)}
    assert len(graph.label) == 3


@pytest.mark.parametrize("edge", [(1, "cWW", 1), (0, "cWW", 9), (-1, "cWW", 3), (0, "cXY", 3), (0, "b53", 3)])
def test_impossible_interactions_are_refused(edge):
    with pytest.raises(InputError):
        HAIRPIN.with_interactions([edge])


def test_a_graph_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        HAIRPIN.label[0] = 3
    with pytest.raises(AttributeError):
        HAIRPIN.sequence = "A"


def test_equality_ignores_scores_but_not_edges():
    rescored = replace(HAIRPIN, score=np.zeros(3))
    assert rescored == HAIRPIN
    assert hash(rescored) == hash(HAIRPIN)
    assert HAIRPIN.select(HAIRPIN.source > 0) != HAIRPIN


def test_without_near():
    assert named_edges(HAIRPIN.with_interactions([(0, "ncWW", 8), (1, "cWW", 7)]).without_near()) == {
        (2, "cWW", 8)
    }


def test_nucleotides_are_found_by_unit_id():
    assert HAIRPIN.index("hairpin|1|A|A|4") == 3
    with pytest.raises(InputError, match="has no nucleotide"):
        HAIRPIN.index("hairpin|1|A|A|40")


@pytest.mark.parametrize("text", ["1EHZ|1|A|G|18", "1ABC|2|a|PSU|-3||B|C|2_555", "x|1||U|1|||A"])
def test_unit_ids_round_trip(text):
    assert str(UnitId.parse(text)) == text


def test_parent_bases():
    assert "".join(map(parent_base, ["g", "PSU", "5MC", "DT", "I", "ALA", "X", "ZZZZ"])) == "GUCTGNNN"

from itertools import combinations

import numpy as np
from hypothesis import given, settings

from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.nesting import crossing_numbers, nest_greedily, nest_pairs
from tests.graph.random_graphs import edge_set, graphs, nested_pairs
from tests.reference import secondary_structure as twin


@settings(max_examples=300)
@given(graphs)
def test_nesting_within_chains_matches_the_twin(graph):
    within = {(i, j) for i, j in nested_pairs(graph) if graph.chains[i] == graph.chains[j]}
    assert within == twin.nest_within_chains(edge_set(graph, graph.canonical), graph.chains)
    paired = np.flatnonzero(graph.partner >= 0)
    assert (graph.partner[graph.partner[paired]] == paired).all()


@settings(max_examples=300)
@given(graphs)
def test_pairs_between_chains_are_a_longest_exposed_antiparallel_series(graph):
    chains, canonical, nested = graph.chains, edge_set(graph, graph.canonical), nested_pairs(graph)
    covered = {k for i, j in twin.nest_within_chains(canonical, chains) for k in range(i, j + 1)}
    for couple in combinations(range(chains[-1] + 1), 2):
        kept = {(i, j) for i, j in nested if (chains[i], chains[j]) == couple}
        taken = covered | {end for pair in nested - kept for end in pair}
        offered = [(i, j) for i, j in canonical if (chains[i], chains[j]) == couple and not {i, j} & taken]
        assert kept <= set(offered)
        assert twin.is_antiparallel(kept)
        assert len(kept) == twin.longest_antiparallel_length(offered)


@given(graphs)
def test_crossing_numbers_of_every_couple_match_the_twin(graph):
    source, target = np.nonzero(~np.eye(len(graph), dtype=bool))
    nested, chains = nested_pairs(graph), graph.chains.tolist()
    expected = [twin.crossing_number(i, j, nested, chains) for i, j in zip(source.tolist(), target.tolist())]
    assert crossing_numbers(source, target, graph.partner, graph.chains).tolist() == expected


def test_the_shorter_helix_of_a_pseudoknot_is_nested_and_the_other_crosses_it():
    graph = InteractionGraph.from_dot_bracket("GGAGGGAACCAAAAACCC", "[[.(((..]].....)))")
    assert nested_pairs(graph) == {(0, 9), (1, 8)}
    assert graph.crossing.tolist() == [0, 0, 2, 2, 2]
    assert graph.long_range.tolist() == [False, False, True, True, True]


def test_mismatches_are_not_nested():
    graph = InteractionGraph.from_dot_bracket("GAGAAAUGC", "(((...)))")
    assert nested_pairs(graph) == {(0, 8), (2, 6)}


def test_a_stray_short_pair_does_not_make_a_pseudoknot_of_a_helix():
    sequence = "GAAGGGGACAAAAAACCCC"
    graph = InteractionGraph.from_dot_bracket(sequence, "(..[[[[.)......]]]]")
    assert graph.to_dot_bracket() == (sequence, "[..((((.]......))))")
    assert graph.crossing.tolist() == [4, 0, 0, 0, 0]


def test_a_stray_pair_does_not_make_a_pseudoknot_of_a_duplex():
    graph = InteractionGraph.from_dot_bracket("GAGGGGAC&CCCC", "(.[[[[.)&]]]]")
    assert graph.to_dot_bracket()[1] == "[.((((.]&))))"


def test_a_lone_pair_at_the_end_of_its_stem_still_holds_off_a_smaller_helix():
    structure = "[[[....(((((.(]]]....)....)))))"
    graph = InteractionGraph.from_dot_bracket("GGGAAAAGGGGGAGCCCAAAACAAAACCCCC", structure)
    assert graph.to_dot_bracket()[1] == structure


@given(graphs)
def test_strays_give_way_only_to_more_pairs(graph):
    first, second = graph.source[graph.canonical], graph.target[graph.canonical]
    assert nest_pairs(first, second, len(graph)).sum() >= nest_greedily(first, second, len(graph)).sum()

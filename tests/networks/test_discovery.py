import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph import networks
from motifgraph.data import EXAMPLES
from motifgraph.networks.network import Edge, Network
from motifgraph.networks.rin_rules import ROLES, RinRules, prune
from tests.reference import rins as reference

KNOT = "((.[[[.))..]]]"


@pytest.fixture(scope="module")
def graphs():
    return list(mg.Structures(EXAMPLES, near=True))


@pytest.fixture(scope="module")
def catalogue(graphs):
    return networks.find_rins(graphs)


def knot(name, hairpin="GC", bridge="GGA", tail=""):
    def complement(strand):
        return strand[::-1].translate(str.maketrans("ACGU", "UGCA"))

    sequence = f"{hairpin}A{bridge}A{complement(hairpin)}AA{complement(bridge)}{tail}"
    return mg.InteractionGraph.from_dot_bracket(sequence, KNOT + "." * len(tail), name)


def renamed(graph, name):
    return replace(graph, units=tuple(unit._replace(entry=name) for unit in graph.units))


@settings(max_examples=200)
@given(st.integers(0, 1 << 30), st.integers(0, 2), st.booleans())
def test_pruning_agrees_with_its_slow_twin(seed, min_long_range, noncanonical):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(4, 16))
    edges = [Edge(i, i + 1, "b53") for i in range(size - 1) if rng.random() < 0.7]
    edges += [
        Edge(i, j, str(rng.choice(["cWW", "cWW", "cWW", "tSH"])), bool(rng.random() < 0.25))
        for i, j in itertools.combinations(range(size), 2)
        if j > i + 1 and rng.random() < 1.7 / size
    ]
    rows = np.array([(edge.source, edge.target, edge.colour) for edge in edges], int).reshape(-1, 3)
    parts = prune(size, rows, ROLES, RinRules(min_long_range, noncanonical))
    found = {frozenset(itertools.compress(edges, parts == part)) for part in set(parts) - {-1}}
    assert found == reference.valid_parts(edges, min_long_range, noncanonical)


@pytest.mark.parametrize(
    "options", [{}, {"noncanonical": True}, {"scope": "long-range"}, {"scope": "all"}], ids=str
)
def test_rins_meet_every_constraint(graphs, catalogue, options):
    found, structures = networks.find_rins(graphs, **options), reference.Structures(graphs)
    assert len(found) > 100
    reference.check_catalogue(found, structures)
    spans_more = any(not structures.in_two_elements(rin.occurrences[0]) for rin in found)
    assert spans_more == ("scope" in options)
    assert ({rin.network for rin in found} > {rin.network for rin in catalogue}) == spans_more
    is_local = any(not any(edge.long_range for edge in rin.network.edges) for rin in found)
    assert is_local == (options.get("scope") == "all")


def test_every_occurrence_is_collected(graphs, catalogue):
    small = [graph for graph in graphs if len(graph) < 200]
    structures, entries = reference.Structures(small), {graph.name for graph in small}
    expected = [structures.occurrences(rin) for rin in catalogue[:12]]
    assert sum(map(len, expected)) > 30
    for rin, sets in zip(catalogue, expected):
        assert {frozenset(units) for units in rin.occurrences if units[0].entry in entries} == sets
    listed = {(rin.id, units) for rin in catalogue for units in rin.occurrences}
    assert {hit[:2] for hit in networks.search_rins(graphs, catalogue)} == listed


def test_known_networks_are_named(catalogue):
    for name in "A-minor type I", "A-minor type I/II", "ribose zipper", "pseudoknot stack of 2":
        assert catalogue[name].count > 10
    assert catalogue["A-minor type I"].network.size == 3
    assert catalogue["A-minor type I/II"].motifs == ("A-minor type I/II", "A-minor type I", "ribose zipper")
    names = [rin.name for rin in catalogue if rin.name]
    assert len(set(names)) == len(names)


def test_meshes_follow_inclusion(catalogue):
    forms = {rin.id: reference.both_ways(rin.network.edges) for rin in catalogue if rin.network.size < 9}
    order = nx.DiGraph()
    order.add_nodes_from(forms)
    order.add_edges_from(
        (host, part)
        for host, part in itertools.permutations(forms, 2)
        if next(reference.embeddings(forms[part], forms[host]), None)
    )
    assert nx.is_directed_acyclic_graph(order), "two RINs are isomorphic"
    direct = nx.transitive_reduction(order)
    assert direct.number_of_edges() > 30
    assert {id: set(catalogue[id].contains) for id in forms} == {id: set(direct[id]) for id in forms}
    linked = nx.Graph({rin.id: rin.contains for rin in catalogue})
    meshes = [frozenset(rin.id for rin in rins) for rins in catalogue.meshes.values()]
    assert set(meshes) == set(map(frozenset, nx.connected_components(linked)))
    assert meshes == sorted(meshes, key=len, reverse=True)


def test_order_and_threads_change_nothing(graphs, catalogue):
    def summary(rins):
        return [(rin.id, rin.network, rin.representative_count, sorted(rin.occurrences)) for rin in rins]

    assert summary(networks.find_rins(graphs[::-1], threads=3)) == summary(catalogue)


def test_copies_add_occurrences_but_no_rins(graphs, catalogue):
    doubled = networks.find_rins(graphs + [renamed(graph, f"copy{graph.name}") for graph in graphs])
    assert [(rin.network, rin.count, rin.representative_count) for rin in doubled] == [
        (rin.network, 2 * rin.count, rin.representative_count) for rin in catalogue
    ]


def test_a_planted_network_needs_two_different_molecules():
    tail = "ACCAUACAUCCAACUACAAUCACAUU"
    original, mutant = knot("a", tail=tail), knot("b", tail=tail[:9] + "G" + tail[10:-3])
    copies = networks.find_rins([original, mutant])
    assert not copies
    assert [(chain.group, chain.representative) for chain in copies.chains] == [
        ("a|1|A", True),
        ("a|1|A", False),
    ]
    assert networks.find_rins([original, mutant], identity=None)["pseudoknot stack of 3"].count == 2
    rin = networks.find_rins([original, mutant, knot("c", "CC", "CUG")])[-1]
    assert (rin.name, rin.count, rin.representative) == ("pseudoknot stack of 3", 3, (True, False, True))


def test_interactions_between_chains_count():
    def kissing(name, loop, other):
        sequence = f"GGCA{loop}AGCC&CCGA{other}ACGG"
        return mg.InteractionGraph.from_dot_bracket(sequence, "(((.[[[[.)))&(((.]]]].)))", name)

    # The chains that lead both groups come from different entries, where they touch nothing.
    alone = [
        mg.InteractionGraph.from_dot_bracket(strand, "(((......)))", name).with_interactions(
            [(0, "cWW", 11), (1, "cWW", 10), (2, "cWW", 9), (3, "tSH", 8), (4, "tSH", 7), (3, "cSS", 6)]
        )
        for name, strand in [("x", "GGCAGUGCAGCC"), ("y", "CCGAGCACACGG")]
    ]
    found = networks.find_rins([*alone, kissing("a", "GUGC", "GCAC"), kissing("b", "CCAU", "AUGG")])
    assert [len({unit.chain for unit in units}) for units in found["pseudoknot stack of 4"].occurrences] == [
        2,
        2,
    ]


def test_a_stop_at_the_budget_is_reported(graphs, catalogue, caplog):
    assert not catalogue.limits_reached
    assert "budget" in networks.find_rins(graphs, budget=1).limits_reached[0]
    assert "budget" in caplog.text


def test_structures_without_networks_give_an_empty_catalogue():
    for structure in "....", "(())":
        for scope in "two-elements", "all":
            assert not networks.find_rins(
                mg.InteractionGraph.from_dot_bracket("GGCC", structure), scope=scope
            )


@pytest.mark.parametrize("options", [{"scope": "local"}, {"identity": 90}])
def test_bad_options_are_refused(options):
    with pytest.raises(mg.InputError):
        networks.find_rins(knot("a"), **options)


def test_canonical_form_keeps_direction_and_range():
    def form(*edges):
        return Network(3, tuple(Edge(*edge) for edge in edges)).canonical()

    assert form((0, 1, "b53"), (1, 2, "tSH")) == form((2, 1, "b53"), (0, 1, "tHS"))
    assert form((0, 1, "b53"), (1, 2, "tSH")) != form((1, 0, "b53"), (1, 2, "tSH"))
    assert form((0, 1, "b53"), (1, 2, "tSH")) != form((0, 1, "b53"), (1, 2, "tSH", True))


def test_long_range_networks_share_out_the_long_range_pairs(graphs):
    graph = next(graph for graph in graphs if graph.name == "1S72")
    found = networks.long_range_networks(graph)
    listed = [
        (each.units[i], each.units[j], label)
        for each in found
        for i, j, label, far in each.network.edges
        if far
    ]
    pairs = [each for each in graph.interactions() if each.long_range and each.interaction[0] in "ct"]
    assert sorted(listed) == sorted((each.unit1, each.unit2, each.interaction) for each in pairs)
    assert all(nx.is_connected(nx.Graph([edge[:2] for edge in each.network.edges])) for each in found)
    assert any("A-minor type I" in each.name for each in found)
    assert len(networks.long_range_networks(graph, min_pairs=2)) < len(found)
    assert [each.name for each in networks.long_range_networks(knot("a"))] == ["pseudoknot stack of 3"]
    assert not networks.long_range_networks(mg.InteractionGraph.from_dot_bracket("GGCC", "(())"))

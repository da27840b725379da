import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph import networks
from motifgraph.data import EXAMPLES
from motifgraph.networks.rin_files import format_rins

#: Nucleotide 12 makes two tSS pairs, and 5 and 6 are a platform.
GRAPH = mg.InteractionGraph.from_dot_bracket("GGCAGUAGCCAAU", "(((....)))...", "x").with_interactions(
    [
        *[(0, "cWW", 9), (1, "cWW", 8), (2, "cWW", 7), (3, "tHS", 6), (4, "cSH", 5), (4, "ntWH", 12)],
        *[(11, "tSS", 1), (11, "cSS", 8), (11, "tSS", 3), (10, "s35", 11), (4, "4BPh", 10)],
    ]
)
A_MINOR = {
    "id": "minor",
    "nodes": [{"id": "g"}, {"id": "c"}, {"id": "a"}],
    "edges": [
        {"source": "g", "target": "c", "label": "cWW", "long_range": False},
        {"source": "g", "target": "a", "label": "tSS", "long_range": True},
        {"source": "a", "target": "c", "label": "cSS", "long_range": True},
    ],
}


def numbers(hits):
    return [tuple(unit.number for unit in hit.units) for hit in hits]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("g cWW c, g tSS a, c cSS a", [(2, 9, 12)]),
        ("3 cWW 2, 3 tSS 1, 2 cSS 1", [(12, 9, 2)]),
        (" g CWW c;g\ttss a,\r\nc cSS a, a cSS c,", [(2, 9, 12)]),
        ("a tSS b tSS c", [(2, 12, 4)]),
        ("a tSS b tHS c", [(12, 4, 7)]),
        ("a tSH b", [(7, 4)]),
        ("1>2, 3->4, 1 cWW 4, 2 cWW 3", [(1, 2, 9, 10), (2, 3, 8, 9)]),
        ("1:G b53 2:Y, 2 cWW 3", [(2, 3, 8), (8, 9, 2)]),
        ("a:A ?SS* b:AC", [(4, 12), (12, 9)]),
        ("a tSS= b", []),
        ("a cSH= b, a>b", [(5, 6)]),
        ("a cSS|tHS b:A", [(4, 7), (9, 12)]),
        ("a stack b", [(11, 12)]),
        ("a s53 b", [(12, 11)]),
        ("a BPh b", [(5, 11)]),
        ("a:A any b:G, a>c:A", [(11, 5, 12)]),
        ("a:U pair b", [(6, 5)]),
        ("a n?W? b", [(5, 13)]),
        ("a tWH b", []),
    ],
)
def test_notation(pattern, expected):
    assert numbers(networks.search_pattern(GRAPH, pattern)) == expected


def test_near_pairs_and_missing_edges():
    assert numbers(networks.search_pattern(GRAPH, "a tWH b", near=True)) == [(5, 13)]
    square = "1>2, 3>4, 1 cWW 4, 2 tHS 3"
    assert [(hit.missing, *numbers([hit])) for hit in networks.search_pattern(GRAPH, square)] == [
        (0, (3, 4, 7, 8))
    ]
    loose = networks.search_pattern(GRAPH, square, missing=1)
    assert [(sorted(each), hit.missing) for each, hit in zip(numbers(loose), loose)] == [
        ([1, 2, 9, 10], 1),
        ([2, 3, 8, 9], 1),
        ([3, 4, 7, 8], 0),
    ]


@pytest.mark.parametrize(
    ("pattern", "marked", "cause"),
    [
        ("1>2, 2 cWX 3", "cWX", "not an interaction"),
        ("1>2 3>4", "3", "comma"),
        ("a t* b", "t*", "not an interaction"),
        ("a cWW| b", "cWW|", "not an interaction"),
        ("a cWW, b>c", "cWW", "must follow"),
        ("a>b>", ">", "must follow"),
        ("cWW a", "cWW", "expected a nucleotide"),
        ("a-b cWW c", "a-b", "expected a nucleotide"),
        ("a:X cWW b", "a:X", "bases"),
        ("a:G cWW b, a:C", "a:C", "another base"),
        ("one cWW one", "one", "itself"),
        ("a>b, far cWW c", "far", "nothing connects"),
        ("a>b, a b53 c", "b53", "branch"),
        ("a>b>c b53 a", "b53", "circle"),
    ],
)
def test_a_malformed_pattern_is_pointed_at(pattern, marked, cause):
    with pytest.raises(mg.InputError, match=cause) as error:
        networks.parse_pattern(pattern)
    _, text, carets = str(error.value).split("\n")
    assert text[carets.index("^") : len(carets)] == marked


@given(st.lists(st.sampled_from([*"ab1>,:*=|?[ A", " cWW ", "->"]), max_size=12).map("".join))
def test_any_text_parses_or_is_an_input_error(text):
    try:
        pattern = networks.parse_pattern(text)
    except mg.InputError:
        return
    assert networks.parse_pattern(pattern.name) == pattern


def test_a_stop_at_the_budget_is_reported(caplog):
    hits = networks.search_pattern(GRAPH, "a>b>c", budget=5)
    assert hits.limits_reached[0].startswith("x: the search stopped")
    assert "stopped" in caplog.text


def test_a_selection_finds_itself_and_its_relatives():
    pattern = networks.pattern_like(EXAMPLES / "1q9a.cif.gz", "A:2664-2665,2655-2657")
    hits = networks.search_pattern([EXAMPLES / "1q9a.cif.gz", EXAMPLES / "1s72.cif.gz"], pattern)
    assert numbers(hits)[0] == (2664, 2665, 2655, 2656, 2657)
    assert (2701, 2702, 2692, 2693, 2694) in numbers(hits)


def test_selections_take_stacks_only_when_asked_or_needed():
    assert networks.pattern_like(GRAPH, "12,11,9").name == "2>1, 1 cSS 3"
    assert (
        networks.pattern_like(GRAPH, "12,11", stacks=True, same_bases=True).name == "2>1, 1 s53 2, 1:A, 2:A"
    )
    assert networks.pattern_like(GRAPH.with_interactions([(0, "s55", 5)]), "1,6").name == "1 s55 2"
    with pytest.raises(mg.InputError, match=r"connect x\|1\|A\|U\|13 to"):
        networks.pattern_like(GRAPH, "1,2,13")


def write(tmp_path, data):
    (tmp_path / "rins.json").write_text(data if isinstance(data, str) else json.dumps(data))
    return tmp_path / "rins.json"


def test_rin_files_from_elsewhere_read_and_ours_survive(tmp_path):
    back = {"source": "a", "target": "g", "label": "TSS+", "long_range": "True"}
    rins = networks.read_rins(
        write(tmp_path, [A_MINOR, A_MINOR | {"id": 7, "edges": [*A_MINOR["edges"], back]}])
    )
    assert rins[0].network == rins[1].network
    assert [(hit.query, *numbers([hit])) for hit in networks.search_rins(GRAPH, tmp_path)] == [
        ("minor", (2, 9, 12)),
        ("7", (2, 9, 12)),
    ]
    assert networks.read_rins(write(tmp_path, format_rins(rins))) == rins
    assert numbers(networks.search_pattern(GRAPH, rins[0].network.notation)) == [(2, 9, 12)]


def test_a_pair_of_bonded_neighbours_matches_only_with_the_bond():
    pair, bond = networks.Edge(0, 1, "cSH"), networks.Edge(0, 1, "b53")
    rins = [networks.Rin(str(len(edges)), networks.Network(2, edges)) for edges in [(pair,), (pair, bond)]]
    assert [hit.query for hit in networks.search_rins(GRAPH, rins)] == ["2"]


def with_edge(**changes):
    return [A_MINOR | {"edges": [*A_MINOR["edges"][:2], A_MINOR["edges"][2] | changes]}]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("[{", "line 1: not valid JSON"),
        ([], "holds no RINs"),
        ([3], "RIN 1: expected an object"),
        ([A_MINOR, A_MINOR], "RIN 2: the id 'minor' is used twice"),
        ([A_MINOR | {"format_version": 2}], "newer motifgraph"),
        ([A_MINOR | {"nodes": None}], '"nodes" is missing'),
        ([A_MINOR | {"edges": A_MINOR["edges"][:1]}], "not connected"),
        (with_edge(label="cXX"), "edge 3: unknown interaction"),
        (with_edge(target="z"), "edge 3: must join"),
        (with_edge(long_range="far"), "true or false"),
        ([A_MINOR | {"edges": [edge | {"label": "b53"} for edge in A_MINOR["edges"]]}], "branches"),
    ],
)
def test_bad_rin_files_name_the_cause(tmp_path, data, cause):
    with pytest.raises(mg.InputError, match=f"rins.json: .*{cause}"):
        networks.read_rins(write(tmp_path, data))

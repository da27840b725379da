import numpy as np
import pytest

from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.selection import select_nucleotides
from motifgraph.graph.units import UnitId

#: Chain 0 skips the number 0 without a break, and lacks 4 and 5.
PLACES = [
    *[
        ("0", number, code, "")
        for number, code in [(-2, ""), (-1, ""), (1, ""), (2, ""), (2, "A"), (3, ""), (6, "")]
    ],
    *[("1A", 1, "", ""), ("1A", 2, "", ""), ("Long", 7, "", ""), ("Long", 7, "", "2_555")],
]
GRAPH = InteractionGraph(
    tuple(UnitId("9XYZ", 1, chain, "G", number, "", code, copy) for chain, number, code, copy in PLACES),
    "G" * len(PLACES),
    np.array([1, 1, 1, 1, 1, 0, 0, 1, 0, 0, 0], bool),
)


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ("0:3,0:1", [5, 2]),
        ("0:-2--1", [0, 1]),
        ("0:-1-3", [1, 2, 3, 4, 5]),
        ("0:2a-3", [4, 5]),
        ("0:1-2.A,6,-2", [2, 3, 4, 6, 0]),
        (" 0: 1 \u2013 2 ; 1A:2  Long:7,\n", [2, 3, 8, 9]),
        ("0:1 -2", [2, 0]),
        ("1A", [7, 8]),
        ("1A: 0:1", [7, 8, 2]),
        ("0:1,1A:*,Long", [2, 7, 8, 9]),
        ("Long-2_555:7", [10]),
        ("9XYZ|1|0|G|2|||A,9xyz|1|Long|G|7||||2_555,9XYZ|1|0|G|-2", [4, 10, 0]),
    ],
)
def test_selections(selection, expected):
    assert select_nucleotides(GRAPH, selection) == expected


def test_a_lone_chain_need_not_be_named_and_gaps_may_be_allowed():
    assert select_nucleotides(GRAPH.subgraph([7, 8]), "2,1") == [1, 0]
    assert select_nucleotides(GRAPH, "0:3-6", gaps=True) == [5, 6]


@pytest.mark.parametrize(
    ("selection", "marked", "cause"),
    [
        ("0:1,0:9,0:2", "0:9", "chain 0 has no nucleotide 9; it runs from -2 to 6"),
        ("0:1,0:3-6", "0:3-6", "no nucleotide 4"),
        ("0:2B", "0:2B", "no nucleotide 2B"),
        ("0:1,B:1", "B:1", "no chain 'B'.*0, 1A, Long, Long-2_555"),
        ("0:3-1", "0:3-1", "backwards"),
        ("0:1-3,2", "2", "selected twice"),
        ("0:1-", "0:1-", "expected a number"),
        ("1-2", "1-2", "needs a chain"),
        ("0:1,what", "what", "expected a chain"),
        ("9XYZ|1|0|A|1", "9XYZ|1|0|A|1", r"is 9XYZ\|1\|0\|G\|1"),
        ("9XYZ|2|0|G|1", "9XYZ|2|0|G|1", "at that place"),
        ("9XYZ|1|0", "9XYZ|1|0", "not a unit id"),
    ],
)
def test_a_mistake_is_pointed_at(selection, marked, cause):
    with pytest.raises(InputError, match=cause) as error:
        select_nucleotides(GRAPH, selection)
    _, text, carets = str(error.value).split("\n")
    assert text[carets.index("^") : len(carets)] == marked


def test_an_empty_selection_is_refused():
    with pytest.raises(InputError, match="empty"):
        select_nucleotides(GRAPH, " , ")

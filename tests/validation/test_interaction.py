import pytest

from benchmarks.interaction import bound_figures, known_bonds, known_pairs, short_pairs, strands_of
from motifgraph import folding
from tests.reference.joint import arcs_of


@pytest.mark.parametrize("name", ["Tar-Tarstar", "R1inv-R2inv", "DIS-DIS"])
def test_known_kissing_loops(reference, name):
    row = known_pairs()[name]
    found = folding.interact(*strands_of(row))
    assert known_bonds(row) <= set(found.bonds)
    for side, structure in enumerate((found.structure1, found.structure2)):
        assert any(all(i < bond[side] < j for bond in found.bonds) for i, j in arcs_of(structure))


def test_the_bound_is_tight(reference):
    figures = bound_figures(short_pairs(12, 7, longest=24), [0])
    assert figures["upper held"] == figures["lower held"] == 1
    assert figures["median shortfall"] < 0.002 and figures["median excess"] < 0.004

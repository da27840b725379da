from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph.motifs.aligning.matches import Aligner
from motifgraph.motifs.rules import CURRENT
from tests.reference import loop_alignment as slow
from tests.reference.geometry import random_rotation


def usable(loops, kind, largest):
    return [loop for loop in loops if loop.type == kind and len(loop) <= largest and loop.status == "valid"]


@pytest.mark.parametrize("rules", ["current", "2013"])
@pytest.mark.parametrize(("kind", "largest"), [("HL", 10), ("IL", 11), ("J3", 17), ("J4", 19)])
def test_matches_equal_trying_every_alignment(example_loops, rules, kind, largest):
    loops = usable(example_loops, kind, largest)
    loops = loops[:: 1 + len(loops) // 55]
    expected = slow.match_matrix(loops, rules == "current")
    assert np.isfinite(expected).sum() > len(loops)
    assert mg.match_loops(loops, rules=rules).to_matrix() == pytest.approx(expected, abs=1e-5)


@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1), st.sampled_from(["HL", "IL", "J3"]), st.sampled_from(["current", "2013"]))
def test_a_moved_loop_with_rotated_strands_matches_itself(example_loops, seed, kind, rules):
    random, loops = np.random.default_rng(seed), usable(example_loops, kind, 25)
    loop = loops[random.integers(len(loops))]
    source = replace(
        loop.source,
        geometry=loop.source.geometry.moved(random_rotation(random), random.normal(size=3) * 1000),
    )
    copy = mg.Loop("copy", source, loop.strands[1:] + loop.strands[:1])
    assert mg.match_loops([loop, copy], rules=rules).discrepancy == pytest.approx([0], abs=1e-4)


def test_threads_and_other_types_change_nothing(example_loops):
    loops = [loop for loop in example_loops if loop.status == "valid"]
    together = mg.match_loops(loops, threads=3).to_matrix()
    internal = np.array([loop.type == "IL" for loop in loops])
    alone = mg.match_loops([loop for loop in loops if loop.type == "IL"], threads=1).to_matrix()
    np.testing.assert_array_equal(together[internal][:, internal], alone)
    assert np.isinf(together[internal][:, ~internal]).all()


def test_a_search_out_of_budget_says_so(example_loops):
    loops = usable(example_loops, "HL", 12)[:30]
    assert len(Aligner(loops, CURRENT, budget=3).match_all(1).stopped)
    assert not len(Aligner(loops, CURRENT).match_all(1).stopped)

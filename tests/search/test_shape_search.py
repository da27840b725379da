from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.search import by_shape, shape_plan
from motifgraph.search.by_shape import ShapeQuery, search_shape
from motifgraph.structure.geometry.discrepancy import discrepancies, poses_of

SARCIN = "A:2655-2657,2664,2665"


@pytest.fixture(scope="module")
def loop():
    return mg.annotate(EXAMPLES / "1q9a.cif.gz")


@pytest.fixture(scope="module")
def ribosome():
    return mg.annotate(EXAMPLES / "1s72.cif.gz", near=True)


def around(graph, rng, size):
    centres = graph.geometry.centres
    return graph.subgraph(np.argsort(np.linalg.norm(centres - rng.choice(centres), axis=1))[:size])


@given(st.integers(0, 1 << 30), st.integers(2, 6), st.sampled_from([1, 10, 200]))
def test_no_assignment_within_the_cutoff_is_missed(ribosome, seed, size, count):
    rng = np.random.default_rng(seed)
    query, target = (
        around(ribosome, rng, 9).subgraph(rng.permutation(9)[:size]),
        around(ribosome, rng, 5 + 24 // size),
    )
    every = np.array(list(permutations(range(len(target)), size)))
    poses = np.vstack([poses_of(target.geometry), poses_of(query.geometry)])
    values = discrepancies(poses, len(target) + np.arange(size)[None], every, False)[0]
    cutoff = np.sort(values)[count - 1]
    hits = ShapeQuery(query, cutoff=cutoff)(target).hits
    expected = {
        tuple(target.units[i] for i in every[k]): values[k] for k in np.flatnonzero(values <= cutoff + 1e-6)
    }
    assert {hit.units: hit.discrepancy for hit in hits} == pytest.approx(expected, abs=1e-6)
    assert len(hits) == len(expected)


@given(st.integers(0, 1 << 30), st.integers(7, 12))
def test_several_passes_find_what_one_does(ribosome, monkeypatch, seed, size):
    target = around(ribosome, np.random.default_rng(seed), 60)
    found = []
    for block_error in 1, np.inf:
        monkeypatch.setattr(shape_plan, "BLOCK_ERROR", block_error)
        query = ShapeQuery(target.subgraph(range(size)), cutoff=7 / size)
        assert (len(query.passes) > 1) == (block_error == 1)
        found.append({hit.units for hit in query(target).hits})
    assert found[0] == found[1]
    assert len(found[0]) > 1


def test_hits_are_ranked_across_structures_in_the_order_selected(loop, ribosome):
    hits = search_shape([ribosome, loop], loop, "A:2665,2655-2657,2664", cutoff=0.3)
    assert [unit.number for unit in hits[0].units] == [2665, 2655, 2656, 2657, 2664]
    assert [hit.discrepancy for hit in hits] == sorted(hit.discrepancy for hit in hits)
    assert len(hits) > 10
    assert not hits.limits_reached
    assert len(search_shape(loop, loop, SARCIN, cutoff=0)) == 1


def test_strand_order_and_rigid_motion_change_nothing(loop, ribosome):
    turn = np.array([[0, 0, 1.0], [1, 0, 0], [0, 1, 0]])
    other = ribosome.subgraph(np.random.default_rng(0).permutation(len(ribosome)))
    other = replace(other, geometry=other.geometry.moved(turn, np.array([900.0, -700, 50])))
    query = ShapeQuery(loop, SARCIN, cutoff=0.5)
    assert [hit.units for hit in query(other).hits] == [hit.units for hit in query(ribosome).hits]


def test_collapsing_keeps_the_best_of_each_overlap(loop, ribosome):
    every, kept = (search_shape(ribosome, loop, SARCIN, cutoff=0.7, collapse=flag) for flag in (False, True))
    assert len(kept) < len(every)
    assert all(len(set(a.units) & set(b.units)) <= 2 for a, b in combinations(kept, 2))
    for hit in every:
        assert any(len(set(hit.units) & set(k.units)) > 2 and k.discrepancy <= hit.discrepancy for k in kept)


def test_same_bases_only_filters(loop, ribosome):
    every, same = (
        search_shape(ribosome, loop, SARCIN, cutoff=0.6, same_bases=flag) for flag in (False, True)
    )
    assert list(same) == [hit for hit in every if "".join(unit.residue for unit in hit.units) == "GUAGA"]
    assert 0 < len(same) < len(every)


@pytest.mark.parametrize("selection", [SARCIN, "A:2657,2664"])
def test_superposed_hits_lie_on_the_query(loop, ribosome, selection):
    query = search_shape(loop, loop, selection, cutoff=0, superposed=True)[0].superposed.geometry
    hits = search_shape(ribosome, loop, selection, cutoff=0.2, superposed=True)
    assert len(hits) > 3
    for hit in hits:
        assert hit.superposed.units == hit.units
        assert np.abs(hit.superposed.geometry.centres - query.centres).max() < 1
        assert np.abs(hit.superposed.geometry.frames - query.frames).max() < 0.8


def test_pausing_changes_nothing_and_limits_are_reported(loop, monkeypatch):
    query = ShapeQuery(loop, "A:2648-2650", cutoff=0.8)
    whole = query(loop)
    assert len(whole.hits) > 10
    monkeypatch.setattr(by_shape, "_STEPS_PER_CALL", 7)
    monkeypatch.setattr(by_shape, "_HITS_PER_CALL", 1)
    assert query(loop) == whole
    assert "stopped" in search_shape(loop, loop, SARCIN, budget=10).limits_reached[0]
    monkeypatch.setattr(by_shape, "MAX_HITS", 3)
    assert "stopped" in query(loop).limit_reached


def test_unusable_queries_are_refused(loop, ribosome):
    flat = mg.InteractionGraph.from_dot_bracket("GGCC", "(())")
    for arguments, options, cause in [
        ((loop, loop, "A:2655"), {}, "at least two"),
        ((loop, ribosome), {}, "limited to 1000"),
        ((loop, ribosome.subgraph(range(201))), {"exhaustive": True}, "limited to 200"),
        ((loop, loop, SARCIN), {"cutoff": float("nan")}, "cutoff"),
        ((loop, flat), {}, "no 3D coordinates"),
        ((flat, loop, SARCIN), {}, "no 3D coordinates"),
    ]:
        with pytest.raises(mg.InputError, match=cause):
            search_shape(*arguments, **options)

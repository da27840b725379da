"""The search by shape with a large query."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.search import by_site, site_kernel
from motifgraph.search.by_shape import ShapeQuery, search_shape
from motifgraph.search.site_kernel import Bases
from motifgraph.structure.geometry.discrepancy import poses_of
from tests.reference import sites as twin
from tests.search.test_shape_search import around


@cache
def example(name):
    return mg.annotate(EXAMPLES / f"{name}.cif.gz")


def shaken(graph, rng, spread, shift=0.0):
    """Turned at random and shifted, with each base displaced by about `spread` along each axis."""
    turn = twin.superposition(*rng.normal(size=(2, 4, 3)))[0]
    geometry = graph.geometry.moved(turn, np.zeros(3) + shift)
    return replace(geometry, centres=geometry.centres + rng.normal(0, spread, (len(graph), 3)))


def test_one_trna_finds_another():
    hits = search_shape(example("1evv"), example("1ehz"))
    assert [round(hit.discrepancy, 3) for hit in hits] == [0.159]
    assert hits[0].units == example("1evv").units
    assert not hits.exhaustive
    assert not hits.limits_reached


@pytest.mark.parametrize("name", ["2n82", "1q9a", "1duq", "1xjr", "1y26", "4qk8"])
def test_a_whole_rna_finds_itself_first(name):
    best = search_shape(example(name), example(name))[0]
    assert best.units == example(name).units
    assert best.discrepancy < 1e-4


def test_a_domain_is_found_once_in_another_ribosome_and_a_trna_is_not():
    domain = example("1s72").subgraph(range(2000, 2400))
    found = ShapeQuery(domain)(example("1z58"))
    assert [round(hit.discrepancy, 2) for hit in found.hits] == [0.13]
    assert found.limit_reached is None
    assert ShapeQuery(example("1ehz"))(example("1z58")) == ([], None)


def test_no_copy_is_lost_among_many(monkeypatch):
    monkeypatch.setattr(by_site, "PATIENCE", 2)
    rna, rng, count = example("1xjr"), np.random.default_rng(0), 30
    parts = [shaken(rna, rng, 0.04 * copy, 96.0 * copy) for copy in range(count)]
    units = tuple(unit._replace(chain=str(copy)) for copy in range(count) for unit in rna.units)
    geometry = type(rna.geometry).concatenate(parts)
    crowd = mg.InteractionGraph(units, rna.sequence * count, np.tile(rna.linked, count), geometry=geometry)
    hits = search_shape(crowd, rna)
    assert sorted(int(hit.units[0].chain) for hit in hits) == list(range(count))
    for hit in hits:
        planted = replace(rna, geometry=parts[int(hit.units[0].chain)])
        assert hit.discrepancy <= mg.discrepancy(rna, planted) + 1e-6


@pytest.mark.parametrize(
    ("query", "rows", "target"),
    [
        ("1q9a", range(3, 24), "430d"),
        ("1ehz", range(48, 69), "6tna"),
        ("1duq", range(2, 23), "1duq"),
        ("1ehz", [*range(7, 15), *range(19, 27), *range(41, 46), 47, 58], "6y2l"),
    ],
)
def test_the_sites_are_those_of_the_exhaustive_search(query, rows, target):
    query = example(query).subgraph(rows)
    every = search_shape(example(target), query, cutoff=0.42, exhaustive=True, collapse=True)
    sites = search_shape(example(target), query, cutoff=0.42)
    assert (every.exhaustive, sites.exhaustive) == (True, False)
    assert [hit.units for hit in sites] == [hit.units for hit in every] != []
    assert [hit.discrepancy for hit in sites] == pytest.approx([hit.discrepancy for hit in every], abs=1e-6)


@settings(max_examples=4)
@given(st.integers(0, 1 << 30))
def test_the_best_match_is_as_good_as_the_twins(seed):
    rng = np.random.default_rng(seed)
    target = around(example("1s72"), rng, 30)
    query = around(target, rng, 22)
    query = replace(query, geometry=shaken(query, rng, 0.8))
    expected = twin.matches(query.geometry, target.geometry, 0.4)
    hits = search_shape(target, query)
    assert [hit.discrepancy for hit in hits] == pytest.approx(list(expected.values()), abs=1e-4)
    assert hits[0].units == tuple(target.units[row] for row in next(iter(expected)))


@given(st.integers(0, 1 << 30), st.integers(3, 9), st.integers(0, 3))
def test_partners_are_given_out_at_the_least_cost(monkeypatch, seed, size, spare):
    rng = np.random.default_rng(seed)
    query, target = (around(example("1s72"), rng, count).geometry for count in (size, size + spare))
    table = twin.costs(query, target, *twin.superposition(query.centres, target.centres[:size]))
    least = table[range(size), twin.cheapest_assignment(table)].sum()
    bases = [Bases(poses_of(each), np.full(len(each.centres), -1)) for each in (query, target)]
    better = np.empty(size, int)
    assert not site_kernel.reassign(*bases, np.arange(size), least - 0.01, better)[0]
    assert site_kernel.reassign(*bases, np.arange(size), least + 0.01, better)[0]
    assert len(set(better)) == size
    assert table[range(size), better].sum() == pytest.approx(least, abs=0.01)


def test_same_bases_holds_for_a_large_query():
    rna = example("1xjr")
    assert len(search_shape(rna, rna, same_bases=True)) == 1
    assert len(search_shape(replace(rna, sequence=rna.sequence.replace("A", "G")), rna, same_bases=True)) == 0


@pytest.mark.parametrize("exhaustive", [False, True])
def test_a_search_that_is_cut_off_says_so_and_has_the_best_hit(exhaustive):
    hits = search_shape(example("1evv"), example("1ehz"), budget=50_000, exhaustive=exhaustive)
    assert round(hits[0].discrepancy, 3) == 0.159
    assert "stopped" in hits.limits_reached[0]


def test_a_whole_query_leaves_out_nucleotides_without_a_base(caplog):
    rna = example("1xjr")
    centres = rna.geometry.centres.copy()
    centres[-1] = np.nan
    (hit,) = search_shape(rna, replace(rna, geometry=replace(rna.geometry, centres=centres)))
    assert hit.units == rna.units[:-1]
    assert str(rna.units[-1]) in caplog.text


@settings(max_examples=15)
@given(st.integers(0, 1 << 30), st.sampled_from(["1a51", "1kxk", "2gdi", "4qk8"]))
def test_a_bent_copy_just_within_the_cutoff_is_found(seed, name):
    rna, rng = example(name), np.random.default_rng(seed)
    hinge, geometry = int(len(rna) * rng.uniform(0.3, 0.7)), rna.geometry
    turn = twin.superposition(np.eye(4, 3), np.eye(4, 3) + rng.normal(0, 0.15, (4, 3)))[0]
    arm = geometry.take(slice(hinge, None)).moved(turn, (np.eye(3) - turn) @ geometry.centres[hinge])
    bent = replace(rna, geometry=geometry.concatenate([geometry.take(slice(hinge)), arm]))
    assert len(search_shape(bent, rna, cutoff=mg.discrepancy(rna, bent))) >= 1

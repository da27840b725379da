"""RINs against the CaRNAval catalogue, and the search by shape against FR3D."""

import pytest

import motifgraph as mg
from fitting import fit_annotation
from fitting.published_rins import catalogue_path, compare_occurrences, shape_searches
from motifgraph import networks
from motifgraph.search.by_shape import search_shape
from motifgraph.structure.annotation.annotator import annotate_graph
from tests.reference import rins as twin


@pytest.fixture(scope="module")
def ribosome(reference):
    return mg.annotate(reference / "structures" / "4v9f.cif.gz")


@pytest.fixture(scope="module")
def graphs(reference):
    return list(mg.Structures(reference / "structures", near=True))


def test_catalogue_occurrences_with_the_published_annotation(reference, ribosome):
    graph = mg.apply_annotations(ribosome, reference / "annotations" / "4v9f.tsv.gz")
    right, published, listed = compare_occurrences(graph, "0")
    print(f"{right} of {published} occurrences, among {listed} found")
    assert right >= 855
    assert right >= 0.97 * listed


def test_catalogue_occurrences_with_an_annotator_that_never_saw_the_molecule(ribosome):
    samples = fit_annotation.load_samples(fit_annotation.load_published())
    graph = annotate_graph(ribosome, fit_annotation.fit_without(["4V9F", "1S72"], samples))
    right, published, listed = compare_occurrences(graph, "0")
    print(f"{right} of {published} occurrences, among {listed} found: precision {right / listed:.3f}")
    assert right >= 830
    assert right >= 0.95 * listed


@pytest.mark.parametrize("scope, floor", [("two-elements", 167), ("all", 170)])
def test_discovery(graphs, scope, floor):
    catalogue = networks.find_rins(graphs, scope=scope)
    twin.check_catalogue(catalogue, twin.Structures(graphs))
    assert not catalogue.limits_reached
    ours = {rin.network for rin in catalogue}
    published = networks.read_rins(catalogue_path())
    found = {rin.id for rin in published if rin.network.canonical() in ours}
    groups = {chain.name: chain.group for chain in catalogue.chains}
    molecules = {rin.id: set() for rin in published}
    for hit in networks.search_rins(graphs, published):
        molecules[hit.query].add(groups["|".join(map(str, hit.units[0].molecule)).rstrip("|")])
    shared = {id for id, each in molecules.items() if len(each) > 1}
    print(
        f"{catalogue}, {sum(rin.count for rin in catalogue)} occurrences; rediscovers {len(found)} of "
        f"{len(published)}, and {len(found & shared)} of the {len(shared)} in two different molecules"
    )
    assert found >= {f"carnaval-{number}" for number in (1, 2, 9, 11, 17)}
    assert len(found) >= floor


def test_shape_searches_give_exactly_the_hits_of_fr3d(ribosome):
    searches = shape_searches()
    assert len(searches) == 4
    for search in searches:
        hits = search_shape(ribosome, ribosome, ",".join(search["query"]), cutoff=search["cutoff"])
        ours = {tuple(map(str, hit.units)): hit.discrepancy for hit in hits}
        worst = max(abs(ours[tuple(units)] - value) for value, units in search["hits"])
        print(f"{len(search['hits'])} published hits, {len(hits)} ours, differing by at most {worst:.6f}")
        assert len(hits) == len(ours) == len(search["hits"])
        assert worst < 1e-5
        query = ribosome.subgraph(list(map(ribosome.index, search["query"])))
        for hit in hits:
            assert (
                mg.discrepancy(query, ribosome.subgraph(list(map(ribosome.index, hit.units))))
                <= search["cutoff"]
            )

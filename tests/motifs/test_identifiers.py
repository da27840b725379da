"""Motif ids outlast whatever happens to the names of files."""

import gzip
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.motifs.library_files import bundled_library

ENTRIES = ("1ehz", "1evv", "1q9a", "1y26", "430d", "6tna")


def named(folder, names, inside=None):
    folder.mkdir()
    for entry, name in zip(ENTRIES, names):
        text = gzip.decompress((EXAMPLES / f"{entry}.cif.gz").read_bytes())
        (folder / f"{name}.cif").write_bytes(text.replace(entry.upper().encode(), (inside or name).encode()))
    return folder


def contents(library):
    return {
        motif.id: sorted(each.loop.graph.geometry.centres.sum() for each in motif.instances)
        for motif in library
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [(ENTRIES, [f"pdb_0000{entry}" for entry in ENTRIES]), ("abcdef", "zyxwvu"), ("abcdef", "fedcba")],
    ids=["extended", "renamed", "swapped"],
)
def test_ids_survive_new_names(tmp_path, before, after):
    first = mg.cluster(named(tmp_path / "before", before), threads=1)
    second = mg.cluster(named(tmp_path / "after", after), previous=first, threads=1)
    assert len(first) > 10
    assert contents(second) == contents(first)


def test_new_names_do_not_move_ties(example_loops, example_library):
    renamed = [
        replace(loop, id=f"{loop.type}_{loop.id.split('_')[1][::-1]}_{loop.id[-3:]}")
        for loop in example_loops
    ]
    second = mg.cluster_loops(renamed, previous=example_library, threads=1)
    third = mg.cluster_loops(renamed, previous=second, threads=1)
    assert contents(third) == contents(second) == contents(example_library)


def test_ids_of_a_version_1_library_survive_new_names(tmp_path):
    kept = mg.read_library(Path(__file__).parents[1] / "store" / "version_1" / "library", matches=True)
    folder = named(tmp_path / "in", "abcdef", "model")
    assert contents(mg.cluster([folder / "c.cif", folder / "e.cif"], previous=kept)) == contents(kept)


def test_a_second_copy_of_each_file_keeps_the_handles(tmp_path):
    folder = named(tmp_path / "in", "abcdef", "model")
    first = mg.cluster(folder, threads=1)
    for path in list(folder.iterdir()):
        shutil.copy(path, path.with_stem(f"{path.stem}_copy"))
    second = mg.cluster(folder, previous=first, threads=1)
    assert {motif.id for motif in second} == {motif.id.replace(".1", ".2") for motif in first}


def test_a_new_refinement_keeps_its_ids():
    graph = mg.annotate(EXAMPLES / "1y26.cif.gz", near=True)
    moved = replace(graph, geometry=graph.geometry.moved(graph.geometry.frames[0], 5.0))
    first = mg.cluster(graph)
    assert [motif.id for motif in mg.cluster(moved, previous=first)] == [motif.id for motif in first]


def test_a_stored_loop_has_its_own_structure_as_source():
    loops = bundled_library().loops
    assert len({loop.source.name for loop in loops}) > 20
    for loop in loops:
        assert {unit.entry for unit in loop.source.units} == {loop.source.name} == {loop.id.split("_")[1]}

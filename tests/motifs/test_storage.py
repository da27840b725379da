import json
import shutil

import numpy as np
import pytest

import motifgraph as mg


@pytest.fixture(scope="module")
def written(example_library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored") / "library"
    mg.write_library(example_library, folder)
    return folder


@pytest.fixture
def copy(written, tmp_path):
    return shutil.copytree(written, tmp_path / "copy", ignore=shutil.ignore_patterns("coordinates"))


def test_a_library_reloads_whole(example_library, written, tmp_path):
    loaded = mg.read_library(written)
    assert [loop.graph for loop in loaded.loops] == [loop.graph for loop in example_library.loops]
    assert [motif.graph for motif in loaded] == [motif.graph for motif in example_library]
    mg.write_library(loaded, tmp_path / "again")
    for name in ("motifs.tsv", "instances.tsv", "loops.tsv", "index.html"):
        assert (tmp_path / "again" / name).read_text() == (written / name).read_text()


def test_coordinates_hold_one_model_per_instance(example_library, written):
    motif = example_library.motifs[1]
    models = list(mg.Structures(written / "coordinates" / f"{motif.id}.cif.gz", models="all"))
    assert [sorted(model.sequence) for model in models] == [
        sorted(each.loop.graph.sequence) for each in motif.instances
    ]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda stored: stored.update(version=2), "newer motifgraph"),
        (lambda stored: stored.update(format="other"), "not a motif library"),
        (lambda stored: stored.pop("loops"), "damaged"),
        (lambda stored: stored["loops"][0].update(strands=[[0, 10**9]]), "damaged"),
        (lambda stored: stored["motifs"][0].update(id="../HL_1.1"), "damaged"),
        (lambda stored: stored["motifs"][0]["instances"][0].update(core=[0]), "damaged"),
    ],
)
def test_a_changed_catalogue_is_refused(copy, edit, message):
    stored = json.loads((copy / "library.json").read_text())
    edit(stored)
    (copy / "library.json").write_text(json.dumps(stored))
    with pytest.raises(mg.InputError, match=f"copy: .*{message}"):
        mg.read_library(copy)


@pytest.mark.parametrize("name", ["library.json", "loops.npz"])
def test_a_cut_or_missing_file_is_refused(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:5000])
    with pytest.raises(mg.InputError, match="damaged"):
        mg.read_library(copy)
    (copy / name).unlink()
    with pytest.raises(mg.InputError, match=name):
        mg.read_library(copy)


def test_pickled_arrays_are_never_loaded(copy):
    np.savez(copy / "loops.npz", units=np.array([print], object))
    with pytest.raises(mg.InputError, match="allow_pickle=False"):
        mg.read_library(copy)

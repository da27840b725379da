import gzip
import shutil

import numpy as np
import pytest

import motifgraph as mg
from motifgraph._runtime.outputs import replacing_folder
from motifgraph.data import EXAMPLES
from motifgraph.inputs.sources import find_sources
from motifgraph.structure.files import paths as input_paths

SMALL = EXAMPLES / "1q9a.cif.gz"


def place(folder, *names, entry="model"):
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = gzip.decompress(SMALL.read_bytes()).replace(b"1Q9A", entry.encode())
        # Files that differ, since the same content under one name counts once.
        (folder / name).write_bytes(text + b"# %d\n" % number)


@pytest.mark.parametrize(
    ("names", "entry", "expected"),
    [
        (["x.cif"], "1Q9A", ["1Q9A"]),
        (["fold_0.v2.CIF"], "model", ["fold_0.v2"]),
        (["a.cif", "b.cif"], "1Q9A", ["a", "b"]),
        (["a.cif", "a.pdb"], "model", ["a.cif", "a.pdb"]),
        (["one/m.cif", "two/m.cif"], "model", ["one_m", "two_m"]),
        (["=a|b, c.cif"], "model", ["_a_b__c"]),
        (["a b.cif", "a,b.cif"], "model", None),
    ],
)
def test_entries_are_distinct(tmp_path, names, entry, expected):
    place(tmp_path, *names, entry=entry)
    entries = [source.entry for source in find_sources(tmp_path)]
    assert len(set(entries)) == len(names)
    assert expected in (entries, None)


def test_folders_are_searched_once_without_hidden_files_or_libraries(tmp_path):
    place(tmp_path, "a.cif", "deep/er/b.cif", "._a.cif", "notes.txt")
    for command, name in ("cluster", "c.cif"), ("build", "d.cif"):
        with replacing_folder(tmp_path / command, command) as folder:
            place(folder, name)
    (tmp_path / "deep" / "again").symlink_to(tmp_path)
    assert [source.entry for source in find_sources([tmp_path, tmp_path / "a.cif"])] == ["a", "d", "b"]
    with pytest.raises(mg.InputError, match="is a motif library"):
        list(mg.Structures(tmp_path / "cluster"))


def test_common_modified_residues_need_no_note():
    structures = mg.Structures(EXAMPLES / "1ehz.cif.gz")
    (graph,) = structures
    assert (graph.units[39].residue, graph.sequence[39], structures.notes) == ("5MC", "C", {})


def test_functions_do_not_narrow_the_structures_they_are_given(tmp_path):
    graph = mg.annotate(SMALL)
    mg.write_mmcif([graph, graph], tmp_path / "frames.cif")
    structures = mg.Structures([tmp_path / "frames.cif", SMALL])
    mg.write_script({"first": graph.units[:2]}, tmp_path / "a.pml", structures)
    assert [each.frames for each in mg.occupancy(structures)] == [2, 1]
    assert [each.name for each in structures] == ["frames", "1Q9A"]


def test_a_failed_input_is_named_and_the_others_finish(tmp_path):
    shutil.copy(SMALL, tmp_path)
    (tmp_path / "empty.pdb").touch()
    (tmp_path / "bare").mkdir()
    structures = mg.Structures([tmp_path, tmp_path / "missing.cif", tmp_path / "bare"])
    assert [graph.name for graph in structures] == ["1Q9A"]
    assert len(structures.failures) == 3
    assert all(
        name in message for name, message in zip(("empty.pdb", "missing.cif", "bare"), structures.failures)
    )
    with pytest.raises(mg.InputError, match="none of the 2 inputs"):
        list(mg.Structures([tmp_path / "empty.pdb", tmp_path / "missing.cif"]))


def test_processes_give_the_same_graphs(monkeypatch):
    paths = sorted(EXAMPLES.glob("1[a-e]*"))
    alone = list(mg.Structures(paths, threads=1))
    monkeypatch.setattr(input_paths, "_BYTES_WORTH_A_PROCESS", 1)
    assert list(mg.Structures(paths, threads=2)) == alone


def test_a_graph_stands_for_its_file():
    path = EXAMPLES / "1y26.cif.gz"
    again = list(mg.Structures(mg.annotate(path), near=True))
    assert again == [mg.annotate(path, near=True)] != [mg.annotate(path)]
    assert [graph.name for graph in mg.Structures([mg.annotate(path), mg.annotate(path)])] == [
        "1Y26-1",
        "1Y26-2",
    ]


@pytest.mark.parametrize("name", ["out.cif", "out.cif.gz"])
def test_written_coordinates_read_back(tmp_path, name):
    graph = mg.annotate(EXAMPLES / "1ehz.cif.gz", near=True)
    mg.write_mmcif([graph, graph], tmp_path / name, "1EHZ")
    first, second = mg.Structures(tmp_path / name, models="all", near=True)
    assert first == graph
    assert second.name == "1EHZ|2"
    np.testing.assert_allclose(second.geometry.atoms, graph.geometry.atoms, atol=1e-3)

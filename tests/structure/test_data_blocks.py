"""Each data block of an mmCIF file is an entry."""

import gzip
import os
import threading

import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.inputs.excerpts import fetch_excerpts
from motifgraph.structure.files import paths
from tests.structure.structure_files import atom_lines, cif_text, moved

THREE = ("1q9a", "1ehz", "1y26")


def text_of(entry):
    return gzip.decompress((EXAMPLES / f"{entry}.cif.gz").read_bytes())


def block(name, shift=0):
    return cif_text(moved(atom_lines(), shift=(shift, 0, 0))).replace("test", name).encode()


def put(path, *blocks):
    path.write_bytes(b"".join(blocks))
    return path


def names(inputs, **options):
    return [graph.name for graph in mg.Structures(inputs, **options)]


@pytest.fixture
def three(tmp_path):
    return put(tmp_path / "three.cif", *map(text_of, THREE))


@pytest.mark.parametrize("models", ["first", "all"])
def test_blocks_give_what_their_own_files_give(three, tmp_path, monkeypatch, models):
    files = [EXAMPLES / f"{entry}.cif.gz" for entry in ("430d", *THREE, "1kxk")]
    expected = list(mg.Structures(files, threads=1))
    monkeypatch.setattr(paths, "_BYTES_WORTH_A_PROCESS", 1)
    mg.index(three, tmp_path / "index", models=models)
    mg.index(tmp_path / "index", tmp_path / "merged")
    for given in (three, tmp_path / "merged"):
        assert list(mg.Structures(given, models=models, threads=1)) == expected[1:4]
        structures = mg.Structures([files[0], given, files[-1]], models=models, threads=2)
        assert list(structures) == list(structures) == expected
        assert [source.entry for source in structures.sources] == [graph.name for graph in expected]


def test_a_pipe_may_hold_several(three, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=[three.read_bytes()])
    writer.start()
    assert names(pipe, threads=1) == ["1Q9A", "1EHZ", "1Y26"]
    writer.join()


def test_entries_stay_distinct(tmp_path):
    first = put(tmp_path / "a.cif", block("model"), block("model", 1), block("1ABC"))
    second = put(tmp_path / "b.cif", block("model"), block("pdb_00001abc", 1), block("2ABC"))
    third = put(tmp_path / "c.cif", block("2ABC", 1))
    mg.index(tmp_path, tmp_path / "index")
    expected = ["a_model-1", "a_model-2", "1ABC", "b_model", "b_pdb_00001abc", "b_2ABC", "2ABC"]
    assert names([first, second, third]) == names(tmp_path / "index") == expected


def test_a_block_that_repeats_a_file_counts_once(three, tmp_path):
    inputs = [three, EXAMPLES / "1ehz.cif.gz"]
    mg.index(inputs, tmp_path / "index")
    structures = mg.Structures(inputs)
    assert [graph.name for graph in structures] == ["1Q9A", "1Y26", "1EHZ"]
    assert "counts once" in structures.notes[f"{three} (data_1EHZ)"][0].message
    assert sorted(names(tmp_path / "index")) == ["1EHZ", "1Q9A", "1Y26"]


def test_dictionaries_and_quoted_text_are_no_entries(tmp_path):
    quoted = b"_note.text\n;\ndata_1XYZ\n;\n"
    path = put(tmp_path / "x.cif", block("model"), quoted, b"data_comp_list\n_chem_comp.id G\n")
    assert mg.annotate(path).name == "x"


def test_a_damaged_block_fails_alone(tmp_path):
    path = put(tmp_path / "x.cif", block("1ABC"), block("2ABC")[:-40] + b"\n", block("3ABC"))
    structures = mg.Structures(path)
    assert [graph.name for graph in structures] == ["1ABC", "3ABC"]
    (failure,) = structures.failures
    assert failure.startswith(f"{path} (data_2ABC): cut short")
    assert mg.index(path, tmp_path / "index").failures == (failure,)


def test_one_structure_is_not_picked_from_several(three):
    with pytest.raises(mg.InputError, match="expected one structure, not 3"):
        mg.annotate(three)


def test_each_block_takes_its_own_table(tmp_path):
    path = put(tmp_path / "x.cif", text_of("1ehz"), text_of("1evv"))
    (tmp_path / "tables").mkdir()
    for entry, label in ("1EHZ", "cWW"), ("1EVV", "tHS"):
        (tmp_path / "tables" / f"{entry}.tsv").write_text(f"{entry}|1|A|G|1\t{label}\t{entry}|1|A|C|72\n")
    graphs = mg.Structures(path, annotations=tmp_path / "tables")
    assert [mg.graph.labels.NAMES[graph.without_near().label.item()] for graph in graphs] == ["cWW", "tHS"]


@pytest.mark.parametrize("entry", ["1q9a", "1y26"])
def test_a_block_is_found_again(three, tmp_path, entry):
    units = mg.annotate(EXAMPLES / f"{entry}.cif.gz").units[:3]
    assert fetch_excerpts(mg.Structures(three), [units])[units].units == units
    mg.write_script({"hit": units}, tmp_path / "view.pml", three)
    # A viewer would load every block of the file itself.
    assert "three.cif" not in (tmp_path / "view.pml").read_text()

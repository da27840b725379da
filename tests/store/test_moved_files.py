"""Neither moving files nor keeping a second copy doubles a structure."""

import gzip
import shutil
from pathlib import Path

import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES
from tests.structure.structure_files import atom_lines, moved, pdb_text

TEXT = gzip.decompress((EXAMPLES / "1q9a.cif.gz").read_bytes())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "old" / "deep").mkdir(parents=True)
    shutil.copyfile(EXAMPLES / "1q9a.cif.gz", tmp_path / "old" / "1q9a.cif.gz")
    (tmp_path / "old" / "deep" / "model.pdb").write_text(pdb_text(atom_lines()))
    return tmp_path / "old"


def names(inputs):
    return [graph.name for graph in mg.Structures(inputs, threads=1)]


def test_a_moved_folder_takes_the_place_of_the_old_one(folder, tmp_path):
    mg.index(folder, index := tmp_path / "index")
    new = folder.rename(tmp_path / "new")
    assert names([index, new]) == ["1Q9A", "model"]
    assert mg.index(new, index) == (2, 0, 2, ())
    assert names(index) == ["1Q9A", "model"]


def test_files_that_changed_in_the_move_are_not_kept_twice(folder, tmp_path):
    mg.index(folder, index := tmp_path / "index")
    new = folder.rename(tmp_path / "new")
    (new / "deep" / "model.pdb").write_text(pdb_text(moved(atom_lines(), shift=(1, 0, 0))))
    assert mg.index(new, index) == (2, 1, 2, ())
    newer = new.rename(tmp_path / "newer")
    (newer / "1q9a.cif.gz").unlink()
    (newer / "1q9a.cif").write_bytes(TEXT)
    mg.index(newer, index)
    assert list(mg.Structures(index)) == list(mg.Structures(newer))


def test_deleted_files_that_nothing_replaces_stay(folder, tmp_path):
    mg.index(folder, index := tmp_path / "index")
    (tmp_path / "other").mkdir()
    shutil.move(folder / "1q9a.cif.gz", tmp_path / "other")
    shutil.rmtree(folder)
    mg.index(tmp_path / "other", index)
    assert sorted(names(index)) == ["1Q9A", "model"]


def test_a_copied_folder_counts_once(folder, tmp_path):
    mg.index(folder, index := tmp_path / "index")
    mg.index(shutil.copytree(folder, tmp_path / "copy"), index)
    assert names(index) == names(tmp_path) == ["1Q9A", "model"]


def test_a_version_1_index_follows_its_files(tmp_path):
    index = shutil.copyfile(Path(__file__).parent / "version_1" / "structures.index", tmp_path / "index")
    for entry in ("1q9a", "430d"):
        shutil.copyfile(EXAMPLES / f"{entry}.cif.gz", tmp_path / f"{entry}.cif.gz")
    mg.index(tmp_path, index)
    assert sorted(names(index)) == ["1Q9A", "430D"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("1q9a.cif", TEXT),
        ("windows.cif", TEXT.replace(b"\n", b"\r\n")),
        ("pdb_00001q9a.cif", TEXT.replace(b"1Q9A", b"pdb_00001q9a")),
    ],
    ids=["plain", "crlf", "extended"],
)
def test_the_same_content_counts_once_with_a_note(folder, tmp_path, name, text):
    mg.index(folder, tmp_path / "updated")
    (folder / name).write_bytes(text)
    assert mg.index(folder, tmp_path / "updated").annotated == 0
    mg.index(folder, tmp_path / "fresh")
    assert len(mg.Structures(folder).paths) == 3
    for given in (folder, tmp_path / "updated", tmp_path / "fresh"):
        structures = mg.Structures(given)
        assert [graph.name for graph in structures] == ["1Q9A", "model"]
        assert sum("counts once" in note.message for own in structures.notes.values() for note in own) == 1
        shutil.rmtree(folder, ignore_errors=True)


def test_other_content_under_one_id_stays_apart(folder, tmp_path):
    start = TEXT.rindex(b"\nATOM")
    (folder / "pdb_00001q9a.cif").write_bytes(TEXT[:start] + TEXT[TEXT.index(b"\n", start + 1) :])
    mg.index(folder, tmp_path / "index")
    assert names(folder) == names(tmp_path / "index") == ["1q9a.cif.gz", "pdb_00001q9a.cif", "model"]

"""Zip and tar archives read like folders."""

import gzip
import io
import shutil
import tarfile
import time
import zipfile

import pytest

import motifgraph as mg
from motifgraph._runtime.fingerprints import fingerprint
from motifgraph.data import EXAMPLES
from motifgraph.inputs.excerpts import fetch_excerpts
from motifgraph.structure.files import archives, paths
from tests.structure.structure_files import atom_lines, moved, number_of, pdb_text, put


def model(shift):
    return pdb_text(moved(atom_lines(), shift=(shift, 0, 0))).encode()


MEMBERS = {
    "two/model.pdb": model(2),
    "z.pdb": model(3),
    "one/model.pdb": model(1),
    "1ehz.cif.gz": (EXAMPLES / "1ehz.cif.gz").read_bytes(),
    "not_compressed.pdb.gz": model(4),
    "scores.json": b"{}",
    "one/._model.pdb": b"\0\5\26\7",
    ".hidden/a.pdb": model(5),
}
ENTRIES = ["1EHZ", "not_compressed", "z", "one_model", "two_model"]


def pack(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return path
    with tarfile.open(path, "w:" + {".tar": "", ".tgz": "gz"}.get(path.suffix, path.suffix[1:])) as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(f"./{name}")
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return path


@pytest.mark.parametrize("name", ["m.zip", "m.tar", "m.tar.gz", "m.tgz", "m.tar.bz2", "m.tar.xz"])
def test_an_archive_gives_what_its_folder_gives(tmp_path, monkeypatch, name):
    for member, content in MEMBERS.items():
        (tmp_path / "m" / member).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "m" / member).write_bytes(content)
    archive = pack(tmp_path / name, MEMBERS | {"__MACOSX/z.pdb": b"\0"})
    expected = list(mg.Structures(tmp_path / "m"))
    assert [graph.name for graph in expected] == ENTRIES
    monkeypatch.setattr(paths, "_BYTES_WORTH_A_PROCESS", 1)
    for threads in (1, 2):
        structures = mg.Structures(archive, threads=threads)
        assert (list(structures), structures.failures, structures.paths) == (expected, [], [archive])
        assert mg.index(archive, tmp_path / f"{threads}.index", threads=threads) == (5, 5, 0, ())
        assert list(mg.Structures(tmp_path / f"{threads}.index", threads=1)) == expected
    # Beside the folder that it was unpacked to, and under a name that does not tell its format.
    assert list(mg.Structures(tmp_path, threads=1)) == expected
    assert list(mg.Structures(archive.rename(tmp_path / "download"), threads=1)) == expected


def test_a_compressed_tar_is_decompressed_once(tmp_path, monkeypatch):
    archive = pack(tmp_path / "m.tar.gz", {f"m{9 - shift}.pdb": model(shift) for shift in range(9)})
    sizes, read_blocks = [], archives.read_blocks

    def counting(*arguments):
        for block in read_blocks(*arguments):
            sizes.append(len(block))
            yield block

    monkeypatch.setattr(archives, "read_blocks", counting)
    assert len(list(mg.Structures(archive, threads=1))) == 9
    assert 1 <= sum(sizes) / len(gzip.decompress(archive.read_bytes())) < 1.1


def test_namesakes_in_many_archives_do_not_cost_a_pass_each(tmp_path, monkeypatch):
    for run in range(3):
        pack(tmp_path / f"{run}.tgz", {f"m{shift}.pdb": model(shift + run) for shift in range(12)})
    passes, temporary = [], archives.tempfile.TemporaryFile
    monkeypatch.setattr(archives.tempfile, "TemporaryFile", lambda: passes.append(1) or temporary())
    assert len(list(mg.Structures(tmp_path, threads=1))) == 36
    assert len(passes) <= 3 * 4


@pytest.mark.parametrize("name", ["m.zip", "m.tgz"])
def test_members_are_compared_and_read_again(tmp_path, name):
    archive = pack(tmp_path / name, {"a.pdb": model(1), "b.pdb": model(2)})
    assert [each.model for each in mg.compare(EXAMPLES / "1q9a.cif.gz", archive)] == ["a", "b"]
    units = list(mg.Structures(archive))[1].units[:3]
    assert fetch_excerpts(mg.Structures(archive), [units])[units].units == units
    mg.write_script({"hit": units}, tmp_path / "view.pml", archive)
    (copy,) = (tmp_path / "s1_view_files").iterdir()
    assert str(copy) in (tmp_path / "view.pml").read_text()


def test_the_confidence_of_a_member_is_read(tmp_path):
    lines = [put(line, 60, f"{60 + number_of(line) % 30:6.2f}") for line in atom_lines()]
    text = pdb_text(["REMARK   1 pLDDT", *lines]).encode()
    (tmp_path / "a.pdb").write_bytes(text)
    loose, packed = (
        [check.plddt for check in mg.compare(EXAMPLES / "1q9a.cif.gz", given, motifs=True)[0].motifs]
        for given in (tmp_path / "a.pdb", pack(tmp_path / "m.zip", {"a.pdb": text}))
    )
    assert packed == loose
    assert packed[0] > 60


def test_work_on_a_member_is_resumed_only_while_the_archive_is_the_same(tmp_path):
    def digest():
        return fingerprint(mg.Structures(tmp_path / "m.tgz").sources[0], time.time_ns() + 10**9)

    pack(tmp_path / "m.tgz", {"a.pdb": model(1)})
    first = digest()
    assert first is not None
    assert first == digest()
    pack(tmp_path / "m.tgz", {"a.pdb": model(2), "b.pdb": model(3)})
    assert digest() != first


def test_an_index_follows_its_archive(tmp_path):
    archive, index = pack(tmp_path / "m.zip", {"a.pdb": model(1), "b.pdb": model(2)}), tmp_path / "index"
    mg.index(archive, index)
    assert mg.index(archive, index) == (2, 0, 0, ())
    pack(archive, {"b.pdb": model(2), "c.pdb": model(3)})
    assert mg.index(archive, index) == (2, 1, 1, ())
    assert mg.index(shutil.move(archive, tmp_path / "moved.zip"), index) == (2, 0, 2, ())


@pytest.mark.parametrize("name", ["m.zip", "m.tar"])
def test_names_that_leave_the_archive_write_nothing(tmp_path, name):
    (tmp_path / "in").mkdir()
    archive = pack(tmp_path / "in" / name, {"../up.pdb": model(1), f"{tmp_path}/far.pdb": model(2)})
    assert {graph.name for graph in mg.Structures(archive)} == {"up", "far"}
    assert list(tmp_path.rglob("*.pdb")) == []


@pytest.mark.parametrize(
    ("name", "length"), [("m.zip", -30), ("m.tar.gz", -30), ("m.tar", 2000), ("m.tar", 512 + 512 * 100)]
)
def test_an_archive_that_is_cut_short_is_refused(tmp_path, name, length):
    archive = pack(tmp_path / name, {"a.pdb": model(1).ljust(512 * 100), "b.pdb": model(2)})
    archive.write_bytes(archive.read_bytes()[:length])
    with pytest.raises(mg.InputError, match=f"{name}: .*cut short"):
        list(mg.Structures(archive))


def test_a_bad_member_is_named_and_the_others_finish(tmp_path):
    archive = pack(tmp_path / "m.zip", {"a.pdb": model(1), "b.pdb": model(2), "c.pdb": b"", "d.zip": b""})
    content = bytearray(archive.read_bytes())
    content[500] ^= 0xFF
    archive.write_bytes(content)
    structures = mg.Structures(archive)
    assert [graph.name for graph in structures] == ["b"]
    failures = mg.index(archive, tmp_path / "index").failures
    for messages in (structures.failures, sorted(failures)):
        assert [each.partition(": ")[0] for each in messages] == [
            str(archive / name) for name in ("a.pdb", "c.pdb", "d.zip")
        ]


def test_links_and_libraries_are_no_further_structures(tmp_path):
    members = {"a.pdb": model(1), "atlas/loops.npz": b"", "atlas/coordinates/b.pdb": model(2)}
    archive = pack(tmp_path / "m.tar", members)
    with tarfile.open(archive, "a") as tar:
        for name, target in ("best.pdb", "a.pdb"), ("outside.pdb", "../elsewhere.pdb"):
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            tar.addfile(link)
    structures = mg.Structures(archive)
    assert [graph.name for graph in structures] == ["a"]
    (failure,) = structures.failures
    assert "outside.pdb: is a link" in failure


@pytest.mark.parametrize("name", ["m.zip", "m.tgz"])
def test_limits(tmp_path, monkeypatch, name):
    with pytest.raises(mg.InputError, match=r"holds no \.cif"):
        list(mg.Structures(pack(tmp_path / name, {"notes.txt": b"none"})))
    monkeypatch.setattr("motifgraph._runtime.files._FREE_EXPANSION", 0)
    with pytest.raises(mg.InputError, match="expands to over 100 times"):
        list(mg.Structures(pack(tmp_path / f"padded_{name}", {"a.pdb": b" " * 1_000_000})))
    monkeypatch.setattr(archives, "MAX_MEMBERS", 1)
    with pytest.raises(mg.InputError, match="more than the limit"):
        list(mg.Structures(pack(tmp_path / f"many_{name}", {"a.pdb": model(1), "b.pdb": model(2)})))

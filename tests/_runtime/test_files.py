import bz2
import gzip
import lzma

import pytest

from motifgraph._runtime import files, outputs
from motifgraph.errors import InputError, OutputError
from motifgraph.structure.reading.file_models import read_models

TEXT = "".join(f"line {number} \u00c5\n" for number in range(2000))
COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress]


@pytest.mark.parametrize("compress", [bytes, *COMPRESSORS])
def test_content_and_not_the_name_decides_the_compression(tmp_path, compress):
    (tmp_path / "a.gz").write_bytes(compress(TEXT.encode("utf-8-sig")))
    assert files.read_text(tmp_path / "a.gz") == TEXT


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_a_compressed_file_that_is_cut_short_is_refused(tmp_path, compress):
    (tmp_path / "a").write_bytes(compress(TEXT.encode())[:-20])
    with pytest.raises(InputError, match="cut short"):
        files.read_text(tmp_path / "a")


@pytest.mark.parametrize("head", [b"data_x\n", b"REMARK\n"])
def test_a_small_gzip_that_expands_hugely_is_refused(tmp_path, head):
    (tmp_path / "a").write_bytes(gzip.compress(head) + gzip.compress((b" " * 79 + b"\n") * 100_000) * 20)
    with pytest.raises(InputError, match="expands"):
        list(read_models(tmp_path / "a", "test"))


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    (tmp_path / "a").write_bytes(TEXT.encode())
    with pytest.raises(InputError, match="limit"):
        files.read_text(tmp_path / "a")


def test_errors_name_the_file_and_the_cause(tmp_path):
    with pytest.raises(InputError, match=r"^absent: No such file"), files.naming("absent"):
        files.read_text(tmp_path / "absent")
    with pytest.raises(OutputError, match=r"out\.tsv: cannot write"):
        outputs.write_text(tmp_path / "absent" / "out.tsv", "")


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    outputs.write_text(tmp_path / "a", "old")
    with pytest.raises(KeyboardInterrupt), outputs.replacing(tmp_path / "a") as scratch:
        scratch.write_text("new")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_only_our_own_results_are_replaced(tmp_path):
    for name in "first", "second":
        with outputs.replacing_folder(tmp_path / "out", "rins") as scratch:
            (scratch / name).touch()
    assert [path.name for path in (tmp_path / "out").glob("[!.]*")] == ["second"]
    (tmp_path / "out" / "thesis").write_text("mine")
    with pytest.raises(OutputError, match="thesis"), outputs.replacing_folder(tmp_path / "out", "rins"):
        pass
    assert (tmp_path / "out" / "thesis").read_text() == "mine"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_result_of_another_command_is_kept(tmp_path):
    with outputs.replacing_folder(tmp_path / "out", "cluster") as scratch:
        (scratch / "library.json").touch()
    with pytest.raises(OutputError, match="result of `cluster`"):
        outputs.check_replaceable(tmp_path / "out", "rins")


def test_a_name_that_the_system_refuses_is_an_output_error(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    for name in "x" * 300, "loop/x":
        with pytest.raises(OutputError, match="cannot write"):
            outputs.write_text(tmp_path / name, "")
        with (
            pytest.raises(OutputError, match="cannot write"),
            outputs.replacing_folder(tmp_path / name, "rins"),
        ):
            pass

import gzip
import io
import sys

import pytest

from motifgraph import InputError, sequences
from motifgraph.sequences import Record, Sequences, read_sequences

CLEAN = ">one first RNA\nGGGAAAUCCN\n>two\nACGURY\n"
RECORDS = [Record("one", "GGGAAAUCCN", "first RNA"), Record("two", "ACGURY")]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "in.fa"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize("block", [1, 2, 5, 1 << 20])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        gzip.compress(CLEAN.encode(), mtime=0),
        "; note\n\n> one\tfirst RNA \ngggaa\n# note\nat ccn\n\n  >two\nAC\nGTRy\n\n",
    ],
)
def test_files_as_they_are_saved(content, block, saved, monkeypatch):
    monkeypatch.setattr(sequences.sequence_reader, "_BLOCK", block)
    assert read_sequences(saved(content)) == RECORDS


def test_other_sources(saved, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-8-sig"))))
    piped = Sequences("-")
    assert piped.peek(1) == RECORDS[:1]
    assert list(piped) == read_sequences(CLEAN) == read_sequences(RECORDS) == RECORDS
    assert read_sequences(str(saved(CLEAN))) == RECORDS
    assert read_sequences("acgt" * 2000) == [Record("sequence", "ACGU" * 2000, has_header=False)]
    assert [record[:2] for record in read_sequences(["acg", ("b", "tt")])] == [
        ("sequence1", "ACG"),
        ("b", "UU"),
    ]


def test_bare_lines_are_a_sequence_each(saved):
    assert [record[:2] for record in read_sequences(saved("ACGU\nGG\n"))] == [
        ("sequence1", "ACGU"),
        ("sequence2", "GG"),
    ]


def test_a_structure_may_follow(saved):
    (record,) = read_sequences(saved(">a\nGGGAA\nACCC\n(((...))) ( -1.20)\n"))
    assert (record.sequence, record.structure) == ("GGGAAACCC", "(((...)))")


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "no sequences"),
        (">a\n", "record a: the sequence is empty"),
        (">a\nACGU\nAEG\n", "record a: 'E' at position 6"),
        (">a\nAC-GU\n", "record a: '-' at position 3 .* gaps"),
        (">a\nACé\n", "record a: 'é' at position 3"),
        (">a\nACGU\nxx\n", "record a: the sequence has 4 bases but the structure 2"),
        ("ACGU\n>a\nACGU\n", "not FASTA"),
        ("@read\nACGU\n+\nIII\n", "FASTQ file is cut short"),
        ("A" * 60 + "\nACG\n", "one wrapped sequence or several"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut short"),
    ],
)
def test_bad_files(content, cause, saved):
    with pytest.raises(InputError, match=f"in.fa: .*{cause}"):
        list(Sequences(saved(content)))


def test_a_missing_file_is_not_taken_for_a_sequence():
    with pytest.raises(InputError, match="No such file"):
        read_sequences("data.fa")
    with pytest.raises(InputError, match=r"'e' at position 2 .* no file has this name"):
        read_sequences("genome")


def test_a_batch_goes_on_past_a_bad_record(saved, caplog):
    batch = Sequences(saved(">bad\nAXA\n" + CLEAN + ">empty\n"))
    assert list(batch) == RECORDS
    assert caplog.messages == batch.failures
    assert [failure.split(": ")[1] for failure in batch.failures] == ["record bad", "record empty"]
    with pytest.raises(InputError, match="record bad"):
        read_sequences(batch)

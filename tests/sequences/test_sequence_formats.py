"""Names are never read as bases, and every format gives the same records."""

import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph import InputError
from motifgraph.folding import fold, fold_all
from motifgraph.graph.formats import format_graphs
from motifgraph.sequences import Sequences, read_sequences
from motifgraph.sequences.records import is_word

ONE, TWO = "GGGGAAAACCCCAUGC", "GCGCUUCGGCGCANU"
NAMED = [("RyhB", ONE), ("DsrA", TWO)]
LONG = "GCAU" * 32
GENBANK = """LOCUS       {0:16}  {1:10} bp    RNA     linear   BCT 01-JAN-2020
DEFINITION  a small RNA.
FEATURES             Location/Qualifiers
     source          1..{1}
ORIGIN
        1 {2} {3}
//
"""
EMBL = """ID   {0}; ; linear; RNA; STD; PRO; {1} BP.
XX
SQ   Sequence {1} BP;
     {2} {3:55}{1:9}
//
"""


def entries(template):
    return "".join(template.format(name, len(s), s[:10].lower(), s[10:].lower()) for name, s in NAMED)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (path := tmp_path / "in.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_sequences(Sequences(path, **options))

    return read


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        *(f"RyhB{gap}{ONE}\nDsrA{gap}{TWO}\n" for gap in ("\t", ",", ";", " ", ",  ", "\n", "\n\n")),
        *(f"{ONE}{gap}RyhB\n{TWO}{gap}DsrA" for gap in "\t, "),
        *(f"name{gap}sequence\nRyhB{gap}{ONE}\nDsrA{gap}{TWO}\n" for gap in "\t, "),
        f"rna\tdna\nRyhB\t{ONE}\nDsrA\t{TWO}\n",
        f"gene,oligo\nRyhB,{ONE}\nDsrA,{TWO}\n",
        f'\ufeffMy RNAs,,\n,,\n"Sequence","note","ID"\n"{ONE}","a, b","RyhB"\n"{TWO}","","DsrA"\n,,\n',
        f",0,1\n0,RyhB,{ONE}\n1,DsrA,{TWO}\n",
        f"id\tsequence\ttarget\nRyhB\t{ONE}\t{LONG}\nDsrA\t{TWO}\t{LONG}\n",
        f"RyhB {ONE[:10]} {ONE[10:]}\nDsrA {TWO[:10]} {TWO[10:]}\n",
        json.dumps([{"id": name, "sequence": letters, "energy": -1.5} for name, letters in NAMED]),
        f"@RyhB read\n{ONE}\n+\n{'>' * len(ONE)}\n@DsrA\n{TWO}\n+DsrA\n{'@' * len(TWO)}\n",
        entries(GENBANK),
        entries(EMBL),
        f"CLUSTAL O(1.2.4)\n\nRyhB {ONE}\nDsrA -{TWO}\n",
        f"# STOCKHOLM 1.0\nRyhB {ONE}\nDsrA {TWO}.\n//\n",
    ],
)
def test_names_become_ids(read, text, ending):
    content = text.replace("\n", ending).encode()
    assert [record[:2] for record in read(content)] == NAMED
    assert read(gzip.compress(content)) == read(content)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"CAT\t{ONE}\nUUCG\t{TWO}\n", [("CAT", ONE), ("UUCG", TWO)]),
        (f"mutant A {ONE}\n", [("mutant_A", ONE)]),
        (f"tRNA(Phe)\t{ONE}\n\t{TWO}\n", [("tRNA(Phe)", ONE), ("sequence2", TWO)]),
        (f"a;{ONE}\n;{TWO}\n", [("a", ONE), ("sequence2", TWO)]),
        (f"a\tb,{ONE}\nc,{TWO}\n", [("a_b", ONE), ("c", TWO)]),
        (f"RyhB, E. coli\n{ONE}\nDsrA, E. coli\n{TWO}\n", [("RyhB,_E._coli", ONE), ("DsrA,_E._coli", TWO)]),
        (f"7\t{ONE}\n", [("7", ONE)]),
        (f"{ONE},-3.5\n{TWO},-1\n", [("sequence1", ONE), ("sequence2", TWO)]),
        (f"sequence\n{ONE}\n{ONE}\n", [("sequence1", ONE), ("sequence2", ONE)]),
        (f"trna\n{LONG[:60]}\n{LONG[60:120]}\n{LONG[120:]}\n", [("trna", LONG)]),
        ("gggg aaaa cccc\n", [("sequence", "GGGGAAAACCCC")]),
    ],
)
def test_other_layouts(read, text, expected):
    assert [record[:2] for record in read(text)] == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{ONE}\t{TWO}\n", "columns 1 and 2 both hold sequences"),
        (f"cat {ONE}\n", "cannot tell the name from the sequence"),
        (f"RyhB\n{ONE}\nCAT\n{TWO}\n", "put a '>name' line"),
        (f"pair {ONE} {TWO}\n", "cannot tell the name from the sequence"),
        (f"a\tNA\nb\t{ONE}\n", "record a: 'NA' looks like a name or a missing value"),
        (f"a\t\nb\t{ONE}\n", "record a: the sequence is empty"),
        (f"a\tGGGGAAXACCCC\nb\t{ONE}\n", "record a: 'X' at position 7"),
        (f"GGGGAAXACCCC\n{ONE}\n", "record sequence1: 'X' at position 7"),
        (f"{ONE}\nRyhB\n", "'RyhB' looks like a name"),
        ("RyhB\nDsrA\n", "none holds a sequence"),
        (f"RyhB\n{ONE}\nDsrA\n", "no sequence follows 'DsrA'"),
        (f"RyhB\n{ONE}\n{ONE}\n", "one wrapped sequence or several"),
        ("1\tG\t0.5\n2\tA\t0.1\n", "no column holds sequences"),
        (entries(GENBANK)[:-9], "GenBank file is cut short"),
        (entries(GENBANK).replace("ggggaaaacc", "gg"), "GenBank file is cut short"),
        (">a\nGGG&\n", "a strand is empty"),
        (">a\nGG&GCCC\n(((&)))\n", "at different places"),
    ],
)
def test_what_is_unclear_is_refused(read, text, cause):
    with pytest.raises(InputError, match=f"in.txt: .*{cause}"):
        read(text)


@pytest.mark.parametrize(
    "word", ["trna", "tRNA", "TRNA", "rna", "data", "human", "RyhB", "sucA", "HUMANTRNAS"]
)
def test_a_word_is_a_missing_file(word, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"^{word}: No such file"):
        read_sequences(word)
    assert read_sequences(f">meant\n{word}")[0].sequence == word.upper().replace("T", "U")
    Path(word).write_text(ONE)
    assert read_sequences(word)[0].sequence == ONE


@pytest.mark.parametrize(
    "text",
    ["gattaca", "UNCG", "cgnrag", "ggggryrycccc", "NNNNNN", "aaaanaaaa", "acguryswkmbdhvn", "GGGaaaCCC"],
)
def test_short_sequences_are_no_words(text):
    assert read_sequences(text)[0].sequence == fold(text).sequence == text.upper().replace("T", "U")


@given(st.text("ACGUacgut", min_size=9), st.text("NRYnry", max_size=2), st.integers(0, 9))
def test_bases_with_a_few_codes_are_never_a_word(bases, codes, at):
    assert not is_word(bases[:at] + codes + bases[at:])


@pytest.mark.parametrize("value", [float("nan"), None, "nan", "RyhB", f"RyhB\t{ONE}", f"{ONE} DsrA"])
def test_functions_refuse_names_and_missing_values(value):
    with pytest.raises(InputError, match=r"looks like a name|expected a sequence"):
        fold(value)
    batch = Sequences([ONE, value])
    assert [record.sequence for record in batch] == [ONE] and len(batch.failures) == 1


def test_collections():
    from Bio.Seq import Seq
    from Bio.SeqRecord import SeqRecord

    records = [SeqRecord(Seq(letters), name) for name, letters in NAMED]
    for source in (dict(NAMED), list(map(list, NAMED)), records, {each.id: each for each in records}):
        assert [(found.id, found.sequence) for found in fold_all(source, threads=1)] == NAMED


def test_pandas():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([*NAMED, ("lost", None)], columns=["name", "rna"])
    for source in (frame, frame.set_index("name")["rna"]):
        batch = Sequences(source)
        assert [record[:2] for record in batch] == NAMED and "record lost" in batch.failures[0]
    assert [record.id for record in Sequences(frame["rna"])] == ["sequence1", "sequence2"]


@pytest.mark.parametrize(
    ("text", "sequence", "structure"),
    [
        (">a\nGGAAGCACCAGC\n((..AA.)).aa\n", "GGAAGCACCAGC", "((..AA.)).aa"),
        (">a\nGGAAGCACCAGC\nAA..\n((.aa.))\n", "GGAAGCACCAGC", "AA..((.aa.))"),
        (">a\nGGPAACC\n[[...]] (-1.00)\n{{,,.}} [-1.20]\n", "GGNAACC", "[[...]]"),
        (">a\nGGG+CCC\n((())) ( -3.30)\n", "GGG&CCC", "(((&)))"),
        ("GGG&CCC\n[[[&]]]\n", "GGG&CCC", "[[[&]]]"),
        (">strand_A\nGGG\n(((\n>strand_B\nCCC\n)))\n", "GGG&CCC", "(((&)))"),
        ("id\tsequence\tstructure\tenergy\na\tGGAAACC\t((...))\t-1.2\n", "GGAAACC", "((...))"),
        ("RyhB GGAAACC ((...))\n", "GGAAACC", "((...))"),
    ],
)
def test_structures(read, text, sequence, structure):
    [record] = read(text, joined=True)
    assert (record.sequence, record.structure) == (sequence, structure)


@pytest.mark.parametrize("format", ["dbn", "bpseq", "ct", "graphml", "json"])
def test_graph_files(read, format, caplog):
    written = "GGCAAAGCCC&GGC", "(((...)))(&).."
    text = format_graphs(mg.InteractionGraph.from_dot_bracket(*written, "in"), format)
    [record] = read(text, joined=True)
    assert (record.id, record.sequence, record.structure) == ("in", *written)
    assert [each[:2] for each in read(text)] == [("in_strand1", "GGCAAAGCCC"), ("in_strand2", "GGC")]
    assert "taken one by one" in caplog.text

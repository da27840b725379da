import gzip
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifgraph.alignments import Alignment, format_alignment, parse_alignments, read_alignment
from motifgraph.errors import InputError

PLAIN = """# STOCKHOLM 1.0
#=GF ID demo
#=GS one DE the first

one GGAC.UNCC
#=GR one PP 9999.9999
two gg-cRUACC
#=GC SS_cons <<A...a>>
//
"""
INTERLEAVED = """# STOCKHOLM 1.0
#=GF ID demo
#=GS one DE the first
one GGAC.
#=GR one PP 9999.
two gg-cR
#=GC SS_cons <<A..

one UNCC
#=GR one PP 9999
two UACC
#=GC SS_cons .a>>
//
"""


def test_stockholm_fields():
    (alignment,) = parse_alignments(PLAIN)
    assert (alignment.name, alignment.names) == ("demo", ("one", "two"))
    assert alignment.sequences == ("GGACUNCC", "GGCRUACC")
    assert alignment.partner().tolist() == [8, 7, -1, -1, -1, -1, -1, 1, 0]
    assert alignment.partner(pseudoknots=True)[2] == 6
    assert alignment.residues == {"one": {"PP": "9999.9999"}}
    assert alignment.select([1]).rows == ("gg-cRUACC",)


@pytest.mark.parametrize(
    "text",
    [INTERLEAVED, INTERLEAVED.replace("\n\n", "\n"), "\ufeff" + PLAIN.replace("\n", " \r\n"), PLAIN.rstrip()],
)
def test_layout_does_not_matter(text, tmp_path):
    (tmp_path / "a.sto.gz").write_bytes(gzip.compress(text.encode()))
    assert read_alignment(tmp_path / "a.sto.gz") == parse_alignments(PLAIN)[0]


def test_several_alignments(tmp_path):
    assert len(parse_alignments(PLAIN + INTERLEAVED)) == 2
    (tmp_path / "a.sto").write_text(PLAIN * 2)
    with pytest.raises(InputError, match=r"a\.sto: holds 2 alignments"):
        read_alignment(tmp_path / "a.sto")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("two", "one"), "line 7: the name 'one' is also on line 5"),
        (PLAIN.replace("#=GC", "one GGACCUACC\n#=GC"), "line 8: the name 'one' is also on line 5"),
        (PLAIN.replace("#=GC", "\none GGACCUACC\n#=GC"), "line 9: the name 'one' is also on line 5"),
        (INTERLEAVED.replace("two", "one"), "line 6: the name 'one' is also on line 4"),
        (INTERLEAVED.replace("two gg-cR", "two gg-c"), "line 6: 'two' has 8 columns"),
        (PLAIN.replace("<<A", "<.A"), "line 8: SS_cons: '>' at position 9"),
        (PLAIN.replace("<<A", "<<"), "line 8: SS_cons has 8 columns"),
        (PLAIN.replace("RUA", "REA"), "line 7: 'E' in 'two'"),
        (PLAIN.replace("//", ""), "line 8: .* cut short"),
        ("# STOCKHOLM 1.0\n//\n", "line 2: .* no sequences"),
        (">a\nACGU\n>b\nAC-U\n>c\nACG\n", "line 6: 'c' has 3 columns"),
        (">a\nACGU\n>a\nAC-U\n", "line 3: the name 'a' is also on line 1"),
        ("CLUSTAL W\n", "line 1: .* no sequences"),
        ("#NEXUS\nbegin data;\n", "line 2: expected"),
        ("\n", "empty"),
    ],
)
def test_mistakes_name_their_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_alignments(text)


@given(st.lists(st.text("ACGUacguN-.", min_size=7, max_size=7), min_size=1, max_size=5))
def test_round_trip(rows):
    alignment = Alignment(
        tuple(f"s{k}" for k in range(len(rows))), tuple(rows), row_features={"s0": {"DE": "a b"}}
    )
    for format in ("stockholm", "fasta"):
        assert parse_alignments(format_alignment(alignment, format)) == [alignment]


def test_a_ragged_remark_is_dropped_with_a_note(caplog):
    assert parse_alignments(PLAIN.replace("//", "#=GC ligand ..X\n//")) == parse_alignments(PLAIN)
    assert "line 9: ignoring ligand" in caplog.text


def test_rows_as_dot_brackets_keep_the_pairs_that_they_can_form():
    rows = ("GGC.AAAGCC", "G-CuAAAGCU", "GAC.AAAGCC")
    alignment = Alignment(("whole", "gap", "mismatch"), rows, {"SS_cons": "<<<.___>>>"})
    assert format_alignment(alignment, "dbn").split() == [
        *(">whole", "GGCAAAGCC", "(((...)))"),
        *(">gap", "GCUAAAGCU", "((....).)"),
        *(">mismatch", "GACAAAGCC", "(.(...).)"),
    ]


CLUSTAL = """CLUSTAL W (1.83) multiple sequence alignment


one      GGAC- 4
two      GG-CR 4
         ** *

one      UNCC 8
two      UACC 8
         * **
"""


@pytest.mark.parametrize(
    "text",
    [
        CLUSTAL,
        CLUSTAL.replace("\n", " \r\n"),
        CLUSTAL.replace("      ", "\t"),
        CLUSTAL.replace("         ** *\n", "").rstrip(),
        CLUSTAL.replace("CLUSTAL W (1.83)", "MUSCLE (3.8)"),
    ],
)
def test_clustal(text):
    assert parse_alignments(text) == [Alignment(("one", "two"), ("GGAC-UNCC", "GG-CRUACC"))]


@pytest.mark.parametrize("end", ["two      UACC", "CC 8\n         *"])
def test_clustal_that_is_cut_short(end):
    with pytest.raises(InputError, match="cut short"):
        parse_alignments(CLUSTAL[: CLUSTAL.index(end)])


@pytest.mark.parametrize("text", [PLAIN, INTERLEAVED, CLUSTAL, ">one\nAC-U\n>two\nACGU\n"])
def test_identical_rows_of_one_name_count_once(text, caplog):
    repeated = re.sub(r"^(one .*\n(#=GR.*\n)?|>one\n.*\n)", r"\1\1", text, flags=re.MULTILINE)
    assert len(repeated) > len(text) and parse_alignments(repeated) == parse_alignments(text)
    assert caplog.messages == ["identical rows named 'one' count once"]

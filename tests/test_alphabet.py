import pytest
from Bio.Data.IUPACData import ambiguous_rna_values
from Bio.Seq import reverse_complement_rna
from hypothesis import given
from hypothesis import strategies as st

from motifgraph import alphabet
from motifgraph.alphabet import MEANINGS, reverse_complement


def test_the_codes_are_biopythons():
    assert {code: set(bases) for code, bases in MEANINGS.items()} == {
        code: set(bases) for code, bases in ambiguous_rna_values.items() if code != "X"
    }
    assert reverse_complement("".join(MEANINGS)) == reverse_complement_rna("".join(MEANINGS))


@pytest.mark.parametrize(
    "encode, text, codes",
    [
        (alphabet.encode_bases, "ACGUTNRa", [0, 1, 2, 3, 3, 4, 4, 4]),
        (alphabet.encode_iupac, "ACGUtnXiRv-.", [0, 1, 2, 3, 3, 4, 4, 4, 5, 14, 15, 15]),
        (alphabet.encode_turner, "ACGUNR", [1, 2, 3, 4, 0, 0]),
        (alphabet.encode_loop, "ACGU*", [0, 1, 2, 3, 4]),
        (alphabet.encode_module, "ACGU.NR", [0, 1, 2, 3, 4, 5, 5]),
    ],
)
def test_the_codes_that_stored_tables_are_indexed_by(encode, text, codes):
    assert encode(text).tolist() == codes


@given(st.text(alphabet.IUPAC_LETTERS))
def test_codes_decode_and_complement_as_letters_do(text):
    codes = alphabet.encode_iupac(text)
    assert alphabet.decode(codes) == text
    assert alphabet.decode(alphabet.COMPLEMENT[codes[::-1]]) == reverse_complement_rna(text)

from Bio.Data.IUPACData import ambiguous_rna_values
from Bio.Seq import reverse_complement_rna

from motifgraph.iupac import MEANINGS, reverse_complement


def test_the_codes_are_biopythons():
    assert {code: set(bases) for code, bases in MEANINGS.items()} == {
        code: set(bases) for code, bases in ambiguous_rna_values.items() if code != "X"
    }
    assert reverse_complement("".join(MEANINGS)) == reverse_complement_rna("".join(MEANINGS))

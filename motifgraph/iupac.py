"""The IUPAC codes for bases."""

#: The bases that each letter stands for: the four themselves, then N, then the other codes.
MEANINGS = {
    **{base: base for base in "ACGU"},
    **{"N": "ACGU", "R": "AG", "Y": "CU", "S": "CG", "W": "AU", "K": "GU", "M": "AC"},
    **{"B": "CGU", "D": "AGU", "H": "ACU", "V": "ACG"},
}
_COMPLEMENTS = str.maketrans("ACGURYKMBDHV", "UGCAYRMKVHDB")


def reverse_complement(sequence: str) -> str:
    """Of upper-case RNA."""
    return sequence[::-1].translate(_COMPLEMENTS)

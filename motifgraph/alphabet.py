"""Bases as letters and as the small integers that arrays and kernels hold.

| encoder         | codes, from 0   | any other letter | used by                              |
|-----------------|-----------------|------------------|--------------------------------------|
| `encode_bases`  | ACGU            | `UNKNOWN`        | graphs, structures and 3D models     |
| `encode_iupac`  | `IUPAC_LETTERS` | `MISSING`        | covariance models                    |
| `encode_turner` | NACGU           | 0                | folding, as in ViennaRNA's files     |
| `encode_loop`   | ACGU*           | 5                | grammars of motifs, as in JAR3D      |
| `encode_module` | ACGU.           | `MODULE_UNKNOWN` | networks of modules, as in RMDetect  |
"""

from collections.abc import Sequence

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, frozen

BASES = "ACGU"
#: The code of N.
UNKNOWN = len(BASES)
#: In the order of the pair types of ViennaRNA's parameter files.
CANONICAL_PAIRS = ("CG", "GC", "GU", "UG", "AU", "UA")

#: The bases that each IUPAC letter stands for: the four themselves, then N, then the other codes.
MEANINGS = {
    **{base: base for base in BASES},
    **{"N": BASES, "R": "AG", "Y": "CU", "S": "CG", "W": "AU", "K": "GU", "M": "AC"},
    **{"B": "CGU", "D": "AGU", "H": "ACU", "V": "ACG"},
}
IUPAC_LETTERS = "".join(MEANINGS)
#: Stands for whatever was cut off a partial sequence. In alignments it is the gap.
MISSING = len(IUPAC_LETTERS)
IUPAC_CODES = MISSING + 1

#: A loop has * between its strands.
LOOP_SYMBOLS = BASES + "*"
BREAK = LOOP_SYMBOLS.index("*")
#: A module's node may be a gap.
MODULE_LETTERS = BASES + "."
MODULE_GAP, MODULE_UNKNOWN = MODULE_LETTERS.index("."), len(MODULE_LETTERS)


def _code_table(letters: str, other: int, **synonyms: str) -> bytes:
    """For `bytes.translate`: each letter's place among `letters`."""
    codes = {letter: code for code, letter in enumerate(letters)}
    return bytes(codes.get(synonyms.get(letter, letter), other) for letter in map(chr, range(256)))


def pairing_table(letters: str) -> Bools:
    """[a, b]: the letters at these two places form a canonical pair."""
    return frozen([[a + b in CANONICAL_PAIRS for b in letters] for a in letters], bool)


#: By the codes of `encode_bases`.
CAN_PAIR = pairing_table(BASES + "N")
TURNER_CODES = _code_table("N" + BASES, 0)
_BASE_CODES = _code_table(BASES, UNKNOWN, T="U")
_IUPAC_CODES = bytes(range(256)).upper().translate(_code_table(IUPAC_LETTERS, MISSING, T="U", X="N", I="N"))
_LOOP_CODES = _code_table(LOOP_SYMBOLS, len(LOOP_SYMBOLS))
_MODULE_CODES = _code_table(MODULE_LETTERS, MODULE_UNKNOWN)

_MEMBERS = np.array([[base in bases for base in BASES] for bases in [*MEANINGS.values(), ""]])
#: [IUPAC code, base]: how one residue is shared among the bases that it may be.
SHARES: Floats = _MEMBERS / np.maximum(_MEMBERS.sum(1, keepdims=True), 1)
#: By IUPAC code. Reversing ACGU complements it.
COMPLEMENT: Ints = (_MEMBERS[:, None, ::-1] == _MEMBERS[None]).all(2).argmax(1).astype(np.uint8)
_COMPLEMENTS = str.maketrans(IUPAC_LETTERS, "".join(IUPAC_LETTERS[code] for code in COMPLEMENT[:MISSING]))


def _encode(text: str, table: bytes) -> Ints:
    return np.frombuffer(bytearray(text, "ascii").translate(table), np.uint8)


def encode_bases(sequence: str) -> Ints:
    """Of upper-case letters, with T as U."""
    return _encode(sequence, _BASE_CODES).view(np.int8)


def encode_iupac(sequence: str) -> Ints:
    """Of letters in either case, with T as U, and X and I as N."""
    return _encode(sequence, _IUPAC_CODES)


def encode_rows(rows: Sequence[str]) -> Ints:
    """[row, column]: `encode_iupac` of an alignment."""
    return encode_iupac("".join(rows)).reshape(len(rows), -1)


def encode_turner(sequence: str) -> Ints:
    return _encode(sequence, TURNER_CODES)


def encode_loop(loop: str) -> Ints:
    return _encode(loop, _LOOP_CODES)


def encode_module(sequence: str) -> Ints:
    return _encode(sequence, _MODULE_CODES)


def decode(codes: Ints, letters: str = IUPAC_LETTERS) -> str:
    """The text of a row of codes. The default letters also undo `encode_bases`."""
    return np.frombuffer(letters.encode(), np.uint8)[codes].tobytes().decode()


def reverse_complement(sequence: str) -> str:
    """Of upper-case RNA."""
    return sequence[::-1].translate(_COMPLEMENTS)

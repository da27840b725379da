"""Residues as small integers: the four bases, the IUPAC codes, and one symbol for a missing end."""

import numpy as np

from motifgraph.arrays import Floats, Ints
from motifgraph.iupac import MEANINGS

BASES = "ACGU"
UNKNOWN = 4
#: Stands for whatever was cut off a partial sequence. In alignments it is the gap.
MISSING = len(MEANINGS)
SYMBOLS = MISSING + 1

_MEMBERS = np.array([[base in bases for base in BASES] for bases in [*MEANINGS.values(), ""]])
#: [symbol, base]: how one residue is shared among the bases that it may be.
SHARES: Floats = _MEMBERS / np.maximum(_MEMBERS.sum(1, keepdims=True), 1)
COMPLEMENT: Ints = (_MEMBERS[:, None, ::-1] == _MEMBERS[None]).all(2).argmax(1).astype(np.uint8)

_NUMBERS = {letter: code for code, letter in enumerate(MEANINGS)} | {"T": 3, "X": UNKNOWN, "I": UNKNOWN}
_CODES = bytes(_NUMBERS.get(chr(byte).upper(), MISSING) for byte in range(256))


def encode(text: str) -> Ints:
    return np.frombuffer(bytearray(text, "ascii").translate(_CODES), np.uint8)


def encode_rows(rows: tuple[str, ...]) -> Ints:
    return encode("".join(rows)).reshape(len(rows), -1)

"""The checksum by which Infernal's `cmalign --mapali` knows the alignment that a model was built from."""

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph._kernels.jit import kernel
from motifgraph.alignments import Alignment

#: Infernal's library, Easel, numbers the symbols in this order, and reads some others as these.
_ORDER = "ACGU-RYMKSWHBVDN*~"
_SYNONYMS = {"T": "U", "X": "N", "I": "A", ".": "-", "_": "-"}
_CODES = bytes(max(_ORDER.find(_SYNONYMS.get(s, s)), 0) for s in (chr(byte).upper() for byte in range(256)))


def checksum(alignment: Alignment) -> int:
    codes = bytearray("".join(alignment.rows), "ascii").translate(_CODES)
    return int(_one_at_a_time(np.frombuffer(codes, np.uint8)))


@kernel
def _one_at_a_time(codes: Ints) -> int:
    """Jenkins's hash in 32 bits: h = (h + code) * 1025 and h ^= h >> 6 for each code, then a final mix."""
    value, mask = 0, 0xFFFFFFFF
    for code in codes:
        value = (value + int(code)) * 1025 & mask
        value ^= value >> 6
    value = value * 9 & mask
    value ^= value >> 11
    return value * 32769 & mask

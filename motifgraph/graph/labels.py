"""Edge labels, spelled as FR3D spells them, and their integer codes.

Codes exist only in memory. Files hold the names.
"""

from enum import IntEnum

import numpy as np

from motifgraph._kernels.arrays import frozen
from motifgraph.errors import InputError


class Kind(IntEnum):
    NONE = 0
    BACKBONE = 1
    PAIR = 2
    STACK = 3
    BASE_PHOSPHATE = 4
    BASE_RIBOSE = 5
    #: Bases in contact that neither pair nor stack. Only other programs' annotations have these.
    OTHER = 6


PAIRS = tuple(side + first + second for first in "WHS" for second in "WHS" for side in "ct")
STACKS = ("s35", "s53", "s33", "s55")
_TRUE = {
    Kind.PAIR: PAIRS,
    Kind.STACK: STACKS,
    Kind.BASE_PHOSPHATE: tuple(f"{number}BPh" for number in range(10)),
    Kind.BASE_RIBOSE: tuple(f"{number}BR" for number in range(10)),
    Kind.OTHER: ("bif", "wat", "rib", "perp"),
}
_ROWS = [("", Kind.NONE), ("b53", Kind.BACKBONE)]
_ROWS += [(near + name, kind) for near in ("", "n") for kind, names in _TRUE.items() for name in names]

NAMES = tuple(name for name, _ in _ROWS)
CODES = {name: code for code, name in enumerate(NAMES)}
_ANY_CASE = {name.lower(): code for name, code in CODES.items() if name}

BACKBONE, CWW, NEAR_CWW = CODES["b53"], CODES["cWW"], CODES["ncWW"]

#: Tables indexed by code.
KIND = frozen([kind for _, kind in _ROWS], np.int8)
IS_NEAR = frozen([name.startswith("n") for name in NAMES], bool)
IS_PAIR = frozen((KIND == Kind.PAIR) & ~IS_NEAR, bool)
IS_STACK = frozen((KIND == Kind.STACK) & ~IS_NEAR, bool)
#: Between two bases, so that it can be read from either end.
IS_MUTUAL = frozen(np.isin(KIND, (Kind.PAIR, Kind.STACK, Kind.OTHER)), bool)
#: The same interaction read from its other end: tHS for tSH.
REVERSE = frozen(
    [
        CODES[name[:-2] + name[-1] + name[-2]] if kind in (Kind.PAIR, Kind.STACK) else code
        for code, (name, kind) in enumerate(_ROWS)
    ],
    np.uint8,
)
#: tHS for both tHS and ntHS.
WITHOUT_NEAR = frozen([CODES[name.removeprefix("n")] for name in NAMES], np.uint8)


def parse_label(name: str) -> int:
    """The code of a label in any letter case."""
    try:
        return _ANY_CASE[name.lower()]
    except KeyError:
        raise InputError(f"unknown interaction {name!r}; expected one like cWW, tHS, s35 or 4BPh") from None

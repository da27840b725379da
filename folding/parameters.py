"""Nearest-neighbour energies, from parameter files in ViennaRNA's format 2.0."""

import functools
import math
import re
from dataclasses import dataclass

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph._runtime.files import PathLike, naming, read_text
from motifgraph._runtime.text import quoted
from motifgraph.data import DATA
from motifgraph.errors import InputError

BUNDLED = {"turner2004": "rna_turner2004.par.gz", "dna": "dna_mathews2004.par.gz"}
MAX_SPECIAL_HAIRPINS = 256
#: Loops longer than the tables cost this much more per e-fold, at 37 C. ViennaRNA ignores a file's value.
LOOP_EXTRAPOLATION = 107.856

_MISMATCHES = ("hairpin", "internal", "internal_1n", "internal_23", "multi", "exterior")
# Pair types are in the order of `CANONICAL_PAIRS`, and bases in that of `encode_turner`.
_TABLES = {
    "stack": (7, 7),
    **{f"mismatch_{loop}": (7, 5, 5) for loop in _MISMATCHES},
    "dangle5": (7, 5),
    "dangle3": (7, 5),
    "int11": (7, 7, 5, 5),
    "int21": (7, 7, 5, 5, 5),
    "int22": (6, 6, 4, 4, 4, 4),
    "hairpin": (31,),
    "bulge": (31,),
    "internal": (31,),
}
_SHAPES = {
    **_TABLES,
    **{f"{name}_enthalpies": shape for name, shape in _TABLES.items()},
    "ML_params": (6,),
    "NINIO": (3,),
    "Misc": (4,),
}
_HAIRPIN_LISTS = {"Triloops": 5, "Tetraloops": 6, "Hexaloops": 8}
_WORDS = {"INF": "inf", "DEF": "-50", "NST": "0", "*": "nan", "x": "nan"}
# Beyond these an entry means "never", or would overflow the sums.
_LARGEST, _LEAST = 100_000, -10_000
_COMMENT = re.compile(r"/\*.*?\*/")
_SECTION = re.compile(r"^[ \t]*#[ \t]*(\w+).*$", re.MULTILINE)


@dataclass(frozen=True, eq=False, repr=False)
class Parameters:
    """The sections of a parameter file, in 0.01 kcal/mol."""

    tables: dict[str, Floats]
    #: The free energy and enthalpy of each special hairpin, closing pair included.
    hairpins: dict[str, tuple[float, float]]


def read_parameters(source: PathLike) -> Parameters:
    """A bundled set by name, or a file. Sections that a file lacks keep their Turner 2004 values."""
    if source in BUNDLED:
        return _bundled(str(source))
    with naming(source):
        return _parse(read_text(source), _bundled("turner2004"))


@functools.cache
def _bundled(name: str) -> Parameters:
    return _parse(read_text(DATA / "energies" / BUNDLED[name]), Parameters({}, {}))


def _parse(text: str, defaults: Parameters) -> Parameters:
    head, *parts = _SECTION.split(_COMMENT.sub(" ", text.replace("\r", "\n")))
    if "RNAfold parameter file v2.0" not in " ".join(head.split()):
        raise InputError("not an energy file: it must start with '## RNAfold parameter file v2.0'")
    tables, hairpins = dict(defaults.tables), dict(defaults.hairpins)
    for title, body in zip(parts[::2], parts[1::2]):
        name = title.replace("interior", "internal")
        with naming(f"section {title}"):
            if name in _SHAPES:
                tables[name] = _parse_table(name, body.split(), tables.get(name))
            elif size := _HAIRPIN_LISTS.get(name):
                others = {loop: values for loop, values in hairpins.items() if len(loop) != size}
                hairpins = others | _parse_hairpins(body, size)
            elif name != "END":
                raise InputError("there is no such section in format 2.0")
    if "END" not in parts[::2]:
        raise InputError("the last line, '# END', is missing; the file may be cut short")
    if len(hairpins) > MAX_SPECIAL_HAIRPINS:
        raise InputError(f"more than the limit of {MAX_SPECIAL_HAIRPINS} special hairpins")
    return Parameters(tables, hairpins)


def _numbers(words: list[str]) -> Floats:
    try:
        values = np.array(list(map(_WORDS.get, words, words)), float)
    except ValueError as error:
        raise InputError(f"expected a number: {error}") from None
    if (values < _LEAST).any():
        raise InputError(f"{values.min():.0f} is no energy in 0.01 kcal/mol")
    return np.where(values > _LARGEST, np.inf, values)


def _parse_table(name: str, words: list[str], default: Floats | None) -> Floats:
    size = math.prod(_SHAPES[name])
    if len(words) < size or (len(words) > size and name != "Misc"):
        raise InputError(f"has {len(words)} values, but needs {size}")
    values = _numbers(words[:size])
    last = 0
    for index in np.flatnonzero(np.isnan(values)).tolist():
        last = last if words[index - 1] == "x" else index - 1
        if words[index] == "*" and default is not None:
            values[index] = default.flat[index]
        elif words[index] == "x" and last > 0:
            values[index] = values[last] + int(0.5 + LOOP_EXTRAPOLATION * math.log(index / last))
        else:
            raise InputError(f"value {index + 1} cannot be {quoted(words[index])}")
    return values.reshape(_SHAPES[name])


def _parse_hairpins(body: str, size: int) -> dict[str, tuple[float, float]]:
    hairpins: dict[str, tuple[float, float]] = {}
    for words in filter(None, map(str.split, body.splitlines())):
        loop = words[0].upper().replace("T", "U")
        if len(words) != 3 or not re.fullmatch(f"[ACGU]{{{size}}}", loop) or {"*", "x"} & set(words):
            raise InputError(f"expected {size} bases, an energy and an enthalpy: {quoted(' '.join(words))}")
        energy, enthalpy = _numbers(words[1:])
        hairpins.setdefault(loop, (energy, enthalpy))
    return hairpins

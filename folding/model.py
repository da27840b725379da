"""The energy model and its conditions, and its tables as weights for the kernels."""

import enum
import functools
import itertools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from motifgraph._kernels.algebra import INFINITE, LOG_UNIT
from motifgraph._kernels.arrays import Array, Floats
from motifgraph._runtime.files import PathLike
from motifgraph.alphabet import CANONICAL_PAIRS, TURNER_CODES
from motifgraph.errors import InputError
from motifgraph.folding.parameters import (
    LOOP_EXTRAPOLATION,
    MAX_SPECIAL_HAIRPINS,
    Parameters,
    read_parameters,
)

GAS_CONSTANT = 1.98717e-3
ZERO_CELSIUS = 273.15
MIN_HAIRPIN = 3
MAX_INTERIOR = 30
LONGEST_LOOP = 1 << 16
LONGEST_ASYMMETRY = 1 << 10
#: Bases are 1 to 4 for ACGU and 0 if unknown. This one stands beyond either end of the sequence.
NO_BASE = 5
#: The type of the pair between two bases, from 1; 0 if they cannot pair.
PAIR_TYPES = np.array(
    [[dict(zip(CANONICAL_PAIRS, range(1, 7))).get(a + b, 0) for b in "NACGU---"] for a in "NACGU---"]
)
#: The loops that a pair can end, as the last index of `ends`. NARROW is 1 x n, and WIDE any larger one.
BULGE, NARROW, WIDE, TWO_BY_THREE, HAIRPIN, MULTI, EXTERIOR = range(7)
_FINE_UNIT = 256


@dataclass(frozen=True)
class Model:
    """The energy model and its conditions. The defaults are ViennaRNA's.

    Every function that takes `model=` also takes these parameters as keywords in its place. A `Model` reads
    its parameter file once, so make one for many calls.

    Parameters
    ----------
    temperature
        In degrees Celsius, from -50 to 150.
    dangles
        2: the neighbours of a helix in an exterior or multibranch loop always count. 0: they never do.
    lonely_pairs
        False forbids helices of one pair. As in ViennaRNA, an ensemble only loses pairs that can never
        stack.
    max_span
        The most nucleotides that a pair may span, its own two included.
    parameters
        "turner2004", "dna" (Mathews 2004), or the path of a ViennaRNA parameter file.
    smooth
        Ensembles use unrounded energies and smoothed dangles. False gives them exactly those of
        `evaluate`.

    Attributes
    ----------
    energies
        The tables that `parameters` names, in 0.01 kcal/mol.

    Examples
    --------
    >>> cold = mg.folding.Model(temperature=20)
    >>> mg.fold("GGGGAAAACCCC", model=cold) == mg.fold("GGGGAAAACCCC", temperature=20)
    True
    """

    temperature: float = 37.0
    dangles: int = 2
    lonely_pairs: bool = True
    max_span: int | None = None
    parameters: PathLike = "turner2004"
    smooth: bool = True
    energies: Parameters = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not -50 <= self.temperature <= 150:
            raise InputError(f"the temperature must be from -50 to 150 degrees Celsius: {self.temperature}")
        if self.dangles not in (0, 2):
            raise InputError(f"dangles must be 0 or 2, not {self.dangles}")
        if self.max_span is not None and self.max_span < 1:
            raise InputError(f"the maximum span must be at least 1, not {self.max_span}")
        object.__setattr__(self, "energies", read_parameters(self.parameters))

    @property
    def rt(self) -> float:
        """The gas constant times the temperature, in kcal/mol."""
        return GAS_CONSTANT * (self.temperature + ZERO_CELSIUS)


class Algebra(enum.Enum):
    """What the weights in a set of tables are."""

    #: Energies in 0.01 kcal/mol, for the minimum.
    ENERGY = enum.auto()
    #: The ensemble's energies, rounded down to a small fraction of RT, for perturbed minima.
    FINE_ENERGY = enum.auto()
    #: Boltzmann factors, for sums.
    BOLTZMANN = enum.auto()
    #: Their logarithms, for sums that no scale keeps within the range of a float.
    LOGARITHM = enum.auto()

    # Enum's own hash runs in Python, at every look-up of the weights.
    __hash__ = object.__hash__

    @functools.cached_property
    def dtype(self) -> Any:
        return {"BOLTZMANN": np.float64, "LOGARITHM": np.int64}.get(self.name, np.int32)

    def unit(self, model: Model) -> float:
        """The kcal/mol in one unit of `log_of`."""
        if self is Algebra.ENERGY:
            return 0.01
        return model.rt / {"FINE_ENERGY": _FINE_UNIT, "LOGARITHM": LOG_UNIT}.get(self.name, 1)

    def weigh(self, energies: Any, model: Model) -> Array:
        """Weights for energies in kcal/mol."""
        units = np.asarray(energies) / self.unit(model)
        if self is Algebra.BOLTZMANN:
            with np.errstate(over="ignore"):
                return np.asarray(np.exp(-units))
        rounded = np.floor(units) if self is Algebra.FINE_ENERGY else np.rint(units)
        return np.asarray(np.minimum(rounded, INFINITE[8 * self.dtype().itemsize]), self.dtype)


def hairpin_code(loop: str) -> int:
    """The bases of a hairpin as octal digits."""
    return int("".join(map(str, loop.encode().translate(TURNER_CODES))), 8)


@functools.lru_cache(16)
def loop_energies(model: Model, rounded: bool) -> dict[str, Floats]:
    """Every term in kcal/mol at the model's temperature, indexed by pair types and base codes."""
    tables = dict(model.energies.tables)
    for name, axis in itertools.product(("int22", "int22_enthalpies"), range(2, 6)):
        # Files give no values for an unknown base here. It counts as the worst of the four.
        tables[name] = np.concatenate([tables[name].max(axis, keepdims=True), tables[name]], axis)
    warmth = (model.temperature + ZERO_CELSIUS) / (37 + ZERO_CELSIUS)

    def rescaled(energy: Any, enthalpy: Any) -> Any:
        with np.errstate(invalid="ignore"):
            value = np.where(np.isinf(energy + enthalpy), energy, enthalpy - (enthalpy - energy) * warmth)
        return (np.trunc(value) if rounded else value) / 100

    def table(name: str, pair_axes: int = 1) -> Any:
        values = rescaled(tables[name], tables[f"{name}_enthalpies"])[(slice(6),) * pair_axes]
        padding = [(int(axis < pair_axes), 0) for axis in range(values.ndim)]
        return np.pad(values, padding, constant_values=np.inf)

    def dangling(name: str) -> Any:
        values = np.nan_to_num(table(name), posinf=1.0)
        return (np.minimum(values, 0) if rounded else _smoothed(values)) * (model.dangles == 2)

    unpaired, closing, stem = rescaled(tables["ML_params"][::2], tables["ML_params"][1::2])
    initiation, weak_end = rescaled(tables["Misc"][::2], tables["Misc"][1::2])
    terminal = np.array([np.inf, 0, 0, *[weak_end] * 4])
    ends = np.zeros((7, 6, 6, 8))
    for loop, name in (NARROW, "internal_1n"), (WIDE, "internal"), (TWO_BY_THREE, "internal_23"):
        ends[:, :5, :5, loop] = table(f"mismatch_{name}")
    ends[:, :5, :5, HAIRPIN] = table("mismatch_hairpin")
    ends[:, :5, :5, MULTI] = dangling("mismatch_multi") + stem
    ends[:, :5, :5, EXTERIOR] = dangling("mismatch_exterior")
    ends[:, :5, NO_BASE, EXTERIOR] = dangling("dangle5")
    ends[:, NO_BASE, :5, EXTERIOR] = dangling("dangle3")
    ends[..., [BULGE, MULTI, EXTERIOR]] += terminal[:, None, None, None]

    hairpin = table("hairpin", 0)
    longer = hairpin[-1] + extrapolation(model, np.arange(len(hairpin), LONGEST_LOOP), rounded)
    slope, slope_enthalpy, cap = tables["NINIO"]
    special = np.zeros((MAX_SPECIAL_HAIRPINS, 2))
    special[: len(model.energies.hairpins)] = np.reshape(list(model.energies.hairpins.values()), (-1, 2))
    return {
        "zero": np.array(np.inf),
        "one": np.array(0.0),
        "free": np.array(0.0),
        "unpaired": unpaired,
        "closing": closing,
        "initiation": initiation,
        "ends": ends,
        "stack": table("stack", 2),
        "single_bulge": table("stack", 2) + table("bulge", 0)[1],
        "bulge": table("bulge", 0),
        "internal": table("internal", 0),
        "asymmetry": np.minimum(cap / 100, rescaled(slope, slope_enthalpy) * np.arange(LONGEST_ASYMMETRY)),
        "one_by_one": table("int11", 2),
        "one_by_two": table("int21", 2),
        "two_by_two": table("int22", 2),
        "special": rescaled(*special.T),
        "hairpin": np.concatenate([hairpin, longer]),
    }


def extrapolation(model: Model, sizes: Any, rounded: bool) -> Any:
    """What loops of these sizes cost beyond the longest in the tables, in kcal/mol."""
    slope = LOOP_EXTRAPOLATION * ((model.temperature + ZERO_CELSIUS) / (37 + ZERO_CELSIUS))
    extra = slope * np.log(np.maximum(sizes, MAX_INTERIOR) / MAX_INTERIOR)
    return (np.trunc(extra) if rounded else extra) / 100


def _smoothed(energies: Floats) -> Any:
    """ViennaRNA's differentiable form of min(energy, 0)."""
    gain = -10 * energies
    curve = 0.38490018 * (1 + np.sin(gain - 0.34242663)) ** 2
    return -np.select([gain < -1.2283697, gain > 0.8660254], [0, gain], curve) / 10


@functools.lru_cache(32)
def loop_weights(model: Model, algebra: Algebra, scale: float = 0.0) -> Array:
    """`loop_energies` as one record of weights. Each nucleotide costs `scale` RT more."""
    energies = loop_energies(model, algebra is Algebra.ENERGY or not model.smooth)
    codes = np.zeros(MAX_SPECIAL_HAIRPINS + 1, np.int32)
    lengths = np.zeros(MAX_SPECIAL_HAIRPINS)
    for row, loop in enumerate(model.energies.hairpins):
        codes[row], lengths[row] = hairpin_code(loop), len(loop)
    # A loop accounts for its unpaired bases and the pair that closes it.
    covered: dict[str, Any] = {"free": 1, "unpaired": 1, "closing": 2, "stack": 2, "single_bulge": 3}
    covered |= {"one_by_one": 4, "one_by_two": 5, "two_by_two": 6, "special": lengths}
    covered |= {name: np.arange(len(energies[name])) + 2 for name in ("bulge", "internal", "hairpin")}
    fields: dict[str, Array] = {"pair": PAIR_TYPES.astype(np.uint8), "special_codes": codes}
    for name, values in energies.items():
        fields[name] = algebra.weigh(values + covered.get(name, 0) * scale * model.rt, model)
    record: Array = np.zeros(1, _record_type(tuple((name, v.dtype, v.shape) for name, v in fields.items())))
    for name, values in fields.items():
        record[name] = values
    return record


@functools.cache
def _record_type(fields: tuple[Any, ...]) -> Any:
    # Numba recognises a record type quickly only if it is the same object.
    return np.dtype((np.record, list(fields)), align=True)

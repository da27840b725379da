"""The arithmetic of weights, chosen by their type, so that one recurrence gives a minimum or a sum.

| type    | a weight is                  | plus         | times |
|---------|------------------------------|--------------|-------|
| int32   | an energy                    | minimum      | +     |
| float64 | a Boltzmann factor           | +            | *     |
| int64   | an energy in RT / `LOG_UNIT` | soft minimum | +     |

The last is the same sum as float64, several times slower, and cannot overflow. The operations take single
weights or lanes of them. The Python bodies define them, and the emitters compile them.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from motifgraph._kernels.lanes import LanesType, broadcast, emits

LOG_UNIT = 2.0**32
#: The integer that stands for an infinite energy, by bits. Fifteen of them can be added.
INFINITE = {32: 1 << 27, 64: 1 << 59}
# Further apart than this, in RT, the lesser of two weights is lost in rounding.
_SOFT_REACH = 24


def zero_like(weight: Any) -> Any:
    """The weight of what cannot happen."""
    dtype = weight.dtype
    return dtype.type(0 if dtype.kind == "f" else INFINITE[8 * dtype.itemsize])


def times(a: Any, b: Any) -> Any:
    return a * b if a.dtype.kind == "f" else a + b


def over(a: Any, b: Any) -> Any:
    return a / b if a.dtype.kind == "f" else a - b


def beats(a: Any, b: Any) -> Any:
    """The first is strictly more favourable."""
    return a > b if a.dtype.kind == "f" else a < b


def best(a: Any, b: Any) -> Any:
    return np.where(beats(a, b), a, b)[()]


def plus(a: Any, b: Any) -> Any:
    if a.dtype == np.int64:
        return best(a, b) - np.rint(np.log1p(np.exp(-abs(a - b) / LOG_UNIT)) * LOG_UNIT).astype(np.int64)
    return a + b if a.dtype.kind == "f" else best(a, b)


def plus_lanes(lanes: Any) -> Any:
    return functools.reduce(plus, lanes)


def settled(weight: Any) -> Any:
    """Infinite energies drift as others are added to them; this puts them back."""
    zero = zero_like(weight)
    return weight if weight.dtype.kind == "f" else np.where(weight > zero // 2, zero, weight)[()]


def where_room(weights: Any, room: Any, needed: int) -> Any:
    """Zero in the lanes that have less room than is needed."""
    return np.where(room >= needed, weights, zero_like(weights))


def log_of(weight: Any) -> float:
    """The logarithm of a weight other than zero: minus the energy, in the algebra's own unit."""
    return math.log(weight) if weight.dtype.kind == "f" else -float(weight)


def from_log(logarithm: float, like: Any) -> Any:
    """The inverse of `log_of`, with the type of `like`. Minus infinity gives zero."""
    return like.dtype.type(np.exp(logarithm) if like.dtype.kind == "f" else min(-logarithm, zero_like(like)))


def _bits(value: Any) -> int:
    """The width of an emitted integer, or 0 for a float."""
    return getattr(getattr(value.type, "element", value.type), "width", 0)


def _shaped(element: Any, like: Any) -> Any:
    return ir.VectorType(element, like.type.count) if isinstance(like.type, ir.VectorType) else element


def _constant(like: Any, number: float) -> Any:
    return like.type([number] * like.type.count if isinstance(like.type, ir.VectorType) else number)


def _zero(like: Any) -> Any:
    return _constant(like, INFINITE.get(_bits(like), 0))


def _widest(a: Any, b: Any) -> Any:
    if getattr(a, "dtype", a) != getattr(b, "dtype", b):
        raise TypeError(f"weights of two algebras: {a} and {b}")
    return a if isinstance(a, LanesType) else b


def _binary(function: Any, result: Any = _widest) -> Callable[[Any], Any]:
    def register(operation: Any) -> Any:
        @emits(function, result)
        def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
            if isinstance(widest := _widest(*call.args), LanesType):
                values = [broadcast(builder, value, widest.count) for value in values]
            return operation(builder, *values)

        return operation

    return register


@_binary(times)
def _times(builder: Any, a: Any, b: Any) -> Any:
    return builder.add(a, b) if _bits(a) else builder.fmul(a, b, flags=["contract"])


@_binary(over)
def _over(builder: Any, a: Any, b: Any) -> Any:
    return builder.sub(a, b) if _bits(a) else builder.fdiv(a, b)


@_binary(beats, lambda a, b: types.boolean)
def _beats(builder: Any, a: Any, b: Any) -> Any:
    return builder.icmp_signed("<", a, b) if _bits(a) else builder.fcmp_ordered(">", a, b)


@_binary(best)
def _best(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_beats(builder, a, b), a, b)


@_binary(plus)
def _plus(builder: Any, a: Any, b: Any) -> Any:
    if not _bits(a):
        return builder.fadd(a, b, flags=["contract"])
    least = _best(builder, a, b)
    if _bits(a) == 32:
        return least
    gap = builder.sub(builder.sub(builder.add(a, b), least), least)
    gap = _best(builder, gap, _constant(gap, int(_SOFT_REACH * LOG_UNIT)))
    return builder.sub(least, builder.call(_softening(builder.module, gap), [gap]))


def _softening(module: Any, like: Any) -> Any:
    """The function log(1 + exp(-gap)) in fixed point, by series, since libm has no vector form."""
    name = f"motifgraph.softening.{getattr(like.type, 'count', 1)}"
    function = cgutils.get_or_insert_function(module, ir.FunctionType(like.type, [like.type]), name)
    if not function.is_declaration:
        return function
    function.linkage = "internal"
    function.attributes.add("noinline")
    builder = ir.IRBuilder(function.append_basic_block())

    def polynomial(x: Any, coefficients: list[float]) -> Any:
        total = _constant(x, coefficients[-1])
        for coefficient in coefficients[-2::-1]:
            total = _plus(builder, _times(builder, total, x), _constant(x, coefficient))
        return total

    gap = builder.sitofp(function.args[0], _shaped(ir.DoubleType(), like))
    ratio = polynomial(gap, [(-1 / (32 * LOG_UNIT)) ** power / math.factorial(power) for power in range(9)])
    for _ in range(5):
        ratio = builder.fmul(ratio, ratio)
    # log(1 + r) = 2 atanh(r / (2 + r))
    z = builder.fdiv(ratio, builder.fadd(ratio, _constant(ratio, 2)))
    series = polynomial(builder.fmul(z, z), [2 * LOG_UNIT / (2 * power + 1) for power in range(10)])
    builder.ret(builder.fptosi(builder.fadd(builder.fmul(z, series), _constant(z, 0.5)), like.type))
    return function


@emits(plus_lanes, lambda lanes: lanes.dtype)
def _plus_lanes(context: Any, builder: Any, call: Any, values: Any) -> Any:
    lanes, count = values[0], values[0].type.count
    half = count // 2
    while half:
        order = ir.VectorType(cgutils.int32_t, count)([lane ^ half for lane in range(count)])
        lanes = _plus(builder, lanes, builder.shuffle_vector(lanes, lanes, order))
        half //= 2
    return builder.extract_element(lanes, cgutils.int32_t(0))


@emits(settled, lambda weight: weight)
def _settled(context: Any, builder: Any, call: Any, values: Any) -> Any:
    (weight,) = values
    if not _bits(weight):
        return weight
    drifted = builder.icmp_signed(">", weight, _constant(weight, INFINITE[_bits(weight)] // 2))
    return builder.select(drifted, _zero(weight), weight)


@emits(where_room, lambda weights, room, needed: weights)
def _where_room(context: Any, builder: Any, call: Any, values: Any) -> Any:
    weights, room, needed = values
    needed = broadcast(builder, context.cast(builder, needed, call.args[2], call.args[1].dtype))
    compare = builder.icmp_signed if _bits(room) else builder.fcmp_ordered
    return builder.select(compare(">=", room, needed), weights, _zero(weights))


def _call(builder: Any, name: str, value: Any) -> Any:
    return builder.call(builder.module.declare_intrinsic(name, [value.type]), [value])


@emits(log_of, lambda weight: types.float64)
def _log_of(context: Any, builder: Any, call: Any, values: Any) -> Any:
    (weight,) = values
    if _bits(weight):
        return builder.sitofp(builder.neg(weight), ir.DoubleType())
    return _call(builder, "llvm.log", weight)


@emits(from_log, lambda logarithm, like: like)
def _from_log(context: Any, builder: Any, call: Any, values: Any) -> Any:
    logarithm, like = values
    if not _bits(like):
        return _call(builder, "llvm.exp", logarithm)
    bounded = _best(builder, logarithm, _constant(logarithm, -INFINITE[_bits(like)]))
    return builder.neg(builder.fptosi(bounded, like.type))

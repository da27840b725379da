"""The one operation that the joint recurrences are made of, and its reverse.

All weights lie in one array, in quads: four neighbours that stand for four kinds of loop. A recurrence is a
series of calls of `flow`, in stages. No call reads what another of its stage writes, so running the stages
backwards visits every use of a weight before its making. For Boltzmann factors that gives the derivatives
of the sum, and so probabilities. For energies it marks the weights that make up the minimum.

    forward              out += a * b * constant
    reverse, for a sum   adjoint(a) += adjoint(out) * b * constant, and likewise for b
    reverse, for minima  if out is pending and equals a + b + constant, it is explained, and a and b pend

With an adjoint of 1 / Q at the total, weight * adjoint is the probability that a structure uses that weight.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from motifgraph._kernels.algebra import beats, plus, times
from motifgraph._kernels.arrays import Array, Ints
from motifgraph._kernels.jit import helper, inline
from motifgraph._kernels.lanes import address_of, at, check_range, emits, put

#: Every tape starts with a quad of ones, one of zeros, and one that only a weight other than zero beats.
ONE, ZERO, FAINT = 0, 4, 8
#: The marks of a traceback.
PENDING, EXPLAINED = 1, 2
#: Quads in a row: the first address, the distance between quads, and the distance between lanes.
Operand: TypeAlias = tuple[int, int, int]


class Tape(NamedTuple):
    values: Array
    #: Derivatives or marks, by the same addresses.
    adjoint: Array
    #: A count, then every address that a traceback has marked.
    trail: Ints
    backward: bool


@inline
def quads(address: int, step: int) -> Operand:
    return address, step, 1


@inline
def quad(address: int) -> Operand:
    return address, 0, 1


@inline
def scalars(address: int, step: int) -> Operand:
    return address, step, 0


@inline
def scalar(address: int) -> Operand:
    return address, 0, 0


@inline
def columns(address: int, step: int) -> Operand:
    """Quads that run down cells of 4 x 4."""
    return address, step, 4


@inline
def in_order(tape: Tape, stages: int) -> range:
    return range(stages - 1, -1, -1) if tape.backward else range(0, stages, 1)


@inline
def flow(tape: Tape, count: int, out: Operand, a: Operand, b: Operand | None, constant: Operand) -> None:
    """Add a * b * constant to each of `count` quads. The reverse passes nothing to the constant."""
    values = tape.values
    if tape.backward:
        if isinstance(values[0], np.float64):
            _differentiate(values, tape.adjoint, count, out, a, b, constant)
        elif b is None:
            _mark_parts(values, tape.adjoint, tape.trail, count, out, a, quad(ONE), constant)
        else:
            _mark_parts(values, tape.adjoint, tape.trail, count, out, a, b, constant)
        return
    fixed = fetch(values, constant, 0)
    if a[1] == 0:
        fixed = times(fixed, fetch(values, a, 0))
    if b is not None:  # noqa: SIM102 (Numba drops a branch only on a plain test for None)
        if b[1] == 0:
            fixed = times(fixed, fetch(values, b, 0))
    for n in range(count):
        term = fixed if a[1] == 0 else times(fixed, fetch(values, a, n))
        if b is not None:  # noqa: SIM102
            if b[1]:
                term = times(term, fetch(values, b, n))
        store_quad(values, out[0] + n * out[1], plus(fetch(values, out, n), term))


@inline
def add(tape: Tape, count: int, out: Operand, a: Operand) -> None:
    flow(tape, count, out, a, None, quad(ONE))


@inline
def present(tape: Tape, operand: Operand) -> bool:
    """Some lane of the first quad is not zero."""
    return any_beats(fetch(tape.values, operand, 0), fetch(tape.values, quad(FAINT), 0))


@inline
def fetch(values: Array, operand: Operand, n: int) -> Any:
    start, lane = operand[0] + n * operand[1], operand[2]
    first, second = at(values, start), at(values, start + lane)
    return make_quad(first, second, at(values, start + 2 * lane), at(values, start + 3 * lane))


@inline
def _differentiate(
    values: Array, adjoint: Array, count: int, out: Operand, a: Operand, b: Operand | None, constant: Operand
) -> None:
    fixed = fetch(values, constant, 0)
    to_a = to_b = fetch(values, quad(ZERO), 0)
    for n in range(count):
        share = times(fetch(adjoint, out, n), fixed)
        if b is not None:
            if b[1]:
                _deposit(adjoint, b, n, times(share, fetch(values, a, n)))
            else:
                to_b = plus(to_b, times(share, fetch(values, a, n)))
            share = times(share, fetch(values, b, n))
        if a[1]:
            _deposit(adjoint, a, n, share)
        else:
            to_a = plus(to_a, share)
    if a[1] == 0:
        _deposit(adjoint, a, 0, to_a)
    if b is not None:  # noqa: SIM102
        if b[1] == 0:
            _deposit(adjoint, b, 0, to_b)


@inline
def _deposit(adjoint: Array, operand: Operand, n: int, share: Any) -> None:
    start, lane = operand[0] + n * operand[1], operand[2]
    if lane == 1:
        store_quad(adjoint, start, plus(fetch(adjoint, operand, n), share))
    elif lane == 0:
        total = (lane_of(share, 0) + lane_of(share, 2)) + (lane_of(share, 1) + lane_of(share, 3))
        put(adjoint, start, at(adjoint, start) + total)
    else:
        for index in range(4):
            put(adjoint, start + index * lane, at(adjoint, start + index * lane) + lane_of(share, index))


@helper
def _mark_parts(
    values: Array,
    marks: Array,
    trail: Ints,
    count: int,
    out: Operand,
    a: Operand,
    b: Operand,
    constant: Operand,
) -> None:
    for n in range(count):
        # As energies, marks are worse than the empty quad of ones.
        if not any_beats(fetch(values, quad(ONE), 0), fetch(marks, out, n)):
            continue
        for lane in range(4):
            whole = out[0] + n * out[1] + lane
            parts = a[0] + n * a[1] + lane * a[2], b[0] + n * b[1] + lane * b[2]
            energy = values[parts[0]] + values[parts[1]] + values[constant[0] + lane * constant[2]]
            if marks[whole] == PENDING and values[whole] == energy:
                marks[whole] = EXPLAINED
                for part in parts:
                    if not marks[part]:
                        marks[part] = PENDING
                        trail[0] += 1
                        trail[trail[0]] = part


class _QuadType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Quad({dtype})")


class _QuadModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _QuadType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), 4))


register_model(_QuadType)(_QuadModel)


def make_quad(*lanes: Any) -> Any:
    return np.array(lanes)


@emits(make_quad, lambda *lanes: _QuadType(lanes[0]))
def _make_quad(context: Any, builder: Any, call: Any, values: Any) -> Any:
    vector = context.get_value_type(call.return_type)(ir.Undefined)
    for index, value in enumerate(values):
        vector = builder.insert_element(vector, value, cgutils.int32_t(index))
    return vector


def lane_of(lanes: Any, index: int) -> Any:
    return lanes[index]


@emits(lane_of, lambda lanes, index: lanes.dtype)
def _lane_of(context: Any, builder: Any, call: Any, values: Any) -> Any:
    check_range(context, builder, values[1], 1, values[1].type(4))
    return builder.extract_element(*values)


def store_quad(array: Array, start: int, lanes: Any) -> None:
    array[start : start + 4] = lanes


@emits(store_quad, lambda array, start, lanes: types.none)
def _store_quad(context: Any, builder: Any, call: Any, values: Any) -> Any:
    address = address_of(context, builder, call, values, 4)
    builder.store(values[2], builder.bitcast(address, values[2].type.as_pointer()), align=4)
    return context.get_dummy_value()


def any_beats(a: Any, b: Any) -> bool:
    """What is not a number beats anything, so that an overflow is never passed over."""
    return bool((beats(a, b) | np.isnan(a)).any())


@emits(any_beats, lambda a, b: types.boolean)
def _any_beats(context: Any, builder: Any, call: Any, values: Any) -> Any:
    floats = isinstance(call.args[0].dtype, types.Float)
    lanes = builder.fcmp_unordered(">", *values) if floats else builder.icmp_signed("<", *values)
    bits = builder.bitcast(lanes, ir.IntType(4))
    return builder.icmp_unsigned("!=", bits, bits.type(0))

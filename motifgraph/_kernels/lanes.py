"""Short vectors for kernels, which LLVM maps to whatever SIMD registers the machine has.

Numba's own vectoriser cannot keep a sum in registers across the sizes of an interior loop, and spends
most of a short row in its remainder loops. Each function here has a Python body that defines it, and an
emitter that compiles it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model
from numba.np.arrayobj import load_item

from motifgraph._kernels.arrays import Array
from motifgraph._kernels.jit import has_feature

LANES = 8
#: As many 32-bit values as fill a register, for kernels whose lanes are independent jobs.
WIDE = 16 if has_feature("avx512bw") else LANES
Emitter = Callable[[Any, Any, Any, Any], Any]


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


register_model(LanesType)(_LanesModel)


def emits(function: Callable[..., Any], result: Callable[..., Any]) -> Callable[[Emitter], Emitter]:
    """Compile calls of `function` with the decorated emitter. `result` maps argument types to its type."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, given: Any, _: Any) -> Any:
            arguments = [types.unliteral(argument) for argument in given]
            return signature(result(*arguments), *arguments)

    def register(emitter: Emitter) -> Emitter:
        infer_global(function)(Template)
        lower_builtin(function, types.VarArg(types.Any))(emitter)
        return emitter

    return register


def broadcast(builder: Any, value: Any, count: int = LANES) -> Any:
    """The emitted value in every lane."""
    if isinstance(value.type, ir.VectorType):
        return value
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(cgutils.int32_t, count)(None))


def check_range(context: Any, builder: Any, start: Any, count: int, size: Any) -> None:
    """With NUMBA_BOUNDSCHECK=1, emit an IndexError unless `count` items from `start` on lie within `size`."""
    if context.enable_boundscheck:
        # Unsigned, so that a negative start is out of range too.
        limit = builder.sub(size, size.type(count))
        outside = builder.or_(
            builder.icmp_unsigned(">", start, limit), builder.icmp_signed("<", limit, limit.type(0))
        )
        with cgutils.if_unlikely(builder, outside):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))


def address_of(context: Any, builder: Any, call: Any, values: Any, count: int) -> Any:
    """A pointer to `count` items, for a call whose first two arguments are an array and an index.

    Every emitter gets its pointers here, so that none escapes the bounds checks.
    """
    array = context.make_array(call.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], call.args[1], types.intp)
    check_range(context, builder, index, count, array.nitems)
    return builder.gep(array.data, [index], inbounds=True)


def at(array: Array, index: int) -> Any:
    """`array[index]`, without the test for a negative index."""
    return array[index]


@emits(at, lambda array, index: array.dtype)
def _at(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return load_item(context, builder, call.args[0], address_of(context, builder, call, values, 1))


def put(array: Array, index: int, value: Any) -> None:
    """`array[index] = value`, without the test for a negative index."""
    array[index] = value


@emits(put, lambda array, index, value: types.none)
def _put(context: Any, builder: Any, call: Any, values: Any) -> Any:
    value = context.cast(builder, values[2], call.args[2], call.args[0].dtype)
    builder.store(value, address_of(context, builder, call, values, 1))
    return context.get_dummy_value()


def load(array: Array, start: int) -> Any:
    return array[start : start + LANES].copy()


def load_wide(array: Array, start: int) -> Any:
    return array[start : start + WIDE].copy()


@emits(load, lambda array, start: LanesType(array.dtype))
@emits(load_wide, lambda array, start: LanesType(array.dtype, WIDE))
def _load(context: Any, builder: Any, call: Any, values: Any) -> Any:
    pointer = context.get_value_type(call.return_type).as_pointer()
    address = address_of(context, builder, call, values, call.return_type.count)
    return builder.load(builder.bitcast(address, pointer), align=4)


def store(array: Array, start: int, lanes: Any) -> None:
    """Write the lanes, or one value to each."""
    array[start : start + (len(lanes) if np.ndim(lanes) else LANES)] = lanes


@emits(store, lambda array, start, lanes: types.none)
def _store(context: Any, builder: Any, call: Any, values: Any) -> Any:
    lanes = broadcast(builder, values[2])
    address = address_of(context, builder, call, values, lanes.type.count)
    builder.store(lanes, builder.bitcast(address, lanes.type.as_pointer()), align=4)
    return context.get_dummy_value()


def spread(value: Any) -> Any:
    """The value in every lane."""
    return value.repeat(LANES)


@emits(spread, LanesType)
def _spread(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return broadcast(builder, values[0])

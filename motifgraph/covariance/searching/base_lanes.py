"""Lanes that each read a sequence of their own, as both filters of a search do."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from motifgraph._kernels.arrays import Array, Floats
from motifgraph._kernels.jit import has_feature, inline
from motifgraph._kernels.lanes import WIDE, LanesType, address_of, emits


@inline
def choice_of(base: Any) -> Any:
    """The places of the four bytes of a base's odds, as one number."""
    return base * 0x04040404 + 0x03020100


def choose(table: Array, start: int, indices: Any) -> Any:
    """For each lane's `choice_of`, one of the four values from `start` on."""
    return table[start + (indices >> 2 & 3)]


@emits(choose, lambda table, start, indices: LanesType(table.dtype, WIDE))
def _choose(context: Any, builder: Any, call: Any, values: Any) -> Any:
    def shuffled(first: Any, second: Any, order: list[int]) -> Any:
        return builder.shuffle_vector(first, second, ir.VectorType(cgutils.int32_t, len(order))(order))

    four = ir.VectorType(ir.FloatType(), 4)
    address = builder.bitcast(address_of(context, builder, call, values, 4), four.as_pointer())
    options, indices = builder.load(address, align=4), values[2]
    if has_feature("avx2"):
        # LLVM has no portable name for this instruction, which is several times as fast as selecting.
        name = "llvm.x86.avx512.pshuf.b.512" if WIDE == 16 else "llvm.x86.avx2.pshuf.b"
        repeated = shuffled(options, options, [0, 1, 2, 3] * (WIDE // 4))
        raw = ir.VectorType(cgutils.int8_t, 4 * WIDE)
        kind = ir.FunctionType(raw, [raw, raw])
        shuffle = cgutils.get_or_insert_function(builder.module, kind, name)
        chosen = builder.call(shuffle, [builder.bitcast(repeated, raw), builder.bitcast(indices, raw)])
        return builder.bitcast(chosen, repeated.type)
    chosen = shuffled(options, options, [0] * WIDE)
    for base in (1, 2, 3):
        wanted = builder.icmp_signed("==", indices, indices.type([choice_of(base)] * WIDE))
        chosen = builder.select(wanted, shuffled(options, options, [base] * WIDE), chosen)
    return chosen


@inline
def zeroed_lanes(count: int) -> Floats:
    """Room for so many vectors, aligned so that no load straddles two cache lines."""
    spare = np.zeros((count + 1) * WIDE, np.float32)
    return spare[-np.int64(spare.ctypes.data // 4) % WIDE :]

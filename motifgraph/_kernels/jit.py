"""The one place that configures Numba. Where its private interfaces differ, kernels only compile more."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import codegen
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_PART_OPTIONS = dict(_OPTIONS)
# A failure inside the compiler could not be caught, so this is only for releases that it was tested with.
if numba.__version__.startswith("0.68."):
    with contextlib.suppress(ImportError, AttributeError):
        from motifgraph._kernels.kernel_parts import PartCompiler

        _PART_OPTIONS["pipeline_class"] = PartCompiler


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk. Closures are unsupported."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(Exception):
        from motifgraph._kernels.kernel_cache import DigestCache

        dispatcher._cache = DigestCache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """A small helper for kernels, merged into its callers so that passing arrays to it costs nothing."""
    return cast(Function, register_jitable(forceinline=True, **_PART_OPTIONS)(function))


def helper(function: Function) -> Function:
    """A part of a kernel. It may not allocate, and in return counts no references to its arrays."""
    return cast(Function, register_jitable(_nrt=False, **_PART_OPTIONS)(function))


def has_feature(name: str) -> bool:
    """Kernels are compiled for a processor with this feature, by LLVM's name."""
    chosen = numba.config.CPU_FEATURES
    return f"+{name}" in (codegen.get_host_cpu_features() if chosen is None else chosen).split(",")

"""Compiles a part of a kernel no further than LLVM's intermediate form.

Numba would optimise each part with all that it calls and make machine code that nobody runs, and then do
it all again for every caller. Here that happens once, in the kernel, which halves the first run of
`interact`.
"""

from types import SimpleNamespace
from typing import Any

from numba.core import codegen, compiler


class _PartLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    # Without machine code there is no place for a pointer to the part's Python environment.
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class PartCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)

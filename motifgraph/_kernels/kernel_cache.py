"""Keeping the machine code of kernels on disk.

Numba's own disk cache misses edits to callees and constants in other files, ignores compiler settings,
can be corrupted by two processes, and fails on a read-only install. This one keeps a file per signature
and setting, stamped with a digest of every source file. It uses Numba's private interface, so any failure
counts as a miss.
"""

import contextlib
import functools
import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys

from motifgraph._runtime.installation import source_digest
from motifgraph._runtime.outputs import replacing

_DIGEST_BYTES = 32
_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")


@functools.cache
def _announce_compiling() -> None:
    logging.getLogger(__name__).info("compiling for this machine; later runs reuse the result")


class DigestCache(caching.NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        # Taken at import: a later edit must not be stamped on the code that is already loaded.
        self._sources = source_digest(function.__module__.partition(".")[0])

    def _path(self, signature: Any, target: Any) -> Path:
        variant = (
            self._function.__code__.co_filename,
            str(signature),
            target.magic_tuple(),
            sys.version,
            numba.__version__,
            [str(getattr(numba.config, name)) for name in _SETTINGS],
        )
        folder = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("motifgraph")
        key = hashlib.sha256(repr(variant).encode()).hexdigest()[:24]
        return Path(folder, "kernels", f"{self._function.__name__}-{key}")

    def _stamp(self, payload: bytes) -> bytes:
        return hashlib.sha256(self._sources + payload).digest()

    def load_overload(self, *arguments: Any) -> Any:
        with contextlib.suppress(Exception):
            signature, context = arguments
            stored = self._path(signature, context.codegen()).read_bytes()
            payload = stored[_DIGEST_BYTES:]
            if stored[:_DIGEST_BYTES] == self._stamp(payload):
                # Machine code needs only the runtime, and the secrets of `hash` if it hashes. Loading
                # the whole compiler, as Numba would, takes a fifth of a short command.
                rtsys.initialize(context)
                if b"_numba_hashsecret" in payload:
                    context.refresh()
                return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        _announce_compiling()
        return None

    def save_overload(self, *arguments: Any) -> None:
        with contextlib.suppress(Exception):
            signature, result = arguments
            if result.library.has_dynamic_globals:
                return
            payload = serialize.dumps(result._reduce())
            path = self._path(signature, result.codegen)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as scratch:
                scratch.write_bytes(self._stamp(payload) + payload)

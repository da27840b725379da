"""A pytest plugin that fails a run in which some kernel was never compiled. `.ci/bounds` loads it."""

import pkgutil
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
from numba.core.dispatcher import Dispatcher

import motifgraph

_compiled = set()


def kernels():
    for found in pkgutil.walk_packages(motifgraph.__path__, "motifgraph."):
        # Other modules are left unloaded, since some need optional packages.
        if "@kernel" in Path(find_spec(found.name).origin).read_text("utf-8"):
            for name, value in vars(import_module(found.name)).items():
                if isinstance(value, Dispatcher) and value.__module__ == found.name:
                    yield f"{found.name}.{name}", value


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    _compiled.update(getattr(node, "workeroutput", {}).get("kernels", ()))


def pytest_sessionfinish(session):
    every = dict(kernels())
    _compiled.update(name for name, kernel in every.items() if kernel.signatures)
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput["kernels"] = sorted(_compiled)
    elif not every or every.keys() - _compiled:
        print("\nKernels that no test ran:", *sorted(every.keys() - _compiled), sep="\n  ")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

"""The ways in which Numba's own disk cache fails."""

import os
import subprocess
import sys

import pytest

KERNELS = """
from motifgraph._kernels.jit import kernel
from toy.parts import shifted

@kernel
def pick(values, index):
    return shifted(values[index])
"""
PARTS = (
    "from motifgraph._kernels.jit import inline\nSHIFT = {}\n@inline\ndef shifted(x):\n    return x + SHIFT\n"
)
PREAMBLE = "import logging, numpy as np; logging.basicConfig(level='INFO'); from toy.kernels import pick; "


@pytest.fixture
def start(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in {"__init__": "", "kernels": KERNELS, "parts": PARTS.format(1)}.items():
        (tmp_path / "toy" / f"{name}.py").write_text(text)

    def start(call="pick(np.arange(9)[:3], 2)", **variables):
        variables = (
            os.environ
            | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
            | variables
        )
        command = [sys.executable, "-c", f"{PREAMBLE}print({call})"]
        return subprocess.Popen(
            command, cwd=tmp_path, env=variables, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )

    return start


def outcome(process):
    """Whether it compiled, and its last line."""
    text = process.communicate()[0]
    return "compiling" in text, text.splitlines()[-1]


def test_an_edit_in_another_file_recompiles(start, tmp_path):
    assert [outcome(start()), outcome(start())] == [(True, "3"), (False, "3")]
    (tmp_path / "toy" / "parts.py").write_text(PARTS.format(5))
    assert outcome(start()) == (True, "7")


def test_bounds_checks_are_not_bypassed_by_the_cache(start):
    beyond = "pick(np.arange(9)[:3], 5)"
    assert outcome(start(beyond, NUMBA_BOUNDSCHECK="0")) == (True, "6")
    assert "IndexError" in outcome(start(beyond, NUMBA_BOUNDSCHECK="1"))[1]


def test_processes_that_save_different_signatures_do_not_collide(start, tmp_path):
    calls = ["pick(np.arange(3), 2)", "pick(np.arange(3.0), 2)"]
    assert list(map(outcome, [start(call) for call in calls])) == [(True, "3"), (True, "3.0")]
    assert list(map(outcome, [start(call) for call in calls])) == [(False, "3"), (False, "3.0")]
    for path in (tmp_path / "cache" / "kernels").iterdir():
        path.write_bytes(path.read_bytes()[:-10])
    assert outcome(start()) == (True, "3")


def test_with_nowhere_to_write_it_compiles_in_memory(start, tmp_path):
    (tmp_path / "cache").write_text("a file, so that not even root can make the folder")
    assert outcome(start()) == (True, "3")


@pytest.mark.parametrize(
    "change",
    [
        "del numba.core.compiler.CompileResult._rebuild",
        "del numba.core.compiler.CompileResult._reduce",
        "import sys; sys.modules['motifgraph._kernels.kernel_cache'] = None",
        "import sys; sys.modules['motifgraph._kernels.kernel_parts'] = None",
        "numba.__version__ = '0.99.0'",
    ],
)
def test_a_numba_with_other_internals_compiles_again(change, start, tmp_path):
    assert outcome(start()) == (True, "3")
    (tmp_path / "toy" / "__init__.py").write_text(f"import numba\n{change}\n")
    assert [outcome(start())[1], outcome(start())[1]] == ["3", "3"]

import subprocess
import sys

import pytest

COMMAND = """
import ctypes, signal, weakref
from motifgraph.cli import main

def press(*_):
    signal.raise_signal(signal.SIGINT)

def go_on():
    print("went on", flush=True)

app = main.make_app()

@app.command()
def work():
    try:
        {}
        go_on()
    finally:
        print("tidied", flush=True)

main.main(app)
"""


def run_with(statement):
    command = [sys.executable, "-c", COMMAND.format(statement), "work"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("statement", ["ctypes.CFUNCTYPE(None)(press)()", "weakref.finalize(set(), press)"])
def test_ctrl_c_in_a_callback_or_finalizer_stops_the_command(statement):
    done = run_with(statement)
    assert (done.returncode, done.stdout) == (130, "tidied\n")
    assert "Traceback" not in done.stderr


def test_other_errors_there_are_still_shown():
    done = run_with("weakref.finalize(set(), divmod, 1, 0)")
    assert (done.returncode, done.stdout) == (0, "went on\ntidied\n")
    assert "ZeroDivisionError" in done.stderr

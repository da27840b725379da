import csv
import logging
import sys
from typing import NamedTuple

import pytest

from motifgraph.cli.main import main


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(self.out.splitlines(), delimiter="\t"))


@pytest.fixture
def run(monkeypatch, capfd, tmp_path):
    """Run a command line in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    log = logging.getLogger("motifgraph")
    for name in ("handlers", "propagate"):
        monkeypatch.setattr(log, name, getattr(log, name))

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["motifgraph", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Finished(stop.value.code or 0, *capfd.readouterr())

    yield run
    log.setLevel(logging.NOTSET)

"""The benchmark's own logic. Nothing is timed here."""

import pytest

from benchmarks.__main__ import run, select
from benchmarks.table import Row, faster, under_gigabytes, within
from benchmarks.timing import Usage


def test_a_feature_means_its_quick_parts():
    parts = {"a.quick": (None, True), "a.slow": (None, False), "ab.quick": (None, True)}
    assert select(parts, [], False) == ["a.quick", "ab.quick"]
    assert select(parts, ["a"], False) == ["a.quick"]
    assert select(parts, ["a"], True) == ["a.quick", "a.slow"]
    assert select(parts, ["a.slow"], False) == ["a.slow"]
    with pytest.raises(SystemExit, match="no such part"):
        select(parts, ["b"], False)


def test_misses_are_marked_and_a_broken_part_stops_no_other(capsys):
    def broken(folder):
        raise RuntimeError

    def sound(folder):
        yield Row("slow", 2.0, "peer", 3.0, (faster(2),))
        yield Row("alone", 2.0, "peer", None, (faster(2),))
        yield Row("large", Usage(1.2, 9, 3000), targets=(within(1), under_gigabytes(2)))

    assert run({"broken": broken, "sound": sound}) == ["broken"]
    text = capsys.readouterr().out
    assert "as fast: 1.50 MISSED" in text and "no peer MISSED" in text
    assert "about 1 s: 1.20 s; under 2 GB: 2.93 GB MISSED" in text and "1 of 4 targets met" in text

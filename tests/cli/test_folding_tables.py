"""Every table of `fold`, `ensemble` and `interact` is that of a result in Python, and the commands resume."""

from functools import partial

import pandas as pd
import polars as pl
import pytest

import motifgraph as mg
from motifgraph._runtime import checkpoints
from motifgraph.folding import Sampling, map_pairs, map_sequences

FILES = {
    "one.fa": ">a\nGGGGAAAACCCC\n.(((....))).\n>bad\nGJ\n"
    ">b\nGAGGAAAACCUC\n((........))\n>c\nAAAAAAAAAAAA\n............\n",
    "two.fa": ">x\nGGUUUU\n>worse\nJJ\n>y\nAAAA\n",
}
FEW = Sampling(samples=3)
folds = partial(mg.fold_all, "one.fa")
ensembles = partial(mg.ensemble_all, "one.fa")
interactions = partial(mg.interact_all, "one.fa", "two.fa")


def each(function, **options):
    return partial(map_sequences, partial(function, **options), "one.fa")


def each_pair(function, **options):
    return partial(map_pairs, partial(function, **options), "one.fa", "two.fa")


TABLES = {
    "fold -T 30": (partial(folds, temperature=30), {}),
    "fold -C --noLP": (partial(folds, constrained=True, lonely_pairs=False), {}),
    "fold --loops -d 0": (partial(folds, dangles=0), {"loops": True}),
    "fold --evaluate": (each(mg.evaluate), {}),
    "fold --evaluate --loops": (each(mg.evaluate), {"loops": True}),
    "ensemble --gamma 0.1": (ensembles, {"gamma": 0.1}),
    "ensemble --pairs": (ensembles, {"pairs": True}),
    "ensemble --pairs --min-probability 1": (ensembles, {"pairs": True, "min_probability": 1}),
    "ensemble --unpaired": (ensembles, {"unpaired": True}),
    "ensemble --samples 9 --seed 1": (ensembles, {"samples": 9, "seed": 1}),
    "ensemble --structure .(((....))).": (ensembles, {"structure": ".(((....)))."}),
    "ensemble --contains (...x......)": (ensembles, {"contains": "(...x......)"}),
    "ensemble --suboptimal 2": (each(mg.suboptimal, band=2), {}),
    "ensemble --bound --samples 3": (partial(mg.bound_all, "one.fa", sampling=FEW), {}),
    "interact -T 20 --max-region 5": (partial(interactions, temperature=20, max_region=5), {}),
    "interact --ensemble --bound": (partial(interactions, ensemble=True, bound=True), {}),
    "interact --pairs": (each_pair(mg.joint_ensemble), {"pairs": True}),
    "interact --sites": (each_pair(mg.joint_ensemble), {"sites": True}),
    "interact --pairs --bound --samples 3": (each_pair(mg.joint_bound, sampling=FEW), {"pairs": True}),
    "interact --concentrations 1e-3 1e-4": (each_pair(mg.equilibrium, concentrations=(1e-3, 1e-4)), {}),
    "interact --melt": (each_pair(mg.melting_curve), {}),
}


@pytest.fixture
def command(run, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)

    def command(line):
        name, *options = line.split()
        files = list(FILES)[: 1 + (name == "interact")]
        return run(name, *files, "--format", "tsv", "--threads", 1, *options)

    return command


@pytest.mark.parametrize("line", TABLES)
def test_the_command_prints_the_table_of_the_batch(line, command):
    printed, (start, options) = command(line), TABLES[line]
    batch = start()
    table = batch.table(**options)
    assert str(table) == printed.out and printed.status == 3
    assert len(batch.failures) == 1 + line.startswith("interact")
    assert all(failure in printed.err for failure in batch.failures)
    for column in table.values():
        assert set(map(type, column)) - {type(None)} in ({str}, {int}, {float}, {bool}, set())
    assert pd.DataFrame(table).shape == pl.DataFrame(table).shape == (len(printed.rows), len(table))


def test_sums_and_bounds_alone_have_the_columns_that_they_add():
    strands = "GGAGGU", "ACCUCC"
    (whole,) = mg.interact(*strands, ensemble=True, sampling=FEW).table().rows()
    for function in mg.joint_partition, mg.joint_ensemble, partial(mg.joint_bound, sampling=FEW):
        (row,) = function(*strands).table().rows()
        assert len(row) > 4 and row.items() < whole.items()


@pytest.mark.parametrize(
    "line",
    [
        *("fold", "fold --format dbn", "fold --format ct", "fold --loops", "fold --evaluate", "fold -C"),
        *("ensemble", "ensemble --samples 2", "ensemble --bound", "ensemble --suboptimal 1"),
        *("ensemble --format graphml", "interact", "interact --format graphml", "interact --bound --sites"),
        "interact --concentrations 1e-3 1e-3",
    ],
)
def test_a_stopped_command_goes_on(line, command, monkeypatch, tmp_path):
    (tmp_path / "one.fa").write_text("".join(f">{n}\nGGG{'A' * n}CCC\n({'.' * (n + 4)})\n" for n in range(9)))
    (tmp_path / "two.fa").write_text(">x\nGGUUUU\n")
    monkeypatch.setattr(checkpoints, "_folder", lambda: tmp_path / "unfinished")
    monkeypatch.setattr(checkpoints, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(checkpoints, "_TIME_SHARE", 9)
    monkeypatch.setattr("motifgraph._runtime.fingerprints._CLOCK_TICK", -(10**9))
    clean, keep, kept = command(line), checkpoints.Checkpoints.keep, []

    def keep_two(*given):
        kept.append(keep(*given))
        if len(kept) == 2:
            raise mg.OutputError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(checkpoints.Checkpoints, "keep", keep_two)
        assert command(line).status == 1
    assert "earlier run" not in command(line + " -T 50").err
    again = command(line)
    assert "earlier run" in again.err and again.out == clean.out

"""The functions on structures give what their commands print."""

import typing
from pathlib import Path

import pytest

import motifgraph as mg
from motifgraph._runtime import checkpoints
from motifgraph.data import EXAMPLES
from motifgraph.structure.files.paths import Inputs

TRNA, OTHER, SWITCH = (EXAMPLES / f"{name}.cif.gz" for name in ("1ehz", "6tna", "1y26"))
BATCH = [OTHER, EXAMPLES / "1evv.cif.gz", "typo.cif"]
#: By command line: the result, and the options of its table.
CASES = {
    ("annotate",): (lambda: mg.Structures(BATCH), {}),
    ("annotate", "--near"): (lambda: mg.Structures(BATCH, near=True), {}),
    ("annotate", "--notes"): (lambda: mg.Structures(BATCH), {"notes": True}),
    ("loops",): (lambda: mg.find_loops(BATCH), {}),
    ("classify",): (lambda: mg.classify(BATCH), {}),
    ("compare", TRNA): (lambda: mg.compare(TRNA, BATCH), {}),
    ("compare", TRNA, "--motifs"): (lambda: mg.compare(TRNA, BATCH, motifs=True), {"motifs": True}),
    ("occupancy",): (lambda: mg.occupancy(BATCH), {}),
    ("occupancy", "--frames"): (lambda: mg.summarise_frames(BATCH), {}),
}


class Stopped(BaseException):
    pass


def check(table, text):
    assert str(table) == text
    assert all(len(set(map(type, column)) - {type(None)}) <= 1 for column in table.values())
    for library in map(pytest.importorskip, ("pandas", "polars")):
        frame = library.DataFrame(table)
        assert (list(frame.columns), len(frame)) == (list(table), text.count("\n") - 1)


@pytest.mark.parametrize("words", CASES, ids=lambda words: " ".join(Path(word).name for word in words))
def test_a_batch_has_the_table_and_the_failures_of_its_command(run, words):
    make, options = CASES[words]
    result, done = make(), run(*words, *BATCH)
    check(result.table(**options), done.out)
    assert (done.status, tuple(result.failures)) == (3, ("typo.cif: No such file or directory",))


def test_a_graph_and_a_library_have_their_tables(run):
    check(mg.annotate(SWITCH).table(), run("annotate", SWITCH).out)
    check(
        mg.Structures(EXAMPLES / "6zu5.cif.gz").table(notes=True),
        run("annotate", "--notes", EXAMPLES / "6zu5.cif.gz").out,
    )
    run("cluster", SWITCH, *BATCH, "-o", "atlas", "--no-report")
    library = mg.cluster([SWITCH, *BATCH])
    tables = {"motifs": library.table(), "instances": library.instance_table(), "loops": library.loop_table()}
    for name, table in tables.items():
        check(table, Path(f"atlas/{name}.tsv").read_text())
    assert len(library.failures) == 1
    run("cluster", TRNA, "-o", "known", "--no-report")
    table = mg.classify_motifs(library, "known").table()
    check(table, run("classify", "atlas", "--motifs", "--library", "known").out)
    assert set(table["new"]) == {True, False}


def test_an_empty_result_keeps_its_columns():
    full = mg.find_loops(TRNA), mg.classify(TRNA), mg.compare(TRNA, OTHER), mg.occupancy(TRNA)
    for result in (*full, mg.classify_motifs(mg.cluster(TRNA))):
        assert type(result)().table() == {name: [] for name in result.table()}


def test_motifs_that_were_not_checked_give_no_empty_table():
    with pytest.raises(mg.InputError, match="motifs=True"):
        mg.compare(TRNA, OTHER).table(motifs=True)


def test_the_table_of_frames_is_whole_wherever_the_iterator_stands():
    frames = mg.summarise_frames([TRNA, OTHER])
    assert next(frames).entry == "1EHZ"
    assert frames.table()["entry"] == ["1EHZ", "6TNA"]
    assert [frame.entry for frame in frames] == ["6TNA"]


def test_one_structure_and_many_agree_about_near_interactions():
    assert list(mg.Structures(SWITCH)) == [mg.annotate(SWITCH)] != [mg.annotate(SWITCH, near=True)]
    assert list(mg.Structures(SWITCH, near=True)) == [mg.annotate(SWITCH, near=True)]
    assert mg.annotate(mg.Structures(SWITCH, near=True)) == mg.annotate(SWITCH, near=True)


@pytest.mark.parametrize("near", [False, True])
def test_results_do_not_depend_on_the_near_interactions_of_what_is_handed_in(near):
    def results(given):
        hits = [hit.units for hit in mg.search_pattern(given, "1 ns?? 2")]
        return mg.find_loops(given).table(), mg.occupancy(given, near=True).table(), hits

    path = EXAMPLES / "2gdi.cif.gz"
    expected, structures = results(path), mg.Structures(path, near=near)
    assert expected[-1]
    for given in (structures, [structures], list(structures), mg.annotate(path, near=near)):
        assert results(given) == expected


def test_inputs_have_a_type_that_resolves():
    assert str in typing.get_args(Inputs)
    assert str in typing.get_args(typing.get_type_hints(mg.find_loops)["inputs"])


@pytest.mark.parametrize(
    "words", [*CASES, ("annotate", "--format", "dbn"), ("cluster", "-o", "atlas")], ids=str
)
def test_an_interrupted_command_goes_on(run, words, monkeypatch, tmp_path):
    monkeypatch.setattr(checkpoints.platformdirs, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(checkpoints, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(checkpoints, "_TIME_SHARE", 9)
    keep, line = checkpoints.Checkpoints.keep, (*words, *BATCH, "--threads", 1)

    def keep_and_stop(*given):
        keep(*given)
        raise Stopped

    clean = run(*line)
    with monkeypatch.context() as patch, pytest.raises(Stopped):
        patch.setattr(checkpoints.Checkpoints, "keep", keep_and_stop)
        run(*line)
    again = run(*line)
    assert "earlier run" in again.err and again.out == clean.out

"""The commands for networks, searches and pictures give what their functions give."""

import doctest
import inspect
import json
import pickle
import pkgutil
from pathlib import Path

import pandas
import polars
import pytest

import motifgraph as mg
from docs.write_reference import sections
from motifgraph._runtime import checkpoints
from motifgraph.data import EXAMPLES
from motifgraph.graph.formats import parse_graphs
from motifgraph.networks import meshes, mining

SMALL = [EXAMPLES / f"{name}.cif.gz" for name in ("1y26", "2gdi", "4qk8", "5k7c", "430d", "1q9a")]
SARCIN = SMALL[-1], "A:2655-2657,A:2664,A:2665"
LIKE = "--like", SARCIN[0], "--select", SARCIN[1]
SEARCHES = {
    "shape": (LIKE, lambda: mg.search_shape(SMALL, *SARCIN)),
    "graph": ((*LIKE, "--by", "graph"), lambda: mg.search_pattern(SMALL, mg.pattern_like(*SARCIN))),
    "missing": (
        ("--pattern", "1>2, 1 cSH 2", "--missing", "1"),
        lambda: mg.search_pattern(SMALL, "1>2, 1 cSH 2", missing=1),
    ),
}
TWO_RECORDS = ">=first\nGGGGAAAACCCC\n>second\nGGGAAAUCCAAGCGCAAAGCGC\n"


def check_frames(table):
    size = len(next(iter(table.values())))
    assert pandas.DataFrame(table).shape == polars.DataFrame(table).shape == (size, len(table))


@pytest.mark.parametrize("kind", SEARCHES)
def test_a_search_prints_its_table(run, kind):
    words, search = SEARCHES[kind]
    hits = search()
    assert isinstance(hits, list) and len(hits) > 1
    assert run("search", *SMALL, *words).out == str(hits.table())
    assert run("search", *SMALL, *words, "--report", "hits.html").out == str(hits.table())
    assert json.loads(run("search", *SMALL, *words, "--format", "json").out) == hits.table().rows()
    assert pickle.loads(pickle.dumps(hits)).table() == hits.table()
    check_frames(hits.table())


def test_a_search_without_hits_has_its_columns_and_failures():
    inputs = [EXAMPLES / "1dqf.cif.gz", "typo.cif"]
    by_graph, by_shape = mg.search_pattern(inputs, "1 tHH 2"), mg.search_shape(inputs, *SARCIN)
    assert by_graph.table() == {"query": [], "units": [], "missing": [], "complete": []}
    assert by_shape.table() == {"query": [], "units": [], "discrepancy": [], "complete": []}
    assert by_graph.failures == by_shape.failures == ("typo.cif: No such file or directory",)


def test_only_the_structure_whose_search_stopped_is_incomplete():
    hits = mg.search_pattern([EXAMPLES / "1dqf.cif.gz", EXAMPLES / "1y26.cif.gz"], "1>2", budget=150)
    assert {(hit.units[0].entry, hit.complete) for hit in hits} == {("1DQF", True), ("1Y26", False)}
    assert [message[:4] for message in hits.limits_reached] == ["1Y26"]


@pytest.mark.parametrize("inputs", [SMALL, SMALL[-1:]])
def test_a_folder_of_rins_holds_the_tables_of_the_catalogue(run, inputs):
    catalogue = mg.find_rins(inputs)
    assert bool(catalogue) == (inputs == SMALL)
    run("rins", *inputs, "-o", "out", "--no-report")
    tables = catalogue.table(), catalogue.occurrence_table(), catalogue.chain_table()
    for name, table in zip(("rins", "occurrences", "chains"), tables):
        assert Path(f"out/{name}.tsv").read_text() == str(table)
        check_frames(table)


def test_long_range_networks_are_a_table_of_patterns_that_find_them():
    graph = mg.annotate(SMALL[1])
    table = mg.long_range_networks(graph).table()
    check_frames(table)
    assert "ribose zipper" in table["name"]
    for row in table.rows():
        assert row["units"] in mg.search_pattern(graph, row["pattern"]).table()["units"]


@pytest.mark.parametrize(
    "words", [("rins", "-o", "out"), ("search", *LIKE), ("search", "--pattern", "1>2, 1 tSH 3")]
)
def test_a_command_that_failed_at_its_end_repeats_no_job(run, words, monkeypatch, tmp_path):
    monkeypatch.setattr(checkpoints.platformdirs, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(checkpoints, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(checkpoints, "_TIME_SHARE", 9)
    monkeypatch.setattr(mining, "_SEEDS_PER_JOB", 200)
    monkeypatch.setattr(meshes, "_PATTERNS_PER_JOB", 2)
    words = (*words, *SMALL, "--threads", "1")
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints._Work, "clean_up", lambda _: None)
        first = run(*words)
    computed = []
    monkeypatch.setattr(checkpoints.Checkpoints, "keep", lambda *given: computed.append(given[1]))
    again = run(*words)
    assert "going on from an earlier run" in again.err
    assert (again.status, again.out, computed) == (0, first.out, [])


@pytest.mark.parametrize("format", ["tsv", "json"])
def test_the_tables_of_fold_read_like_its_dot_brackets(run, format):
    Path("two.fa").write_text(TWO_RECORDS)
    for source, name in ("two.fa", "two"), ("GGGGAAAACCCC", "one"):
        run("fold", source, "-o", f"{name}.table", "--format", format)
    graphs = mg.read_graphs("two.table")
    assert graphs == parse_graphs(run("fold", "two.fa").out) and len(graphs) == 2
    assert run("draw", "one.table").out == mg.draw(mg.fold("GGGGAAAACCCC").to_graph())
    assert "holds 2 structures" in run("draw", "two.table").err


@pytest.mark.parametrize(
    "text",
    [
        'My folds\r\n\r\n"Structure";"Energy";"Sequence";"ID"\r\n"(((...)))";"-1,2";"gggaaaccc";"a"\r\n',
        "sequence,structure\nGGGAAACCC,(((...)))\n",
        '[{"energy": -1.2, "id": null, "sequence": "GGGAAACCC", "structure": "(((...)))"}]',
        "Sequence, structure\nGGGAAACCC\n(((...)))\n",
    ],
)
def test_a_table_of_structures_reads_however_it_was_saved(text):
    assert parse_graphs(text, "a") == [mg.InteractionGraph.from_dot_bracket("GGGAAACCC", "(((...)))", "a")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("b\tGGCC\t", "line 3: needs both"), ("b\tGGCC\t(()", "line 3: the sequence has 4 bases")],
)
def test_a_bad_row_of_structures_is_named(row, cause):
    with pytest.raises(mg.InputError, match=cause):
        parse_graphs(f"id\tsequence\tstructure\na\tGGCC\t(())\n{row}\n")


def test_draw_takes_what_its_command_takes(run):
    trna = EXAMPLES / "1ehz.cif.gz"
    [loop] = [each for each in mg.find_loops(trna) if each.id == "HL_1EHZ_003"]
    assert run("draw", trna, "--loop", loop.id).out == mg.draw(trna, loop=loop.id) == mg.draw(loop)
    with pytest.raises(mg.InputError, match="does not go with"):
        mg.draw(trna, loop=loop.id, select="A:1-5")


def test_both_kinds_of_query_are_offered_side_by_side():
    assert (mg.networks.ShapeQuery, mg.networks.GraphQuery) == (mg.ShapeQuery, mg.GraphQuery)


@pytest.mark.parametrize(
    "name",
    [
        "graph.formats:format_graphs",
        "graph.formats:parse_graphs",
        "matching.labelled:directed_graph",
        "matching.vf2:find_matches",
        "matching.common_subgraphs:maximum_common_subgraphs",
        "report.dot_plot:draw_dot_plot",
        "report.dot_plot:write_dot_plot",
    ],
)
def test_the_other_functions_of_the_manual_have_examples_that_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("structures").symlink_to(EXAMPLES)
    function, runner = pkgutil.resolve_name(f"motifgraph.{name}"), doctest.DocTestRunner()
    assert all(each in sections(function)["Parameters"] for each in inspect.signature(function).parameters)
    runner.run(doctest.DocTestParser().get_doctest(inspect.getdoc(function), {"mg": mg}, name, name, 0))
    assert runner.tries and not runner.failures

import csv
import gzip
import json
from pathlib import Path

import gemmi
import networkx as nx
import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES

LOOP, RIBOSOME = EXAMPLES / "1q9a.cif.gz", EXAMPLES / "1s72.cif.gz"
SMALL = [EXAMPLES / f"{name}.cif.gz" for name in ("1y26", "2gdi", "4qk8", "5k7c", "2a43", "1ykq", "4xw7")]
LIKE = ("--like", LOOP, "--select", "A:2655-2657,A:2664,A:2665")


def read_table(path):
    return list(csv.DictReader(Path(path).read_text().splitlines(), delimiter="\t"))


def test_rins_writes_a_folder_that_search_reads(run):
    assert run("rins", *SMALL, "-o", "out").status == 0
    records, listed = json.loads(Path("out/rins.json").read_text()), read_table("out/occurrences.tsv")
    assert len(records) > 3
    assert sum(record["count"] for record in records) == len(listed)
    for record in records:
        assert record["format_version"] == 1
        assert nx.is_weakly_connected(nx.node_link_graph(record, edges="edges"))
        assert f'id="{record["id"]}"' in Path("out/index.html").read_text()
    found = run("search", *SMALL, "--rins", "out/rins.json").rows
    assert sorted((row["query"], row["units"]) for row in found) == sorted(
        (r["rin_id"], r["units"]) for r in listed
    )
    first = read_table("out/rins.tsv")[0]
    assert len(run("search", *SMALL, "--pattern", first["pattern"]).rows) == int(first["count"])
    assert run("search", LOOP, "--rins", "out", "-o", "out/rins.json").status == 1
    assert json.loads(Path("out/rins.json").read_text()) == records


def test_rins_explains_an_empty_result_and_names_failures(run):
    # A file with the very same text would count once.
    Path("copy.cif.gz").write_bytes(gzip.compress(gzip.decompress(SMALL[0].read_bytes()) + b"# a copy\n"))
    done = run("rins", SMALL[0], "copy.cif.gz", "<b>typo.cif", "-o", "out")
    assert done.status == 3
    assert "0 RINs" in done.err
    assert "--keep-copies" in done.err
    assert "&lt;b&gt;typo.cif" in Path("out/index.html").read_text()
    assert run("rins", SMALL[0], "copy.cif.gz", "--keep-copies", "-o", "out").status == 0
    assert read_table("out/rins.tsv")


def test_search_by_shape_ranks_and_writes_hits(run):
    rows = run("search", RIBOSOME, LOOP, *LIKE, "--cutoff", 0.3, "--superposed", "hits.cif").rows
    assert (
        rows[0]["units"] == "1Q9A|1|A|G|2655,1Q9A|1|A|U|2656,1Q9A|1|A|A|2657,1Q9A|1|A|G|2664,1Q9A|1|A|A|2665"
    )
    assert float(rows[0]["discrepancy"]) == 0 < float(rows[-1]["discrepancy"]) <= 0.3
    (model,) = gemmi.read_structure("hits.cif")
    assert len({chain.name.partition("_")[0] for chain in model}) == len(rows) > 10
    as_json = json.loads(run("search", LOOP, *LIKE, "--format", "json").out)
    assert [row["units"] for row in as_json] == [rows[0]["units"]]


def test_search_by_graph_prints_its_pattern(run):
    done = run("search", RIBOSOME, *LIKE, "--by", "graph")
    pattern = done.err.partition("pattern: ")[2].splitlines()[0]
    assert run("search", RIBOSOME, "--pattern", pattern).rows == done.rows != []
    assert len(run("search", RIBOSOME, "--pattern", pattern, "--near", "--missing", 1).rows) > len(done.rows)


@pytest.mark.parametrize("query", [("--pattern", "a>b"), (*LIKE, "--cutoff", 9)])
def test_a_search_that_stops_says_so_in_its_table(run, query):
    done = run("search", LOOP, *query, "--budget", 100)
    assert {row["complete"] for row in done.rows} == {"false"}
    assert "1Q9A: the search stopped" in done.err


def test_loaded_annotations_serve_the_inputs_and_the_query(run):
    Path("1q9a.tsv").write_text("1Q9A|1|A|G|2648\ttHH\t1Q9A|1|A|A|2660\n")
    for query in ("--pattern", "a pair b"), ("--like", LOOP, "--select", "2648,2660", "--by", "graph"):
        rows = run("search", LOOP, "--annotations", "1q9a.tsv", *query).rows
        assert [row["units"] for row in rows] == ["1Q9A|1|A|G|2648,1Q9A|1|A|A|2660"]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ((), 2, "exactly one"),
        (("--pattern", "a>b", *LIKE), 2, "exactly one"),
        (("--pattern", "a>b", "--cutoff", 0), 2, "--cutoff is only for"),
        ((*LIKE, "--near"), 2, "--near is only for"),
        (("--pattern", "a cWX b"), 1, "column 3"),
        (("--pattern", ""), 1, "no edge"),
        (("--like", LOOP, "--select", "A:2655,A:99"), 1, "column 8: chain A has no nucleotide 99"),
        (("--rins", "absent.json"), 1, "absent.json: No such file"),
        ((*LIKE, "-o", "same", "--superposed", "same"), 1, "would replace"),
    ],
)
def test_search_mistakes(run, words, status, message):
    done = run("search", LOOP, *words)
    assert (done.status, done.out) == (status, "")
    assert message in done.err


def test_the_demo_has_motifs_and_rins(run):
    assert run("demo", "-o", "out").status == 0
    page = Path("out/index.html").read_text()
    assert 'href="rins.html"' in page
    assert mg.read_library("out").motifs[0].id in page
    assert "A-minor type I" in Path("out/rins.html").read_text()

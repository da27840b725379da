"""Behind cm, predict, scan, train-module, build and fragments: tables, failures, writers and resuming."""

import json
from pathlib import Path

import pytest

import motifgraph as mg
from motifgraph import assembly, covariance, modules
from motifgraph._runtime import checkpoints
from motifgraph.alignments import read_alignments, write_alignment
from motifgraph.covariance.searching import family_search
from motifgraph.data import EXAMPLES
from motifgraph.sequences import Sequences
from tests.covariance.families import fasta, members

KINK = "GGCGCGAAGAACCGCUUCGGCGGGGAGCGCC"
HAIRPIN = "GGGCGCAAGCCU", "((((....))))"
#: The library has no junction of so many strands.
JUNCTION = "*".join(["CAG"] * 14)
SMALL = [EXAMPLES / f"{name}.cif.gz" for name in ("1q9a", "430d", "1ehz")]
BAD_RECORD = "record bad: 'J' at position 3 is not a base or an IUPAC code"


@pytest.fixture(autouse=True)
def inputs(run):
    covariance.write_models(covariance.build(members(30)), "family.cm")
    Path("family.fa").write_text(fasta(members(4)) + ">bad\nACJU\n")
    Path("kinks.fa").write_text(f">a\n{KINK}\n>bad\nACJU\n>b\nAA{KINK}\n")
    Path("kinks.afa").write_text(f">a\n{KINK}-\n>b\n-{KINK}\n>c\n{KINK}A\n")


def check_frames(table):
    assert all(len({type(cell) for cell in column} - {type(None)}) <= 1 for column in table.values())
    for name in ("pandas", "polars"):
        frame = pytest.importorskip(name).DataFrame(table)
        assert list(frame.columns) == list(table) and len(frame) == len(table.rows())


TABLES = {
    "cm search family.cm family.fa": lambda: covariance.search("family.cm", "family.fa").table(),
    f"predict CUCAGUAU*AGAACCG {JUNCTION} kinks.fa kinks.afa": lambda: mg.predict(
        ["CUCAGUAU*AGAACCG", JUNCTION, "kinks.fa", "kinks.afa"]
    ).table(),
    "scan kinks.fa": lambda: mg.scan("kinks.fa").table(),
    "scan kinks.afa": lambda: mg.scan("kinks.afa").table(),
    "scan kinks.afa --hits": lambda: mg.scan("kinks.afa").table(hits=True),
}


@pytest.mark.parametrize("command", TABLES)
def test_a_table_is_what_the_command_prints(command, run):
    table = TABLES[command]()
    assert table.rows() and str(table) == run(*command.split()).out
    assert table.rows() == json.loads(run(*command.split(), "--format", "json").out)
    check_frames(table)


def test_the_tables_that_commands_write(run):
    run("cm", "align", "family.cm", "family.fa", "--scores", "scores.tsv")
    run(
        "build",
        "--sequence",
        HAIRPIN[0],
        "--structure",
        HAIRPIN[1],
        "--models",
        2,
        "--attempts",
        4,
        "-o",
        "out",
    )
    for result, path in (
        (covariance.align("family.cm", "family.fa"), "scores.tsv"),
        (mg.build(*HAIRPIN, models=2, attempts=4), "out/models.tsv"),
    ):
        assert result.table().rows() and str(result.table()) == Path(path).read_text()
        check_frames(result.table())


def test_an_empty_result_has_its_columns():
    plain = "A" * 40
    for found in (covariance.search("family.cm", plain, min_score=50), mg.scan(plain), mg.predict(plain)):
        assert found == [] and found.table()["score"] == [] and found.failures == ()
        check_frames(found.table())


@pytest.mark.parametrize(
    "function",
    [
        lambda source: covariance.search("family.cm", source),
        lambda source: covariance.align("family.cm", source),
        lambda source: covariance.train(source, starts=1, rounds=1),
        mg.scan,
        mg.predict,
    ],
)
def test_failed_records_are_on_the_result(function):
    assert function("family.fa").failures == (f"family.fa: {BAD_RECORD}",)
    assert function(Sequences("family.fa")).failures == (f"family.fa: {BAD_RECORD}",)


def test_failed_structures_are_on_the_result(run):
    missing = ("typo.cif: No such file or directory",)
    assert mg.cut_fragments([SMALL[0], "typo.cif"]).failures == missing
    structures = [EXAMPLES / f"{name}.cif.gz" for name in ("1ehz", "1y26", "2gdi", "4qk8")]
    rins = mg.find_rins(structures, threads=1)
    module = mg.train_module(rins[0].id, rins=rins, structures=[*structures, "typo.cif"], threads=1)
    assert (module.name, module.failures) == (rins[0].id, missing)


def test_a_model_is_chosen_by_its_name():
    both = [covariance.build(members(30), name=name) for name in ("first", "second")]
    assert covariance.align(both, "family.fa", name="second").alignment.name == "second"
    assert {hit.model for hit in covariance.search(both, "family.fa", name="second")} == {"second"}


def test_writers_take_one_object_or_many():
    fragments = mg.cut_fragments(SMALL[0])
    for write, one, count in (
        (covariance.write_models, covariance.read_model("family.cm"), covariance.read_models),
        (write_alignment, members(3), read_alignments),
        (modules.write_modules, modules.open_modules("C-loop")[0], modules.read_modules),
        (assembly.write_fragments, fragments, lambda path: assembly.read_fragments(path).chains),
    ):
        write(one, "one")
        write(iter([one, one]), "two")
        assert (len(count("one")), len(count("two"))) == (1, 2)
    models = mg.build(*HAIRPIN, models=2, attempts=4)
    mg.write_models(models[1], "second")
    assert [path.name for path in Path("second").glob("*.cif")] == ["model_002.cif"]


def test_writers_refuse_what_would_lose_data():
    with pytest.raises(mg.InputError, match="aligned FASTA holds one"):
        write_alignment([members(3)] * 2, "out", "fasta")
    with pytest.raises(mg.InputError, match="two models have one name"):
        mg.write_models(mg.build(*HAIRPIN, models=1, attempts=4) * 2, "out")
    assert not Path("out").exists()


RESUMED = {
    "cm search": ["cm", "search", "family.cm", "long.fa"],
    "scan": ["scan", "kinks.fa"],
    "build": ["build", "--sequence", HAIRPIN[0], "--models", 1, "--attempts", 4],
    "fragments": ["fragments", *SMALL, "--no-bundled"],
}


@pytest.mark.parametrize("name", RESUMED)
def test_a_stopped_command_goes_on(name, run, monkeypatch, tmp_path):
    monkeypatch.setattr(checkpoints.platformdirs, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(checkpoints, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(checkpoints, "_TIME_SHARE", 9)
    monkeypatch.setattr(family_search, "_BATCH", 300)
    Path("long.fa").write_text(fasta(members(40)))
    words, keep = [*RESUMED[name], "--threads", 1, "-o"], checkpoints.Checkpoints.keep

    def keep_and_stop(*given):
        keep(*given)
        raise mg.WorkerError("stopped")

    def content(path):
        return (Path(path, "models.tsv") if name == "build" else Path(path)).read_bytes()

    assert "earlier run" not in run(*words, "clean").err
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints.Checkpoints, "keep", keep_and_stop)
        assert "stopped" in run(*words, "again").err
    assert "going on from an earlier run" in run(*words, "again").err
    assert content("again") == content("clean")

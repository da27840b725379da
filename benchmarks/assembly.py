"""The accuracy and speed of `build`."""

import tempfile
from pathlib import Path

import numpy as np

import motifgraph as mg
from benchmarks.table import Row, within
from benchmarks.timing import best_cpu, time_call, time_ours
from fitting.modelling_targets import large_cases, small_cases, trna_case
from motifgraph.assembly import build, write_models
from tests.reference.assembly import assert_sound

#: The entries and chains of the bundled library that are of a target's family, however unlike in sequence.
RELATIVES = {
    "1EHZ 1-76": ["6Y2L"],
    "1A4D": ["1A51", "1S72|9", "6ZU5|L70"],
    "1CSL": ["1DUQ"],
    "1L2X": ["2A43"],
    "6PRV": ["1S72|0", "1Z58", "6ZU5|L50"],
    "3LA5": ["1Y26"],
    "4ZNP": ["4XW7"],
    "3D2V": ["2GDI"],
    "6N5P": ["4QK8"],
}


def measure(case, **options):
    """The best and the top-ranked RMSD of 20 models, each of which is written and checked."""
    library = case.fragments()
    seconds, models = best_cpu(
        lambda: build(case.graph, models=20, fragments=library, threads=1, **options), 1
    )
    with tempfile.TemporaryDirectory() as scratch:
        write_models(models, Path(scratch, "out"))
        for path in Path(scratch, "out").glob("*.cif"):
            assert_sound(path)
    rmsds = case.rmsds(models)
    found = min(model.canonical_found / model.canonical for model in models)
    print(
        f"{case.name}\t{len(case.graph)} nt\tbest {min(rmsds):.1f}\ttop {rmsds[0]:.1f}\t{len(models)} models"
        f"\t{models.attempts} attempts\tpairs {found:.0%}\t{seconds:.1f} s",
        flush=True,
    )
    return min(rmsds), rmsds[0]


def _summary(cases):
    results = np.array([measure(case) for case in cases])
    return (
        f"best and top-ranked: mean {results.mean(axis=0).round(2)}, median {np.median(results, 0).round(2)}"
    )


def trna(folder):
    """Its two loops from single nucleotides, and all of it from its whole graph."""
    for case, domains in (
        (trna_case(27, 43), "nucleotides"),
        (trna_case(49, 65), "nucleotides"),
        (trna_case(), "all"),
    ):
        yield f"{case.name}: best of 20 {measure(case, domains=domains)[0]:.2f}"


def small(folder):
    """The RMSDs of the small targets."""
    yield _summary(small_cases())


def large(folder):
    """The RMSDs of the large targets."""
    yield _summary(large_cases())


def relatives(folder):
    """Targets with a relative in the library, built without it."""
    for case in (trna_case(), *small_cases(), *large_cases()):
        barred = RELATIVES.get(case.name)
        if barred and (library := case.fragments()).without(barred).chains != library.chains:
            yield f"{case.name}: best of 20 {measure(case, exclude=barred)[0]:.2f}"


def speed(folder):
    """A hairpin, and tRNA from its canonical pairs."""
    hairpin = "GGGCGCAAGCCU", "((((....))))"
    yield Row("build 10 models of a hairpin", time_call(build, *hairpin, threads=1))
    sequence, structure = trna_case().graph.to_dot_bracket()
    yield _twenty_trnas("2D", folder, "--sequence", sequence, "--structure", structure)


def speed_from_graph(folder):
    """tRNA from all its interactions."""
    mg.write_graphs(trna_case().graph, folder / "trna.json")
    yield _twenty_trnas("whole graph", folder, "--graph", folder / "trna.json")


def _twenty_trnas(source, folder, *words):
    usage = time_ours("build", *words, "--models", 20, "--max-identity", 0.8, "-o", folder / "models")
    return Row(f"build 20 models of tRNA, {source}", usage, targets=(within(20),))


QUICK, SLOW = (speed, speed_from_graph), (trna, small, large, relatives)

"""The accuracy and speed of `build`. The large targets take several minutes.

python -m benchmarks.assembly [trna] [small] [large] [relatives] [speed]
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np

import motifgraph as mg
from benchmarks.timing import MOTIFGRAPH, best_cpu, time_command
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


def summarise(cases):
    results = np.array([measure(case) for case in cases])
    print(
        "best and top-ranked: mean", results.mean(axis=0).round(2), "median", np.median(results, 0).round(2)
    )


def speed():
    graph = trna_case().graph
    sequence, structure = graph.to_dot_bracket()
    with tempfile.TemporaryDirectory() as scratch:
        mg.write_graphs(graph, f"{scratch}/trna.json")
        common = (*MOTIFGRAPH, "build", "--threads", 1, "-o", f"{scratch}/out")
        hairpin = (*common, "--sequence", "GGGCGCAAGCCU", "--structure", "((((....))))")
        print("first hairpin:", time_command("env", f"NUMBA_CACHE_DIR={scratch}/cache", *hairpin))
        print("hairpin, 10 models:", time_command(*hairpin, repeats=2))
        common += ("--models", 20, "--max-identity", 0.8)
        print("tRNA, full graph:", time_command(*common, "--graph", f"{scratch}/trna.json"))
        print("tRNA, 2D:", time_command(*common, "--sequence", sequence, "--structure", structure))


def main():
    logging.disable(logging.WARNING)
    parts = sys.argv[1:] or ["trna", "small", "large", "relatives", "speed"]
    build("GGGCGCAAGCCU", "((((....))))", models=1, attempts=2)
    if "trna" in parts:
        measure(trna_case(27, 43), domains="nucleotides")
        measure(trna_case(49, 65), domains="nucleotides")
        measure(trna_case())
    if "small" in parts:
        summarise(small_cases())
    if "large" in parts:
        summarise(large_cases())
    if "relatives" in parts:
        for case in (trna_case(), *small_cases(), *large_cases()):
            if (
                case.name in RELATIVES
                and (library := case.fragments()).without(RELATIVES[case.name]).chains != library.chains
            ):
                measure(case, exclude=RELATIVES[case.name])
    if "speed" in parts:
        speed()


if __name__ == "__main__":
    main()

"""Models against crystal structures. benchmarks/assembly.py also builds all the large targets."""

import numpy as np
import pytest

from benchmarks.assembly import measure
from fitting.modelling_targets import large_cases, small_cases, trna_case
from fitting.reference_data import read_table
from motifgraph.assembly import build

pytestmark = pytest.mark.usefixtures("reference")


def test_trna_from_its_full_graph():
    best, top_ranked = measure(trna_case())
    assert best <= 2.3
    assert top_ranked <= 4.3


def test_small_targets():
    rmsds = [measure(case) for case in small_cases()]
    assert len(rmsds) == 9
    best, top_ranked = np.median(rmsds, 0)
    assert best <= 2.5
    assert top_ranked <= 3.3


@pytest.mark.parametrize("name, ceiling", [("4ENC", 9.5), ("4ZNP", 8.3)])
def test_pseudoknots_are_nearer_than_rnacomposer_gets_them(reference, name, ceiling):
    peer = {
        row["pdb"]: float(row["rnacomposer"]) for row in read_table(reference / "modelling/targets_large.tsv")
    }
    [case] = [case for case in large_cases() if case.name == name]
    best = min(case.rmsds(build(case.graph, models=5, attempts=20, fragments=case.fragments())))
    print(f"{name}: {best:.1f}; RNAComposer {peer[name]}")
    assert best < min(ceiling, peer[name])

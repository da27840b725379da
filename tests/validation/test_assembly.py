"""Models against crystal structures. benchmarks/assembly.py also builds all the large targets."""

import numpy as np
import pytest

from benchmarks.assembly import measure
from fitting.modelling_targets import large_cases, small_cases, trna_case
from fitting.reference_data import read_table
from motifgraph.assembly import build

pytestmark = pytest.mark.usefixtures("reference")


def test_trna_from_its_full_graph():
    assert measure(trna_case())[0] <= 4.0


def test_small_targets():
    assert np.median([measure(case)[0] for case in small_cases()]) <= 3.5


def test_pseudoknots_are_nearer_than_rnacomposer_gets_them(reference):
    peer = {
        row["pdb"]: float(row["rnacomposer"]) for row in read_table(reference / "modelling/targets_large.tsv")
    }
    for case in large_cases():
        if case.name in ("4ENC", "4ZNP"):
            assert (
                min(case.rmsds(build(case.graph, models=5, attempts=20, fragments=case.fragments())))
                < peer[case.name]
            )

"""Checking many models of one RNA."""

from dataclasses import replace

import numpy as np

import motifgraph as mg
from benchmarks.table import Row, within
from benchmarks.timing import time_call, time_ours
from motifgraph.data import EXAMPLES

NATIVE = EXAMPLES / "4qk8.cif.gz"


def models(folder):
    """200 jittered copies of a 120-nucleotide riboswitch."""
    native, random = mg.annotate(NATIVE), np.random.default_rng(0)
    for number in range(200):
        atoms = native.geometry.atoms + random.normal(size=(len(native), 1, 3)) * number / 400
        moved = replace(native, geometry=replace(native.geometry, atoms=atoms))
        mg.write_mmcif(folder / f"model_{number}.cif", [moved])
    mg.compare(NATIVE, NATIVE, motifs=True)
    mg.classify(NATIVE)
    job = "compare --motifs, 200 models"
    yield Row(job, time_call(mg.compare, NATIVE, folder, motifs=True, threads=1, repeats=1))
    yield Row(job, time_ours("compare", NATIVE, folder, "--motifs"), targets=(within(5),))
    yield Row("classify, 200 models", time_call(mg.classify, folder, threads=1, repeats=1))
    yield Row("classify, 200 models", time_ours("classify", folder))
    yield Row("occupancy, 200 models", time_ours("occupancy", folder))


QUICK = (models,)

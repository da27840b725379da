"""Checking many models of one RNA, and a model with many copies of one chain."""

from dataclasses import replace

import numpy as np

import motifgraph as mg
from benchmarks.table import Row, within
from benchmarks.timing import time_call, time_ours
from motifgraph.data import EXAMPLES
from motifgraph.graph.packing import concatenate

NATIVE = EXAMPLES / "4qk8.cif.gz"


def models(folder):
    """200 jittered copies of a 120-nucleotide riboswitch."""
    native, random = mg.annotate(NATIVE), np.random.default_rng(0)
    for number in range(200):
        atoms = native.geometry.atoms + random.normal(size=(len(native), 1, 3)) * number / 400
        moved = replace(native, geometry=replace(native.geometry, atoms=atoms))
        mg.write_mmcif(moved, folder / f"model_{number}.cif")
    mg.compare(NATIVE, NATIVE, motifs=True)
    mg.classify(NATIVE)
    job = "compare --motifs, 200 models"
    yield Row(job, time_call(mg.compare, NATIVE, folder, motifs=True, threads=1, repeats=1))
    yield Row(job, time_ours("compare", NATIVE, folder, "--motifs"), targets=(within(5),))
    yield Row("classify, 200 models", time_call(mg.classify, folder, threads=1, repeats=1))
    yield Row("classify, 200 models", time_ours("classify", folder))
    yield Row("occupancy, 200 models", time_ours("occupancy", folder))


def copies(folder):
    """200 copies of a hairpin in a lattice, against the same in another order with each residue shaken."""
    hairpin, random = mg.annotate(EXAMPLES / "1q9a.cif.gz"), np.random.default_rng(0)
    places = 50.0 * np.array(list(np.ndindex(5, 5, 8)))
    for name, order, noise in (("reference", places, 0), ("model", random.permutation(places), 1)):
        chains = []
        for number, place in enumerate(order):
            atoms = hairpin.geometry.atoms + place + random.normal(size=(len(hairpin), 1, 3)) * noise
            units = tuple(unit._replace(chain=f"C{number}") for unit in hairpin.units)
            chains.append(replace(hairpin, units=units, geometry=replace(hairpin.geometry, atoms=atoms)))
        mg.write_mmcif(concatenate(chains), folder / f"{name}.cif")
    files = folder / "reference.cif", folder / "model.cif"
    mg.compare(*files)
    yield Row("compare, 200 copies of a chain", time_ours("compare", *files), targets=(within(10),))


QUICK = (models, copies)

"""A part of what `python -m benchmarks.folding_accuracy` measures in full."""

import numpy as np
import pytest

from benchmarks import folding_accuracy as accuracy
from motifgraph.folding import Sampling, ensemble, fold
from motifgraph.sequences import read_sequences


@pytest.fixture(scope="module")
def rfam(reference):
    return read_sequences(reference / "folding" / "rfam_sample.fa")


def test_minima_are_viennas(rfam):
    assert all(accuracy.minimum_agrees(record.sequence) for record in rfam[::60])


def test_ensembles_are_viennas(rfam):
    energy, probability = np.max([accuracy.ensemble_errors(record.sequence) for record in rfam[::250]], 0)
    assert energy < 1e-5 and probability < 1e-9


@pytest.mark.parametrize("sequence, paired", [("GC" * 2500, 0.999), ("A" * 5000, 0)], ids=["GC", "A"])
def test_five_thousand_bases(sequence, paired, reference):
    found, least = ensemble(sequence), fold(sequence).energy
    assert least - 1 < found.energy <= least
    assert 1 - found.unpaired.mean() == pytest.approx(paired, abs=0.002)


def test_the_pair_scheme_is_tighter_than_published(rfam):
    log_q, _, estimate, _, _ = accuracy.bound_table(rfam[::40], "pair", Sampling(samples=40))
    excess = accuracy.excess(log_q, estimate)
    assert np.mean(excess < 0.5) >= 0.98
    assert np.mean(excess < 0.3) >= 0.81


def test_the_default_bound(reference):
    records = read_sequences(reference / "folding" / "rfam_bound150.fa")
    log_q, lower, estimate, upper, _ = accuracy.bound_table(records, "branch", seeds=range(2))
    assert np.median(accuracy.excess(log_q, estimate)) <= 0.013
    assert (lower <= log_q).all()
    assert np.median(log_q - lower) <= 0.21
    assert np.mean(upper >= log_q) >= 0.99


def test_accuracy_is_viennas(reference):
    scores = accuracy.archive_scores(reference / "folding", most=4)
    ours, theirs, our_mea, their_mea = np.concatenate(list(scores.values())).mean(0)
    assert ours >= 0.58 and our_mea >= 0.594
    assert ours == pytest.approx(theirs, abs=0.003)
    assert our_mea == pytest.approx(their_mea, abs=0.001)

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from motifgraph import covariance
from motifgraph._kernels.jit import has_feature
from motifgraph.covariance.searching import family_search, pipeline
from tests.covariance.families import ANCESTOR, members, random_dna, reverse_complement


def places(hits):
    return sorted((hit.target, hit.start, hit.end, hit.strand) for hit in hits)


@pytest.mark.parametrize("exact", [False, True])
def test_planted_members_are_found_once_wherever_batches_end(model, exact, monkeypatch):
    monkeypatch.setattr(family_search, "_BATCH", 1000)
    monkeypatch.setattr(family_search, "_EXACT_BATCH", 1000)
    genome, planted = "", []
    for k, member in enumerate(members(40, seed=2).sequences):
        genome += random_dna(3 + 7 * (k % 13), k)
        planted.append(("g", len(genome) + 1, len(genome) + len(member), "+-"[k % 3 == 0]))
        genome += reverse_complement(member) if k % 3 == 0 else member
    hits = covariance.search(model, [("g", genome.lower() + "N" * 300)], min_score=38, exact=exact, threads=1)
    assert len(hits) == len(planted)
    for found, wanted in zip(places(hits), planted):
        assert found[3] == wanted[3] and np.abs(np.subtract(found[1:3], wanted[1:3])).max() <= 1
    assert hits == covariance.search(
        model, [("g", genome.replace("U", "T") + "N" * 300)], min_score=38, exact=exact, threads=2
    )


def test_the_filter_does_not_change_scores(model):
    records = [
        (f"r{k}", random_dna(90, k) + member + random_dna(50, k))
        for k, member in enumerate(members(5, 3).sequences)
    ]
    filtered, exact = (covariance.search(model, records, min_score=35, exact=flag) for flag in (False, True))
    assert len(exact) == 5 and places(filtered) == places(exact)
    assert [hit.score for hit in filtered] == pytest.approx([hit.score for hit in exact], abs=0.05)


@pytest.mark.parametrize("exact", [False, True])
def test_hits_cut_off_by_the_end_of_a_record(model, exact):
    records = [
        ("a", ANCESTOR[14:] + random_dna(200)),
        ("b", reverse_complement(random_dna(200) + ANCESTOR[:46])),
    ]
    hits = covariance.search(model, records, evalue=1e-7, exact=exact)
    found = sorted((hit.target, hit.strand, hit.truncated, hit.model_start, hit.model_end) for hit in hits)
    assert found == [("a", "+", "5'", 15, 59), ("b", "-", "3'", 1, 46)]


@pytest.mark.parametrize("gc", [0.3, 0.6])
def test_exact_evalues_count_chance_hits(model, gc):
    hits = covariance.search(model, random_dna(25_000, gc=gc), evalue=30, exact=True)
    assert 15 <= len(hits) <= 60


def test_low_complexity_is_no_hit(model):
    assert not covariance.search(model, ["A" * 3000, "GC" * 1500, "N" * 3000, "A"], evalue=0.01)


def test_formats():
    hit = covariance.FamilyHit("a;b", "chr=1", 11, 20, "-", 33.333, 1.2345e-7, 0.0, 1, 9, "", "ACGU")
    assert "".join(covariance.format_hits([hit], "bed")) == "chr=1\t10\t20\ta;b\t33\t-\n"
    assert "".join(covariance.format_hits([hit], "fasta")) == ">chr=1/20-11 a;b\nACGU\n"
    assert "".join(covariance.format_hits([hit], "gff3")).splitlines() == [
        "##gff-version 3",
        "chr%3D1\tmotifgraph\tncRNA\t11\t20\t33.33\t-\t.\t"
        "ID=hit1;Name=a%3Bb;Target=a%3Bb 1 9;evalue=1.23e-07",
    ]


def test_a_screen_shorter_than_the_model_loses_no_part_of_a_member(model, monkeypatch):
    records = [
        (f"r{k}", random_dna(200, k) + member[k : k + 45] + random_dna(200, 50 + k))
        for k, member in enumerate(members(10, 4).sequences)
    ]
    whole = covariance.search(model, records, min_score=15)
    monkeypatch.setattr(pipeline, "_SCREEN_REACH", 40)
    assert len(whole) >= 5 and covariance.search(model, records, min_score=15) == whole


@pytest.mark.parametrize("processor", ["generic", "haswell"])
def test_the_filters_are_right_on_older_processors(processor):
    if processor == "haswell" and not has_feature("avx2"):
        pytest.skip("this processor cannot run AVX2")
    target = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": "+avx2,+fma" * (processor == "haswell")}
    tests = [str(Path(__file__).with_name("test_parsing.py")), "-k", "plain_forward or window"]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-n0", *tests],
        env=os.environ | target,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0 and "3 passed" in run.stdout, run.stdout

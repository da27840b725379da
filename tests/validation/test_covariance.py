"""Covariance models beside Infernal, on Rfam's families and the genome of M. ruminantium."""

import shutil
import subprocess

import numpy as np
import pytest

from fitting.fit_covariance_priors import family_counts, fit_priors
from fitting.reference_data import read_table
from motifgraph import covariance
from motifgraph.alignments import read_alignment
from motifgraph.sequences import read_sequences
from tests.covariance.families import fasta, random_dna
from tests.reference.alignment_accuracy import pair_accuracy

needs_infernal = pytest.mark.skipif(not shutil.which("cmsearch"), reason="Infernal is not installed")
# The RNase P and MRP, SRP, tRNA-like and spliceosomal families, so that no clan lies in both halves.
CLANS = {f"RF{n:05}" for n in (9, 10, 11, 30, 373, 17, 169, 1854, 1855, 1857, 5, 23, 233, 1852, 4, 15, 26)}


@pytest.fixture(scope="module")
def families(reference):
    return reference / "families"


def infernal_table(path, *words):
    subprocess.run(list(map(str, words)), check=True, capture_output=True)
    return [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]


@needs_infernal
@pytest.mark.parametrize("cyk", [True, False])
def test_unbanded_global_scores(families, tmp_path, cyk):
    worst = 0
    for path in sorted(families.glob("cm/*.cm")):
        model, query, table = covariance.read_model(path), tmp_path / "query.fa", tmp_path / "scores"
        # The consensus, changed by a deletion, an insert and IUPAC codes; short, as Infernal is slow here.
        letters = model.consensus.sequence[:130]
        query.write_text(f">a\n{letters[:20]}NRY{letters[26:50]}AAUC{letters[50:]}\n")
        if len(model) < 130:
            query.write_text(
                query.read_text()
                + fasta(read_alignment(families / "seeds" / f"{path.stem}.sto").select([0, 9]))
            )
        options = (
            "-g",
            "--notrunc",
            "--nonbanded",
            "--sfile",
            table,
            *(("--cyk", "--noprob") if cyk else ()),
        )
        theirs = [float(row[6]) for row in infernal_table(table, "cmalign", *options, path, query)]
        ours = covariance.align(model, query, local=False, banded=False, cyk=cyk).scores.values()
        worst = max(worst, np.abs(np.subtract(theirs, list(ours))).max())
    print(f"greatest difference: {worst:.3f} bits")
    assert worst < (0.006 if cyk else 0.015)


def test_half_split_with_priors_from_other_families(families):
    seeds = {path.stem: read_alignment(path) for path in sorted(families.glob("seeds/*.sto"))}
    priors = {
        side: fit_priors([family_counts(seeds[key]) for key in seeds if (key in CLANS) != side], 60)
        for side in (False, True)
    }
    ours, theirs = [], []
    for row in read_table(families / "infernal_half_split.tsv"):
        if row["bp_sens"] != "nan":
            seed = seeds[row["family"]]
            model = covariance.build(
                seed.select(range(0, len(seed), 2)), priors=priors[row["family"] in CLANS]
            )
            test = seed.select(range(1, len(seed), 2)[:100])
            ours.append(
                pair_accuracy(test, covariance.align(model, list(zip(test.names, test.sequences))).alignment)
            )
            theirs.append((float(row["bp_sens"]), float(row["bp_ppv"])))
    print(f"median sensitivity and PPV: {np.median(ours, 0)}; Infernal: {np.median(theirs, 0)}")
    assert np.median(ours, 0)[0] >= max(np.median(theirs, 0)[0], 0.967)


def test_training_finds_the_cloverleaf(families):
    seed = read_alignment(families / "seeds" / "RF00005.sto")
    sample = seed.select(np.random.default_rng(7).permutation(len(seed))[:100])
    trained = covariance.train(list(zip(sample.names, sample.sequences)))
    accuracy = pair_accuracy(sample, trained.alignment)
    print(trained.model.tree.wuss(), accuracy)
    assert accuracy[0] >= 0.975 and accuracy[1] >= 0.93


@needs_infernal
@pytest.mark.parametrize("family", ["RF00005", "RF00001"])
def test_every_significant_hit_of_cmsearch_is_found(families, tmp_path, family):
    model, genome, table = families / "cm" / f"{family}.cm", families / "mrum-genome.fa", tmp_path / "hits"
    ours = covariance.search(model, genome, evalue=1e-5)
    theirs = infernal_table(table, "cmsearch", "-E", 1e-5, "--tblout", table, model, genome)
    print(len(theirs), "hits of cmsearch;", len(ours), "of ours")
    assert theirs
    for row in theirs:
        start, end = sorted(map(int, row[7:9]))
        (hit,) = (h for h in ours if h.strand == row[9] and abs(h.start - start) + abs(h.end - end) < 10)
        assert hit.score > float(row[14]) - 0.2


@needs_infernal
def test_cmsearch_finds_the_trnas_with_a_model_of_ours(families, tmp_path):
    model, table = covariance.build(families / "seeds" / "RF00005.sto"), tmp_path / "hits"
    theirs = covariance.read_model(families / "cm" / "RF00005.cm")
    calibrated = covariance.calibrate(model)
    for mode, tail in calibrated.tails.items():
        # The scores that one residue in a million reaches by chance.
        ours, expected = (
            one.origin - np.log(1e-6 * one.residues / one.hits) / one.slope
            for one in (tail, theirs.tails[mode])
        )
        print(mode, round(ours, 1), round(expected, 1))
        assert ours == pytest.approx(expected, abs=1.8)
    covariance.write_models(calibrated, tmp_path / "ours.cm")
    words = ("cmsearch", "-E", 1e-5, "--tblout", table, tmp_path / "ours.cm", families / "mrum-genome.fa")
    assert 59 <= len(infernal_table(table, *words)) <= 62


@pytest.mark.parametrize("family", ["RF00005", "RF00001"])
def test_evalues_on_shuffled_genomes(families, family):
    genome = np.frombuffer(read_sequences(families / "mrum-genome.fa")[0].sequence.encode(), np.uint8)
    model, random, evalues = (
        covariance.read_model(families / "cm" / f"{family}.cm"),
        np.random.default_rng(5),
        [],
    )
    for _ in range(10):
        evalues += [
            hit.evalue for hit in covariance.search(model, [random.permutation(genome).tobytes().decode()])
        ]
    for limit in (1, 10):
        mean = sum(evalue <= limit for evalue in evalues) / 10
        print(f"{family}: {mean} hits a genome with E <= {limit}")
        assert 0.4 * limit <= mean <= 1.3 * limit


def test_diverged_halves_of_members_score_as_without_filters(families):
    seed, random = read_alignment(families / "seeds" / "RF01854.sto"), np.random.default_rng(1)
    order, records = random.permutation(len(seed)), []
    model = covariance.build(seed.select(order[:8]))
    for k, member in enumerate(seed.select(order[8:68]).sequences):
        half = np.array(list(member[random.integers(len(member) // 2) :][: len(member) // 2]))
        changed = random.random(len(half)) < 0.2
        half[changed] = random.choice(list("ACGU"), changed.sum())
        records.append((f"r{k}", random_dna(250, k) + "".join(half) + random_dna(250, 100 + k)))
    filtered, exact = (
        {
            hit.target: hit.score
            for hit in covariance.search(model, records, min_score=25, exact=flag, both_strands=False)[::-1]
        }
        for flag in (False, True)
    )
    losses = np.array([score - filtered.get(name, -np.inf) for name, score in exact.items()])
    print(len(losses), "hits; bits lost:", np.sort(losses)[::-1][:10].round(1))
    assert len(losses) >= 20 and losses.max() < 0.5

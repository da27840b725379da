"""Folding against ViennaRNA and ArchiveII, and the tightness of the bounds, on the whole reference data.

The validation tests call the same functions on a part of the data.
"""

import collections
import csv

import numpy as np
import RNA

from fitting.reference_data import reference_folder
from motifgraph.folding import Sampling, bound, ensemble, evaluate, fold, log_partition
from motifgraph.graph.formats.dot_bracket import parse_brackets
from motifgraph.sequences import read_sequences


def minimum_agrees(sequence):
    """The same energy as ViennaRNA, and a structure to which both evaluators give that energy."""
    best, compound = fold(sequence), RNA.fold_compound(sequence)
    theirs = round(compound.mfe()[1], 2), round(compound.eval_structure(best.structure), 2)
    return best.energy == theirs[0] == theirs[1] == evaluate(sequence, best.structure).energy


def ensemble_errors(sequence):
    """The difference from ViennaRNA in ensemble energy, and the largest in any probability."""
    found, compound = ensemble(sequence), RNA.fold_compound(sequence)
    compound.exp_params_rescale(fold(sequence).energy)
    energy = compound.pf()[1]
    return abs(found.energy - energy), abs(
        np.triu(found.probabilities) - np.array(compound.bpp())[1:, 1:]
    ).max()


def f1(predicted, known):
    ours, theirs = (
        {(i, j) for i, j in enumerate(parse_brackets(text)) if j > i} for text in (predicted, known)
    )
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def archive_scores(folder, most=None):
    """By family, a row per sequence: F1 of our MFE, ViennaRNA's MFE, our MEA and ViennaRNA's MEA."""
    families = collections.defaultdict(list)
    with (folder / "archiveII.tsv").open() as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            families[row["family"]].append(row)
    return {
        family: [prediction_scores(row["sequence"], row["structure"]) for row in spaced(rows, most)]
        for family, rows in families.items()
    }


def prediction_scores(sequence, known):
    compound = RNA.fold_compound(sequence)
    structure, energy = compound.mfe()
    compound.exp_params_rescale(energy)
    compound.pf()
    found = fold(sequence).structure, structure, ensemble(sequence).mea(), compound.MEA()[0]
    return [f1(predicted, known) for predicted in found]


def spaced(items, most):
    """Up to `most` of them, evenly spaced."""
    count = min(most or len(items), len(items))
    return [items[index * len(items) // count] for index in range(count)]


def bound_table(records, scheme, sampling=None, seeds=(0,)):
    """Columns with an entry per record and seed: log Q, lower, estimate, upper and samples."""
    rows = []
    for record in records:
        log_q = log_partition(record)
        for found in (bound(record, scheme, sampling, seed) for seed in seeds):
            rows.append((log_q, found.log_q_lower, found.log_q_estimate, found.log_q_upper, found.samples))
    return np.array(rows).T


def excess(log_q, estimate):
    return (estimate - log_q) / np.maximum(log_q, 1e-12)


def _file(name):
    return reference_folder() / "folding" / name


def agreement(folder):
    """Minima and ensembles against ViennaRNA's."""
    sequences = [record.sequence for record in read_sequences(_file("rfam_sample.fa"))]
    random = np.random.default_rng(0)
    made = ["".join(random.choice(list("ACGU"), n)) for n in [*range(20, 1000, 20), 1000, 1500, 2000, 3000]]
    for name, group in ("Rfam", sequences), ("random", made):
        yield f"{name}: {sum(map(minimum_agrees, group))} of {len(group)} minima agree"
    group = sequences[::20] + made[4:50:9]
    energy, probability = np.max([ensemble_errors(sequence) for sequence in group], axis=0)
    yield f"{len(group)} ensembles: energy within {energy:.1e}, probabilities within {probability:.1e}"


def archive(folder):
    """F1 on ArchiveII, for up to 60 sequences of each family."""
    scores = archive_scores(reference_folder() / "folding", 60)
    scores["all"] = [row for rows in scores.values() for row in rows]
    yield "family, sequences, mean F1: MFE, ViennaRNA's MFE, MEA, ViennaRNA's MEA"
    for family, rows in scores.items():
        yield " ".join([family, str(len(rows)), *(f"{mean:.3f}" for mean in np.mean(rows, axis=0))])


def _describe(table):
    log_q, lower, estimate, upper, samples = table
    over = excess(log_q, estimate)
    return (
        f"{len(over)} runs: median excess {np.median(over):.1%}, under 50% for {np.mean(over < 0.5):.1%}, "
        f"under 30% for {np.mean(over < 0.3):.1%}; upper holds for {np.mean(upper >= log_q):.2%}, "
        f"lower for {np.mean(lower <= log_q):.2%}, median shortfall {np.median(log_q - lower):.2f}; "
        f"median samples {np.median(samples):.0f}"
    )


def bounds(folder):
    """The default scheme on 150 RNAs, with 20 seeds each."""
    yield _describe(bound_table(read_sequences(_file("rfam_bound150.fa")), "branch", seeds=range(20)))


def pair(folder):
    """The scheme that perturbs every pair, on the whole Rfam sample."""
    yield _describe(bound_table(read_sequences(_file("rfam_sample.fa")), "pair", Sampling(samples=40)))


SLOW = agreement, archive, bounds, pair

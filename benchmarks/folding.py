"""Folding beside ViennaRNA, on fresh random sequences."""

import functools
import sys

import numpy as np
import RNA

from benchmarks.table import Row, faster, under_gigabytes
from benchmarks.timing import time_call, time_each, time_ours, time_peer
from fitting.reference_data import reference_folder
from motifgraph.folding import bound, ensemble, fold, fold_all, suboptimal
from motifgraph.folding.bounds import SCHEMES
from motifgraph.folding.model import Algebra
from motifgraph.folding.problem import FoldingProblem, fill
from motifgraph.sequences import read_sequences

#: How many sequences of each length.
SIZES = {22: 2000, 50: 300, 100: 100, 300: 10, 1000: 1, 3000: 1}
#: For 10,000 nucleotides, as measured on this kind of machine.
SPARSE_RNAFOLD_SECONDS = 69
_VIENNA_SCRIPT = (
    "import RNA, sys\nfor line in open(sys.argv[1]): print(line if '>' in line else RNA.fold(line.strip()))"
)


def random_sequences(length, count):
    return ["".join(row) for row in np.random.default_rng().choice(list("ACGU"), (count, length))]


def minimum(folder):
    """The time for one sequence."""
    fold("GGGAAACCC")
    for length, count in SIZES.items():
        sequences = random_sequences(length, count)
        ours, theirs = time_each(fold, sequences, 2), time_each(RNA.fold, sequences)
        yield Row(f"fold {length:,} nt", ours, "ViennaRNA", theirs, (faster(15),) * (length >= 100))
        if length == 22:
            seconds = time_call(lambda batch=sequences: list(fold_all(batch, threads=1))) / count
            yield Row("fold 22 nt, by fold_all", seconds, "ViennaRNA", theirs)
    tables = FoldingProblem(sequences[0]).tables(Algebra.ENERGY)
    sparse, dense = (time_call(fill, tables._replace(sparse=flag)) for flag in (True, False))
    yield Row("fill the tables of 3,000 nt", sparse, "without candidates", dense)


def _vienna_sum(job):
    """Its minimum is not timed, though it needs one for its scale."""
    compound = RNA.fold_compound(job[0], None, RNA.OPTION_PF)
    compound.exp_params_rescale(job[1])
    compound.pf()


def _probabilities(lengths):
    ensemble("GGGAAACCC")
    for length in lengths:
        sequences = random_sequences(length, SIZES[length])
        theirs = time_each(_vienna_sum, [(sequence, fold(sequence).energy) for sequence in sequences])
        job, targets = f"pair probabilities of {length:,} nt", (faster(10),) * (length >= 100)
        yield Row(job, time_each(ensemble, sequences, 2), "ViennaRNA", theirs, targets)


def ensembles(folder):
    """The partition function with pair probabilities, for one sequence."""
    yield from _probabilities(length for length in SIZES if length <= 1000)


def long_ensemble(folder):
    """The same at 3,000 nucleotides, which takes ViennaRNA over a minute."""
    yield from _probabilities([3000])


def _vienna_samples(sequence, count):
    compound = RNA.fold_compound(sequence, RNA.md(uniq_ML=1))
    compound.pf()
    return compound.pbacktrack(count)


def tracebacks(folder):
    """Many structures from one set of tables."""
    (sequence,) = random_sequences(200, 1)
    ours = time_call(lambda: ensemble(sequence).sample(10_000))
    yield Row("10,000 samples of 200 nt", ours, "ViennaRNA", time_call(_vienna_samples, sequence, 10_000))
    ours = time_call(lambda: list(suboptimal(sequence, 4)))
    theirs = time_call(lambda: RNA.fold_compound(sequence, RNA.md(uniq_ML=1)).subopt(400))
    yield Row("structures of 200 nt within 4 kcal/mol", ours, "ViennaRNA", theirs)


def _draw(scheme, sequence):
    perturbation = SCHEMES[scheme](FoldingProblem(sequence), 0)
    return [perturbation.draw() for _ in range(40)]


def samples(folder):
    """One perturbed sample of the bound, beside one of ViennaRNA's folds."""
    rfam = [record.sequence for record in read_sequences(reference_folder() / "folding" / "rfam_bound150.fa")]
    groups = {"Rfam": rfam} | {f"{n:,} nt": random_sequences(n, SIZES[n] // 3 + 1) for n in (100, 300, 1000)}
    for scheme in SCHEMES:
        bound("GGGAAACCC", scheme)
    for name, sequences in groups.items():
        theirs = time_each(RNA.fold, sequences)
        for scheme in SCHEMES:
            ours = time_each(functools.partial(_draw, scheme), sequences) / 40
            yield Row(f"one {scheme} sample, {name}", ours, "ViennaRNA's fold", theirs, (faster(25),))
    ensemble("GGGAAACCC")
    yield Row("the whole bound, Rfam", time_each(bound, rfam), "our exact sum", time_each(ensemble, rfam))


def commands(folder):
    """Whole files, beside a Python script that calls ViennaRNA."""

    def fasta(length, count):
        (folder / "in.fa").write_text("".join(f">s\n{row}\n" for row in random_sequences(length, count)))
        return folder / "in.fa"

    for length, count in (76, 1), (22, 50_000), (100, 1000):
        path = fasta(length, count)
        theirs = time_peer(sys.executable, "-c", _VIENNA_SCRIPT, path)
        yield Row(f"fold {count:,} of {length} nt", time_ours("fold", path), "ViennaRNA script", theirs)
    yield Row("ensemble, 1,000 of 100 nt", time_ours("ensemble", path))
    yield Row("ensemble --pairs, 1,000 of 100 nt", time_ours("ensemble", path, "--pairs"))
    ours, targets = time_ours("fold", fasta(10_000, 1)), (faster(3), under_gigabytes(1))
    yield Row("fold 10,000 nt", ours, "SparseRNAFolD, rec.", SPARSE_RNAFOLD_SECONDS, targets)


QUICK, SLOW = (minimum, ensembles, tracebacks, samples, commands), (long_ensemble,)

"""Time folding beside ViennaRNA, one thread each, on fresh random sequences.

python -m benchmarks.folding [minimum] [ensembles] [samples] [commands]
"""

import functools
import sys
import tempfile
from pathlib import Path

import numpy as np
import RNA

from benchmarks.timing import MOTIFGRAPH, best_cpu, time_command
from fitting.reference_data import reference_folder
from motifgraph.folding import bound, ensemble, fold
from motifgraph.folding.bounds import SCHEMES
from motifgraph.folding.model import Algebra
from motifgraph.folding.problem import Problem, fill
from motifgraph.sequences import read_sequences

#: How many sequences of each length.
SIZES = {22: 2000, 50: 300, 100: 100, 300: 10, 1000: 1, 3000: 1}
VIENNA_SCRIPT = (
    "import RNA, sys\nfor line in open(sys.argv[1]): print(line if '>' in line else RNA.fold(line.strip()))"
)


def random_sequences(length, count):
    return ["".join(row) for row in np.random.default_rng().choice(list("ACGU"), (count, length))]


def per_item(function, items, repeats=1):
    return best_cpu(lambda: [function(item) for item in items], repeats)[0] / len(items)


def report(what, ours, theirs):
    print(
        f"{what}: {ours * 1e3:.3f} ms, ViennaRNA {theirs * 1e3:.3f} ms, {theirs / ours:.1f} times", flush=True
    )


def minimum():
    fold("GGGAAACCC")
    for length, count in SIZES.items():
        sequences = random_sequences(length, count)
        report(f"MFE, {length} nt", per_item(fold, sequences), per_item(RNA.fold, sequences))
        tables = Problem(sequences[0]).tables(Algebra.ENERGY)
        sparse, dense = (per_item(fill, [tables._replace(sparse=flag)], 3) for flag in (True, False))
        print(f"  candidates make the fill {dense / sparse:.2f} times faster")


def vienna_probabilities(job):
    """Its minimum is not timed, though it needs one for its scale."""
    compound = RNA.fold_compound(job[0], None, RNA.OPTION_PF)
    compound.exp_params_rescale(job[1])
    compound.pf()


def ensembles():
    ensemble("GGGAAACCC")
    for length, count in SIZES.items():
        sequences = random_sequences(length, count)
        jobs = [(sequence, fold(sequence).energy) for sequence in sequences]
        report(
            f"probabilities, {length} nt", per_item(ensemble, sequences), per_item(vienna_probabilities, jobs)
        )


def draw_samples(scheme, sequence):
    perturbation = SCHEMES[scheme](Problem(sequence), 0)
    return [perturbation.draw() for _ in range(40)]


def samples():
    rfam = [record.sequence for record in read_sequences(reference_folder() / "folding" / "rfam_bound150.fa")]
    groups = {"Rfam": rfam} | {f"{n} nt": random_sequences(n, SIZES[n] // 3 + 1) for n in (100, 300, 1000)}
    for scheme in SCHEMES:
        bound("GGGAAACCC", scheme)
    for name, sequences in groups.items():
        theirs = per_item(RNA.fold, sequences)
        for scheme in SCHEMES:
            ours = per_item(functools.partial(draw_samples, scheme), sequences) / 40
            report(f"one {scheme} sample, {name}", ours, theirs)
    ensemble("GGGAAACCC")
    print(f"the whole bound takes {per_item(bound, rfam) / per_item(ensemble, rfam):.0f} times `ensemble`")


def commands():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.fa")
        time_command(*MOTIFGRAPH, "fold", "GGGAAACCC")
        for length, count in (76, 1), (22, 50_000), (100, 2000), (10_000, 1):
            path.write_text("".join(f">s\n{sequence}\n" for sequence in random_sequences(length, count)))
            print(f"fold, {count} of {length} nt:", time_command(*MOTIFGRAPH, "fold", path, "--threads", 1))
            if length < 1000:
                print(
                    "  ViennaRNA from Python:",
                    time_command(sys.executable, "-c", VIENNA_SCRIPT, path),
                    flush=True,
                )


if __name__ == "__main__":
    for part in minimum, ensembles, samples, commands:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()

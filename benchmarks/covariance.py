"""Time covariance models beside Infernal, one thread each, and measure training on six families.

python -m benchmarks.covariance [align] [search] [calibrate] [train]
"""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import MOTIFGRAPH, best_cpu, time_command
from fitting.reference_data import reference_folder
from motifgraph import covariance
from motifgraph.alignments import read_alignment
from tests.reference.alignment_accuracy import pair_accuracy

FAMILIES = reference_folder() / "families"


def compare(title, peer, words, function):
    """The peer's command, ours, and ours through Python, which leaves out start-up."""
    ours = best_cpu(function, 2)[0]
    command, theirs = time_command(*MOTIFGRAPH, "cm", *words, "--threads", 1), time_command(*peer).cpu
    print(
        f"{title}: Infernal {theirs:.2f} s; command {command.cpu:.2f} s ({theirs / command.cpu:.1f}x); "
        f"Python {ours:.2f} s ({theirs / ours:.1f}x)",
        flush=True,
    )


def align(folder):
    for family, count in (("RF00005", 1000), ("RF00174", 1000), ("RF00010", 1000), ("RF01959", 10)):
        seed, model, query = (
            FAMILIES / "seeds" / f"{family}.sto",
            FAMILIES / "cm" / f"{family}.cm",
            folder / "query.fa",
        )
        if not model.exists():
            time_command("cmbuild", model := folder / model.name, seed)
        sequences = itertools.islice(itertools.cycle(read_alignment(seed).sequences), count)
        query.write_text("".join(f">s{k}\n{sequence}\n" for k, sequence in enumerate(sequences)))
        compare(
            f"align {count} to {family}",
            ("cmalign", "--cpu", 0, model, query),
            ("align", model, query),
            lambda model=model, query=query: covariance.align(model, query, threads=1),
        )


def search(folder):
    for exact, family in itertools.product((False, True), ("RF00005", "RF00001", "RF00174")):
        model, target = (
            FAMILIES / "cm" / f"{family}.cm",
            FAMILIES / ("mrum-slice20k.fa" if exact else "mrum-genome.fa"),
        )
        compare(
            f"search {target.name} for {family}" + ", exact" * exact,
            ("cmsearch", "--cpu", 0, *["--nohmm"] * exact, model, target),
            ("search", model, target, *["--exact"] * exact),
            lambda model=model, target=target, exact=exact: covariance.search(
                model, target, exact=exact, threads=1
            ),
        )


def calibrate(folder):
    """cmcalibrate's time is proportional to the length of its random sequence, which is 1.6 Mb by default."""
    model = folder / "tRNA.cm"
    model.write_text((FAMILIES / "cm" / "RF00005.cm").read_text())
    ours = time_command(*MOTIFGRAPH, "cm", "calibrate", model, "--threads", 1, repeats=2).cpu
    theirs = time_command("cmcalibrate", "--cpu", 0, "-L", 0.02, model).cpu * 1.6 / 0.02
    print(f"calibrate tRNA: Infernal about {theirs:.0f} s; command {ours:.1f} s ({theirs / ours:.0f}x)")


def train(folder):
    for family in ("RF00005", "RF00004", "RF00174", "RF00380", "RF01725", "RF01852"):
        seed = read_alignment(FAMILIES / "seeds" / f"{family}.sto")
        sample = seed.select(np.random.default_rng(7).permutation(len(seed))[:100])
        records = list(zip(sample.names, sample.sequences))
        seconds, trained = best_cpu(lambda records=records: covariance.train(records, threads=1), 1)
        sensitivity, precision = pair_accuracy(sample, trained.alignment)
        print(
            f"train {family}: sensitivity {sensitivity:.3f}, PPV {precision:.3f}, {seconds:.1f} s", flush=True
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for task in (align, search, calibrate, train):
            if task.__name__ in sys.argv[1:] or not sys.argv[1:]:
                task(Path(scratch))

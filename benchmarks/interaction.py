"""Two interacting strands, beside piRNA's listed times and ViennaRNA's cofold."""

import csv
import random
import statistics

import RNA

from benchmarks.table import Row, faster, under_gigabytes, within
from benchmarks.timing import time_call, time_ours
from fitting.reference_data import reference_folder
from motifgraph import folding


def read_table(name):
    with (reference_folder() / "folding" / name).open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def known_pairs():
    return {row["pair"]: row for row in read_table("interactions_structures.tsv")}


def strands_of(row):
    return row["seq1"], row["seq2"]


def known_bonds(row):
    first, second = (
        [x for x, symbol in enumerate(row[name]) if symbol != "."] for name in ("bonds1", "bonds2")
    )
    return set(zip(first, second[::-1]))


def f1(found, known):
    return 2 * len(set(found) & known) / (len(found) + len(known))


def cofold_bonds(first, second):
    partner = RNA.ptable(RNA.cofold(f"{first}&{second}")[0])
    return [(i, partner[i + 1] - 1 - len(first)) for i in range(len(first)) if partner[i + 1] > len(first)]


def short_pairs(count, seed, longest=35):
    """Pairs with log Q of at least 10, with it: by turns kissing hairpins, and windows of the known pairs."""
    draws, rows, found = random.Random(seed), list(known_pairs().values()), {}

    def bases(least, most):
        return "".join(draws.choices("ACGU", k=draws.randint(least, most)))

    def complement(sequence):
        return sequence[::-1].translate(str.maketrans("ACGU", "UGCA"))

    def hairpin(kiss):
        stem = bases(4, 9)
        return bases(0, 4) + stem + bases(0, 2) + kiss + bases(0, 2) + complement(stem) + bases(0, 4)

    def window(sequence, position):
        length = draws.randint(15, longest)
        return sequence[max(0, min(len(sequence) - length, position - draws.randrange(length))) :][:length]

    while len(found) < count:
        if len(found) % 2:
            row = draws.choice(rows)
            pair = tuple(map(window, strands_of(row), draws.choice(sorted(known_bonds(row)))))
        else:
            kiss = bases(5, 8)
            pair = hairpin(kiss), hairpin(complement(kiss))
        if (
            all(15 <= len(each) <= longest for each in pair)
            and (log_q := folding.joint_partition(*pair).log_q) >= 10
        ):
            found[pair] = log_q
    return found


def exact(folder):
    """The partition function of three kissing complexes, alone and with probabilities."""
    listed = {row["pair"]: float(row["cpu_s"]) for row in read_table("pirna_reference.tsv")}
    for name in ("Tar-Tarstar", "R1inv-R2inv", "DIS-DIS"):
        strands, theirs = strands_of(known_pairs()[name]), listed.get(name)
        peer, target = ("piRNA, as listed", faster(20)) if theirs else ("", within(5))
        for job, function in ("sum", folding.joint_partition), ("probabilities", folding.joint_ensemble):
            yield Row(
                f"joint {job}, {name}", time_call(function, *strands, repeats=3), peer, theirs, (target,)
            )
    yield Row("interact --pairs, DIS-DIS", time_ours("interact", *strands, "--pairs"), targets=(within(5),))


def antisense(folder):
    """The minimum of 70 x 70 nucleotides."""
    usage = time_ours("interact", *strands_of(known_pairs()["CopA-CopT"]))
    yield Row("interact, CopA-CopT", usage, targets=(within(10), under_gigabytes(4)))


def antisense_bound(folder):
    """Its bound."""
    usage = time_ours("interact", *strands_of(known_pairs()["CopA-CopT"]), "--bound", "--samples", 20)
    yield Row("interact --bound, CopA-CopT, 20 samples", usage, targets=(within(300), under_gigabytes(4)))


def long_target(folder):
    """A small RNA against 300 nucleotides of its target."""
    row = read_table("interactions_srna_targets.tsv")[1]
    strands = row["srna_seq"], row["target_seq"]
    for words in (), ("--ensemble",):
        job = f"interact {' '.join(words)} --max-region 30, {len(strands[0])} x {len(strands[1])} nt"
        yield Row(job, time_ours("interact", *strands, "--max-region", 30, *words))


def accuracy(folder):
    """F1 of the bonds of the known pairs."""
    scores = []
    for name, row in known_pairs().items():
        found = folding.interact(*strands_of(row))
        scores.append(
            [f1(bonds, known_bonds(row)) for bonds in (found.bonds, cofold_bonds(*strands_of(row)))]
        )
        yield "{}: F1 {:.2f}, cofold {:.2f}".format(name, *scores[-1])
    yield "mean F1 {:.2f}, cofold {:.2f}".format(*map(statistics.mean, zip(*scores)))


def bound_figures(pairs, seeds):
    runs = [(log_q, folding.joint_bound(*pair, seed=seed)) for pair, log_q in pairs.items() for seed in seeds]
    return {
        "runs": len(runs),
        "upper held": statistics.mean(found.log_q_upper >= log_q for log_q, found in runs),
        "lower held": statistics.mean(found.log_q_lower <= log_q for log_q, found in runs),
        "median shortfall": statistics.median(log_q - found.log_q_lower for log_q, found in runs),
        "median excess": statistics.median(found.log_q_estimate / log_q - 1 for log_q, found in runs),
        "largest excess": max(found.log_q_estimate / log_q - 1 for log_q, found in runs),
        "median samples": statistics.median(found.samples for _, found in runs),
    }


def bounds(folder):
    """The bound against the exact sum, on 60 short pairs with 3 seeds each."""
    yield ", ".join(
        f"{name} {value:.3g}" for name, value in bound_figures(short_pairs(60, 1), range(3)).items()
    )


def growth(folder):
    """Exact bond probabilities beside their estimate from 20 samples, for random pairs."""
    draws = random.Random(2)
    for length in (20, 35, 50, 70, 85, 100):
        strands = ["".join(draws.choices("ACGU", k=length)) for _ in range(2)]
        minimum = time_call(folding.interact, *strands, repeats=1 + (length < 50))
        yield Row(f"joint minimum, {length} x {length} nt", minimum)
        yield Row(
            f"joint sum, {length} x {length} nt",
            time_call(folding.joint_partition, *strands, repeats=1 + (length < 50)),
        )
        yield Row(f"interact --pairs, {length} x {length} nt", time_ours("interact", *strands, "--pairs"))
        yield Row(
            f"interact --pairs --bound, 20 samples, {length} x {length} nt",
            time_ours("interact", *strands, "--pairs", "--bound", "--samples", 20),
        )


QUICK, SLOW = (exact, antisense), (antisense_bound, long_target, accuracy, bounds, growth)

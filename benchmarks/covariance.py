"""Covariance models beside Infernal, and how well they are learned from unaligned sequences."""

import itertools

import numpy as np

from benchmarks.table import Row, faster
from benchmarks.timing import best_cpu, time_call, time_ours, time_peer
from fitting.reference_data import reference_folder
from motifgraph import covariance
from motifgraph.alignments import read_alignment
from motifgraph.sequences import read_sequences
from tests.reference.alignment_accuracy import pair_accuracy

NAMES = {
    "RF00005": "tRNA",
    "RF00001": "5S rRNA",
    "RF00174": "cobalamin",
    "RF00010": "RNase P",
    "RF01959": "16S rRNA",
}


def _file(name):
    return reference_folder() / "families" / name


def _seed(family):
    return read_alignment(_file(f"seeds/{family}.sto"))


def _model(family, folder):
    """Rfam's, or else one built from its seed."""
    if not (model := _file(f"cm/{family}.cm")).exists():
        covariance.write_models(covariance.build(_seed(family)), model := folder / model.name)
    return model


def _aligning(folder, counts):
    for family, count in counts.items():
        model, query = _model(family, folder), folder / "query.fa"
        sequences = list(itertools.islice(itertools.cycle(_seed(family).sequences), count))
        query.write_text("".join(f">s{k}\n{sequence}\n" for k, sequence in enumerate(sequences)))
        covariance.align(model, sequences[0])
        job, theirs = (
            f"cm align, {count:,} of {NAMES[family]}",
            time_peer("cmalign", "--cpu", 0, model, query),
        )
        targets = (faster(2),) * (count >= 200)
        seconds = time_call(covariance.align, model, query, threads=1, repeats=1)
        yield Row(job, seconds, "cmalign", theirs, targets)
        yield Row(job, time_ours("cm", "align", model, query), "cmalign", theirs, targets)


def align(folder):
    """Seed sequences to their own family's model."""
    yield from _aligning(folder, {"RF00005": 1000, "RF00174": 200, "RF00010": 200, "RF01959": 10})


def align_thousands(folder):
    """1,000 sequences of the larger families."""
    yield from _aligning(folder, {"RF00174": 1000, "RF00010": 1000})


def _searching(model, family, exact=False, repeats=2):
    target, size = (
        (_file("mrum-slice20k.fa"), "--exact, 20 kb") if exact else (_file("mrum-genome.fa"), "2.9 Mb")
    )
    job, peer = f"cm search {size}, {NAMES[family]}", "cmsearch" + " --nohmm" * exact
    theirs = time_peer(*peer.split(), "--cpu", 0, model, target, repeats=repeats)
    covariance.search(model, "ACGU" * 100, exact=exact)
    seconds = time_call(covariance.search, model, target, exact=exact, threads=1, repeats=repeats)
    yield Row(job, seconds, peer, theirs, (faster(2),))
    yield Row(job, time_ours("cm", "search", model, target, *["--exact"] * exact), peer, theirs)


def search(folder):
    """The genome of M. ruminantium, and a part of it without filters."""
    for family in ("RF00005", "RF00001", "RF00174"):
        yield from _searching(_model(family, folder), family)
    for family in ("RF00005", "RF00001"):
        yield from _searching(_model(family, folder), family, exact=True, repeats=1)


def search_small(folder):
    """Many short records, and many models on a short sequence."""
    (genome,), models = read_sequences(_file("mrum-genome.fa")), sorted(_file("cm").iterdir()) * 15
    reads = (f">r{start}\n{genome.sequence[start : start + 100]}\n" for start in range(0, 2_900_000, 100))
    (folder / "reads.fa").write_text("".join(reads))
    (folder / "short.fa").write_text(f">short\n{genome.sequence[:2000]}\n")
    (folder / "many.cm").write_text("".join(path.read_text() for path in models))
    for job, *words in (
        ("29,000 reads, tRNA", _model("RF00005", folder), folder / "reads.fa"),
        (f"2 kb, {len(models)} models", folder / "many.cm", folder / "short.fa"),
    ):
        theirs = time_peer("cmsearch", "--cpu", 0, *words)
        yield Row(f"cm search {job}", time_ours("cm", "search", *words), "cmsearch", theirs)


def search_large(folder):
    """Larger models. Those that are built here get the calibration that cmsearch needs from us."""
    yield from _searching(_model("RF00174", folder), "RF00174", exact=True, repeats=1)
    for family in ("RF00010", "RF01959"):
        model = _model(family, folder)
        yield Row(f"cm calibrate, {NAMES[family]}", time_ours("cm", "calibrate", model, "-o", model))
        yield from _searching(model, family, repeats=1)


def _planted(members, random):
    """120 members in random sequence, with up to 40% of their bases redrawn. Every fourth is only a half."""
    parts = []
    for number, member in enumerate(itertools.islice(itertools.cycle(members), 120)):
        bases = np.array(list(member.upper()))
        redrawn = random.random(len(bases)) < random.uniform(0, 0.4)
        bases[redrawn] = random.choice(list("ACGU"), redrawn.sum())
        if number % 4 == 3:
            bases = bases[random.integers(len(bases) // 2) :][: len(bases) // 2]
        parts += [bases, random.choice(list("ACGU"), 12_000)]
    return "".join(np.concatenate(parts))


def sensitivity(folder):
    """Diverged members, searched with a model of 8 others: which of cmsearch's confident hits we find."""
    random, model, target, table = np.random.default_rng(12), folder / "m.cm", folder / "t.fa", folder / "t"
    losses, ours, theirs = [], 0, 0
    for seed in map(read_alignment, sorted(_file("seeds").glob("*.sto"))):
        if len(seed) < 12 or not 170 < np.median(list(map(len, seed.sequences))) < 700:
            continue
        order = random.permutation(len(seed))
        covariance.write_models(covariance.calibrate(covariance.build(seed.select(order[:8]))), model)
        target.write_text(f">planted\n{_planted(seed.select(order[8:]).sequences, random)}\n")
        if not (peer := time_peer("cmsearch", "--cpu", 0, "-E", 1e-5, "--tblout", table, model, target)):
            return
        seconds, hits = best_cpu(lambda: covariance.search(model, target, threads=1), 1)
        ours, theirs = ours + seconds, theirs + peer
        for row in (line.split() for line in table.read_text().splitlines() if line[0] != "#"):
            start, end = sorted(map(int, row[7:9]))
            scores = [h.score for h in hits if h.strand == row[9] and h.start < end and start < h.end]
            losses.append(float(row[14]) - max(scores, default=-np.inf))
    found, near = np.isfinite(losses).sum(), np.less(losses, 2).sum()
    yield Row(
        f"cm search, of {len(losses)} hits: {found} found, {near} within 2 bits", ours, "cmsearch", theirs
    )


def calibrate(folder):
    """cmcalibrate takes 0.01 Mb of random sequence, and its time is scaled up to the default of 1.6 Mb."""
    model = folder / "tRNA.cm"
    model.write_text(_model("RF00005", folder).read_text())
    ours, part = time_ours("cm", "calibrate", model), time_peer("cmcalibrate", "--cpu", 0, "-L", 0.01, model)
    yield Row("cm calibrate, tRNA", ours, "cmcalibrate, scaled", part and part * 160, (faster(20),))


def build(folder):
    """From the seeds of a small and of a large family."""
    for family in ("RF00005", "RF01959"):
        seed, job = _file(f"seeds/{family}.sto"), f"cm build, {NAMES[family]}"
        theirs = time_peer("cmbuild", "-F", folder / "theirs.cm", seed)
        seconds = time_call(lambda seed=seed: covariance.format_model(covariance.build(read_alignment(seed))))
        yield Row(job, seconds, "cmbuild", theirs)
        yield Row(job, time_ours("cm", "build", seed), "cmbuild", theirs)


def train(folder):
    """Accuracy and time on 100 unaligned seed sequences of six families."""
    for family in ("RF00005", "RF00004", "RF00174", "RF00380", "RF01725", "RF01852"):
        seed = _seed(family)
        sample = seed.select(np.random.default_rng(7).permutation(len(seed))[:100])
        records = list(zip(sample.names, sample.sequences))
        seconds, trained = best_cpu(lambda records=records: covariance.train(records, threads=1), 1)
        sensitivity, precision = pair_accuracy(sample, trained.alignment)
        yield Row(f"cm train, {family}: sensitivity {sensitivity:.2f}, PPV {precision:.2f}", seconds)


QUICK = (build, align, search, search_small, calibrate)
SLOW = (align_thousands, search_large, sensitivity, train)

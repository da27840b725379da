"""The HMMER3 profile that follows each model in its file. Only Infernal's filters use it.

They need the scores of random sequences under HMMER's own configuration of the profile (Eddy 2008, 2011).
"""

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import kernel
from motifgraph.covariance.covariance_model import CovarianceModel
from motifgraph.covariance.model_odds import combine
from motifgraph.covariance.profile import DELETE, INSERT, MATCH, column_chances, gap_transitions

MM, MI, MD, IM, II, DM, DD = range(7)
_SAMPLES = 200
_FORWARD_TAIL = 0.05


@kernel
def _score(odds: Floats, t: Floats, entries: Floats, local: bool, best: bool, sequence: Ints) -> float:
    """The score in bits of any number of hits in one sequence."""
    size, stay = len(odds), len(sequence) / (len(sequence) + 3)
    match, insert, delete = np.zeros(size), np.zeros(size), np.zeros(size)
    before, after, scale, shrink = 1.0, 0.0, 0.0, 1.0
    for base in sequence:
        begin, end, arriving, deleting = combine(before, after, best) * (1 - stay) * shrink, 0.0, 0.0, 0.0
        for k in range(1, size):
            m, i, d = match[k] * shrink, insert[k] * shrink, delete[k] * shrink
            match[k] = combine(arriving, begin * entries[k], best) * odds[k, base]
            insert[k], delete[k] = combine(m * t[k, MI], i * t[k, II], best), deleting
            arriving = combine(combine(m * t[k, MM], i * t[k, IM], best), d * t[k, DM], best)
            deleting = combine(match[k] * t[k, MD], deleting * t[k, DD], best)
            if local or k == size - 1:
                end = combine(end, combine(match[k], delete[k], best), best)
        before, after = before * stay * shrink, combine(after * stay * shrink, end / 2, best)
        scale, shrink = scale - np.log2(shrink), 1 / (before + after)
    null = len(sequence) * np.log2(len(sequence) / (len(sequence) + 1)) - np.log2(len(sequence) + 1)
    return float(np.log2(max(after * (1 - stay), 1e-300)) + scale - null)


def _seven_transitions(model: CovarianceModel) -> Floats:
    """[gap, MM to DD]. HMMER has no way between an insert and a deletion."""
    full = gap_transitions(model)
    t = full[
        :, [MATCH] * 3 + [INSERT] * 2 + [DELETE] * 2, [MATCH, INSERT, DELETE, MATCH, INSERT, MATCH, DELETE]
    ]
    # The profile has no local ends, so its inserts must be able to take an intron.
    t[:, II] = np.maximum(t[:, II], 0.8)
    t[:, IM], t[:, DM] = 1 - t[:, II], 1 - t[:, DD]
    t[-1, MM], t[-1, MD] = 1 - t[-1, MI], 0
    t[[0, -1], DM], t[[0, -1], DD] = 1, 0
    return t


def _statistics(chances: Floats, t: Floats) -> tuple[float, list[float]]:
    """The slope, and the locations for ungapped, Viterbi, local Forward and glocal Forward scores."""
    size, random = len(chances), np.random.default_rng(0)
    odds = np.vstack([np.zeros(4), 4 * chances])
    slope = float(np.log(2) + 1.44 / max((chances * np.log2(4 * chances)).sum(), 1))
    occupied = np.zeros(size + 1)
    occupied[1] = 1 - t[0, MD]
    for k in range(1, size):
        occupied[k + 1] = occupied[k] * (1 - t[k, MD]) + (1 - occupied[k]) * t[k, DM]
    local = occupied / (occupied * np.arange(size + 1, 0, -1)).sum()
    glocal = np.r_[0, 1 - t[0, MD], t[0, MD] * np.cumprod(np.r_[1, t[1:-2, DD]])[: size - 1] * t[1:-1, DM]]
    ungapped = np.zeros_like(t)
    ungapped[:, MM] = 1
    locations = []
    for steps, entries, is_local, best, length in (
        (ungapped, np.full(size + 1, 2 / (size * (size + 1))), True, True, 200),
        (t, local, True, True, 200),
        (t, local, True, False, 100),
        (t, glocal, False, False, max(100, 2 * size)),
    ):
        samples = random.integers(4, size=(int(np.clip(2e8 / (size * length), 20, _SAMPLES)), length))
        scores = np.array([_score(odds, steps, entries, is_local, best, sample) for sample in samples])
        if best:
            locations.append(float(-np.log(np.exp(-slope * scores).mean()) / slope))
        else:
            locations.append(float(np.quantile(scores, 1 - _FORWARD_TAIL) + np.log(_FORWARD_TAIL) / slope))
    return slope, locations


def format_filter(model: CovarianceModel) -> tuple[str, str]:
    """The profile's record, and the value of the model's EFP7GF line."""
    chances, t = column_chances(model), np.ascontiguousarray(_seven_transitions(model))
    slope, (*locations, glocal) = _statistics(chances, t)

    def costs(values: Floats) -> str:
        return "".join(f" {abs(np.log(value)):8.5f}" if value > 0 else f" {'*':>8}" for value in values)

    mapped = model.source_columns
    header = {"NAME": model.name} | {tag: model.header[tag] for tag in ("ACC", "DESC") if tag in model.header}
    header |= {"LENG": str(len(model)), "MAXL": str(model.window), "ALPH": "RNA", "RF": "no", "MM": "no"}
    header |= {"CONS": "yes", "CS": "yes", "MAP": "no" if mapped is None else "yes"}
    header |= {tag: model.header[tag] for tag in ("NSEQ", "EFFN", "CKSUM") if tag in model.header}
    lines = ["HMMER3/f [motifgraph]", *(f"{tag:5} {value}" for tag, value in header.items())]
    for kind, location in zip(("MSV", "VITERBI", "FORWARD"), locations):
        lines.append(f"STATS LOCAL {kind:8} {location:9.4f} {slope:8.5f}")
    lines += [
        "HMM          A        C        G        U",
        " " * 12 + "m->m     m->i     m->d     i->m     i->i     d->m     d->d",
    ]
    lines.append("  COMPO " + costs(chances.mean(0)))
    structure, background = model.tree.wuss(), " " * 8 + costs(np.full(4, 0.25))
    for k, steps in enumerate(t):
        if k:
            column = "-" if mapped is None else mapped[k - 1]
            notes = f"{column:>6} {model.consensus_letters[k - 1]} - - {structure[k - 1]}"
            lines.append(f"{k:7} {costs(chances[k - 1])} {notes}")
        lines += [background, " " * 8 + costs(steps)]
    return "\n".join([*lines, "//\n"]), f"{glocal:.4f} {slope:.5f}"

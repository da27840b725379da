"""Building a model from an alignment."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints
from motifgraph._runtime.files import PathLike, naming
from motifgraph.alignments import GAPS, Alignment, read_alignment
from motifgraph.alphabet import MISSING, encode_rows
from motifgraph.covariance.building import counting
from motifgraph.covariance.building.checksum import checksum
from motifgraph.covariance.building.counting import Counts
from motifgraph.covariance.building.priors import Priors, bundled_priors
from motifgraph.covariance.covariance_model import MAX_COLUMNS, CovarianceModel
from motifgraph.covariance.guide_tree import IL, MATL, MATP, MATR, ML, MR, SILENT, GuideTree
from motifgraph.covariance.lengths import WINDOW_LOSS, length_bands
from motifgraph.errors import InputError

_LEAST_EFFECTIVE = 0.1
_COPIED_FEATURES = {"AC": "ACC", "DE": "DESC", "GA": "GA", "TC": "TC", "NC": "NC"}


def build(
    alignment: PathLike | Alignment,
    *,
    name: str | None = None,
    hand: bool = False,
    entropy_weighting: bool = True,
    priors: Priors | None = None,
) -> CovarianceModel:
    """Build the covariance model of an alignment (Eddy and Durbin 1994), as `cm build` does.

    Consensus columns are those that are at least half residues. Pairs come from SS_cons without its
    pseudoknots or, if there is none, from covariation and folding.

    Parameters
    ----------
    alignment
        An `Alignment`, or a file with one. For a file with several, build each of `read_alignments(path)`.
    name
        What to call the model. The default is the alignment's name.
    hand
        Take the consensus columns from the RF line instead.
    entropy_weighting
        Scale the counts down to a target information content, so that distant members are found too.
    priors
        Dirichlet priors in place of the bundled ones.

    Returns
    -------
    CovarianceModel
        Ready for `search` and `align`. Only Infernal's own searches need it to pass through `calibrate`.

    Examples
    --------
    >>> mg.covariance.build("sarcin.sto")
    <CovarianceModel sarcin: 27 columns, 7 pairs>
    """
    if not isinstance(alignment, Alignment):
        parsed = read_alignment(alignment)
        with naming(alignment):
            return build(parsed, name=name, hand=hand, entropy_weighting=entropy_weighting, priors=priors)
    codes = encode_rows(alignment.rows)
    codes = codes[(codes != MISSING).any(1)]
    if not len(codes):
        raise InputError("the alignment holds only gaps")
    weights = counting.sequence_weights(codes)
    consensus = _marked_columns(alignment) if hand else counting.consensus_columns(codes, weights)
    if not 0 < consensus.sum() <= MAX_COLUMNS:
        raise InputError(f"has {consensus.sum():,} consensus columns; a model takes 1 to {MAX_COLUMNS:,}")
    if alignment.structure is None:
        from motifgraph.covariance.building.consensus_structure import infer_structure

        partner = infer_structure(codes, consensus, weights)
        logging.getLogger(__name__).warning(
            "%s has no SS_cons; %d pairs were inferred", alignment.name, (partner >= 0).sum() // 2
        )
    else:
        partner = counting.consensus_pairs(alignment.partner(), consensus)
    tree = GuideTree.from_pairs(partner)
    counts = counting.count_parses(tree, codes, consensus, weights)
    model = estimate(tree, counts, len(codes), priors, entropy_weighting)
    reference = alignment.columns.get("RF")
    return replace(
        model,
        name="_".join((name or alignment.name).split()) or "model",
        window=expected_window(model),
        header={**_copied_header(alignment), **model.header, "CKSUM": str(checksum(alignment))},
        source_columns=np.flatnonzero(consensus) + 1,
        reference="".join(np.array(list(reference))[consensus]) if hand and reference else None,
    )


def _marked_columns(alignment: Alignment) -> Bools:
    if "RF" not in alignment.columns:
        raise InputError("has no '#=GC RF' line to mark the consensus columns")
    return np.array([symbol not in GAPS for symbol in alignment.columns["RF"]])


def _copied_header(alignment: Alignment) -> dict[str, str]:
    header = {}
    for feature, tag in _COPIED_FEATURES.items():
        if words := alignment.features.get(feature, "").split():
            first = words[0].rstrip(";")
            if feature in ("AC", "DE"):
                header[tag] = " ".join(words) if feature == "DE" else first
            elif first.removeprefix("-").replace(".", "", 1).isdecimal():
                header[tag] = first
    return header


def expected_window(model: CovarianceModel) -> int:
    longest = length_bands(model.tree, model.transitions, (WINDOW_LOSS,))[0, 0, SILENT, 1]
    return int(np.clip(longest, len(model), 4 * len(model) + 1000))


def estimate(
    tree: GuideTree, counts: Counts, rows: int, priors: Priors | None = None, entropy_weighting: bool = True
) -> CovarianceModel:
    """Posterior mean probabilities. The model's name and window are placeholders."""
    priors = priors or bundled_priors()
    effective = _effective_number(tree, counts, rows, priors) if entropy_weighting else rows
    scale = effective / rows
    transitions = counts.transitions * scale
    # What precedes and follows the family in its training rows says nothing about other sequences.
    transitions[0, :, IL:] = transitions[0, IL:] = 0
    transitions = (transitions + priors.transitions[tree.kinds, np.roll(tree.kinds, -1)]) * tree.open_links
    transitions /= np.maximum(transitions.sum(2, keepdims=True), 1e-300)
    pairs, singles = np.zeros(counts.pairs.shape), np.zeros(counts.singles.shape)
    paired = tree.kinds == MATP
    pairs[paired] = priors.pairs.estimate(counts.pairs[paired].reshape(-1, 16) * scale).reshape(-1, 4, 4)
    for side, slot in enumerate((ML, MR)):
        singles[tree.emits[:, side], slot] = priors.singles.estimate(
            counts.singles[tree.emits[:, side], slot] * scale
        )
    singles[:, IL:][tree.states[:, IL:]] = 0.25
    header = {"NSEQ": str(rows), "EFFN": f"{effective:.6f}"}
    return CovarianceModel("model", tree, transitions, pairs, singles, 2 * tree.length, header=header)


def match_counts(kinds: Ints, counts: Counts) -> tuple[Floats, Floats]:
    """The emission counts of the consensus pairs, and of the unpaired consensus columns."""
    unpaired = np.vstack([counts.singles[kinds == MATL, ML], counts.singles[kinds == MATR, MR]])
    return counts.pairs[kinds == MATP].reshape(-1, 16), unpaired


def _effective_number(tree: GuideTree, counts: Counts, rows: int, priors: Priors) -> float:
    """How many rows the counts should add up to, for the match states to hold the target information."""
    length, observed = tree.length, match_counts(tree.kinds, counts)
    target = max((0.59 if len(observed[0]) else 0.38) * length, 45 + np.log2(length * (length + 1) / 2))

    def bits(effective: float) -> float:
        estimates: Sequence[Floats] = [
            prior.estimate(seen * effective / rows)
            for prior, seen in zip((priors.pairs, priors.singles), observed)
        ]
        return sum(float((p * np.log2(p * p.shape[1])).sum()) for p in estimates)

    low, high = _LEAST_EFFECTIVE, float(rows)
    if bits(high) <= target:
        return high
    while high > 1.002 * low:
        middle = (low * high) ** 0.5
        low, high = (low, middle) if bits(middle) > target else (middle, high)
    return high

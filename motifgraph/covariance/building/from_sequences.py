"""Learning a model from unaligned sequences (Eddy and Durbin 1994)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._runtime.files import naming
from motifgraph._runtime.parallel import parallel_map
from motifgraph._runtime.progress import track
from motifgraph.alignments import Alignment
from motifgraph.alphabet import MISSING, encode_iupac
from motifgraph.covariance.aligning.aligner import lay_out_places, stack_parses, unique_records
from motifgraph.covariance.aligning.banded_parser import Parse, Parser
from motifgraph.covariance.building import counting
from motifgraph.covariance.building.checksum import checksum
from motifgraph.covariance.building.consensus_structure import FoldedPairs, consensus_structure, fold_pairs
from motifgraph.covariance.building.from_alignment import estimate, expected_window
from motifgraph.covariance.covariance_model import CovarianceModel
from motifgraph.covariance.guide_tree import GuideTree
from motifgraph.errors import InputError
from motifgraph.sequences import SequenceInput, Sequences

MAX_LENGTH = 4000
# Starts compete on a sample of the sequences, and half of them drop out after each heat.
_TRIAL_ROWS, _ROUNDS_PER_HEAT = 40, 3
_FOLDED_ROWS = 300
_PATIENCE, _GAIN = 3, 0.02
_BAND_THRESHOLD = 1e-4
# A pair that its sequence is sure to form is favoured this much over one that it never forms.
_FOLDING_ODDS = 4.0


@dataclass(frozen=True)
class Trained:
    """What `train` returns.

    Attributes
    ----------
    model
        The model that was learned.
    alignment
        The sequences, aligned to the model.
    history
        The mean Inside score in bits after each round on all sequences, with a bonus for likely folds.
    converged
        The score stopped rising before the rounds ran out.
    failures
        One message for each record that could not be read.

    Examples
    --------
    >>> trained = mg.covariance.train("sarcin.sto", starts=1, rounds=2)
    >>> trained.alignment.names, len(trained.history), trained.converged
    (('1Q9A', '430D', '6ZU5'), 2, False)
    """

    model: CovarianceModel
    alignment: Alignment
    history: tuple[float, ...]
    converged: bool
    failures: tuple[str, ...] = ()


class _Example(NamedTuple):
    codes: Ints
    folded: FoldedPairs | None


class _Attempt(NamedTuple):
    model: CovarianceModel
    #: That of the model before this one.
    score: float = -np.inf


def train(
    sequences: SequenceInput,
    *,
    name: str | None = None,
    starts: int = 8,
    rounds: int = 30,
    seed: int = 0,
    threads: int | None = None,
) -> Trained:
    """Learn a model, with its structure, from unaligned sequences (Eddy and Durbin 1994), as `cm train` does.

    It alternates aligning the sequences, finding their consensus structure and estimating a model. Each start
    is the model of one sequence of typical length in its predicted fold, and the best start goes on until its
    score is stable.

    Parameters
    ----------
    sequences
        A file, a sequence, or anything else that `sequences.Sequences` takes.
        Two or more members of one family without long flanks, of up to 4,000 nucleotides each.
    name
        What to call the model. The default is the stem of the file, or else "family".
    starts
        How many first guesses compete.
    rounds
        The most rounds for the best of them.
    seed
        Fixes the order of the sequences, and so the result.
    threads
        How many cores to use. The default is all.

    Returns
    -------
    Trained
        The model, and the alignment that goes with it.

    Examples
    --------
    >>> hairpins = ["GGCAUCGAAAGAUGCC", "GCCUUCGAAAGAAGGC", "GGUAGCGCAAGCUACC"]
    >>> mg.covariance.train(hairpins, starts=2).alignment.structure
    '<<<<<<____>>>>>>'
    """
    if min(starts, rounds) < 1:
        raise InputError("training needs at least one start and one round")
    source, random = Sequences.of(sequences), np.random.default_rng(seed)
    records = list(source.successes(unique_records(source)))
    with naming(source.name or "input"):
        if len(records) < 2:
            raise InputError("training needs at least two sequences")
        longest = max(records, key=lambda record: len(record.sequence))
        if len(longest.sequence) > MAX_LENGTH:
            raise InputError(f"{longest.id} is longer than the limit of {MAX_LENGTH:,} for training")
        codes = [encode_iupac(records[row].sequence) for row in random.permutation(len(records))]
        folds = list(parallel_map(fold_pairs, codes[:_FOLDED_ROWS], threads))
        examples = [_Example(row, folds[k] if k < len(folds) else None) for k, row in enumerate(codes)]
        model = _best_start(examples[:_TRIAL_ROWS], starts, threads)
        history: list[float] = []
        best, stale = _Attempt(model), 0
        for _ in track(range(rounds), "training", None):
            model, score = _improve(model, examples, threads)
            stale = 0 if score > best.score + _GAIN else stale + 1
            best = _Attempt(model, score) if score > best.score else best
            history.append(score)
            if stale >= _PATIENCE:
                break
        title = "_".join((name or (source.path.name.partition(".")[0] if source.path else "")).split())
        model = replace(best.model, name=title or "family", window=expected_window(best.model))
        parses = _align(model, [_Example(encode_iupac(record.sequence), None) for record in records], threads)
        alignment = stack_parses(model, records, parses)
        columns = np.flatnonzero([symbol != "." for symbol in alignment.columns["RF"]]) + 1
        header = {**model.header, "CKSUM": str(checksum(alignment))}
        model = replace(model, header=header, source_columns=columns)
        return Trained(model, alignment, tuple(history), stale >= _PATIENCE, tuple(source.failures))


def _best_start(examples: Sequence[_Example], starts: int, threads: int | None) -> CovarianceModel:
    lengths = np.array([len(example.codes) for example in examples])
    typical = np.argsort(abs(lengths - np.median(lengths)), kind="stable")[:starts]
    attempts = [_Attempt(_estimate([examples[k]], examples[k].codes[None])) for k in typical]

    def heat(attempt: _Attempt) -> _Attempt:
        for _ in range(_ROUNDS_PER_HEAT):
            attempt = _improve(attempt.model, examples, 1)
        return attempt

    while len(attempts) > 1:
        attempts = sorted(parallel_map(heat, attempts, threads), key=lambda attempt: -attempt.score)
        attempts = attempts[: (len(attempts) + 1) // 2]
    return attempts[0].model


def _pairing(example: _Example) -> Floats:
    factors = np.full((len(example.codes) + 2,) * 2, _FOLDING_ODDS**-0.5)
    assert example.folded
    first, second, chance = example.folded
    factors[first + 1, second + 1] *= _FOLDING_ODDS ** np.sqrt(chance)
    return factors


def _align(model: CovarianceModel, examples: Sequence[_Example], threads: int | None) -> list[Parse]:
    parser = Parser(model, local=False)

    def parse(example: _Example) -> Parse:
        target = parser.target(example.codes, (len(example.codes) < 0.7 * len(model),) * 2)
        if example.folded:
            target = target._replace(pairing=_pairing(example))
        return parser.parse(target, threshold=_BAND_THRESHOLD)

    return list(parallel_map(parse, examples, threads))


def _improve(model: CovarianceModel, examples: Sequence[_Example], threads: int | None) -> _Attempt:
    parses = _align(model, examples, threads)
    columns, _, width = lay_out_places(len(model), [parse.places for parse in parses])
    rows = np.full((len(examples), width), MISSING, np.uint8)
    for row, example, at in zip(rows, examples, columns):
        row[at] = example.codes
    return _Attempt(_estimate(examples, rows), float(np.mean([parse.score for parse in parses])))


def _estimate(examples: Sequence[_Example], rows: Ints) -> CovarianceModel:
    weights = counting.sequence_weights(rows)
    consensus = counting.consensus_columns(rows, weights)
    if not consensus.any():
        raise InputError("the sequences have nothing in common")
    folds = [(row, example.folded) for row, example in enumerate(examples) if example.folded]
    tree = GuideTree.from_pairs(consensus_structure(rows, consensus, weights, folds))
    return estimate(tree, counting.count_parses(tree, rows, consensus, weights), len(rows))

"""`predict`: ranking the motifs that a loop's sequence can form (JAR3D: Zirbel et al. 2015)."""

import functools
import math
import os
from collections.abc import Iterable
from itertools import chain

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints
from motifgraph._runtime.parallel import parallel_map
from motifgraph.errors import InputError
from motifgraph.modules.jar3d.candidate_motifs import Candidate, Prediction, Predictions
from motifgraph.modules.jar3d.library_predictor import (
    EDIT_COST,
    MOST_DEFICIT,
    MOST_EDITS,
    LibraryInput,
    Panel,
    Predictor,
    open_predictor,
)
from motifgraph.modules.jar3d.loop_queries import Query, QueryReader, Reading, Source
from motifgraph.sequences import Record, Sequences
from motifgraph.sequences.sequence_reader import is_frame

#: The log-odds of a motif, per unit of `evidence`. `python -m fitting.fit_ranking` prints them.
WEIGHTS = (0.41, -0.44, 0.84, 0.65)
#: The log-odds that the loop forms any of the library's motifs, per unit of `Comparison.familiarity`.
FAMILIARITY = (1.51, -0.37, 0.51, -0.14)
#: By whether the first motif accepts the loop: the most that all motifs' probabilities add up to, which keeps
#: a refusing motif below one half, and the factor on their log-odds.
CEILINGS, SHARPNESS = (0.5, 1.0), (0.62, 1.08)
_QUERIES_PER_JOB, _CUTOFFS_TOGETHER = 200, 16


def predict(
    inputs: Source | Iterable[Source],
    library: LibraryInput = None,
    *,
    structure: str | None = None,
    top: int | None = 5,
    read_as: Reading = "auto",
    min_weight: float = 0.1,
    seed: int = 0,
    threads: int | None = None,
) -> Predictions:
    """Predict the 3D motifs of loops from their sequences, as the command `predict` does.

    Each motif of the library is a stochastic grammar, made from its instances and from isostericity (JAR3D:
    Zirbel et al. 2015). It accepts a loop that scores nearly as well as its instances and is close to one.

    Parameters
    ----------
    inputs
        One or several of: a loop with its closing pairs and `*` between strands, like "CUCAGUAU*AGAACCG"; a
        sequence; a file of either; an alignment or its file; a graph; a `Loop`. Or a mapping or a data frame.
    library
        Whatever `modules.open_predictor` takes. The default is the bundled library.
    structure
        The dot-bracket structure of the one sequence or alignment. Without any, it is folded.
    top
        How many motifs to give for each loop. None gives all that can parse it.
    read_as
        What text without `*` is: a hairpin "loop" or a "sequence". With "auto", up to 30 bases are a loop,
        unless their ends form five Watson-Crick pairs.
    min_weight
        The least probability of a loop in the ensemble of a folded sequence.
    seed
        Fixes the structures that are drawn from that ensemble.
    threads
        How many cores to use. The default is all.

    Returns
    -------
    Predictions
        One for each loop.

    Raises
    ------
    InputError
        If every input is wrong. Otherwise those that are go to `failures`.

    Examples
    --------
    >>> best = mg.predict("CUCAGUAU*AGAACCG")[0].best
    >>> best.name, round(best.probability, 1)
    ('sarcin-ricin', 0.9)
    >>> [(each.query.id, each.best.name) for each in mg.predict("sarcin.sto")]
    [('sarcin/6-12,17-22', 'sarcin-ricin'), ('sarcin/12-17', 'GNRA')]
    """
    if top is not None and top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    alone = isinstance(inputs, str | os.PathLike | Record) or not isinstance(inputs, Iterable)
    reader = QueryReader(structure, read_as, min_weight, seed)
    if hasattr(inputs, "items") or is_frame(inputs):
        inputs, alone = Sequences(inputs, joined=True), True  # type: ignore[arg-type]
    queries = reader.read([inputs] if alone else list(inputs))  # type: ignore[list-item, arg-type]
    predictor = open_predictor(library)
    # Made here, lest each thread make its own.
    for breaks in {query.sequences[0].count("*") for query in queries}:
        predictor.panel(breaks + 1)
    jobs = [queries[start : start + _QUERIES_PER_JOB] for start in range(0, len(queries), _QUERIES_PER_JOB)]
    parts = parallel_map(functools.partial(_answer, predictor, top), jobs, threads if jobs[1:] else 1)
    # A batch of sequences or structures has passed over its bad inputs already.
    return Predictions(chain.from_iterable(parts), [*getattr(inputs, "failures", ()), *reader.failures])


def _answer(predictor: Predictor, top: int | None, queries: list[Query]) -> list[Prediction]:
    panels = (predictor.panel(query.sequences[0].count("*") + 1) for query in queries)
    return [
        _predict_loop(own, query, top) if own else Prediction(query, ())
        for own, query in zip(panels, queries)
    ]


class Ranking:
    """A query against each grammar, in the rotation that suits that grammar best."""

    def __init__(self, panel: Panel, query: Query) -> None:
        self._panel, self._query = panel, query
        scores = panel.parser.scores(query.sequences, panel.indices)
        self.parsed = np.isfinite(scores)
        if len(scores) > 1:
            # One stray row must not rule a motif out, so it scores no worse than this.
            best = scores.max(axis=(1, 2), keepdims=True)
            floor = np.where(np.isfinite(best), best, -10 * MOST_DEFICIT) - MOST_DEFICIT
            scores = np.where(2 * self.parsed.sum(axis=0) >= len(scores), np.maximum(scores, floor), -np.inf)
        self.rotations: Ints = scores.sum(axis=0).argmax(axis=0)
        #: [sequence, grammar]
        self.scores: Floats = scores[:, self.rotations, panel.indices]
        edits = panel.parser.edits(query.sequences, panel.indices)
        self.edits: Ints = edits[:, self.rotations, panel.indices]
        features = np.array([self.scores, self.edits, self.edits == 0]).sum(axis=1) / len(scores)
        #: [feature, grammar]: the score, the edits, an exact match, and how many sequences show the motif.
        self.evidence: Floats = np.concatenate([features, panel.log_sizes[None]])

    def cutoff_scores(self, indices: Ints) -> tuple[Floats, Bools]:
        """The cutoff score with each of these grammars, and whether it accepts the query."""
        deficits, edits = self._panel.best_scores[indices] - self.scores[:, indices], self.edits[:, indices]
        cutoffs = np.array([self._panel.cutoff(index) for index in indices.tolist()])
        within = (deficits <= MOST_DEFICIT) & (edits <= MOST_EDITS)
        margins = np.minimum(100 - 100 * (deficits + EDIT_COST * edits) / cutoffs, 100 * within)
        fits = (edits == 0) | (within & (margins >= 0))
        return margins.sum(axis=0) / len(fits), 2 * fits.sum(axis=0) >= len(fits)

    def ranking(self) -> tuple[Ints, Floats]:
        """The grammars that can parse the query, best first, and their log-odds."""
        possible = np.flatnonzero(np.isfinite(self.evidence[0]))
        odds = np.array(WEIGHTS) @ self.evidence[:, possible]
        order = np.argsort(-odds, kind="stable")
        return possible[order], odds[order]

    def familiarity(self, first: int) -> Floats:
        """1, and for the first grammar: the edits, the log of its number of sequences, and the deficit."""
        score, edits, _, log_size = self.evidence[:, first]
        return np.array([1, edits, log_size, self._panel.best_scores[first] - score])

    def candidates(self, ranked: Ints, chances: Floats, top: int | None) -> tuple[Candidate, ...]:
        """Their probabilities are as yet their shares."""
        found = self._describe(ranked, chances, np.arange(len(ranked))[:top])
        if any(each.accepted for each in found):
            return tuple(found)
        deficits, edits = self._panel.best_scores[ranked] - self.scores[:, ranked], self.edits[:, ranked]
        hopeful = (edits == 0) | ((deficits <= MOST_DEFICIT) & (edits <= MOST_EDITS))
        places = np.flatnonzero(2 * hopeful.sum(axis=0) >= len(edits))
        places = places[places >= len(found)]
        for start in range(0, len(places), _CUTOFFS_TOGETHER):
            some = places[start : start + _CUTOFFS_TOGETHER]
            if (accepted := self.cutoff_scores(ranked[some])[1]).any():
                return (*found, *self._describe(ranked, chances, some[accepted][:1]))
        return tuple(found)

    def _describe(self, ranked: Ints, chances: Floats, places: Ints) -> list[Candidate]:
        panel, loop, indices = self._panel, self._query.sequences[0], ranked[places]
        scores, rotations = self.evidence[0, indices], self.rotations[indices]
        margins, accepted = self.cutoff_scores(indices)
        numbers = (scores, panel.best_scores[indices] - scores, self.evidence[1, indices], margins)
        columns = (places, indices, rotations, *numbers, chances[places], accepted)
        return [
            Candidate(
                place + 1,
                panel.grammars[index].motif_id,
                panel.grammars[index].name,
                *(score, deficit, edits, margin, chance, fits, turn),
                panel.parser.align(loop, turn, index) if self.parsed[0, turn, index] else (),
                chance,
            )
            for place, index, turn, score, deficit, edits, margin, chance, fits in zip(
                *(column.tolist() for column in columns)
            )
        ]


def shares(odds: Floats) -> Floats:
    """From log-odds, in descending order."""
    chances: Floats = np.exp(odds - odds[0])
    return chances / float(chances.sum())


def _predict_loop(panel: Panel, query: Query, top: int | None) -> Prediction:
    compared = Ranking(panel, query)
    ranked, odds = compared.ranking()
    if not len(ranked):
        return Prediction(query, ())
    found = compared.candidates(ranked, shares(odds), top)
    fits = found[0].accepted
    known = CEILINGS[fits] * (1 + math.tanh(compared.familiarity(ranked[0]) @ FAMILIARITY / 2)) / 2
    chances = known * shares(SHARPNESS[fits] * odds)
    found = tuple(each._replace(probability=float(chances[each.rank - 1])) for each in found)
    return Prediction(query, found, 1 - known)

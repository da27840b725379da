"""Print the weights of `predict`, and its accuracy on RNA families that the library has not seen.

python -m fitting.fit_ranking

Families fall into folds. The loops of all other folds are clustered, and the true motif of a loop that was
left out is the one that `classify` gives it from its coordinates. The weights are fitted on the first folds
and the accuracy is that of the others.
"""

import logging
import zlib
from collections import defaultdict

import numpy as np

import motifgraph as mg
from fitting.reference_data import reference_folder
from fitting.rna_families import chain_families, family_of
from motifgraph.modules import Query, open_predictor, predict
from motifgraph.modules.instances import rotated
from motifgraph.modules.jar3d.prediction import CEILINGS, Ranking, shares
from motifgraph.motifs.classification import classify_loops

FITTED, TESTED = ("small subunit", 0), ("large subunit", 1, 2)


def loops_by_fold():
    families, folds = chain_families(), defaultdict(list)
    for loop in mg.find_loops(reference_folder() / "structures", threads=1):
        family = family_of(loop.units[0], families)
        folds[family if family.endswith("subunit") else zlib.crc32(family.encode()) % 3].append(loop)
    return folds


def held_out(folds, names):
    """Each distinct (sequence, true motif or ""), with the predictor that has not seen its family."""
    for name in names:
        library = mg.cluster_loops([loop for n in folds if n != name for loop in folds[n]], threads=1)
        usable = [
            loop for loop in folds[name] if loop.status == "valid" and set(loop.sequence) <= set("ACGU*")
        ]
        found = classify_loops(usable, library, threads=1)
        for sequence, motif in sorted(
            {(loop.sequence, motif.id if motif else "") for loop, motif, *_ in found}
        ):
            if open_predictor(library).panel(sequence.count("*") + 1):
                yield sequence, motif, open_predictor(library)


def accuracy(cases):
    """By loop type and whether the sequence is new: count, top-1, top-5, and top-5 with acceptance."""
    outcomes = defaultdict(list)
    for sequence, motif, predictor in (case for case in cases if case[1]):
        strands = sequence.count("*") + 1
        known = {loop for grammar in predictor.panel(strands).grammars for loop in grammar.sequences}
        unseen = known.isdisjoint(rotated(sequence, turn) for turn in range(strands))
        [found] = predict(sequence, predictor, read_as="loop")
        true = next((each for each in found.candidates if each.motif_id == motif), None)
        outcome = (true.rank == 1, true.rank <= 5, true.rank <= 5 and true.accepted) if true else (0, 0, 0)
        for kind in ("all", motif[:2] if strands < 3 else "junctions"):
            for group in ("any", "unseen")[: 1 + unseen]:
                outcomes[kind, group].append(outcome)
    return {
        key: (len(rows), *np.mean(rows, axis=0).round(3).tolist()) for key, rows in sorted(outcomes.items())
    }


def fit(cases):
    """Multinomial logistic regression with a unit normal prior, by Newton's method."""
    examples = []
    for sequence, motif, predictor in cases:
        panel = predictor.panel(sequence.count("*") + 1)
        evidence = Ranking(panel, Query("", (sequence,))).evidence
        is_true = np.array([grammar.motif_id == motif for grammar in panel.grammars])
        if (is_true & (possible := np.isfinite(evidence[0]))).any():
            examples.append((evidence[:, possible], evidence[:, is_true][:, 0]))

    def merit(weights):
        fits = (weights @ true - np.logaddexp.reduce(weights @ evidence) for evidence, true in examples)
        return sum(fits) - weights @ weights / 2

    weights = np.zeros(len(examples[0][1]))
    for _ in range(100):
        slope, curvature = -weights, np.eye(len(weights))
        for evidence, true in examples:
            chances = np.exp(weights @ evidence - (weights @ evidence).max())
            mean = evidence @ (chances := chances / chances.sum())
            slope = slope + true - mean
            curvature += (evidence * chances) @ evidence.T - np.outer(mean, mean)
        step = np.linalg.solve(curvature, slope)
        if abs(step).max() < 1e-4:
            return weights.round(2)
        # A whole step can overshoot by far.
        while merit(weights + step) < merit(weights):
            step /= 2
        weights += step
    raise RuntimeError("the weights did not converge")


def fit_probabilities(cases):
    """FAMILIARITY, by Fisher scoring with a unit normal prior on its slopes, and SHARPNESS, on a grid."""
    rows, rankings = [], ([], [])
    for sequence, motif, predictor in cases:
        panel = predictor.panel(sequence.count("*") + 1)
        compared = Ranking(panel, Query("", (sequence,)))
        ranked, odds = compared.ranking()
        if len(ranked):
            fits = bool(compared.cutoff_scores(ranked[:1])[1][0])
            is_true = np.array([panel.grammars[index].motif_id == motif for index in ranked])
            rows.append((compared.familiarity(ranked[0]), CEILINGS[fits], is_true.any()))
            if is_true.any():
                rankings[fits].append((odds, is_true.argmax()))
    features, ceilings, known = map(np.array, zip(*rows))
    weights = np.zeros(features.shape[1])
    prior = np.diag(np.arange(len(weights)) > 0).astype(float)
    for _ in range(100):
        logistic = 1 / (1 + np.exp(-features @ weights))
        chances = ceilings * logistic
        gain = (1 - logistic) / (1 - chances)
        information = (features.T * gain * chances * (1 - logistic)) @ features + prior
        weights += np.linalg.solve(information, features.T @ (gain * (known - chances)) - prior @ weights)
    sharpness = [
        max(np.arange(20, 200) / 100, key=lambda s: sum(np.log(shares(s * odds)[at]) for odds, at in own))
        for own in rankings
    ]
    return weights.round(2), np.array(sharpness)


def calibration(cases):
    """For the first motif and for none, by fifths of probability: the count, mean, and share right."""
    outcomes = defaultdict(list)
    for sequence, motif, predictor in cases:
        [found] = predict(sequence, predictor, read_as="loop", top=1)
        if found.candidates:
            first = found.candidates[0]
            for kind, chance, right in (
                ("first", first.probability, first.motif_id == motif),
                ("none", found.none_probability, not motif),
            ):
                outcomes[kind, min(int(5 * chance), 4) / 5].append((chance, right))
    return {
        key: (len(rows), *np.mean(rows, axis=0).round(3).tolist()) for key, rows in sorted(outcomes.items())
    }


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    folds = loops_by_fold()
    fitted, tested = list(held_out(folds, FITTED)), list(held_out(folds, TESTED))
    print("weights", fit(fitted))
    print("familiarity and sharpness", *fit_probabilities(fitted))
    for key, row in (accuracy(tested) | calibration(tested)).items():
        print(*key, *row)

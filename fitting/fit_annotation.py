"""Fit data/annotation.json, or measure it by cross-validation.

python -m fitting.fit_annotation                  # fit on everything and write the file
python -m fitting.fit_annotation --folds 10       # F1 on entries held out
"""

import argparse
import hashlib
import json
from collections import Counter
from typing import NamedTuple

import numpy as np

from fitting import reference_data
from fitting.agreement import count_agreement, format_f1
from fitting.fit_geometries import fit_geometries
from fitting.train_perceptron import train_perceptron
from motifgraph.data import DATA
from motifgraph.graph import labels
from motifgraph.structure.annotation import pairs, stacks
from motifgraph.structure.annotation.annotator import annotate_graph, handed_frames
from motifgraph.structure.annotation.base_contacts import Classifier
from motifgraph.structure.annotation.hydrogen_bonds import measure_bonds
from motifgraph.structure.annotation.perceptron import ABSENT, NEAR, TRUE, bundled_parameters
from motifgraph.structure.annotation.placement import find_placements, nearby_couples

#: The perceptron learns from several splits of the training entries, and so from many different boxes.
INNER_FOLDS, INNER_SPLITS = 4, 3
#: The benchmark's loops are redundant, and canonical pairs are easy.
BENCHMARK_WEIGHT, CANONICAL_WEIGHT = 0.4, 0.4


class Samples(NamedTuple):
    """Measured couples, with the couple as the last axis of every array."""

    entry: np.ndarray
    from_benchmark: np.ndarray
    label: np.ndarray
    features: np.ndarray
    combination: np.ndarray | None = None
    quantities: np.ndarray | None = None
    bonds: np.ndarray | None = None

    def take(self, keep):
        return Samples(*(None if column is None else column[..., keep] for column in self))


def measure(entry, graph, covered, from_benchmark):
    """Yield the pair samples and the stack samples of a labelled graph."""
    published = {}
    for i, j, label in zip(graph.source.tolist(), graph.target.tolist(), graph.label.tolist()):
        if labels.IS_MUTUAL[label]:
            published[i, j], published[j, i] = label, labels.REVERSE[label]
    frames = handed_frames(graph)
    first, second = nearby_couples(graph, frames)
    keep = covered[first] & covered[second]
    for placed in find_placements(graph, frames, first[keep], second[keep]):
        label = np.array(
            [published.get(couple, 0) for couple in zip(placed.own.tolist(), placed.other.tolist())]
        )
        origin = np.full(len(label), entry), np.full(len(label), from_benchmark), label
        couples = pairs.measure_couples(placed)
        rows, features = stacks.measure_stacks(placed)
        measured = (
            couples.features,
            couples.combination,
            couples.quantities,
            measure_bonds(placed, couples.rows),
        )
        yield (
            Samples(*(column[couples.rows] for column in origin), *measured),
            Samples(*(column[rows] for column in origin), features),
        )


def load_samples(published):
    sources = [(entry, graph, covered, False) for entry, (graph, covered) in published.items()]
    for record in reference_data.benchmark_records():
        graph = reference_data.benchmark_graph(record)
        sources.append((record["pdb"], graph, np.ones(len(graph), bool), True))
    return [
        Samples(*(None if column[0] is None else np.concatenate(column, axis=-1) for column in zip(*parts)))
        for parts in zip(*(block for source in sources for block in measure(*source)))
    ]


def fold_of(entries, folds, seed=0):
    # 1S72 and 4V9F are one molecule, so they are held out together.
    names, which = np.unique(np.char.replace(entries, "1S72", "4V9F"), return_inverse=True)
    digests = (hashlib.sha256(f"{name} {seed}".encode()).digest() for name in names)
    return np.array([int.from_bytes(digest) % folds for digest in digests])[which]


def training_examples(held, known):
    """The features, right verdicts and weights of these samples, measured against these geometries."""
    couples = pairs.Couples(np.arange(len(held.label)), held.combination, held.quantities, held.features)
    near, geometry, distance = pairs.nearest_geometries(couples, known)
    held = held.take(near)
    family, features = pairs.pair_features(couples, known, near, geometry, distance, held.bonds)
    present = labels.WITHOUT_NEAR[held.label] == family
    verdicts = np.where(present, np.where(labels.IS_NEAR[held.label], NEAR, TRUE), ABSENT)
    bases = np.array(pairs.COMBINATIONS)[held.combination]
    weights = np.where(held.from_benchmark, BENCHMARK_WEIGHT, 1)
    weights[(family == labels.CWW) & np.isin(bases, ("AU", "GC", "GU"))] *= CANONICAL_WEIGHT
    # Like bases are sampled from both sides.
    weights[np.isin(bases, ("AA", "CC", "GG", "UU"))] /= 2
    return features, verdicts, weights


def fit_pair_perceptron(samples):
    """Margins are taken to boxes fitted without the sample's own entry, as they are for a new structure."""
    examples = []
    for split in range(INNER_SPLITS):
        inner = fold_of(samples.entry, INNER_FOLDS, f"inner {split}")
        for fold in range(INNER_FOLDS):
            known = pairs.Geometries(fit_geometries(samples.take(inner != fold)))
            examples.append(training_examples(samples.take(inner == fold), known))
    return train_perceptron(*map(np.hstack, zip(*examples)), hidden=40)


def fit_stack_perceptron(samples):
    samples = samples.take(~samples.from_benchmark & ~labels.IS_PAIR[samples.label])
    is_stack = labels.KIND[samples.label] == labels.Kind.STACK
    verdicts = np.where(is_stack, np.where(labels.IS_NEAR[samples.label], NEAR, TRUE), ABSENT)
    return train_perceptron(samples.features, verdicts, np.ones(len(verdicts)), hidden=16)


def fit(pair_samples, stack_samples):
    return {
        "pair_geometries": fit_geometries(pair_samples),
        "pair_judge": fit_pair_perceptron(pair_samples),
        "stack_judge": fit_stack_perceptron(stack_samples),
    }


def fit_without(entries, samples):
    """A classifier that has seen none of these entries."""
    return Classifier.from_parameters(fit(*(part.take(~np.isin(part.entry, entries)) for part in samples)))


def load_published():
    return {entry: reference_data.published_annotation(entry) for entry in reference_data.annotated_entries()}


def cross_validate(published, samples, folds, seed=0):
    entries = np.unique(samples[0].entry)
    counts = Counter()
    for fold in range(folds):
        held_out = entries[fold_of(entries, folds, seed) == fold]
        classifier = fit_without(held_out, samples)
        for entry in published.keys() & set(held_out):
            graph, covered = published[entry]
            counts += count_agreement(graph, annotate_graph(graph, classifier), covered)
    return counts


def format_parameters(parameters):
    """JSON with one geometry, or one row of weights, to a line."""

    def lines(value, indent):
        if isinstance(value, dict):
            items = (f'{indent} "{key}": {lines(item, indent + " ")}' for key, item in value.items())
            return "{\n" + ",\n".join(items) + f"\n{indent}}}"
        if isinstance(value, list):
            return "[\n" + ",\n".join(f"{indent} {json.dumps(row)}" for row in value) + f"\n{indent}]"
        return json.dumps(value)

    return lines(parameters, "") + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--folds", type=int, help="cross-validate by entry instead of writing the file")
    parser.add_argument("--seed", type=int, default=0, help="chooses the split into folds")
    arguments = parser.parse_args()
    published = load_published()
    samples = load_samples(published)
    if arguments.folds:
        print(format_f1(cross_validate(published, samples, arguments.folds, arguments.seed)))
    else:
        parameters = {"backbone_contacts": bundled_parameters()["backbone_contacts"], **fit(*samples)}
        (DATA / "annotation.json").write_text(format_parameters(parameters))


if __name__ == "__main__":
    main()

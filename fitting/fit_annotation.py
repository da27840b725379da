"""Fit data/annotation.json, or measure it by cross-validation.

python -m fitting.fit_annotation                  # fit on everything and write the file
python -m fitting.fit_annotation --folds 10       # F1 on entries held out
"""

import argparse
import json
import zlib
from collections import Counter
from typing import NamedTuple

import numpy as np

from fitting import reference_data
from fitting.agreement import count_agreement, format_f1
from fitting.train_judge import train_judge
from motifgraph.data import DATA
from motifgraph.graph import labels
from motifgraph.structure import pairs, stacks
from motifgraph.structure.annotation import annotate_graph, handed_frames
from motifgraph.structure.base_contacts import Classifier
from motifgraph.structure.judge import ABSENT, NEAR, TRUE, bundled_parameters
from motifgraph.structure.placement import find_placements, nearby_couples

#: Instances of one family farther apart than this in x and y are separate geometries.
LINK = 1.5
#: A bond is expected if this share of a geometry's instances has it.
BOND_SHARE = 0.85
INNER_FOLDS = 10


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
            pairs.measure_bonds(placed, couples.rows),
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


def split_clusters(points):
    """Single linkage, by spreading the lowest index."""
    if len(points) > 1000:
        return np.zeros(len(points), int)
    linked = np.linalg.norm(points[:, None] - points, axis=2) < LINK
    cluster = np.arange(len(points))
    while ((lowest := np.where(linked, cluster, len(points)).min(axis=1)) != cluster).any():
        cluster = lowest
    return cluster


def fit_geometries(samples):
    """One row for each cluster of true pairs of a family, or of near pairs where it has no true one."""
    table = []
    for code, bases in enumerate(pairs.COMBINATIONS):
        own = samples.take((samples.combination == code) & (labels.KIND[samples.label] == labels.Kind.PAIR))
        for family in labels.PAIRS:
            name = family if (own.label == labels.CODES[family]).any() else "n" + family
            instances = own.take(own.label == labels.CODES[name])
            if not len(instances.label):
                continue
            cluster = split_clusters(instances.quantities[:2].T)
            if family == "cSS":
                # Its two orientations, cSs and csS, touch in x and y but are separate geometries.
                cluster = 2 * cluster + (instances.quantities[0] + instances.quantities[1] > 1.5)
            table += [describe(bases, name, instances.take(cluster == part)) for part in np.unique(cluster)]
    return table


def describe(bases, family, instances):
    values = instances.quantities.astype(float)
    middle = np.angle(np.exp(1j * values[-1]).mean())
    values[-1] = middle + pairs.wrapped(values[-1] - middle)
    limits = np.array([values.min(axis=1), values.mean(axis=1), values.max(axis=1)]).T.round(3).tolist()
    names = pairs.bond_names(bases)
    held = np.flatnonzero((instances.bonds < 0).mean(axis=1) >= BOND_SHARE)
    bonds = {names[slot]: round(float(instances.bonds[slot].max()), 2) for slot in held}
    return {
        "bases": bases,
        "family": family,
        "count": values.shape[1],
        **dict(zip(pairs.QUANTITIES, limits)),
        "bonds": bonds,
    }


def fold_of(entries, folds, salt=""):
    # 1S72 and 4V9F are one molecule, so they are held out together.
    names, which = np.unique(np.char.replace(entries, "1S72", "4V9F"), return_inverse=True)
    return np.array([zlib.crc32(f"{name}{salt}".encode()) % folds for name in names])[which]


def fit_pair_judge(samples):
    """Margins are taken to boxes fitted without the sample's own entry, as they are for a new structure."""
    features, verdicts, weights = [], [], []
    inner = fold_of(samples.entry, INNER_FOLDS, "inner")
    for fold in range(INNER_FOLDS):
        known, held = (
            pairs.Geometries(fit_geometries(samples.take(inner != fold))),
            samples.take(inner == fold),
        )
        couples = pairs.Couples(np.arange(len(held.label)), held.combination, held.quantities, held.features)
        near, geometry, distance = pairs.nearest_geometries(couples, known)
        held = held.take(near)
        family, measured = pairs.pair_features(couples, known, near, geometry, distance, held.bonds)
        present = labels.WITHOUT_NEAR[held.label] == family
        features.append(measured)
        verdicts.append(np.where(present, np.where(labels.IS_NEAR[held.label], NEAR, TRUE), ABSENT))
        like_bases = np.array([a == b for a, b in pairs.COMBINATIONS])[held.combination]
        common = (family == labels.CWW) & np.isin(
            held.combination, [pairs.COMBINATIONS.index(b) for b in ("AU", "GC", "GU")]
        )
        weights.append(
            np.where(like_bases, 0.5, 1) * np.where(held.from_benchmark, 0.6, 1) * np.where(common, 0.4, 1)
        )
    return train_judge(np.hstack(features), np.concatenate(verdicts), np.concatenate(weights), hidden=40)


def fit_stack_judge(samples):
    samples = samples.take(~samples.from_benchmark & ~labels.IS_PAIR[samples.label])
    is_stack = labels.KIND[samples.label] == labels.Kind.STACK
    verdicts = np.where(is_stack, np.where(labels.IS_NEAR[samples.label], NEAR, TRUE), ABSENT)
    return train_judge(samples.features, verdicts, np.ones(len(verdicts)), hidden=16)


def fit(pair_samples, stack_samples):
    return {
        "pair_geometries": fit_geometries(pair_samples),
        "pair_judge": fit_pair_judge(pair_samples),
        "stack_judge": fit_stack_judge(stack_samples),
    }


def fit_without(entries, samples):
    """A classifier that has seen none of these entries."""
    return Classifier.from_parameters(fit(*(part.take(~np.isin(part.entry, entries)) for part in samples)))


def load_published():
    return {entry: reference_data.published_annotation(entry) for entry in reference_data.annotated_entries()}


def cross_validate(published, samples, folds):
    entries = np.unique(samples[0].entry)
    counts = Counter()
    for fold in range(folds):
        held_out = entries[fold_of(entries, folds) == fold]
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
    folds = parser.parse_args().folds
    published = load_published()
    samples = load_samples(published)
    if folds:
        print(format_f1(cross_validate(published, samples, folds)))
    else:
        parameters = {"backbone_contacts": bundled_parameters()["backbone_contacts"], **fit(*samples)}
        (DATA / "annotation.json").write_text(format_parameters(parameters))


if __name__ == "__main__":
    main()

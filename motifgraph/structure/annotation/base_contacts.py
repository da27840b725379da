"""Pairs and stacks: at most one call for each couple of bases."""

import functools
from typing import Any, NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints, run_starts
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.annotation import pairs, stacks
from motifgraph.structure.annotation.hydrogen_bonds import measure_bonds
from motifgraph.structure.annotation.perceptron import (
    ABSENT,
    TRUE,
    Perceptron,
    bundled_parameters,
    load_perceptron,
)
from motifgraph.structure.annotation.placement import Placements, find_placements

_CALL = 0.5
_AS_NEAR = np.array([labels.CODES.get("n" + name, code) for code, name in enumerate(labels.NAMES)])
_EDGES = np.array(
    [["WHS".find(name[place]) if name in labels.PAIRS else -1 for name in labels.NAMES] for place in (1, 2)]
)


class Contacts(NamedTuple):
    source: Ints
    target: Ints
    label: Ints
    score: Floats

    def take(self, rows: Any) -> "Contacts":
        return Contacts(*(column[rows] for column in self))

    @staticmethod
    def join(parts: list["Contacts"]) -> "Contacts":
        empty = (np.zeros(0, int), np.zeros(0, int), np.zeros(0, int), np.zeros(0))
        return Contacts(*map(np.concatenate, zip(empty, *parts)))


class Classifier(NamedTuple):
    geometries: pairs.Geometries
    pair_perceptron: Perceptron
    stack_perceptron: Perceptron

    @staticmethod
    def from_parameters(parameters: dict[str, Any]) -> "Classifier":
        perceptrons = load_perceptron(parameters["pair_judge"]), load_perceptron(parameters["stack_judge"])
        return Classifier(pairs.Geometries(parameters["pair_geometries"]), *perceptrons)


@functools.cache
def bundled_classifier() -> Classifier:
    return Classifier.from_parameters(bundled_parameters())


def classify_couples(
    graph: InteractionGraph, frames: Floats, first: Ints, second: Ints, classifier: Classifier
) -> Contacts:
    """A true pair outranks a stack, a true stack a near call, and a near stack a near pair."""
    found = []
    for placed in find_placements(graph, frames, first, second):
        found += [_call_pairs(placed, classifier), _call_stacks(placed, classifier.stack_perceptron)]
    edges = Contacts.join(found)
    rank = np.where(
        labels.IS_PAIR[edges.label], 0, np.where(labels.KIND[edges.label] == labels.Kind.STACK, 1, 2)
    )
    couple = np.minimum(edges.source, edges.target) * len(graph) + np.maximum(edges.source, edges.target)
    order = np.lexsort((-edges.score, rank, couple))
    return _one_pair_per_edge(edges.take(order[run_starts(couple[order])]))


def _verdicts(probabilities: Floats) -> tuple[Ints, Ints, Floats]:
    """The columns that are called, 1 where the call is near, and the score: the chance of at least that."""
    true, present = probabilities[TRUE], 1 - probabilities[ABSENT]
    called = np.flatnonzero(present > _CALL)
    near = true[called] <= _CALL
    return called, near.astype(int), np.where(near, present[called], true[called])


def _call_stacks(placed: Placements, perceptron: Perceptron) -> Contacts:
    rows, features = stacks.measure_stacks(placed)
    called, near, score = _verdicts(perceptron.probabilities(features))
    rows = rows[called]
    return Contacts(placed.own[rows], placed.other[rows], stacks.stack_labels(placed, rows, near), score)


def _call_pairs(placed: Placements, classifier: Classifier) -> Contacts:
    couples = pairs.measure_couples(placed)
    close, geometry, distance = pairs.nearest_geometries(couples, classifier.geometries)
    rows = couples.rows[close]
    bonds = measure_bonds(placed, rows)
    family, features = pairs.pair_features(couples, classifier.geometries, close, geometry, distance, bonds)
    probabilities = classifier.pair_perceptron.probabilities(features)

    # Like bases were classified from both sides. Where the two views name one family, they are averaged.
    column = np.full(len(placed.own), -1)
    column[rows] = np.arange(len(rows))
    twin = column[placed.opposite(rows)]
    agree = (twin >= 0) & (labels.REVERSE[family[twin]] == family)
    called, near, score = _verdicts(
        np.where(agree, (probabilities + probabilities[:, twin]) / 2, probabilities)
    )
    rows, family = rows[called], family[called]
    return Contacts(placed.own[rows], placed.other[rows], np.where(near, _AS_NEAR[family], family), score)


def _one_pair_per_edge(edges: Contacts) -> Contacts:
    """A Watson-Crick or Hoogsteen edge holds one pair; a weaker rival becomes near. Sugar edges hold more."""
    rows = np.flatnonzero(labels.IS_PAIR[edges.label])
    rows = np.repeat(rows[np.argsort(-edges.score[rows], kind="stable")], 2)
    side = np.arange(len(rows)) % 2
    edge = _EDGES[side, edges.label[rows]]
    claim = np.where(side, edges.target[rows], edges.source[rows]) * 3 + edge
    order = np.argsort(claim, kind="stable")
    beaten = rows[order[~run_starts(claim[order]) & (edge[order] < 2)]]
    edges.label[beaten] = _AS_NEAR[edges.label[beaten]]
    return edges

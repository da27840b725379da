"""Checking models against a reference structure, as a whole and motif by motif."""

import functools
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from motifgraph.arrays import Floats, Ints
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.motifs.landmarks import Landmark, find_landmarks
from motifgraph.structure.confidence import may_be_predicted, plddt
from motifgraph.structure.correspondence import match_nucleotides
from motifgraph.structure.discrepancy import discrepancies, poses_of
from motifgraph.structure.fidelity import Scores, score_model
from motifgraph.structure.inputs import Structures, annotate
from motifgraph.structure.sources import Inputs

#: The highest discrepancy of a motif that is present, and of one whose shape alone makes it partial.
PRESENT, PARTIAL = 0.5, 1.0


class MotifCheck(NamedTuple):
    """One loop or long-range network of the reference, as a model has it."""

    id: str
    type: str
    name: str
    status: Literal["present", "partial", "absent"]
    #: Over its unbulged nucleotides; None if the model lacks some of them.
    discrepancy: float | None
    pairs: int
    #: Those that the model has neither as true nor as near pairs, like "1EHZ|1|A|U|8 tWH 1EHZ|1|A|A|14".
    missing_pairs: tuple[str, ...]
    #: The mean over its nucleotides, from 0 to 100.
    plddt: float | None
    units: tuple[UnitId, ...]
    model_units: tuple[UnitId, ...]


@dataclass(frozen=True)
class ModelComparison:
    reference: InteractionGraph = field(repr=False)
    model: str
    scores: Scores
    #: The nucleotides matched, and their share of the reference without further copies of its chains.
    matched: int
    coverage: float
    motifs: tuple[MotifCheck, ...]


def compare(
    reference: Inputs, models: Inputs, *, motifs: bool = False, threads: int | None = None
) -> list[ModelComparison]:
    """Match each model to the reference by sequence, and score it. `motifs` adds a check of each motif."""
    graph, structures = annotate(reference, near=True), Structures.of(models, threads)
    predicted = frozenset(
        source.entry for source in structures.sources if motifs and may_be_predicted(source)
    )
    job = functools.partial(_compare, graph, find_landmarks(graph) if motifs else [], predicted)
    return [ModelComparison(graph, *found) for found in structures.map(job)]


def _compare(
    reference: InteractionGraph, landmarks: list[Landmark], predicted: frozenset[str], model: InteractionGraph
) -> tuple[str, Scores, int, float, tuple[MotifCheck, ...]]:
    partner, spare = match_nucleotides(reference, model)
    matched = int((partner >= 0).sum())
    checks = []
    if landmarks:
        checker = _Checker(
            reference, model, partner, plddt(model) if model.units[0].entry in predicted else None
        )
        checks = [
            checker.check(landmark) for landmark in landmarks if not spare[list(landmark.indices)].any()
        ]
    coverage = round(matched / int((~spare).sum()), 4)
    return model.name, score_model(reference, model, partner), matched, coverage, tuple(checks)


class _Checker:
    def __init__(
        self, reference: InteractionGraph, model: InteractionGraph, partner: Ints, confidence: Floats | None
    ) -> None:
        self.reference, self.model, self.partner, self.confidence = reference, model, partner, confidence
        self.poses = np.vstack([poses_of(reference.coordinates), poses_of(model.coordinates)])
        rows = labels.KIND[model.label] == labels.Kind.PAIR
        i, j, family = (
            model.source[rows].tolist(),
            model.target[rows].tolist(),
            labels.WITHOUT_NEAR[model.label[rows]],
        )
        self.pairs = {*zip(i, family.tolist(), j), *zip(j, labels.REVERSE[family].tolist(), i)}

    def check(self, landmark: Landmark) -> MotifCheck:
        units, partner = self.reference.units, self.partner
        missing = [
            (i, label, j)
            for i, label, j in landmark.pairs
            if (partner[i], label, partner[j]) not in self.pairs
        ]
        core, value = np.array(landmark.core, int), np.inf
        if (partner[core] >= 0).all():
            value = discrepancies(self.poses, core[None], partner[core][None] + len(units), False)[0, 0]
        kept = [pair not in missing for pair in landmark.defining_pairs]
        # A network is its contacts. A loop can keep its shape without them.
        close = value <= PARTIAL and (landmark.type != "network" or any(kept))
        found = [index for index in partner[list(landmark.indices)].tolist() if index >= 0]
        return MotifCheck(
            landmark.id,
            landmark.type,
            landmark.name,
            "present"
            if value <= PRESENT and not missing
            else "partial"
            if close or 2 * sum(kept) >= len(kept) > 0
            else "absent",
            round(float(value), 4) if np.isfinite(value) else None,
            len(landmark.pairs),
            tuple(f"{units[i]} {labels.NAMES[label]} {units[j]}" for i, label, j in missing),
            round(float(self.confidence[found].mean()), 1) if found and self.confidence is not None else None,
            tuple(units[index] for index in landmark.indices),
            tuple(self.model.units[index] for index in found),
        )

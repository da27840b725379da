"""Constraints that no model can meet, found before any search from bounds on C1'-C1' distances."""

import functools
import itertools

import numpy as np

from motifgraph._kernels.arrays import Floats, norms
from motifgraph.assembly import nucleotide
from motifgraph.assembly.fragments.domains import Domains, helix_strands
from motifgraph.assembly.models import NoModelError
from motifgraph.assembly.rigid import chained
from motifgraph.assembly.target import Relation, Target, name_of
from motifgraph.graph import labels
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOT

#: In angstroms: a fully stretched step from C1' to C1', and what each further step adds.
_FIRST_STEP, _FURTHER_STEP = 10.0, 7.5
#: How far each backbone atom can be from its C1'.
_BACKBONE_REACH = (6.0, 7.3, 7.3, 4.8, 3.7, 2.5, 1.5, 2.5, 3.8, 1.6, 2.6, 0.0)
#: Distances within a helix may differ from the regular ones by this share, and all others by this margin.
_HELIX_PLAY, _MARGIN = 0.25, 1.5


def check_consistency(target: Target) -> None:
    """Refuse two conformations for one nucleotide, and two pairs on one Watson-Crick edge."""
    for index in np.flatnonzero(~target.allowed.any(axis=1)).tolist():
        names = [f"{name} {name_of(target.graph, i)}" for i, name in target.conformations if i == index]
        raise _impossible("these exclude each other", names)
    edges: dict[int, list[Relation]] = {}
    for relation in target.relations:
        if relation.labels == (labels.CWW,):
            for index in relation[:2]:
                edges.setdefault(index, []).append(relation)
    for index, relations in edges.items():
        binding = [relation for relation in relations if relation.binding]
        if len(binding) > 1 and any(relation.required for relation in binding):
            cause = f"{name_of(target.graph, index)} has one Watson-Crick edge"
            raise _impossible(cause, [relation.name for relation in binding])


def check_bounds(domains: Domains) -> None:
    """Refuse a least distance that exceeds the sum of the greatest distances along some path."""
    bounds = _Bounds(domains)
    shortest = bounds.upper.copy()
    for k in range(len(shortest)):
        np.minimum(shortest, shortest[:, k, None] + shortest[k], out=shortest)
    i, j = divmod(int((bounds.lower - shortest).argmax()), len(shortest))
    if bounds.lower[i, j] > shortest[i, j]:
        on_path = shortest[i, :, None] + bounds.upper + shortest[j] < shortest[i, j] + 1e-6
        causes = [bounds.lower_cause[i, j], *bounds.upper_cause[on_path & (bounds.upper > 0)]]
        names = [name_of(domains.target.graph, index) for index in (i, j)]
        cause = (
            f"the C1' atoms of {names[0]} and {names[1]} would be at least {bounds.lower[i, j]:.1f} A apart, "
            f"and at most {shortest[i, j]:.1f} A"
        )
        raise _impossible(cause, [bounds.names[index] for index in dict.fromkeys(causes)])


def _impossible(cause: str, constraints: list[str]) -> NoModelError:
    return NoModelError(f"no model exists: {cause}: {'; '.join(constraints)}", True, constraints)


class _Bounds:
    def __init__(self, domains: Domains) -> None:
        target, graph = domains.target, domains.target.graph
        steps = np.abs(np.subtract.outer(*[np.arange(len(target))] * 2))
        strand = np.cumsum(np.append(False, ~graph.linked[:-1]))
        self.upper = np.where(strand[:, None] == strand, _FIRST_STEP + _FURTHER_STEP * (steps - 1), np.inf)
        self.lower = 3.0 * (steps > 0)
        np.fill_diagonal(self.upper, 0)
        self.names = ["the length of the backbone", "the size of atoms"]
        self.upper_cause, self.lower_cause = np.zeros_like(steps), np.ones_like(steps)
        for relation, examples in zip(target.relations, domains.examples):
            if relation.binding:
                gaps = norms(examples[:, :, 3])
                margin = _MARGIN / 3 if relation.canonical else _MARGIN
                self._tighten(list(relation[:2]), gaps.min() - margin, gaps.max() + margin, relation.name)
        for span in target.spans:
            if span.required:
                slack = sum(_reach(graph.bases[i], slot) for i, slot in zip(span[:2], span.slots))
                self._tighten(list(span[:2]), span.low - slack, span.high + slack, span.name)
        for part in target.fixed_parts:
            self._hold(part.members, part.graph.coordinates.atoms[:, SLOT["C1'"]], 0.0, part.name)
        pairs = {r[:2]: frames[0] for r, frames in zip(target.relations, domains.exemplars) if r.canonical}
        for members in helix_strands(target):
            own = list(itertools.accumulate([domains.helical_step] * len(members), chained))
            others = [chained(frame, pairs[i, target.partner[i]]) for frame, i in zip(own, members)]
            name = "the helix " + "-".join(map(functools.partial(name_of, graph), (members[0], members[-1])))
            self._hold(
                [*members, *target.partner[members]], np.array(own + others)[:, :, 3], _HELIX_PLAY, name
            )

    def _hold(self, members: list[int], points: Floats, play: float, name: str) -> None:
        gaps = norms(points[:, None] - points)
        self._tighten(members, gaps * (1 - play) - _MARGIN, gaps * (1 + play) + _MARGIN, name)

    def _tighten(self, members: list[int], low: Floats | float, high: Floats | float, name: str) -> None:
        block, apart = np.ix_(members, members), ~np.eye(len(members), dtype=bool)
        for bound, cause, new, tighter in (
            (self.lower, self.lower_cause, low, np.greater),
            (self.upper, self.upper_cause, high, np.less),
        ):
            better = apart & tighter(new, bound[block])
            bound[block] = np.where(better, new, bound[block])
            cause[block] = np.where(better, len(self.names), cause[block])
        self.names.append(name)


def _reach(base: int, slot: int) -> float:
    if slot < FIRST_BASE_SLOT:
        return _BACKBONE_REACH[slot]
    return float(norms(nucleotide.BASE_SHAPE[base, slot - FIRST_BASE_SLOT])) + 0.1

"""From many coarse models to a few finished ones that are sound, good and different from each other."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph._runtime.parallel import parallel_map
from motifgraph.assembly.coarse.attempts import Attempt
from motifgraph.assembly.finishing.backbone_closure import Finisher
from motifgraph.assembly.finishing.soundness import assess, fit_template
from motifgraph.assembly.fragments.domains import Domains
from motifgraph.assembly.models import BuiltModel
from motifgraph.graph.coordinates import SLOT
from motifgraph.structure.geometry.superposition import centred_rmsds

#: Among the better attempts, models this many angstroms apart per nucleotide are preferred to closer ones.
_SPREAD, _BETTER_SHARE = 0.06, 0.6
#: What finishing adds to the score: for its strain, and for each constraint that is not met.
_STRAIN, _UNMET = 0.05, 3.0


class Finished(NamedTuple):
    model: BuiltModel
    atoms: Floats
    faults: list[str]


class Selector:
    """Finishing costs more than an attempt, so only those that could be chosen are finished."""

    def __init__(self, domains: Domains, distinct: float, threads: int | None) -> None:
        self._target, self._finisher = domains.target, Finisher(domains)
        self._distinct, self._threads = distinct, threads
        self._finished: dict[int, Finished] = {}
        #: For each constraint, the number of rejected attempts in which it failed.
        self.failures: Counter[str] = Counter()

    def choose(self, attempts: Sequence[Attempt], count: int) -> list[Finished]:
        """Up to `count` models, best first. Later calls must keep the earlier attempts in their places."""
        ranked = sorted(range(len(attempts)), key=lambda k: attempts[k].score)
        better = ranked[: round(_BETTER_SHARE * len(ranked))]
        spread = max(_SPREAD * len(self._target), self._distinct)
        passes = [(better, max(spread * share, self._distinct)) for share in (1, 0.6, 0.3)]
        while True:
            chosen = self._pick(attempts, [*passes, (ranked, self._distinct)], count)
            if not (new := [k for k in chosen if k not in self._finished]):
                return sorted((self._finished[k] for k in chosen), key=lambda each: each.model.score)
            for k, finished in zip(
                new, parallel_map(self._finish, [attempts[k] for k in new], self._threads)
            ):
                self._finished[k] = finished
                if finished.faults:
                    self.failures.update(list(dict.fromkeys([*attempts[k].troubles, *finished.faults])))

    def _pick(
        self, attempts: Sequence[Attempt], passes: Iterable[tuple[list[int], float]], count: int
    ) -> list[int]:
        chosen: dict[int, None] = {}
        traces = np.empty((count, len(self._target), 3))
        for candidates, apart in passes:
            for k in candidates:
                finished = self._finished.get(k)
                if len(chosen) < count and k not in chosen and not (finished and finished.faults):
                    trace = finished.atoms[:, SLOT["C4'"]] if finished else attempts[k].trace
                    trace = trace - trace.mean(axis=0)
                    if (centred_rmsds(traces[: len(chosen)], trace) >= apart).all():
                        traces[len(chosen)], chosen[k] = trace, None
        return list(chosen)

    def _finish(self, attempt: Attempt) -> Finished:
        atoms, strain = self._finisher.finish(attempt.pose)
        atoms -= atoms[:, SLOT["C4'"]].mean(axis=0)
        for part in self._target.fixed_parts[:1]:
            rotation, translation, _ = fit_template(part, atoms)
            atoms = atoms @ rotation.T + translation
        model, faults = assess(self._target, atoms)
        score = attempt.score + _STRAIN * strain + _UNMET * len(model.unmet)
        return Finished(replace(model, score=score), atoms, faults)

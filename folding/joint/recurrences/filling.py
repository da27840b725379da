"""The weights of a layout in one algebra: filling them, and going back through them."""

import itertools
import math
from typing import Any

import numpy as np

from motifgraph._kernels.algebra import INFINITE
from motifgraph._kernels.arrays import Array, Floats, aligned
from motifgraph._runtime.progress import track
from motifgraph.folding.joint.recurrences.candidates import RIVAL_WEIGHTS
from motifgraph.folding.joint.recurrences.one_strand import fill_strand
from motifgraph.folding.joint.recurrences.plan import ANY, EXTERIOR, OUTER, QUAD, RUN, STRAND_TABLES, Blocks
from motifgraph.folding.joint.recurrences.tape import FAINT, PENDING, Tape
from motifgraph.folding.joint.recurrences.tape_layout import JointPairs, Layout
from motifgraph.folding.joint.recurrences.visit import visit
from motifgraph.folding.joint.terms import ENERGY_UNIT
from motifgraph.folding.workers import stop_if_abandoned

_INFINITE, _LARGEST = INFINITE[32], 1e280
# A traceback marks a few weights for each base and each hybrid.
_MARKS_PER_BASE = 64
_PORTIONS = 100


class _Tables:
    def __init__(self, layout: Layout, dtype: Any, zero: float, sparse: bool) -> None:
        self.layout, self._zero = layout, zero
        (first, second), sides = layout.strands.lengths, layout.plan.sides
        # Room for the worst case is reserved, but memory is taken only as it is written.
        self.values = aligned(layout.size + QUAD * layout.block_count * sparse, dtype)
        runs = layout.block_count if sparse else int(sides["slots"] @ [second, first])
        rivals = 2 * RIVAL_WEIGHTS * (second + 1) * int(sides["reach"].prod())
        self._blocks = Blocks(
            np.empty(runs, RUN),
            np.zeros(2 * first * second + 1, np.int64),
            np.full(first * second + 1, layout.part("copies")),
            aligned(rivals * sparse, dtype),
        )
        self._forward = Tape(self.values, self.values[:0], np.zeros(0, np.int64), False)
        #: In the order of filling.
        self._starts = list(itertools.product(range(first - 1, -1, -1), range(second - 1, -1, -1)))
        rooms = [np.minimum(np.arange(1, side["length"] + 1), side["reach"]) for side in sides]
        work = np.cumsum(np.outer(*rooms) ** 1.75)
        ends = np.searchsorted(work, np.linspace(0, work[-1], _PORTIONS + 1), "right").tolist()
        #: Runs of starts that take about equally long.
        self._portions = list(itertools.starmap(slice, itertools.pairwise(ends)))
        self.roots = self.values[layout.part("roots") :][: QUAD * first * second]

    def fill_strands(self) -> None:
        self.values[self.layout.tables_start : self.layout.part("roots")] = self._zero
        self._through_strands(self._forward)

    def fill_joint(self) -> None:
        self.values[self.layout.part("roots") : self.layout.part("copies")] = self._zero
        self._through_starts(self._forward, "folding together")

    def _through_starts(self, tape: Tape, task: str) -> None:
        order = -1 if tape.backward else 1
        for portion in track(self._portions[::order], task, len(self._portions)):
            for i, k in self._starts[portion][::order]:
                stop_if_abandoned()
                visit(tape, self.layout.plan, self._blocks, i, k)

    def _through_strands(self, tape: Tape) -> None:
        for side, length in enumerate(self.layout.strands.lengths):
            for row in range(2 * length + 2)[:: -1 if tape.backward else 1]:
                stop_if_abandoned()
                fill_strand(tape, self.layout.plan, side, row)

    def _backward(self) -> Tape:
        trail = np.zeros(_MARKS_PER_BASE * sum(self.layout.strands.lengths), np.int64)
        return Tape(self.values, np.zeros(len(self.values), self.values.dtype), trail, True)

    def intervals(self, side: int, array: Array | None = None) -> Array:
        """A side's tables, by table, start, stop and loop."""
        size = self.layout.strands.lengths[side] + 1
        whole = (self.values if array is None else array)[self.layout.plan.sides["tables"][side] :]
        return whole[: QUAD * STRAND_TABLES * size**2].reshape(STRAND_TABLES, size, size, QUAD)

    def _whole_strand(self, side: int, array: Array | None = None) -> Array:
        return self.intervals(side, array)[ANY, 0, -1, EXTERIOR : EXTERIOR + 1]

    def _pairs(self, usage: Any) -> JointPairs:
        """`usage` gives how much the weights at some addresses are used."""
        layout, plan = self.layout, self.layout.plan
        arcs, bonds = (
            helices.pair_usage(usage(layout.part(name) + np.arange(len(helices.last))))
            for name, helices in (("arc_helices", layout.arc_helices), ("bond_helices", layout.bond_helices))
        )
        arcs = arcs + usage(plan.arcs["weights"][:-1]) + usage(plan.arcs["weights"][:-1] + OUTER)
        first, second = layout.strands.lengths
        pairs = JointPairs(np.zeros((first, first)), np.zeros((second, second)), np.zeros((first, second)))
        for side in range(2):
            own = layout.side_arcs(side)
            pairs[side][plan.arcs["start"][own], plan.arcs["end"][own]] = arcs[own]
        pairs.bonds[plan.bonds["x"][:-1], plan.bonds["y"][:-1]] = bonds
        return pairs


class Minimum(_Tables):
    """Energies, in `ENERGY_UNIT`."""

    def __init__(self, layout: Layout, sparse: bool = True) -> None:
        super().__init__(layout, np.int32, _INFINITE, sparse)
        for address, energies, _ in layout.constants:
            self.values[address : address + energies.size] = self.units(
                np.rint(energies / ENERGY_UNIT)
            ).ravel()
        self.values[FAINT : FAINT + QUAD] = _INFINITE // 2

    @staticmethod
    def units(whole: Floats) -> Array:
        return np.minimum(whole, _INFINITE).astype(np.int32)

    def free_energy(self, side: int) -> int:
        """Of one strand alone."""
        return int(self._whole_strand(side)[0])

    def bonded_energy(self) -> float:
        """Of the best structure that has a bond."""
        least = int(self.roots.min())
        return least if least < _INFINITE // 2 else math.inf

    def trace_region(self) -> Tape:
        """Mark the helices of the best interacting region, and the intervals around them."""
        tape, layout = self._backward(), self.layout
        root = int(self.roots.argmin())
        tape.adjoint[layout.part("roots") + root] = PENDING
        slabs = np.concatenate([layout.plan.sites["slab"][layout.side_sites(side)] for side in range(2)])
        starts, first = np.array(self._starts), layout.strands.lengths[0]
        number = root // QUAD
        while number >= 0:
            stop_if_abandoned()
            visit(tape, layout.plan, self._blocks, *self._starts[number])
            # Only the starts that can explain a pending block are visited.
            marked = tape.trail[1 : tape.trail[0] + 1]
            pending = marked[(marked >= slabs[0]) & (tape.adjoint[marked] == PENDING)]
            copied = pending >= layout.part("copies")
            sites = np.searchsorted(slabs, pending[~copied], "right") - 1
            wanted = np.isin(starts[:number, 0], sites) | np.isin(starts[:number, 1] + first, sites)
            wanted[np.searchsorted(self._blocks.copy_bounds, pending[copied], "right") - 1] = True
            number = int(np.flatnonzero(wanted).max(initial=-1))
        return tape

    def marked_pairs(self, tape: Tape) -> JointPairs:
        return self._pairs(lambda addresses: (tape.adjoint[addresses] > 0).astype(float))

    def trace(self) -> JointPairs:
        """The pairs of the best structure, which has no bond unless that gains something."""
        if self.bonded_energy() < self.free_energy(0) + self.free_energy(1):
            tape = self.trace_region()
        else:
            tape = self._backward()
            for side in range(2):
                self._whole_strand(side, tape.adjoint)[:] = PENDING
        self._through_strands(tape)
        return self.marked_pairs(tape)


class Sum(_Tables):
    """Boltzmann factors. Each base of a side costs its `scales` RT more, to keep them within a float."""

    def __init__(self, layout: Layout, scales: tuple[float, float]) -> None:
        super().__init__(layout, np.float64, 0, False)
        self.scales = scales
        for address, energies, bases in layout.constants:
            exponents = energies / -layout.strands.model.rt - bases[0] * scales[0] - bases[1] * scales[1]
            with np.errstate(over="ignore"):
                self.values[address : address + energies.size] = np.exp(exponents).ravel()

    def log_free(self, side: int) -> float:
        return self._log(self._whole_strand(side)[0]) + self.scales[side] * self.layout.strands.lengths[side]

    def log_bonded(self) -> float:
        """Over the structures that have a bond."""
        return self._log(self.roots.sum()) + float(np.dot(self.scales, self.layout.strands.lengths))

    def log_total(self) -> float:
        return float(np.logaddexp(self.log_bonded(), self.log_free(0) + self.log_free(1)))

    def in_range(self, joint: bool) -> bool:
        """Nothing overflowed, and the strands alone did not vanish."""
        first, second = (float(self._whole_strand(side)[0]) for side in range(2))
        bonded = float(self.roots.max()) if joint else 0
        return 1 / _LARGEST < first * second < _LARGEST and bonded < _LARGEST

    @staticmethod
    def _log(weight: float) -> float:
        return math.log(weight) if weight else -math.inf

    def probabilities(self) -> JointPairs:
        tape = self._backward()
        free = [self._whole_strand(side)[0] for side in range(2)]
        total = self.roots.sum() + free[0] * free[1]
        tape.adjoint[self.layout.part("roots") :][: len(self.roots)] = 1 / total
        for side in range(2):
            self._whole_strand(side, tape.adjoint)[:] = free[1 - side] / total
        self._through_starts(tape, "probabilities")
        self._through_strands(tape)
        return self._pairs(lambda addresses: tape.adjoint[addresses] * self.values[addresses])

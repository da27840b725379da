"""Lays a pair of strands out on a tape, with the energy of every constant."""

from typing import Any, NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Array, Bools, Floats, Ints, offsets
from motifgraph.folding.joint.recurrences import plan as layout
from motifgraph.folding.joint.recurrences.enclosing import CELL_WEIGHTS
from motifgraph.folding.joint.recurrences.pairing import Helices, arc_energies, find_helices, find_loops
from motifgraph.folding.joint.recurrences.plan import (
    ARC,
    ARC_WEIGHTS,
    BLOCK_WEIGHTS,
    BOND,
    BOND_CONSTANTS,
    KISSED,
    PARTS,
    QUAD,
    SIDE,
    SITE,
    Plan,
)
from motifgraph.folding.joint.strands import Strands
from motifgraph.folding.joint.terms import MAX_SKIP
from motifgraph.folding.model import MAX_INTERIOR, loop_energies

#: Whether each lane of a hybrid lies under an arc.
_COVERED = np.array([False, True, True, True])
_ALIGNMENT = 16


class Constants(NamedTuple):
    address: int
    energies: Floats
    #: How many bases of each side they account for, in a shape that broadcasts.
    bases: tuple[Any, Any]


class JointPairs(NamedTuple):
    """A value for each arc of side 0, each of side 1, and each bond, by their two positions."""

    first: Array
    second: Array
    bonds: Array


class Layout:
    """The tape has constants, tables of single strands, `roots`, `scratch`, slabs of blocks, and `copies`.

    `allowed` limits the bonds, and the arcs that cover some of them but not all.
    """

    def __init__(self, strands: Strands, allowed: JointPairs | None = None) -> None:
        self.strands, self.size = strands, 0
        self.constants: list[Constants] = []
        self._parts, self._sides = np.zeros(1, PARTS), np.zeros(2, SIDE)
        self._add_shared()
        arcs, links, self.arc_helices = self._add_arcs(allowed)
        bonds, steps, self.bond_helices = self._add_bonds(allowed)
        sites = self._add_sites(arcs)
        self.tables_start = self._reserve(0)
        arcs["weights"] = self._reserve(ARC_WEIGHTS * len(arcs)) + ARC_WEIGHTS * np.arange(len(arcs))
        for side, length in enumerate(strands.lengths):
            self._sides["tables"][side] = self._reserve(QUAD * layout.STRAND_TABLES * (length + 1) ** 2)
        self._add_joint_tables(sites)
        bond_at = np.full(strands.lengths, -1, np.int32)
        bond_at[bonds["x"][:-1], bonds["y"][:-1]] = np.arange(len(bonds) - 1)
        self.plan = Plan(
            self._parts, self._sides, sites, arcs, bonds, bond_at.ravel(), links, steps, self.arc_helices.last
        )

    def part(self, name: str) -> int:
        return int(self._parts[name][0])

    def side_arcs(self, side: int) -> slice:
        return slice(*self._arc_bounds[side : side + 2])

    def side_sites(self, side: int) -> slice:
        start = int(self._sides["sites"][side])
        return slice(start, start + self.strands.lengths[side])

    def _reserve(self, size: int) -> int:
        start = self.size + -self.size % _ALIGNMENT
        self.size = start + int(size)
        return start

    def _add(self, energies: Any, first_bases: Any = 0, second_bases: Any = 0) -> int:
        address = self._reserve(np.size(energies))
        self.constants.append(Constants(address, np.asarray(energies, float), (first_bases, second_bases)))
        return address

    def _add_by_side(self, energies: Floats, bases: Any, side: Any) -> int:
        return self._add(energies, bases * (side == 0), bases * (side == 1))

    def _add_shared(self) -> None:
        unkissed = np.arange(QUAD) != KISSED
        nothing = np.zeros((2, QUAD), bool)
        ones = [np.ones((1, QUAD), bool), nothing, np.eye(QUAD, dtype=bool), np.outer(unkissed, unkissed)]
        self._add(np.where(np.concatenate([*ones, np.ones((QUAD, QUAD), bool)]), 0, np.inf))
        terms, in_multiloop = self.strands.terms, loop_energies(self.strands.model, True)["unpaired"]
        for side, length in enumerate(self.strands.lengths):
            bases = np.arange(length + 1)[:, None]
            energies = bases * np.array([0, in_multiloop, terms.kissing_base, terms.kissing_base])
            self._sides["plain"][side] = self._add_by_side(energies, bases, side)
            self._sides["length"][side], self._sides["reach"][side] = length, self.strands.reach(side)

    def _add_arcs(self, allowed: JointPairs | None) -> tuple[Array, Ints, Helices]:
        strands, kissing = self.strands, self.strands.terms.kissing_arc
        ends = [np.nonzero(strands.possible_arcs(side)) for side in range(2)]
        self._arc_bounds = offsets([len(start) for start, _ in ends])
        arcs = np.zeros(self._arc_bounds[-1] + 1, ARC)
        arcs["slot"], found = -1, []
        for side, (start, end) in enumerate(ends):
            own, sequence = arcs[self.side_arcs(side)], strands.sequences[side]
            own["start"], own["end"] = start, end
            covering: Bools = (end - start < strands.reach(side)) & (
                allowed is None or allowed[side][start, end]
            )
            own["slot"][covering], self._sides["slots"][side] = np.arange(covering.sum()), covering.sum()
            first, second = (len(sequence) - 1 - end, len(sequence) - 1 - start) if side else (start, end)
            exterior, multi, closing, hairpin = arc_energies(sequence, first, second, strands.model)
            columns = [
                exterior,
                multi,
                kissing,
                kissing,
                np.inf,
                closing,
                np.inf,
                kissing,
                hairpin,
                multi,
                multi,
                0,
            ]
            bases = np.zeros((len(own), layout.ARC_CONSTANTS), int)
            bases[:, layout.CLOSING : layout.HAIRPIN], bases[:, layout.HAIRPIN] = 2, end - start + 1
            address = self._add_by_side(np.stack(np.broadcast_arrays(*columns), 1), bases, side)
            own["constants"] = address + layout.ARC_CONSTANTS * np.arange(len(own))
            loops = find_loops(sequence, first, second, MAX_INTERIOR, strands.model)
            loops.inner[:] += self._arc_bounds[side]
            loops.outer[:] += self._arc_bounds[side]
            found.append(loops)
        loops = type(found[0])(*map(np.concatenate, zip(*found)))
        del found
        sides = (np.arange(len(arcs)) >= self._arc_bounds[1]).astype(np.int8)
        arcs["links"] = np.searchsorted(loops.inner, np.arange(len(arcs), dtype=np.int32))
        sizes = (loops.left + loops.right + 2).astype(np.int8)
        self._parts["links"] = self._add_by_side(loops.energy, sizes, sides[loops.inner])
        stacks = loops.select(loops.stacked)
        helices = find_helices(arcs["slot"][:-1] >= 0, stacks.outer, stacks.inner, stacks.energy)
        arcs["helices"] = helices.bounds
        self._parts["arc_stacks"] = self._add_by_side(helices.energy, 2 * helices.stacks, sides[helices.last])
        self._parts["arc_helices"] = self._add(np.zeros(len(helices.last)))
        return arcs, loops.outer, helices

    def _add_bonds(self, allowed: JointPairs | None) -> tuple[Array, Ints, Helices]:
        strands, terms = self.strands, self.strands.terms
        x, y = np.nonzero(strands.possible_bonds() if allowed is None else allowed.bonds)
        bonds = np.zeros(len(x) + 1, BOND)
        bonds["x"][:-1], bonds["y"][:-1] = x, y
        joined = "".join(strands.sequences)
        second = len(joined) - 1 - y
        adenine = np.frombuffer(joined.encode(), "S1") == b"A"
        end = terms.weak_end * (adenine[x] | adenine[second])[:, None]
        bases = np.repeat([1, 0], QUAD)
        address = self._add(end + np.append(terms.start(_COVERED), np.zeros(QUAD)), bases, bases)
        bonds["constants"] = address + BOND_CONSTANTS * np.arange(len(bonds))
        loops = find_loops(joined, x, second, MAX_SKIP, strands.model)
        stacks, by_outer = loops.select(loops.stacked), np.argsort(loops.outer, kind="stable")
        steps = loops.select(by_outer[~loops.stacked[by_outer]])
        bonds["steps"] = np.searchsorted(steps.outer, np.arange(len(bonds)))
        energies = terms.step(steps.energy[:, None], _COVERED)
        self._parts["steps"] = self._add(energies, steps.left[:, None] + 1, steps.right[:, None] + 1)
        energies = terms.step(stacks.energy[:, None], _COVERED)
        helices = find_helices(np.ones(len(x), bool), stacks.inner, stacks.outer, energies)
        bonds["helices"] = helices.bounds
        self._parts["bond_stacks"] = self._add(
            helices.energy, helices.stacks[:, None], helices.stacks[:, None]
        )
        self._parts["bond_helices"] = self._add(np.zeros(len(helices.last)))
        return bonds, np.stack([steps.left + 1, steps.right + 1], 1).astype(np.int8).ravel(), helices

    def _add_sites(self, arcs: Array) -> Array:
        first, second = self.strands.lengths
        sites = np.zeros(first + second + 2, SITE)
        self._sides["sites"][1] = first + 1
        sites["parting"][:first] = self._add(np.zeros(2 * first)) + 2 * np.arange(first)
        for side, own in enumerate(np.split(sites, [first + 1])):
            starts = arcs["start"][self.side_arcs(side)]
            own["arcs"] = self._arc_bounds[side] + np.searchsorted(starts, np.arange(len(own)))
        return sites

    def _add_joint_tables(self, sites: Array) -> None:
        lengths, reach = self.strands.lengths, self._sides["reach"]
        self._parts["roots"] = self._reserve(QUAD * lengths[0] * lengths[1])
        self._parts["scratch"] = self._reserve((CELL_WEIGHTS * reach[1] + QUAD) * reach[0])
        self.block_count = 0
        for side, length in enumerate(lengths):
            bounds = offsets(
                np.minimum(reach[side], length - np.arange(length)) * self._sides["slots"][1 - side]
            )
            sites["slab"][self.side_sites(side)] = (
                self._reserve(BLOCK_WEIGHTS * bounds[-1]) + BLOCK_WEIGHTS * bounds[:-1]
            )
            self.block_count += int(bounds[-1])
        self._parts["copies"] = self._reserve(0)

"""The joint structure of minimum free energy."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph.folding.joint.cost import affordable
from motifgraph.folding.joint.joint_results import Joint, end_to_end, question
from motifgraph.folding.joint.recurrences.filling import Minimum
from motifgraph.folding.joint.recurrences.tape_layout import Layout
from motifgraph.folding.joint.strands import JointConditions, Strands
from motifgraph.folding.joint.terms import ENERGY_UNIT
from motifgraph.sequences import Record

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph


@dataclass(frozen=True, eq=False)
class JointFold(Joint):
    #: From 5' to 3', with ( ) for arcs. Bonded bases are [ in the first and ] in the second.
    structure1: str
    structure2: str
    #: In kcal/mol.
    energy: float
    #: The energy less that of the two strands folded apart. It is 0 if they do not bind.
    binding_energy: float
    #: For each base of both strands end to end, its partner from 0, or -1.
    partner: Ints

    @property
    def bonds(self) -> list[tuple[int, int]]:
        """The position of each bond on the first strand and on the second, from 0."""
        length = len(self.sequence1)
        return [(i, j - length) for i, j in enumerate(self.partner[:length].tolist()) if j >= length]

    def to_graph(self) -> "InteractionGraph":
        """With the strands as chains A and B."""
        return self._graph(np.triu(self.partner[:, None] == np.arange(len(self.partner))).astype(float), 1)


def interact(first: str | Record, second: str | Record, **conditions: Unpack[JointConditions]) -> JointFold:
    """The joint structure of minimum free energy, exactly, by sparse dynamic programming."""
    strands = Strands(first, second, **conditions)
    with affordable(strands, "minimum"):
        return best_interaction(Minimum(Layout(strands)))


def best_interaction(tables: Minimum) -> JointFold:
    tables.fill_strands()
    tables.fill_joint()
    strands = tables.layout.strands
    opening, closing = np.nonzero(end_to_end(tables.trace()))
    length = strands.lengths[0]
    partner, symbols = np.full(sum(strands.lengths), -1), np.full(sum(strands.lengths), ".")
    partner[opening], partner[closing] = closing, opening
    bonded = (opening < length) & (closing >= length)
    symbols[opening], symbols[closing] = np.where(bonded, "[", "("), np.where(bonded, "]", ")")
    structure, apart = "".join(symbols), tables.free_energy(0) + tables.free_energy(1)
    least = min(apart, tables.bonded_energy())
    energy, binding = (round(units * ENERGY_UNIT, 4) for units in (least, least - apart))
    return JointFold(*question(strands), structure[:length], structure[length:], energy, binding, partner)

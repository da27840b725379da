"""What every result on two strands says about its question."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph.folding.joint.recurrences.tape_layout import JointPairs
from motifgraph.folding.joint.strands import Strands

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph


@dataclass(frozen=True, eq=False)
class Joint:
    id1: str
    id2: str
    sequence1: str
    sequence2: str
    #: The limit on the interacting region, if it is below the length of a strand.
    max_region: int | None

    def _graph(self, weights: Floats, cutoff: float) -> "InteractionGraph":
        from dataclasses import replace

        from motifgraph.graph.labels import CWW
        from motifgraph.graph.secondary import secondary_graph

        joined, name = self.sequence1 + self.sequence2, f"{self.id1}+{self.id2}"
        name += f"_max_region_{self.max_region}" if self.max_region else ""
        bare = secondary_graph(joined, [-1] * len(joined), [len(self.sequence1)], name)
        first, second = np.nonzero((weights >= cutoff) & (weights > 0))
        label = np.full(len(first), CWW)
        return replace(bare, source=first, target=second, label=label, score=weights[first, second])


def question(strands: Strands) -> tuple[str, str, str, str, int | None]:
    """The fields of `Joint`."""
    return *strands.ids, *strands.sequences, strands.max_region


def end_to_end(pairs: JointPairs) -> Floats:
    """One upper triangle over both strands, each from 5' to 3'."""
    below = np.zeros(pairs.bonds.T.shape)
    return np.block([[pairs.first, pairs.bonds[:, ::-1]], [below, pairs.second[::-1, ::-1].T]])

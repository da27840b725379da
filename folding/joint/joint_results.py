"""What every result on two strands says about its question."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph.folding.columns import LEAST_LISTED, at_most_one, broadcast, significant
from motifgraph.folding.joint.recurrences.tape_layout import JointPairs
from motifgraph.folding.joint.strands import Strands
from motifgraph.folding.partition import Pairs
from motifgraph.tables import Table

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph


@dataclass(frozen=True, eq=False)
class Joint(ABC):
    id1: str
    id2: str
    sequence1: str
    sequence2: str
    #: The limit on the interacting region, if it is below the length of a strand.
    max_region: int | None

    @abstractmethod
    def _columns(self) -> dict[str, object]: ...

    def table(self) -> Table:
        """The ids of the strands, and the columns that `motifgraph interact` prints for this result."""
        return self._table(**self._columns())

    def _table(self, **columns: object) -> Table:
        return broadcast(id1=self.id1, id2=self.id2, **columns, max_region=self.max_region)

    def _graph(self, weights: Floats, cutoff: float) -> "InteractionGraph":
        name = f"{self.id1}+{self.id2}" + (f"_max_region_{self.max_region}" if self.max_region else "")
        return _listed(weights, cutoff).to_graph(name, self.sequence1, self.sequence2)


class WeighsBonds(Joint):
    """A result that also gives each bond a probability."""

    @abstractmethod
    def _bonds(self) -> tuple[str, Floats]:
        """The title of the column, and its value by the position on each strand."""

    def table(
        self, *, pairs: bool = False, sites: bool = False, min_probability: float = LEAST_LISTED
    ) -> Table:
        """One row with log Q, or else the table of `motifgraph interact --pairs` or `--sites`.

        Parameters
        ----------
        pairs
            List the probability of each pair between the strands, down to `min_probability`.
        sites
            List each base's probability of pairing with the other strand.
        """
        at_most_one({"pairs": pairs, "sites": sites})
        title, bonds = self._bonds()
        if pairs:
            i, j, shares = _listed(bonds, min_probability)
            return self._table(i=(i + 1).tolist(), j=(j + 1).tolist(), **{title: significant(shares)})
        if not sites:
            return super().table()
        first, second = bonds.shape
        return self._table(
            strand=[1] * first + [2] * second,
            position=[*range(1, first + 1), *range(1, second + 1)],
            base=list(self.sequence1 + self.sequence2),
            **{title: significant([*bonds.sum(1), *bonds.sum(0)])},
        )


def _listed(weights: Floats, cutoff: float) -> Pairs:
    first, second = np.nonzero(weights > 0)
    return Pairs(first, second, weights[first, second]).at_least(cutoff)


def question(strands: Strands) -> tuple[str, str, str, str, int | None]:
    """The fields of `Joint`."""
    return *strands.ids, *strands.sequences, strands.max_region


def end_to_end(pairs: JointPairs) -> Floats:
    """One upper triangle over both strands, each from 5' to 3'."""
    below = np.zeros(pairs.bonds.T.shape)
    return np.block([[pairs.first, pairs.bonds[:, ::-1]], [below, pairs.second[::-1, ::-1].T]])

"""The energy terms of hybrids and kissing loops, with the values of piRNA (Chitsaz and others 2009)."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from motifgraph._kernels.arrays import Floats
from motifgraph.folding.model import ZERO_CELSIUS

#: Every energy of a joint structure is a whole multiple of this many kcal/mol.
ENERGY_UNIT = 1e-4
#: The most bases that a step of a hybrid skips on one strand.
MAX_SKIP = 13


@dataclass(frozen=True)
class Terms:
    """The energies of binding between two strands, by default piRNA's (Chitsaz et al. 2009).

    A hybrid is a run of pairs between the strands, and an arc is a pair within one. The energies are in
    kcal/mol at 37 degrees Celsius. They are entropies, so they grow with the absolute temperature.

    Parameters
    ----------
    exterior_start
        To start a hybrid in the exterior loop of both strands.
    covered_start
        To start one under an arc of either strand.
    weak_end
        For each end of a hybrid that is A-U.
    kissing_base
        In a kissing loop, for each unpaired base outside the hybrids.
    kissing_arc
        In a kissing loop, for each arc, the closing one included.
    exterior_weakening, covered_weakening
        A step of a hybrid whose ordinary energy is e costs e + weakening * abs(e), at any temperature.

    Examples
    --------
    >>> costly = mg.folding.Terms(exterior_start=5.1)
    >>> mg.interact("GGG", "CCC").energy, mg.interact("GGG", "CCC", terms=costly).energy
    (-2.17, -1.17)
    """

    exterior_start: float = 4.1
    covered_start: float = 5.1
    weak_end: float = 0.45
    kissing_base: float = 0.1
    kissing_arc: float = 0.1
    exterior_weakening: float = 0.05
    covered_weakening: float = 0.08

    @functools.lru_cache(16)  # noqa: B019 (terms are tiny)
    def at(self, temperature: float) -> "Terms":
        """The terms at this temperature, in degrees Celsius."""
        warmth = (temperature + ZERO_CELSIUS) / (37 + ZERO_CELSIUS)
        return Terms(
            **{
                name: value if name.endswith("weakening") else float(whole_units(value * warmth))
                for name, value in vars(self).items()
            }
        )

    def start(self, covered: ArrayLike) -> Floats:
        """The energy to start a hybrid, under an arc if `covered`. It takes arrays too."""
        return np.where(covered, self.covered_start, self.exterior_start)

    def step(self, energy: ArrayLike, covered: ArrayLike) -> Floats:
        """What a step of a hybrid costs, given its ordinary energy. It takes arrays too."""
        weakening = np.where(covered, self.covered_weakening, self.exterior_weakening)
        return np.asarray(whole_units(energy + weakening * np.abs(energy)))


def whole_units(energy: Any) -> Any:
    return np.rint(energy / ENERGY_UNIT) * ENERGY_UNIT

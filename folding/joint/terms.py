"""The energy terms of hybrids and kissing loops, with the values of piRNA (Chitsaz and others 2009)."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from motifgraph.folding.model import ZERO_CELSIUS

#: Every energy of a joint structure is a whole multiple of this many kcal/mol.
ENERGY_UNIT = 1e-4
#: The most bases that a step of a hybrid skips on one strand.
MAX_SKIP = 13


@dataclass(frozen=True)
class Terms:
    """In kcal/mol at 37 degrees Celsius. They are entropies, so they grow with the absolute temperature."""

    #: To start a hybrid in the exterior loop of both strands.
    exterior_start: float = 4.1
    #: To start one under an arc of either strand.
    covered_start: float = 5.1
    #: For each end of a hybrid that is A-U.
    weak_end: float = 0.45
    #: In a kissing loop, for each unpaired base outside the hybrids.
    kissing_base: float = 0.1
    #: In a kissing loop, for each arc, the closing one included.
    kissing_arc: float = 0.1
    #: A step whose ordinary energy is e costs e + weakening * |e|, at any temperature.
    exterior_weakening: float = 0.05
    covered_weakening: float = 0.08

    @functools.lru_cache(16)  # noqa: B019 (terms are tiny)
    def at(self, temperature: float) -> "Terms":
        warmth = (temperature + ZERO_CELSIUS) / (37 + ZERO_CELSIUS)
        return Terms(
            **{
                name: value if name.endswith("weakening") else float(whole_units(value * warmth))
                for name, value in vars(self).items()
            }
        )

    def start(self, covered: Any) -> Any:
        return np.where(covered, self.covered_start, self.exterior_start)

    def step(self, energy: Any, covered: Any) -> Any:
        weakening = np.where(covered, self.covered_weakening, self.exterior_weakening)
        return whole_units(energy + weakening * np.abs(energy))


def whole_units(energy: Any) -> Any:
    return np.rint(energy / ENERGY_UNIT) * ENERGY_UNIT

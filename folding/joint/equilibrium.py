"""Two strands in solution: how much of each monomer and dimer there is, and how the dimer melts."""

import bisect
import dataclasses
import functools
import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias, Unpack

import numpy as np

from motifgraph.errors import InputError
from motifgraph.folding.columns import significant
from motifgraph.folding.conditions import with_model
from motifgraph.folding.joint.cost import Cost, announce, estimate_cost
from motifgraph.folding.joint.joint_ensembles import joint_partition
from motifgraph.folding.joint.joint_results import Joint, question
from motifgraph.folding.joint.strands import JointConditions, Strands
from motifgraph.sequences import Record

#: In mol/L.
USUAL_CONCENTRATIONS = (1e-6, 1e-6)
_LEAST_CONCENTRATION, _MOST_CONCENTRATION = 1e-30, 10
_HALVINGS = 80
_COLUMNS = "temperature", "monomer1", "monomer2", "dimer11", "dimer22", "dimer12", "fraction_bound"
_Species: TypeAlias = tuple[float, float, float, float, float]
# In degrees, and the halvings that reach it from the usual step.
_MELTING_PRECISION, _REFINEMENTS = 0.1, 6


@dataclass(frozen=True, eq=False)
class Equilibrium(Joint):
    """How much of each monomer and dimer a solution of two strands holds.

    Strands that are alike still count as two kinds, as if one were labelled.

    Attributes
    ----------
    id1, id2, sequence1, sequence2, max_region
        As in `JointFold`.
    temperature
        In degrees Celsius.
    monomer1, monomer2, dimer11, dimer22, dimer12
        The concentration of each free strand, of each with itself, and of the two together, in mol/L.
    fraction_bound
        The share of the scarcer strand that is bound to the other. Of alike strands, the share in any
        dimer.

    Examples
    --------
    >>> round(mg.equilibrium("GGAGGU", "ACCUCC").dimer12 / 1e-6, 2)
    0.28
    """

    temperature: float
    monomer1: float
    monomer2: float
    dimer11: float
    dimer22: float
    dimer12: float
    fraction_bound: float

    def _columns(self) -> dict[str, object]:
        return dict(zip(_COLUMNS, significant(getattr(self, name) for name in _COLUMNS)))


@dataclass(frozen=True, eq=False)
class Melting(Joint):
    """How the dimer of two strands comes apart as it is warmed.

    Attributes
    ----------
    id1, id2, sequence1, sequence2, max_region
        As in `JointFold`.
    curve
        An `Equilibrium` for each temperature, from cold to warm.
    melting_temperature
        Where `fraction_bound` last falls through a half, to 0.1 degrees Celsius. None if it never does.

    Examples
    --------
    >>> table = mg.melting_curve("GGAGGU", "ACCUCC", temperatures=[10, 50]).table()
    >>> table["temperature"], [round(share, 2) for share in table["fraction_bound"]]
    ([10.0, 50.0], [0.98, 0.01])
    """

    curve: tuple[Equilibrium, ...]
    melting_temperature: float | None

    def _columns(self) -> dict[str, object]:
        curve = {name: significant(getattr(state, name) for state in self.curve) for name in _COLUMNS}
        return {**curve, "melting_temperature": self.melting_temperature}


def equilibrium(
    first: str | Record,
    second: str | Record,
    concentrations: tuple[float, float] = USUAL_CONCENTRATIONS,
    **conditions: Unpack[JointConditions],
) -> Equilibrium:
    """The monomers and dimers of two strands in solution (Dimitrov and Zuker 2004).

    Parameters
    ----------
    first, second
        The two strands, each from 5' to 3', as text or a record.
    concentrations
        The total of each strand, in mol/L.
    **conditions
        The energy model, `terms` and `max_region`, as for `interact`.

    Returns
    -------
    Equilibrium
        The concentrations of both monomers and all three dimers.

    Examples
    --------
    >>> round(mg.equilibrium("GGAGGU", "ACCUCC", (1e-4, 1e-4), temperature=25).fraction_bound, 2)
    0.98
    """
    if not all(_LEAST_CONCENTRATION <= each <= _MOST_CONCENTRATION for each in concentrations):
        limits = f"from {_LEAST_CONCENTRATION} to {_MOST_CONCENTRATION} mol/L"
        raise InputError(f"concentrations must be {limits}, not {' and '.join(map(str, concentrations))}")
    conditions = with_model(conditions, JointConditions)
    strands = Strands(first, second, **conditions)
    one, two = strands.sequences
    association = functools.cache(lambda *pair: joint_partition(*pair, **conditions).log_association)
    # The longest comes first, so that a refusal comes at once.
    association(*[max(one, two, key=len)] * 2)
    logs = association(one, one), association(two, two), association(one, two) + math.log(2) * (one == two)
    species = _solve(logs, concentrations)
    bound = 2 * sum(species[2:]) / sum(concentrations) if one == two else species[4] / min(concentrations)
    return Equilibrium(*question(strands), strands.model.temperature, *species, min(bound, 1.0))


def _solve(associations: tuple[float, float, float], totals: tuple[float, float]) -> _Species:
    """In logarithms, since the constants of long duplexes overflow a float."""
    k11, k22, k12 = associations
    total1, total2 = map(math.log, totals)

    def free(total: float, own: float, bound_per_free: float) -> float:
        # The root of x (1 + bound_per_free) + 2 K x^2 = total.
        linear = np.logaddexp(0, bound_per_free)
        return float(
            math.log(2)
            + total
            - np.logaddexp(linear, np.logaddexp(2 * linear, math.log(8) + own + total) / 2)
        )

    low, high = free(total1, k11, k12 + total2), free(total1, k11, -math.inf)
    for _ in range(_HALVINGS):
        first = (low + high) / 2
        second = free(total2, k22, k12 + first)
        species: _Species = tuple(
            np.exp([first, second, k11 + 2 * first, k22 + 2 * second, k12 + first + second]).tolist()
        )
        apart1, apart2 = species[0] + 2 * species[2], species[1] + 2 * species[3]
        # Unless the first strand is scarce, the dimer in both totals would drown the monomers.
        scarce = totals[0] < totals[1] / 2
        too_much = apart1 + species[4] > totals[0] if scarce else apart1 - apart2 > totals[0] - totals[1]
        low, high = (low, first) if too_much else (first, high)
    return species


def melting_curve(
    first: str | Record,
    second: str | Record,
    concentrations: tuple[float, float] = USUAL_CONCENTRATIONS,
    temperatures: Iterable[float] = range(0, 101, 5),
    **conditions: Unpack[JointConditions],
) -> Melting:
    """`equilibrium` over a range of temperatures, and the melting temperature.

    Parameters
    ----------
    first, second
        The two strands, each from 5' to 3', as text or a record.
    concentrations
        The total of each strand, in mol/L.
    temperatures
        In degrees Celsius. They take the place of the model's temperature.
    **conditions
        As for `interact`, but without `temperature`.

    Returns
    -------
    Melting
        The curve, and the temperature at which half is bound.

    Examples
    --------
    >>> mg.melting_curve("GGAGGU", "ACCUCC", (1e-4, 1e-4), temperatures=range(20, 80, 10)).melting_temperature
    48.3
    """
    if "temperature" in conditions:
        raise TypeError("a melting curve has no single temperature; give a list as temperatures=")
    conditions = with_model(conditions, JointConditions)
    strands = Strands(first, second, **conditions)

    def at(temperature: float) -> Equilibrium:
        model = dataclasses.replace(strands.model, temperature=float(temperature))
        return equilibrium(first, second, concentrations, **(conditions | {"model": model}))

    degrees = sorted(temperatures)
    each = [
        estimate_cost(*pair, "sum", **conditions)
        for pair in itertools.combinations_with_replacement((first, second), 2)
    ]
    seconds, memory = zip(*each)
    announce("a melting curve", Cost(sum(seconds) * (len(degrees) + _REFINEMENTS), max(memory)))
    curve, melting = tuple(map(at, degrees)), None
    for warm, cool in itertools.pairwise(reversed(curve)):
        if cool.fraction_bound >= 0.5 > warm.fraction_bound:
            between = np.arange(cool.temperature, warm.temperature, _MELTING_PRECISION)
            steps = bisect.bisect(between, False, 1, key=lambda warmth: at(warmth).fraction_bound < 0.5)
            melting = round(float(between[steps - 1]), 1)
            break
    return Melting(*question(strands), curve, melting)

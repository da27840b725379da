"""What `ensemble` and `interact` share: the options of the bound, and how their figures are written."""

import logging
import math
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from motifgraph import folding

BOUND_COLUMNS = "log_q_lower log_q_estimate log_q_upper samples precise"


def _check_precision(precision: float) -> float:
    if not precision > 0:
        raise typer.BadParameter("must be positive")
    return precision


Bound = Annotated[bool, typer.Option("--bound", help="Bound log Q by perturbed folds.")]
Precision = Annotated[
    float,
    typer.Option(
        metavar="NATS", callback=_check_precision, help="How near the estimate the upper bound must come."
    ),
]
MaxSamples = Annotated[int, typer.Option(min=2, metavar="N", help="The sample budget of --bound.")]
MinProbability = Annotated[
    float, typer.Option(min=0, max=1, metavar="P", help="The least probable pair to list or draw.")
]


def rounded(value: float) -> float:
    return round(value, 4) + 0.0


def significant(probability: float) -> float:
    return float(f"{probability:.6g}")


def bound_row(
    name: str, found: "folding.Bound | folding.JointBound", sampling: "folding.Sampling"
) -> tuple[Any, ...]:
    if not found.precise and sampling.samples is None:
        logging.getLogger(__name__).warning(
            "%s: the budget of %d samples ended with the upper bound %.2f nats above the estimate",
            *(name, found.samples, found.log_q_upper - found.log_q_estimate),
        )
    # Rounded outwards, so that they remain bounds.
    lower, upper = math.floor(found.log_q_lower * 1e4) / 1e4, math.ceil(found.log_q_upper * 1e4) / 1e4
    return lower, rounded(found.log_q_estimate), upper, found.samples, found.precise

"""A one-sided confidence limit for the mean of perturbed optima, with sampling until it is narrow."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

from motifgraph.errors import InputError
from motifgraph.folding.columns import rounded

CONFIDENCE = 0.99
#: Fewer samples give too poor a variance to stop on.
MIN_SAMPLES = 20
# The normal quantile, and the terms that turn it into Student's.
_Z = NormalDist().inv_cdf(CONFIDENCE)
_FISHER_TERMS = (
    _Z,
    (_Z**3 + _Z) / 4,
    (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
    (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
)
#: For each base and each nat. It covers rounding, where the lower bound is the whole sum.
ROUNDING = 1e-9
_GUMBEL_SKEWNESS = 1.14
# Student's 99% quantiles for 1 to 4 degrees of freedom, where the series is not yet accurate.
_FIRST_QUANTILES = (31.821, 6.965, 4.541, 3.747)


@dataclass(frozen=True, eq=False)
class Limits:
    """What the bounds of one strand and of two share. `Bound` describes the fields."""

    log_q_lower: float
    log_q_estimate: float
    log_q_upper: float
    samples: int
    precise: bool

    def _above(self, lower: float) -> tuple[float, float, float, int, bool]:
        """The fields, given a certain lower bound."""
        return lower, self.log_q_estimate, max(self.log_q_upper, lower), self.samples, self.precise

    def _columns(self) -> dict[str, object]:
        # Rounded outwards, so that they remain bounds.
        return {
            "log_q_lower": math.floor(self.log_q_lower * 1e4) / 1e4,
            "log_q_estimate": rounded(self.log_q_estimate),
            "log_q_upper": math.ceil(self.log_q_upper * 1e4) / 1e4,
            "samples": self.samples,
            "precise": self.precise,
        }


def warn_if_imprecise(name: str, found: Limits, sampling: "Sampling | None") -> None:
    if not (found.precise or (sampling and sampling.samples)):
        logging.getLogger(__name__).warning(
            "%s: the budget of %d samples ended with the upper bound %.2f nats above the estimate",
            *(name, found.samples, found.log_q_upper - found.log_q_estimate),
        )


@dataclass(frozen=True)
class Sampling:
    """When `bound` and `joint_bound` stop drawing samples.

    Parameters
    ----------
    precision
        In nats: how near the estimate the upper bound must come. It is first tested after 20 samples.
    max_samples
        Stop here, even if that precision is not reached.
    samples
        Take exactly this many instead.

    Examples
    --------
    >>> mg.bound("GGGGAAAACCCC", sampling=mg.folding.Sampling(samples=5)).samples
    5
    """

    precision: float = 1.0
    max_samples: int = 2000
    samples: int | None = None

    def __post_init__(self) -> None:
        if not self.precision > 0:
            raise InputError(f"the precision must be positive, not {self.precision}")
        if self.budget < 2:
            raise InputError("a confidence limit needs at least 2 samples")

    @property
    def budget(self) -> int:
        """The most samples that will be drawn."""
        return self.max_samples if self.samples is None else self.samples

    def estimate(self, draw: Callable[[], float]) -> Limits:
        """Call `draw` for independent samples, in nats, and give their mean and its upper limit."""
        mean, squares, margin, count = 0.0, 0.0, math.inf, 0
        while count < self.budget and (self.samples or count < MIN_SAMPLES or margin > self.precision):
            value, count = draw(), count + 1
            step = value - mean
            mean += step / count
            squares += step * (value - mean)
            if count > 1:
                margin = _margin(math.sqrt(squares / (count - 1)), count)
        return Limits(-math.inf, mean, mean + margin, count, margin <= self.precision)


def _margin(deviation: float, count: int) -> float:
    """Student's margin, widened for the long upper tail of a maximum."""
    quantile = student_quantile(count - 1)
    skew = _GUMBEL_SKEWNESS * (2 * _Z**2 + 1) / (6 * math.sqrt(count))
    # An outcome as likely as -log(0.01) / count can go unseen, and Gumbel tails overshoot by 1 nat on
    # average. Without that allowance, samples that all agree would claim certainty.
    unseen = -math.log(1 - CONFIDENCE) / count
    return (quantile + skew) * deviation / math.sqrt(count) + unseen


def student_quantile(freedom: int) -> float:
    """The 99% quantile of Student's t, by Fisher's expansion."""
    if freedom <= len(_FIRST_QUANTILES):
        return _FIRST_QUANTILES[freedom - 1]
    return sum(term / freedom**power for power, term in enumerate(_FISHER_TERMS))

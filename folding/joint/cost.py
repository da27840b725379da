"""What a job on two strands will take, known before anything large is allocated."""

import bisect
import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, TypeAlias, Unpack

import numpy as np

from motifgraph.errors import InputError
from motifgraph.folding.joint.recurrences.candidates import RIVAL_WEIGHTS
from motifgraph.folding.joint.recurrences.enclosing import CELL_WEIGHTS
from motifgraph.folding.joint.recurrences.plan import STRAND_TABLES
from motifgraph.folding.joint.strands import JointConditions, Strands
from motifgraph.folding.joint.terms import MAX_SKIP
from motifgraph.folding.model import MAX_INTERIOR
from motifgraph.folding.problem import MAX_BYTES
from motifgraph.sequences import Record

Job: TypeAlias = Literal["minimum", "sum", "probabilities", "bound"]

# Seconds on one core of an AMD Zen 3 for: an end of a series, a base of a gap before it, a block appended
# to a series, and three positions of one strand.
_SECONDS = {
    "minimum": (2.0e-7, 9.0e-9, 2.1e-10, 4e-9),
    "sum": (3.0e-7, 1.3e-8, 4.3e-9, 6e-9),
    "probabilities": (1.0e-6, 4.5e-8, 1.3e-8, 1.2e-8),
}
#: About what the default precision takes.
USUAL_SAMPLES = 40
# Bytes for: a weight, a block with its two quads and its place among the candidates, and a loop in the lists.
_BYTES = {"minimum": (4, 36, 50), "sum": (8, 64, 50), "probabilities": (16, 128, 50), "bound": (12, 38, 50)}
_INTERPRETER_BYTES = 200 << 20
_NOTED_SECONDS, _USUAL_REGION = 20, 30
# Larger jobs take turns, so that memory does not grow with the number of cores.
_ALONE_BYTES = 1 << 30
_turn = threading.Lock()


class Cost(NamedTuple):
    """What a job on two strands will take. `str` puts it in words.

    Attributes
    ----------
    seconds
        The time on one core of an AMD Zen 3.
    bytes
        The peak memory.

    Examples
    --------
    >>> print(mg.folding.Cost(seconds=300, bytes=2**30))
    about 5 min and 1.0 GB
    """

    seconds: float
    bytes: float

    def __str__(self) -> str:
        size, unit = (3600, "h") if self.seconds >= 7200 else (60, "min") if self.seconds >= 120 else (1, "s")
        return f"about {max(self.seconds / size, 1):.0f} {unit} and {self.bytes / 2**30:.1f} GB"


def estimate_cost(
    first: str | Record,
    second: str | Record,
    job: Job = "minimum",
    samples: int = USUAL_SAMPLES,
    **conditions: Unpack[JointConditions],
) -> Cost:
    """The time and the memory of a job on two strands, without running it.

    Parameters
    ----------
    first, second
        The two strands, each from 5' to 3', as text or a record.
    job
        "minimum" for `interact`, "sum" for `joint_partition`, "probabilities" for `joint_ensemble`, or
        "bound" for `joint_bound`.
    samples
        How many the bound will draw.
    **conditions
        The energy model, `terms` and `max_region`, as for `interact`.

    Returns
    -------
    Cost
        A rough estimate, in seconds and bytes.

    Examples
    --------
    >>> print(mg.folding.estimate_cost("GCAU" * 25, "AUGC" * 25, "sum", max_region=30))
    about 8 s and 0.5 GB
    """
    strands = Strands(first, second, **conditions)
    return _Sizes(strands).cost(job, samples, strands.max_region)


class _Sizes:
    def __init__(self, strands: Strands) -> None:
        self._lengths = np.array(strands.lengths, float)
        self._spans = [np.diff(np.nonzero(strands.possible_arcs(side)), axis=0)[0] for side in range(2)]
        bonds = strands.possible_bonds()
        self._loops = 3.0 * bonds.sum() * bonds.mean() * (MAX_SKIP + 1) ** 2
        for length, spans in zip(self._lengths, self._spans):
            density = len(spans) / np.sum(length - np.arange(spans.max(initial=0) + 1))
            self._loops += len(spans) * density * MAX_INTERIOR**2 / 2

    def cost(self, job: Job, samples: int, max_region: int | None) -> Cost:
        lengths = self._lengths
        reach = np.minimum(lengths, max_region or lengths.max())
        # Over the intervals of each side: their number, and their total length.
        sizes = [np.arange(1, each + 1) for each in reach]
        intervals = np.array([np.sum(length + 1 - size) for length, size in zip(lengths, sizes)])
        bases = np.array([np.sum((length + 1 - size) * size) for length, size in zip(lengths, sizes)])
        arcs = np.array([np.sum(spans < each) for spans, each in zip(self._spans, reach)])
        work = (
            intervals.prod(),
            bases @ intervals[::-1],
            bases.prod() * np.sum(arcs / intervals),
            np.sum(lengths**3),
        )
        seconds = float(np.dot(_SECONDS["minimum" if job == "bound" else job], work))
        weights = 4 * STRAND_TABLES * np.sum(lengths**2) + CELL_WEIGHTS * reach.prod()
        memory = np.dot(_BYTES[job], (weights, arcs @ intervals[::-1], self._loops))
        if job in ("minimum", "bound"):
            memory += 4 * 2 * RIVAL_WEIGHTS * lengths[1] * reach.prod()
        return Cost(seconds * (samples + 2 if job == "bound" else 1), float(memory) + _INTERPRETER_BYTES)


def announce(what: str, cost: Cost, advice: Callable[[], str] = str) -> None:
    if cost.seconds > _NOTED_SECONDS and cost.bytes <= MAX_BYTES:
        logging.getLogger(__name__).info("%s will take %s%s", what, cost, advice())


@contextlib.contextmanager
def affordable(strands: Strands, job: Job, samples: int = USUAL_SAMPLES) -> Iterator[None]:
    """Refuse a job that cannot fit, and announce a long one."""
    sizes = _Sizes(strands)
    cost = sizes.cost(job, samples, strands.max_region)
    what = "{:,} x {:,} bases".format(*strands.lengths)

    def advice() -> str:
        regions = range(
            2, min(strands.max_region or _USUAL_REGION + 1, _USUAL_REGION + 1, max(strands.lengths))
        )
        fitting = bisect.bisect(
            regions, float(MAX_BYTES), key=lambda region: sizes.cost(job, samples, region).bytes
        )
        if not fitting:
            return ""
        region = regions[fitting - 1]
        return f"; with --max-region {region}, {sizes.cost(job, samples, region)}"

    if cost.bytes > MAX_BYTES:
        remedy = advice() or "; set a smaller maximum span of arcs (--max-span), and --max-region"
        if (
            job in ("sum", "probabilities")
            and sizes.cost("bound", samples, strands.max_region).bytes <= MAX_BYTES
        ):
            remedy += "; --bound fits too"
        raise InputError(f"{what} need {cost}, more than the limit of {MAX_BYTES >> 30} GB{remedy}")
    announce(what, cost, advice)
    with _turn if cost.bytes > _ALONE_BYTES else contextlib.nullcontext():
        yield

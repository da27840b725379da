"""The rows of the benchmark's table, and the targets that they are held to."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.timing import Usage

#: A target of "about" so much is met up to this factor.
ABOUT = 1.25
_COLUMNS = "{:<58} {:<7} {:>8} {:>5}  {:<20} {:>8} {:>6}  {}"
HEADER = _COLUMNS.format(
    "job", "through", "CPU", "MB", "peer or baseline", "its CPU", "times", "asked: measured"
)


class Target(NamedTuple):
    asked: str
    #: From a row to the measured figure as text, and whether it meets the target.
    judge: Callable[["Row"], tuple[str, bool]]


class Row(NamedTuple):
    job: str
    #: CPU seconds through Python, or what a whole command used.
    ours: float | Usage
    peer: str = ""
    #: The peer's CPU seconds, or None if it is not installed.
    theirs: float | None = None
    targets: tuple[Target, ...] = ()

    @property
    def cpu(self):
        return self.ours.cpu if isinstance(self.ours, Usage) else self.ours

    def verdicts(self):
        return [(target.asked, *target.judge(self)) for target in self.targets]

    def __str__(self):
        whole = isinstance(self.ours, Usage)
        return _COLUMNS.format(
            self.job,
            "command" if whole else "Python",
            _duration(self.cpu),
            f"{self.ours.megabytes:.0f}" if whole else "",
            self.peer,
            _duration(self.theirs) if self.theirs else "missing" * bool(self.peer),
            _figure(self.theirs / self.cpu) if self.theirs else "",
            "; ".join(f"{asked}: {found}" + " MISSED" * (not met) for asked, found, met in self.verdicts()),
        ).rstrip()


def faster(times):
    def judge(row):
        return (
            (_figure(row.theirs / row.cpu), row.theirs >= times * row.cpu)
            if row.theirs
            else ("no peer", False)
        )

    return Target(f"{times} times as fast", judge)


def share_of_baseline(most):
    return Target(
        f"at most {most:.3g} of the baseline",
        lambda row: (f"{row.cpu / row.theirs:.2f}", row.cpu <= most * row.theirs),
    )


def within(seconds, about=True, wall=False):
    def judge(row):
        taken = row.ours.wall if wall else row.cpu
        return _duration(taken), taken <= seconds * (ABOUT if about else 1)

    return Target(f"{'about' if about else 'under'} {seconds} s" + " wall" * wall, judge)


def under_gigabytes(most):
    return Target(
        f"under {most} GB",
        lambda row: (f"{row.ours.megabytes / 1024:.2f} GB", row.ours.megabytes < most * 1024),
    )


def _figure(value):
    return f"{value:,.0f}" if value >= 99.5 else f"{value:#.3g}".rstrip(".")


def _duration(seconds):
    unit, factor = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-4 else ("us", 1e6)
    return f"{_figure(seconds * factor)} {unit}"

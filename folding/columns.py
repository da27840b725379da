"""How the figures of folding appear in tables."""

from collections.abc import Iterable, Mapping

from motifgraph.errors import InputError
from motifgraph.tables import Table

#: The least probability of a pair that a table lists by default.
LEAST_LISTED = 1e-5


def broadcast(**columns: object) -> Table:
    """A table of the lists among these, with every other value repeated in each row."""
    count = next((len(each) for each in columns.values() if isinstance(each, list)), 1)
    return Table({name: each if isinstance(each, list) else [each] * count for name, each in columns.items()})


def rounded(value: float) -> float:
    return round(float(value), 4) + 0.0


def significant(values: Iterable[float]) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def at_most_one(given: Mapping[str, object], error: type[Exception] = InputError) -> None:
    """Refuse two options that ask for different tables."""
    chosen = [name for name, value in given.items() if value is not None and value is not False]
    if len(chosen) > 1:
        raise error(f"{chosen[0]} and {chosen[1]} cannot be combined")

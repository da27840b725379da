"""The one way to write a table: TSV with a header, or the same fields as a JSON list."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal, TypeAlias, TypeVar

from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import write_text

Item = TypeVar("Item")
TableFormat: TypeAlias = Literal["tsv", "json"]

_ROWS_PER_BLOCK = 1000
_BREAKS = re.compile(r"[\t\r\n]")
_FORMULA_STARTS = ("=", "+", "-", "@", '"')
_MAY_NEED_GUARD = re.compile(r'[\t\r\n]|\0[ =+@"-]')


class Table(dict[str, list[Any]]):
    """The columns of a result by name, as the matching command prints them.

    It is a dict of equally long lists, so `pandas.DataFrame(table)` and `polars.DataFrame(table)` take it.
    Positions count from 1, numbers are rounded as printed, and an undefined value is None. `str` gives TSV.

    Examples
    --------
    >>> table = mg.Table({"id": ["a", "b"], "energy": [-5.4, None]})
    >>> table["energy"], table.rows()[0]
    ([-5.4, None], {'id': 'a', 'energy': -5.4})
    """

    @staticmethod
    def from_rows(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> "Table":
        """A table of these rows. A unit id becomes text, and any other tuple a list with commas."""
        columns = [_as_text(each) if isinstance(each[0], tuple) else list(each) for each in zip(*rows)]
        return Table(zip(header, columns or [[] for _ in header], strict=True))

    def rows(self) -> list[dict[str, Any]]:
        """Each row as a dict, like the objects of `--format json`."""
        return [dict(zip(self, row)) for row in zip(*self.values())]

    def __str__(self) -> str:
        return format_table(self)


class Results(list[Item]):
    """A list of results, which also knows the inputs that gave none."""

    def __init__(self, results: Iterable[Item] = (), failures: Iterable[str] = ()) -> None:
        super().__init__(results)
        #: One message for each input that failed, naming it and the cause.
        self.failures = tuple(failures)

    @abstractmethod
    def table(self) -> Table:
        """The table that the command prints."""


def _as_text(column: Sequence[Any]) -> list[str]:
    return [str(value) if hasattr(value, "_fields") else ",".join(map(str, value)) for value in column]


def format_rows(table: Table, format: TableFormat) -> str:
    """Rows without the header, so that workers can format the parts of one table."""
    if format == "json":
        return ",\n".join(map(json.dumps, table.rows()))
    return "\n".join(map("\t".join, zip(*map(_format_column, table.values()))))


def join_parts(header: Sequence[str], parts: Iterable[str], format: TableFormat) -> Iterator[str]:
    """The text of a whole table, from results of `format_rows`. It starts only once a part has arrived."""
    opening, between, closing = ("[", ",\n", "\n]\n") if format == "json" else ("\t".join(header), "\n", "\n")
    started = False
    for part in filter(None, parts):
        yield between if started else opening + "\n"
        yield part
        started = True
    yield closing if started else opening + closing


def stream_rows(header: Sequence[str], rows: Iterable[Sequence[Any]], format: TableFormat) -> Iterator[str]:
    """The text of a table, a block of rows at a time."""
    remaining = iter(rows)
    blocks = iter(lambda: list(islice(remaining, _ROWS_PER_BLOCK)), [])
    return join_parts(
        header, (format_rows(Table.from_rows(header, block), format) for block in blocks), format
    )


def format_table(table: Table, format: TableFormat = "tsv") -> str:
    return "".join(join_parts(list(table), [format_rows(table, format)], format))


def write_table(table: Table, path: PathLike) -> None:
    write_text(path, format_table(table))


def _format_column(column: Sequence[Any]) -> Iterable[str]:
    kinds = set(map(type, column))
    if kinds <= {int, float}:
        return map(str, column)
    if kinds == {str} and not _MAY_NEED_GUARD.search("\0" + "\0".join(column)):
        return column
    return map(_format_cell, column)


def _format_cell(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = _BREAKS.sub(" ", value)
    # A spreadsheet would run such text as a formula. A lone sign, as for a strand, is harmless.
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) and text not in "+-" else text


def unguarded(cell: str) -> str:
    """The text that a TSV cell stands for, without the mark that keeps it from being a formula."""
    return cell[1:] if _format_cell(cell[1:]) == cell else cell

"""Reading back our own tables, and above all their `units` column."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from motifgraph._runtime.files import PathLike, naming, read_text
from motifgraph._runtime.text import load_json, split_lines
from motifgraph.errors import InputError
from motifgraph.graph.units import UnitId

_HEADER = r'^.*?(?:([\t;,])[ "]*{0}[ "]*(?:[\t;,]|$)|(?<![^\n])[ "]*{0}[ "]*([\t;,]|$))'
_NAME_COLUMNS = ("loop_id", "rin_id", "query")


def read_unit_sets(path: PathLike, only: str | None = None) -> dict[str, list[UnitId]]:
    """Read the `units` of each row of a table, as from `search`, `rins` or `classify`, for `write_script`.

    Parameters
    ----------
    path
        A TSV, CSV or JSON table.
    only
        Take only the rows that have a cell with this value, such as a RIN's id.

    Returns
    -------
    dict
        Each row's unit ids, named by its loop, RIN or query and a serial number.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("hits.tsv").write_text(str(mg.search_pattern("structures/1q9a.cif.gz", "1 cSH 2").table()))
    >>> {name: [unit.number for unit in units] for name, units in mg.read_unit_sets("hits.tsv").items()}
    {'1 cSH 2_1': [2655, 2656]}
    """
    found, serials = {}, Counter[str]()
    with naming(path):
        for place, row in parse_rows(read_text(path), "units"):
            if only is None or only in row.values():
                name = next(filter(None, map(row.get, _NAME_COLUMNS)), "hit")
                serials[name] += 1
                with naming(place):
                    found[f"{name}_{serials[name]}"] = list(
                        map(UnitId.parse, row.get("units", "").split(","))
                    )
        if not found:
            raise InputError(f"no row holds {only}" if only else "has no rows")
    return found


def parse_rows(text: str, column: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The place and cells of each row, in a table that has this column, however a spreadsheet saved it."""
    text = "\n".join(split_lines(text))
    try:
        if text.lstrip().startswith("["):
            records: Any = load_json(text)
            for number, record in enumerate(records, 1):
                if not isinstance(record, dict):
                    raise InputError(f"item {number} is not a row with named columns")
                named = {key: "" if value is None else str(value) for key, value in record.items()}
                yield f"item {number}", named
            return
        if not (header := re.search(_HEADER.format(column), text, re.IGNORECASE | re.MULTILINE)):
            raise InputError(f"has no column named {column}")
        reader = csv.reader(
            (f"{line}\n" for line in text[header.start() :].split("\n")),
            delimiter=header[1] or header[2] or "\t",
            skipinitialspace=True,
        )
        names, above = [name.strip().lower() for name in next(reader)], text.count("\n", 0, header.start())
        for cells in ([cell.strip() for cell in row] for row in reader):
            if any(cells[len(names) :]):
                raise InputError(f"line {above + reader.line_num} has more cells than the header")
            if any(cells) and not cells[0].startswith("#") and [cell.lower() for cell in cells] != names:
                yield f"line {above + reader.line_num}", dict(zip(names, cells))
    except csv.Error as error:
        raise InputError(f"not a table: {error}") from None

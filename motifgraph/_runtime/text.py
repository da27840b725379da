"""What the parsers of text share: lines, cells, and errors that point at a place."""

import json
import re
from collections.abc import Iterator

from motifgraph.errors import InputError

#: What spreadsheets put around and between cells.
PADDING = ' \t\xa0\ufeff,;"'
_SHOWN = 70
_CELL = re.compile(r'[^\s,;"]+')


def split_lines(text: str) -> list[str]:
    """At the line ends of any system, and unlike `str.splitlines` nowhere else."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that hold anything, as they are, with their numbers."""
    for number, line in enumerate(split_lines(text), 1):
        if line.strip().strip(PADDING):
            yield number, line


def split_cells(line: str) -> list[str]:
    return _CELL.findall(line)


def quoted(value: object) -> str:
    """Users' text, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def line_error(number: int, cause: object) -> InputError:
    return InputError(f"line {number}: {cause}")


def error_at(subject: str, text: str, start: int, stop: int, cause: str) -> InputError:
    """An error that quotes typed text and underlines the place."""
    left = max(0, start - _SHOWN)
    shown = re.sub(r"\s", " ", text[left : start + _SHOWN])
    mark = " " * (start - left) + "^" * min(max(stop - start, 1), _SHOWN)
    return InputError(f"{subject}, column {start + 1}: {cause}\n    {shown}\n    {mark}")


def load_json(text: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise line_error(error.lineno, f"not valid JSON at column {error.colno}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError("not valid JSON: nested too deeply, or a number is too long") from None

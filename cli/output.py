"""Where results go, and the exit status."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence, Sized
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import typer

from motifgraph._runtime.outputs import is_stream, protect_structure, replacing
from motifgraph.errors import OutputError
from motifgraph.tables import Table, TableFormat, format_table, stream_rows

if TYPE_CHECKING:
    from motifgraph.inputs.structures import Structures

Input: TypeAlias = "Structures | str | Path | None"
#: For summaries and notes, which go to standard error.
log = logging.getLogger(__name__)
SOME_INPUTS_FAILED = 3
#: The data block of a file of superposed hits.
HITS_BLOCK = "hits"
#: These may lead to a file that the shell appends to, which must not be replaced.
_STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1")


def emit(pieces: Iterable[str], output: Path | None) -> None:
    """Write text as it arrives. A file appears only once it is whole."""
    if output and str(output) not in _STANDARD_OUTPUT:
        with replacing(output) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
            stream.writelines(pieces)
        return
    for piece in pieces:
        try:
            sys.stdout.buffer.write(piece.encode())
            sys.stdout.buffer.flush()
        except OSError as error:
            # Otherwise the interpreter tries the same bytes again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                raise typer.Exit from None
            raise OutputError(f"standard output: cannot write: {error.strerror}") from None


def emit_rows(
    header: Sequence[str], rows: Iterable[Sequence[Any]], format: TableFormat, output: Path | None
) -> None:
    emit(stream_rows(header, rows, format), output)


def emit_table(table: Table, format: TableFormat, output: Path | None) -> None:
    emit([format_table(table, format)], output)


def protect_inputs(
    inputs: "Structures | Iterable[Input]", *outputs: Path | None, coordinates: Path | None = None
) -> None:
    """Refuse an output that would replace an input, a file of an input folder, another output or a structure.

    `coordinates` is the output that is a structure itself, and may replace earlier hits. Text that
    names no file, such as a literal sequence, is passed over.
    """
    files = [each for each in outputs if each and str(each) not in _STANDARD_OUTPUT and not is_stream(each)]
    places = [Path(os.path.realpath(output)) for output in files]
    for index, (output, place) in enumerate(zip(files, places)):
        if place in places[:index]:
            raise OutputError(f"{output}: would replace another output")
        # Unlike the methods of Path, these accept text that is too long for a file name.
        for path in filter(os.path.exists, _paths([inputs]) if os.path.exists(place) else ()):  # noqa: PTH110
            source = Path(path).resolve()
            if source.is_relative_to(place) or (place.is_file() and place.is_relative_to(source)):
                raise OutputError(f"{output}: would replace the input {path}")
        if output != coordinates or not _holds_hits(place):
            protect_structure(output)


def _holds_hits(path: Path) -> bool:
    from motifgraph.structure.writing.mmcif import was_written_as

    return was_written_as(path, HITS_BLOCK)


def _paths(inputs: Iterable[Any]) -> Iterator[str | Path]:
    for each in filter(None, inputs):
        if isinstance(each, str | Path):
            yield each
        else:
            yield from each.paths if hasattr(each, "paths") else _paths(each)


def finish(failures: Sized) -> None:
    if len(failures):
        log.info("finished, but %d of the inputs failed", len(failures))
        raise typer.Exit(SOME_INPUTS_FAILED)

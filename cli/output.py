"""Where results go, and the exit status."""

import os
import sys
from collections.abc import Iterable, Sequence, Sized
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from motifgraph.errors import OutputError

if TYPE_CHECKING:
    from motifgraph.structure.inputs import Structures
    from motifgraph.tables import TableFormat

SOME_INPUTS_FAILED = 3


def emit(pieces: Iterable[str], output: Path | None) -> None:
    """Write text as it arrives. A file appears only once it is whole."""
    from motifgraph.files import replacing

    if output and str(output) != "-":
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
    header: Sequence[str], rows: Iterable[Sequence[Any]], format: "TableFormat", output: Path | None
) -> None:
    from motifgraph.tables import stream_rows

    emit(stream_rows(header, rows, format), output)


def protect_inputs(structures: "Structures", *outputs: Path | None) -> None:
    """Refuse an output that would replace an input, or another output."""
    named = [output for output in outputs if output]
    if len({output.resolve() for output in named}) < len(named):
        raise OutputError(f"{named[-1]}: is named for two outputs")
    for output in filter(Path.exists, named):
        for source in structures.sources:
            path = getattr(source.content, "index_path", source.content)
            if isinstance(path, Path) and path.resolve().is_relative_to(output.resolve()):
                raise OutputError(f"{output}: would replace the input {path}")


def refuse_overwriting(output: Path | None, *inputs: str | Path) -> None:
    # Unlike Path.exists, this accepts a sequence that is too long for a file name.
    for path in filter(os.path.exists, inputs):
        if output and output.is_file() and output.resolve().is_relative_to(Path(path).resolve()):
            raise OutputError(f"{output}: would replace the input {path}")


def finish(failures: Sized) -> None:
    if len(failures):
        print(f"finished, but {len(failures)} of the inputs failed", file=sys.stderr)
        raise typer.Exit(SOME_INPUTS_FAILED)

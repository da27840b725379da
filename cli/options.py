"""Arguments and options that mean the same in every command."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from motifgraph.errors import OutputError

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="PDB or mmCIF files, folders or archives of them, indexes, or PDB ids.",
        show_default=False,
    ),
]
Sequences = Annotated[
    str,
    typer.Argument(
        metavar="SEQUENCES",
        help="A FASTA, FASTQ or GenBank file, a table, - for standard input, or one sequence.",
    ),
]
Select = Annotated[
    str | None,
    typer.Option(metavar="TEXT", help="Nucleotides of the structure, such as A:10-14,A:22, or unit ids."),
]


def _check_output_file(path: Path | None) -> Path | None:
    """A slip in the name should not show only when the work is done."""
    if path and os.path.isdir(path):  # noqa: PTH112 - never raises
        raise OutputError(f"{path}: cannot write: it is a folder")
    if path and not os.path.isdir(path.parent):  # noqa: PTH112
        raise OutputError(f"{path}: cannot write: there is no folder {path.parent}")
    return path


OutputFile = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        callback=_check_output_file,
        help="Write here instead of standard output.",
    ),
]
OutputFolder = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder, or an earlier result to replace.")
]
TableFormat = Annotated[Literal["tsv", "json"], typer.Option(help="The table's format.")]
Models = Annotated[Literal["first", "all"], typer.Option(help="Which models of a file to use.")]
Annotations = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="PATH", help="FR3D annotations to use in place of ours: a table, or a folder of them."
    ),
]
Near = Annotated[bool, typer.Option("--near", help="Add near interactions, such as ncWW.")]
NoReport = Annotated[bool, typer.Option("--no-report", help="Leave out index.html and its pages.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a report, as one page.")]


def _use_scheduler(context: typer.Context, address: str | None) -> None:
    if address:
        from motifgraph._runtime.parallel import use_scheduler

        context.with_resource(use_scheduler(address))


Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", callback=_use_scheduler, help="Run on the workers of this Dask scheduler."
    ),
]
Threads = Annotated[int | None, typer.Option(min=1, metavar="N", help="Cores to use.  [default: all]")]
Seed = Annotated[
    int, typer.Option(min=0, metavar="N", help="Seed for random choices, where a command makes any.")
]
Rules = Annotated[
    Literal["current", "2013"], typer.Option(help="Which release of the Atlas's rules to follow.")
]
Library = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A folder that `cluster` wrote.  [default: the bundled library]"),
]

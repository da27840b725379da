"""Arguments and options that mean the same in every command."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from motifgraph.errors import OutputError

if TYPE_CHECKING:
    from motifgraph.inputs.structures import Structures


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help)


def option(metavar: str, help: str, *names: str, **settings: Any) -> Any:
    """An option that takes a value."""
    return typer.Option(*names, metavar=metavar, help=help, **settings)


def count(help: str) -> Any:
    return option("N", help, min=1)


Inputs = Annotated[
    list[str], argument("INPUT...", "PDB or mmCIF files, folders or archives of them, indexes, or PDB ids.")
]
Sequences = Annotated[
    str,
    argument("SEQUENCES", "A FASTA, FASTQ or GenBank file, a table, - for standard input, or one sequence."),
]
Select = Annotated[
    str | None, option("TEXT", "Nucleotides of the structure, such as A:10-14,A:22, or unit ids.")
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
    option("FILE", "Write here instead of standard output.", "--output", "-o", callback=_check_output_file),
]
OutputFolder = Annotated[
    Path, option("DIR", "A new folder, or an earlier result to replace.", "--output", "-o")
]
TableFormat = Annotated[Literal["tsv", "json"], "The table's format."]
Models = Annotated[Literal["first", "all"], "Which models of a file to use."]
Annotations = Annotated[
    list[Path] | None,
    option("PATH", "FR3D annotations to use in place of ours: a table, or a folder of them."),
]
Near = Annotated[bool, "Add near interactions, such as ncWW."]
NoReport = Annotated[bool, "Leave out index.html and its pages."]
Report = Annotated[Path | None, option("FILE.html", "Also write a report, as one page.")]


def _use_scheduler(context: typer.Context, address: str | None) -> None:
    if address:
        from motifgraph._runtime.parallel import use_scheduler

        context.with_resource(use_scheduler(address))


Scheduler = Annotated[
    str | None, option("ADDRESS", "Run on the workers of this Dask scheduler.", callback=_use_scheduler)
]
Threads = Annotated[int | None, count("Cores to use.  [default: all]")]
Seed = Annotated[int, option("N", "Seed for random choices, where a command makes any.", min=0)]
Rules = Annotated[Literal["current", "2013"], "Which release of the Atlas's rules to follow."]
Library = Annotated[
    Path | None, option("DIR", "A folder that `cluster` wrote.  [default: the bundled library]")
]


@dataclass(frozen=True)
class Reading:
    """The structures of a command that works on their interactions, and how they are read."""

    inputs: Inputs
    models: Models = "first"
    annotations: Annotations = None
    threads: Threads = None
    scheduler: Scheduler = None

    def open(self, near: bool = False) -> "Structures":
        from motifgraph.inputs.structures import Structures

        return Structures(
            self.inputs, models=self.models, near=near, annotations=self.annotations, threads=self.threads
        )

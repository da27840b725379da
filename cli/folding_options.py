"""What `fold`, `ensemble` and `interact` share: their options, and the writing of a batch."""

import contextlib
import functools
import inspect
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from motifgraph import folding
from motifgraph.cli import options
from motifgraph.cli.output import emit, finish, protect_inputs
from motifgraph.errors import InputError
from motifgraph.folding import columns
from motifgraph.tables import Table, TableFormat, format_rows, join_parts

if TYPE_CHECKING:
    from motifgraph.folding.conditions import Conditions
    from motifgraph.sequences import Record, Sequences

Format = Literal["dbn", "tsv", "json", "bpseq", "ct", "graphml", "node-link"]


def _check_precision(precision: float) -> float:
    if not precision > 0:
        raise typer.BadParameter("must be positive")
    return precision


Temperature = Annotated[
    float, typer.Option("--temperature", "-T", min=-50, max=150, metavar="C", help="In degrees Celsius.")
]
Dangles = Annotated[
    Literal["0", "2"], typer.Option("--dangles", "-d", help="2 counts the neighbours of a helix; 0 does not.")
]
NoLonelyPairs = Annotated[bool, typer.Option("--no-lonely-pairs", "--noLP", help="No helices of one pair.")]
MaxSpan = Annotated[int | None, typer.Option(min=1, metavar="N", help="The most bases a pair may span.")]
Parameters = Annotated[
    str, typer.Option("--parameters", "-P", metavar="SET", help="turner2004, dna, or a ViennaRNA .par file.")
]
Constraint = Annotated[
    str | None,
    typer.Option(metavar="TEXT", help="Per base: . free, x unpaired, | < > paired, ( ) this pair."),
]
Constrained = Annotated[
    bool, typer.Option("--constrained", "-C", help="Each record has its constraint below its sequence.")
]
BonusFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Lines of two positions and kcal/mol to add to that pair.")
]
ShapeFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Lines of a position and its reactivity.")
]
ShapeSlope = Annotated[float, typer.Option(metavar="M", help="In kcal/mol, for Deigan's SHAPE term.")]
ShapeIntercept = Annotated[float, typer.Option(metavar="B", help="In kcal/mol, for Deigan's SHAPE term.")]
Bound = Annotated[bool, typer.Option("--bound", help="Bound log Q by perturbed folds.")]
Precision = Annotated[
    float,
    typer.Option(
        metavar="NATS", callback=_check_precision, help="How near the estimate the upper bound must come."
    ),
]
MaxSamples = Annotated[int, typer.Option(min=2, metavar="N", help="The sample budget of --bound.")]
MinProbability = Annotated[
    float, typer.Option(min=0, max=1, metavar="P", help="The least probable pair to list or draw.")
]
at_most_one = functools.partial(columns.at_most_one, error=typer.BadParameter)


@dataclass(frozen=True)
class Common:
    """The options that `with_common` gives a command."""

    temperature: Temperature = 37.0
    dangles: Dangles = "2"
    no_lonely_pairs: NoLonelyPairs = False
    max_span: MaxSpan = None
    parameters: Parameters = "turner2004"
    constraint: Constraint = None
    constrained: Constrained = False
    bonuses: BonusFile = None
    shape: ShapeFile = None
    shape_slope: ShapeSlope = 1.8
    shape_intercept: ShapeIntercept = -0.6
    threads: options.Threads = None
    scheduler: options.Scheduler = None
    seed: options.Seed = 0

    def read(
        self, source: str, outputs: Sequence[Path | None], has_structure: bool
    ) -> "tuple[Sequences, Conditions]":
        from motifgraph.sequences import Sequences

        at_most_one({"--constraint": self.constraint, "--constrained": self.constrained})
        bonuses, shape = self.bonuses, self.shape
        # What is given by position cannot be shared among strands, so these stay joined and are refused.
        sequences = Sequences(
            source, joined=any((has_structure, self.constraint, self.constrained, bonuses, shape))
        )
        protect_inputs([sequences.path, bonuses, shape, self.parameters], *outputs)
        fields = self.temperature, int(self.dangles), not self.no_lonely_pairs, self.max_span, self.parameters
        conditions: Conditions = {
            "model": folding.Model(*fields),
            "constraint": self.constraint,
            "constrained": self.constrained,
            "bonuses": folding.read_bonuses(bonuses) if bonuses else None,
            "shape": folding.read_shape(shape, self.shape_slope, self.shape_intercept) if shape else None,
        }
        if bonuses or shape:
            expect_one(sequences, "--bonuses" if bonuses else "--shape")
        return sequences, conditions


def expect_one(sequences: "Sequences", option: str) -> None:
    if len(sequences.peek(2)) > 1:
        raise InputError(f"{sequences.name or 'input'}: has several records, but {option} is for one")


def with_common(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `Common` in place of the command's parameter `common`."""
    own, shared = dict(inspect.signature(command).parameters), inspect.signature(Common).parameters
    del own["common"]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        command(common=Common(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = inspect.Signature([*own.values(), *shared.values()])  # type: ignore[attr-defined]
    return run


def write(batch: "folding.Batch[Any]", format: Format, output: Path | None, **which: object) -> None:
    """`which` are the options of the results' `table`, or for a graph format those of `to_graph`."""
    # Closing stops the workers at once, also on Ctrl-C.
    with contextlib.closing(batch):
        emit(_text(batch, format, which), output)
    finish(batch.failures)


def _text(batch: "folding.Batch[Any]", format: Format, which: dict[str, object]) -> Iterator[str]:
    if format == "dbn":
        yield from batch.through(_as_rnafold)
    elif format == "tsv" or format == "json":
        parts = batch.tables(**which).through(functools.partial(_as_rows, format))
        header, first = next(parts)
        yield from join_parts(header, itertools.chain([first], (rows for _, rows in parts)), format)
    else:
        from motifgraph.graph.formats import format_graphs

        yield format_graphs(
            batch.through(functools.partial(_as_graph, which)), format.replace("node-link", "json")
        )


def _as_rnafold(function: "Callable[[Record], folding.Fold]", record: "Record") -> str:
    found = function(record)
    header = f">{record.id} {record.description}".rstrip() + "\n" if record.has_header else ""
    return f"{header}{found.sequence}\n{found.structure} ({found.energy:6.2f})\n"


def _as_rows(
    format: TableFormat, tabulate: Callable[..., Table], *records: "Record"
) -> tuple[list[str], str]:
    table = tabulate(*records)
    return list(table), format_rows(table, format)


def _as_graph(which: dict[str, object], function: Callable[..., Any], *records: "Record") -> Any:
    return function(*records).to_graph(**which)

"""What `fold`, `ensemble` and `interact` share: their options, and the writing of a batch."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from motifgraph import folding
from motifgraph.cli import options
from motifgraph.cli.options import count, option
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


Temperature = Annotated[float, option("C", "In degrees Celsius.", "--temperature", "-T", min=-50, max=150)]
Dangles = Annotated[
    Literal["0", "2"], typer.Option("--dangles", "-d", help="2 counts the neighbours of a helix; 0 does not.")
]
MaxSpan = Annotated[int | None, count("The most bases a pair may span.")]
Parameters = Annotated[str, option("SET", "turner2004, dna, or a ViennaRNA .par file.", "--parameters", "-P")]
Bound = Annotated[bool, "Bound log Q by perturbed folds."]
Precision = Annotated[
    float, option("NATS", "How near the estimate the upper bound must come.", callback=_check_precision)
]
MaxSamples = Annotated[int, option("N", "The sample budget of --bound.", min=2)]
MinProbability = Annotated[float, option("P", "The least probable pair to list or draw.", min=0, max=1)]
at_most_one = functools.partial(columns.at_most_one, error=typer.BadParameter)


@dataclass(frozen=True)
class Common:
    """The options of `fold` and `ensemble`."""

    temperature: Temperature = 37.0
    dangles: Dangles = "2"
    no_lonely_pairs: Annotated[
        bool, typer.Option("--no-lonely-pairs", "--noLP", help="No helices of one pair.")
    ] = False
    max_span: MaxSpan = None
    parameters: Parameters = "turner2004"
    constraint: Annotated[
        str | None, option("TEXT", "Per base: . free, x unpaired, | < > paired, ( ) this pair.")
    ] = None
    constrained: Annotated[
        bool, typer.Option("--constrained", "-C", help="Each record has its constraint below its sequence.")
    ] = False
    bonuses: Annotated[
        Path | None, option("FILE", "Lines of two positions and kcal/mol to add to that pair.")
    ] = None
    shape: Annotated[Path | None, option("FILE", "Lines of a position and its reactivity.")] = None
    shape_slope: Annotated[float, option("M", "In kcal/mol, for Deigan's SHAPE term.")] = 1.8
    shape_intercept: Annotated[float, option("B", "In kcal/mol, for Deigan's SHAPE term.")] = -0.6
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

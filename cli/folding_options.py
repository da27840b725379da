"""What `fold` and `ensemble` share: the model, the restraints, and running over SEQUENCES."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from motifgraph.cli import options
from motifgraph.cli.output import emit, finish, protect_inputs
from motifgraph.errors import InputError

if TYPE_CHECKING:
    from motifgraph.folding.problem import Conditions
    from motifgraph.graph.interaction_graph import InteractionGraph
    from motifgraph.sequences import Record
    from motifgraph.tables import TableFormat

Result = TypeVar("Result")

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


def at_most_one(given: dict[str, Any]) -> None:
    chosen = [name for name, value in given.items() if value is not None and value is not False]
    if len(chosen) > 1:
        raise typer.BadParameter(f"{chosen[0]} and {chosen[1]} cannot be combined")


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


def with_common(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `Common` in place of the command's parameter `common`."""
    own, shared = dict(inspect.signature(command).parameters), inspect.signature(Common).parameters
    del own["common"]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        command(common=Common(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = inspect.Signature([*own.values(), *shared.values()])  # type: ignore[attr-defined]
    return run


class Batch:
    """A command's sequences and conditions."""

    def __init__(
        self, sequences: str, common: Common, outputs: Sequence[Path | None], has_structure: bool = False
    ) -> None:
        from motifgraph.folding.model import Model
        from motifgraph.folding.restraints import read_bonuses, read_shape
        from motifgraph.sequences import Sequences

        at_most_one({"--constraint": common.constraint, "--constrained": common.constrained})
        self._threads, self._constrained = common.threads, common.constrained
        bonuses, shape = common.bonuses, common.shape
        # What is given by position cannot be shared among strands, so these stay joined and are refused.
        by_position = has_structure or any((common.constraint, common.constrained, bonuses, shape))
        self.sequences = Sequences(sequences, joined=by_position)
        protect_inputs([self.sequences.path, bonuses, shape, common.parameters], *outputs)
        self._conditions: Conditions = {
            "model": Model(
                common.temperature,
                int(common.dangles),
                not common.no_lonely_pairs,
                common.max_span,
                common.parameters,
            ),
            "constraint": common.constraint,
            "bonuses": read_bonuses(bonuses) if bonuses else None,
            "shape": read_shape(shape, common.shape_slope, common.shape_intercept) if shape else None,
        }
        if bonuses or shape:
            self.expect_one("--bonuses" if bonuses else "--shape")

    def expect_one(self, option: str) -> None:
        if len(self.sequences.peek(2)) > 1:
            raise InputError(
                f"{self.sequences.name or 'input'}: has several records, but {option} is for one"
            )

    def conditions_of(self, record: "Record") -> "Conditions":
        if not self._constrained:
            return self._conditions
        if not record.structure:
            raise InputError("has no constraint below its sequence")
        return {**self._conditions, "constraint": record.structure}

    def write(
        self,
        job: "Callable[[Record, Conditions], Result]",
        join: Callable[[Iterator[Result]], Iterable[str]],
        output: Path | None,
    ) -> None:
        """Run the job on every record, and write the text that `join` makes of the results."""
        from motifgraph.folding.batches import map_sequences

        results = map_sequences(
            lambda record: job(record, self.conditions_of(record)), self.sequences, self._threads
        )
        # Closing stops the workers at once, also on Ctrl-C.
        with contextlib.closing(results):
            emit(join(results), output)
        finish(self.sequences.failures)

    def write_rows(
        self,
        job: "Callable[[Record, Conditions], Iterable[Sequence[Any]]]",
        header: str,
        format: "TableFormat",
        output: Path | None,
    ) -> None:
        """The job gives a record's rows, but for their first column, which is its id."""
        from motifgraph.tables import Table, format_rows, join_parts

        columns = ["id", *header.split()]

        def text(record: "Record", conditions: "Conditions") -> str:
            rows = ((record.id, *row) for row in job(record, conditions))
            return format_rows(Table.from_rows(columns, rows), format)

        self.write(text, lambda parts: join_parts(columns, parts, format), output)

    def write_graphs(
        self, job: "Callable[[Record, Conditions], InteractionGraph]", format: str, output: Path | None
    ) -> None:
        from motifgraph.graph.formats import format_graphs

        self.write(job, lambda graphs: [format_graphs(graphs, format.replace("node-link", "json"))], output)

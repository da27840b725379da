"""`motifgraph fold`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from motifgraph import folding
from motifgraph.cli import folding_options as shared
from motifgraph.cli import options
from motifgraph.errors import InputError

if TYPE_CHECKING:
    from motifgraph.folding.minimum import Fold
    from motifgraph.folding.problem import Conditions
    from motifgraph.sequences import Record

Format = Literal["dbn", "tsv", "json", "bpseq", "ct", "graphml", "node-link"]


@shared.with_common
def fold(
    sequences: options.Sequences,
    output: options.OutputFile = None,
    format: Annotated[
        Format, typer.Option(help="RNAfold's layout (dbn), a table (tsv, json), or a graph format.")
    ] = "dbn",
    structure: Annotated[
        str | None, typer.Option(metavar="DOTBRACKET", help="Give the energy of this structure instead.")
    ] = None,
    evaluate: Annotated[
        bool, typer.Option("--evaluate", help="Give the energy of the structure below each sequence.")
    ] = False,
    loops: Annotated[bool, typer.Option("--loops", help="A table of each loop's energy.")] = False,
    *,
    common: shared.Common,
) -> None:
    """Find the secondary structure of minimum free energy, or the energy of a given one."""
    shared.at_most_one({"--structure": structure, "--evaluate": evaluate})
    if loops and format not in ("dbn", "tsv", "json"):
        raise typer.BadParameter("--loops gives a table; use --format tsv or json")
    batch = shared.Batch(sequences, common, [output], evaluate or structure is not None)

    def result(record: "Record", conditions: "Conditions") -> "Fold":
        if evaluate and not record.structure:
            raise InputError("has no structure below its sequence")
        if evaluate or structure is not None:
            return folding.evaluate(
                record, record.structure if structure is None else structure, **conditions
            )
        return folding.fold(record, **conditions)

    def text(record: "Record", conditions: "Conditions") -> str:
        found = result(record, conditions)
        header = f">{record.id} {record.description}".rstrip() + "\n" if record.has_header else ""
        return f"{header}{found.sequence}\n{found.structure} ({found.energy:6.2f})\n"

    def row(record: "Record", conditions: "Conditions") -> Iterator[tuple[Any, ...]]:
        found = result(record, conditions)
        yield found.sequence, found.structure, found.energy

    def loop_rows(record: "Record", conditions: "Conditions") -> Iterator[tuple[Any, ...]]:
        for loop in folding.evaluate(record, result(record, conditions).structure, **conditions).loops:
            yield loop.kind, loop.start + 1, loop.end + 1, loop.energy

    if loops:
        batch.write_rows(loop_rows, "loop start end energy", "json" if format == "json" else "tsv", output)
    elif format == "dbn":
        batch.write(text, iter, output)
    elif format == "tsv" or format == "json":
        batch.write_rows(row, "sequence structure energy", format, output)
    else:
        batch.write_graphs(lambda record, conditions: result(record, conditions).to_graph(), format, output)

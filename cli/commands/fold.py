"""`motifgraph fold`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from motifgraph import folding
from motifgraph.cli import folding_options as shared
from motifgraph.cli import options

if TYPE_CHECKING:
    from motifgraph.folding.minimum import Fold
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
    given = evaluate or structure is not None
    records, conditions = common.read(sequences, [output], given)
    batch = (
        folding.evaluate_all(records, structure, common.threads, **conditions)
        if given
        else folding.fold_all(records, common.threads, **conditions)
    )
    if loops or format in ("tsv", "json"):
        shared.write_table(batch, "json" if format == "json" else "tsv", output, loops=loops)
    elif format == "dbn":
        texts = batch.through(_as_rnafold)
        shared.write(texts, texts, output)
    else:
        shared.write_graphs(batch, format, output)


def _as_rnafold(function: "Callable[[Record], Fold]", record: "Record") -> str:
    found = function(record)
    header = f">{record.id} {record.description}".rstrip() + "\n" if record.has_header else ""
    return f"{header}{found.sequence}\n{found.structure} ({found.energy:6.2f})\n"

"""`motifgraph fold`."""

from functools import partial
from typing import Annotated, Any

import typer

from motifgraph import folding
from motifgraph.cli import folding_options as shared
from motifgraph.cli import options
from motifgraph.cli.options import option


def fold(
    sequences: options.Sequences,
    common: shared.Common,
    output: options.OutputFile = None,
    format: Annotated[
        shared.Format, "RNAfold's layout (dbn), a table (tsv, json), or a graph format."
    ] = "dbn",
    structure: Annotated[
        str | None, option("DOTBRACKET", "Give the energy of this structure instead.")
    ] = None,
    evaluate: Annotated[bool, "Give the energy of the structure below each sequence."] = False,
    loops: Annotated[bool, "A table of each loop's energy."] = False,
) -> None:
    """Find the secondary structure of minimum free energy, or the energy of a given one."""
    shared.at_most_one({"--structure": structure, "--evaluate": evaluate})
    if loops and format not in ("dbn", "tsv", "json"):
        raise typer.BadParameter("--loops gives a table; use --format tsv or json")
    given = evaluate or structure is not None
    records, conditions = common.read(sequences, [output], given)
    batch: folding.Batch[Any]
    if given:
        scored = partial(folding.evaluate, structure=structure, **conditions)
        batch = folding.map_sequences(scored, records, common.threads)
    else:
        batch = folding.fold_all(records, common.threads, **conditions)
    if loops:
        shared.write(batch, "json" if format == "json" else "tsv", output, loops=True)
    else:
        shared.write(batch, format, output)

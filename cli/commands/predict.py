"""`motifgraph predict`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from motifgraph.cli import options
from motifgraph.cli.options import argument, option
from motifgraph.cli.output import emit_rows, finish, log, protect_inputs

_MOST_NAMED = 10


def predict(
    inputs: Annotated[
        list[str],
        argument(
            "LOOP...", "Loops such as 'CUCAGUAU*AGAACCG', sequences, files of either, alignments, or -."
        ),
    ],
    library: Annotated[
        list[Path] | None,
        option(
            "DIR|ZIP", "A folder that `cluster` wrote, or JAR3D's models; repeatable.  [default: bundled]"
        ),
    ] = None,
    structure: Annotated[
        str | None, option("DOTBRACKET", "The structure of the one sequence or alignment.")
    ] = None,
    top: Annotated[int, option("N", "Motifs per loop; 0 gives all.", min=0)] = 5,
    read_as: Annotated[
        Literal["auto", "loop", "sequence"],
        typer.Option("--as", help="What text without * is. By default, up to 30 bases are a hairpin loop."),
    ] = "auto",
    min_weight: Annotated[float, option("P", "The least probability of a folded loop.", min=0, max=1)] = 0.1,
    output: options.OutputFile = None,
    format: options.TableFormat = "tsv",
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Predict the 3D motifs of loops from their sequences."""
    from motifgraph import modules
    from motifgraph.modules.jar3d.candidate_motifs import COLUMNS, prediction_rows

    protect_inputs([*inputs, *(library or ())], output)
    found = modules.predict(
        inputs,
        library or None,
        structure=structure,
        top=top or None,
        read_as=read_as,
        min_weight=min_weight,
        seed=seed,
        threads=threads,
    )
    emit_rows(COLUMNS, prediction_rows(found), format, output)
    if unfitted := [each.query.id for each in found if not each.best]:
        more = f" and {len(unfitted) - _MOST_NAMED} more" if len(unfitted) > _MOST_NAMED else ""
        log.warning("no motif fits %s%s", "; ".join(unfitted[:_MOST_NAMED]), more)
    finish(found.failures)

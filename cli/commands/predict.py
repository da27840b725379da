"""`motifgraph predict`."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from motifgraph.cli import options
from motifgraph.cli.output import emit_rows, finish, protect_inputs

if TYPE_CHECKING:
    from motifgraph.modules import Prediction

COLUMNS = ("query", "rank", "motif_id", "name", "score", "accepted", "probability", "cutoff_score")
EXTRA = ("edit_distance", "sequence", "weight", "alignment", "none_probability")
_MOST_NAMED = 10


def predict(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="LOOP...",
            help="Loops such as 'CUCAGUAU*AGAACCG', sequences, files of either, alignments, or -.",
            show_default=False,
        ),
    ],
    library: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR|ZIP",
            help="A folder that `cluster` wrote, or JAR3D's models; repeatable.  [default: bundled]",
        ),
    ] = None,
    structure: Annotated[
        str | None, typer.Option(metavar="DOTBRACKET", help="The structure of the one sequence or alignment.")
    ] = None,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="Motifs per loop; 0 gives all.")] = 5,
    read_as: Annotated[
        Literal["auto", "loop", "sequence"],
        typer.Option("--as", help="What text without * is. By default, up to 30 bases are a hairpin loop."),
    ] = "auto",
    min_weight: Annotated[
        float, typer.Option(min=0, max=1, metavar="P", help="The least probability of a folded loop.")
    ] = 0.1,
    output: options.OutputFile = None,
    format: options.TableFormat = "tsv",
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Predict the 3D motifs of loops from their sequences."""
    from motifgraph import modules

    protect_inputs([*inputs, *(library or ())], output)
    failures: list[str] = []
    found = modules.predict(
        inputs,
        library or None,
        structure=structure,
        top=top or None,
        read_as=read_as,
        min_weight=min_weight,
        seed=seed,
        threads=threads,
        failures=failures,
    )
    emit_rows(COLUMNS + EXTRA, (row for each in found for row in _rows(each)), format, output)
    if unfitted := [each.query.id for each in found if not each.best]:
        more = f" and {len(unfitted) - _MOST_NAMED} more" if len(unfitted) > _MOST_NAMED else ""
        logging.getLogger(__name__).warning("no motif fits %s%s", "; ".join(unfitted[:_MOST_NAMED]), more)
    finish(failures)


def _rows(prediction: "Prediction") -> Iterator[tuple[Any, ...]]:
    query = prediction.query
    about = query.sequences[0], round(query.weight, 3)
    unknown = round(prediction.none_probability, 4)
    if not prediction.candidates:
        yield query.id, None, "", "no motif fits", None, False, None, None, None, *about, "", unknown
    for each in prediction.candidates:
        scores = round(each.probability, 4), round(each.cutoff_score, 1), round(each.edit_distance, 2)
        places = ",".join("." if place is None else str(place + 1) for place in each.alignment)
        fit = round(each.score, 4), each.accepted
        yield query.id, each.rank, each.motif_id, each.name, *fit, *scores, *about, places, unknown

"""`motifgraph scan`."""

import logging
from typing import Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.output import emit, finish, protect_inputs


def scan(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SEQUENCES|ALIGNMENT",
            help="A sequence, a file of sequences, an alignment, or - for standard input.",
            show_default=False,
        ),
    ],
    module: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|PATH",
            help="A bundled module, a file of `train-module` or RMDetect, or a folder of them; repeatable.  "
            "[default: G-bulge, kink-turn, C-loop and tandem-GA]",
        ),
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(metavar="BITS", help="The least score of a hit.  [default: each module's]")
    ] = None,
    min_probability: Annotated[
        float, typer.Option(min=0, max=1, metavar="P", help="The least probability of a hit's pairs.")
    ] = 0.001,
    min_fraction: Annotated[
        float, typer.Option(min=0, max=1, metavar="F", help="The least share of the rows in a cluster.")
    ] = 0.25,
    window: Annotated[int, typer.Option(metavar="N", help="Bases that are folded together.")] = 150,
    both_strands: Annotated[
        bool | None,
        typer.Option(
            "--both-strands/--forward",
            help="Which strands to scan.  [default: both if a sequence has over 30,000 bases]",
            show_default=False,
        ),
    ] = None,
    hits: Annotated[bool, typer.Option("--hits", help="List each cluster's hits in its place.")] = False,
    output: options.OutputFile = None,
    format: options.TableFormat = "tsv",
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Find 3D modules, such as kink-turns, in sequences or an alignment."""
    from motifgraph import modules
    from motifgraph.tables import format_table

    protect_inputs([source, *(module or ())], output)
    found = modules.scan(
        source,
        module or None,
        window=window,
        min_score=min_score,
        min_probability=min_probability,
        min_fraction=min_fraction,
        both_strands=both_strands,
        threads=threads,
    )
    emit([format_table(found.table(hits), format)], output)
    if not found:
        logging.getLogger(__name__).warning("no module was found")
    finish(found.failures)

"""`motifgraph scan`."""

from typing import Annotated

import typer

from motifgraph.cli import options
from motifgraph.cli.options import argument, option
from motifgraph.cli.output import emit_table, finish, log, protect_inputs


def scan(
    source: Annotated[
        str,
        argument(
            "SEQUENCES|ALIGNMENT", "A sequence, a file of sequences, an alignment, or - for standard input."
        ),
    ],
    module: Annotated[
        list[str] | None,
        option(
            "NAME|PATH",
            "A bundled module, a file of `train-module` or RMDetect, or a folder of them; repeatable.  "
            "[default: G-bulge, kink-turn, C-loop and tandem-GA]",
        ),
    ] = None,
    min_score: Annotated[
        float | None, option("BITS", "The least score of a hit.  [default: each module's]")
    ] = None,
    min_probability: Annotated[
        float, option("P", "The least probability of a hit's pairs.", min=0, max=1)
    ] = 0.001,
    min_fraction: Annotated[
        float, option("F", "The least share of the rows in a cluster.", min=0, max=1)
    ] = 0.25,
    window: Annotated[int, option("N", "Bases that are folded together.")] = 150,
    both_strands: Annotated[
        bool | None,
        typer.Option(
            "--both-strands/--forward",
            help="Which strands to scan.  [default: both if a sequence has over 30,000 bases]",
            show_default=False,
        ),
    ] = None,
    hits: Annotated[bool, "List each cluster's hits in its place."] = False,
    output: options.OutputFile = None,
    format: options.TableFormat = "tsv",
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find 3D modules, such as kink-turns, in sequences or an alignment."""
    from motifgraph import modules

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
    emit_table(found.table(hits), format, output)
    if not found:
        log.warning("no module was found")
    finish(found.failures)

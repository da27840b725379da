"""`motifgraph scan`."""

import logging
from typing import Annotated, Any

import typer

from motifgraph.cli import options
from motifgraph.cli.output import emit_rows, finish, protect_inputs

COLUMNS = ("id", "module", "positions", "score", "probability", "evalue", "sequence")
OF_CLUSTERS = ("count", "fraction", "mutual_information")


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
    from motifgraph.modules.sequences_or_alignments import format_strands

    def cells(each: modules.ModuleHit | modules.Cluster) -> tuple[Any, ...]:
        numbers = round(each.score, 2), float(f"{each.probability:.3g}"), float(f"{each.evalue:.3g}")
        strands = sorted(zip(each.strands, each.sequence.split("*")), key=lambda strand: strand[0].start)
        positions, letters = zip(*(strands[::-1] if getattr(each, "strand", "") == "-" else strands))
        return each.id, each.module, format_strands(positions), *numbers, "*".join(letters).replace(".", "")

    protect_inputs([source, *(module or ())], output)
    failures: list[str] = []
    found = modules.scan(
        source,
        module or None,
        window=window,
        min_score=min_score,
        min_probability=min_probability,
        min_fraction=min_fraction,
        both_strands=both_strands,
        threads=threads,
        failures=failures,
    )
    clusters = [each for each in found if isinstance(each, modules.Cluster)]
    header: tuple[str, ...]
    if hits and clusters:
        header = (*COLUMNS, "alignment", "columns")
        rows = [(*cells(hit), each.id, cells(each)[2]) for each in clusters for hit in each.hits]
    elif clusters:
        header = COLUMNS + OF_CLUSTERS
        rows = [
            (*cells(each), len(each.hits), round(each.fraction, 3), round(each.mutual_information, 3))
            for each in clusters
        ]
    else:
        header = (*COLUMNS, "strand")
        rows = [(*cells(each), each.strand) for each in found if isinstance(each, modules.ModuleHit)]
    emit_rows(header, rows, format, output)
    if not found:
        logging.getLogger(__name__).warning("no module was found")
    finish(failures)

"""`motifgraph occupancy`."""

from typing import Annotated

from motifgraph.cli import options
from motifgraph.cli.output import emit_rows, emit_table, finish, protect_inputs


def occupancy(
    inputs: options.Inputs,
    output: options.OutputFile = None,
    format: options.TableFormat = "tsv",
    frames: Annotated[bool, "Give a row per model instead."] = False,
    near: options.Near = False,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Say how often each interaction occurs in NMR models or simulation frames."""
    from motifgraph.comparison import occupancy as ensembles
    from motifgraph.inputs.structures import Structures

    structures = Structures(inputs, models="all", threads=threads)
    protect_inputs(structures, output)
    if frames:
        summaries = ensembles.summarise_frames(structures)
        emit_rows(ensembles.Frame._fields, summaries, format, output)
        finish(summaries.failures)
    else:
        results = ensembles.occupancy(structures, near=near)
        emit_table(results.table(), format, output)
        finish(results.failures)

"""`motifgraph cluster`."""

from pathlib import Path
from typing import Annotated, Literal

from motifgraph.cli import options
from motifgraph.cli.options import option
from motifgraph.cli.output import finish, log, protect_inputs


def cluster(
    reading: options.Reading,
    output: options.OutputFolder,
    method: Annotated[
        Literal["clique", "linkage"], "Repeated maximum clique, or the current Atlas's linkage."
    ] = "clique",
    rules: options.Rules = "current",
    previous: Annotated[Path | None, option("DIR", "Keep the motif ids and names of this library.")] = None,
    no_report: options.NoReport = False,
) -> None:
    """Cluster the loops of structures into a motif library."""
    from motifgraph._runtime.checkpoints import resumable
    from motifgraph._runtime.scratch import clear_abandoned
    from motifgraph.motifs import clustering
    from motifgraph.motifs.library_files import read_library
    from motifgraph.report.atlas import write_library
    from motifgraph.report.library_edits import check_library_replaceable

    # A killed run may have moved away the very folder that --previous names.
    clear_abandoned(output)
    earlier = read_library(previous, matches=True) if previous else None
    check_library_replaceable(output, earlier)
    structures = reading.open()
    protect_inputs(structures, output)
    with resumable():
        library = clustering.cluster(
            structures, method=method, rules=rules, previous=earlier, threads=reading.threads
        )
        write_library(library, output, report=not no_report, threads=reading.threads)
    result = output if no_report else output / "index.html"
    log.info(f"{len(library)} motifs from {sum(map(len, library))} loops: open {result}")
    finish(library.failures)

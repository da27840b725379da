"""`motifgraph demo`."""

import sys
from pathlib import Path

from motifgraph.cli import options


def demo(
    output: options.OutputFolder = Path("motifgraph-demo"),
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Build a motif atlas from the bundled structures, and find their recurrent interaction networks."""
    from motifgraph._runtime.outputs import check_replaceable, replacing_folder
    from motifgraph.data import EXAMPLES
    from motifgraph.inputs.structures import Structures
    from motifgraph.motifs.clustering import cluster
    from motifgraph.networks.discovery import find_rins
    from motifgraph.report.atlas import fill_library_folder
    from motifgraph.report.rin_pages import fill_rins_folder

    check_replaceable(output, "demo")
    graphs = list(Structures(EXAMPLES, threads=threads))
    library, catalogue = cluster(graphs, threads=threads), find_rins(graphs, threads=threads)
    with replacing_folder(output, "demo") as folder:
        fill_library_folder(library, folder, [("Recurrent interaction networks (RINs)", "rins.html")])
        fill_rins_folder(catalogue, folder, "rins.html", [("Motif atlas", "index.html")])
    print(
        f"{len(library)} motifs from {sum(map(len, library))} loops, and {len(catalogue)} RINs: "
        f"open {output / 'index.html'}",
        file=sys.stderr,
    )

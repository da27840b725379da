"""The folder that `demo` writes."""

from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import check_replaceable, replacing_folder
from motifgraph.data import EXAMPLES
from motifgraph.inputs.structures import Structures
from motifgraph.motifs.clustering import cluster
from motifgraph.motifs.library import Library
from motifgraph.networks.catalogue import Catalogue
from motifgraph.networks.discovery import find_rins
from motifgraph.report.atlas import fill_library_folder
from motifgraph.report.rin_pages import fill_rins_folder
from motifgraph.structure.files.paths import Inputs


def demo(
    folder: PathLike, *, inputs: Inputs | None = None, threads: int | None = None
) -> tuple[Library, Catalogue]:
    """Build a motif atlas and find recurrent interaction networks, and write both as one linked report.

    Parameters
    ----------
    folder
        A new folder, or an earlier one of these to replace. Its index.html is the page to open.
    inputs
        Other structures in place of the bundled ones. All are held in memory.
    threads
        How many cores to use; all by default.

    Returns
    -------
    tuple
        The `Library` of motifs, and the `Catalogue` of networks.

    Examples
    --------
    >>> library, catalogue = mg.demo("demo", inputs=["structures/1ehz.cif.gz", "structures/6tna.cif.gz"])
    >>> library
    <Library: 5 motifs from 8 loops>
    """
    check_replaceable(folder, "demo")
    graphs = list(Structures.of(EXAMPLES if inputs is None else inputs, threads).map_inputs(iter))
    library, catalogue = cluster(graphs, threads=threads), find_rins(graphs, threads=threads)
    with replacing_folder(folder, "demo") as scratch:
        fill_library_folder(library, scratch, [("Recurrent interaction networks (RINs)", "rins.html")])
        fill_rins_folder(catalogue, scratch, "rins.html", [("Motif atlas", "index.html")])
    return library, catalogue

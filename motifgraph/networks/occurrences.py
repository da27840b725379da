"""Where RINs occur. The other searches by graph are also offered here, beside this one."""

import os
from collections.abc import Iterable

from motifgraph._runtime.files import PathLike
from motifgraph.matching.vf2 import BUDGET
from motifgraph.networks.catalogue import Rin
from motifgraph.networks.rin_files import read_rins
from motifgraph.search.by_graph import GraphQuery, Occurrence, Occurrences, search_pattern
from motifgraph.search.notation import parse_pattern
from motifgraph.search.patterns import Pattern
from motifgraph.search.selected_pattern import pattern_like
from motifgraph.structure.files.paths import Inputs

__all__ = [
    "GraphQuery",
    "Occurrence",
    "Occurrences",
    "Pattern",
    "parse_pattern",
    "pattern_like",
    "search_pattern",
]


def search_rins(
    inputs: Inputs,
    rins: PathLike | Iterable[Rin],
    *,
    near: bool = False,
    missing: int = 0,
    budget: int = BUDGET,
    threads: int | None = None,
) -> Occurrences:
    """Find every occurrence of known RINs, as `motifgraph search --rins` does.

    RINs of the default scope match only within two secondary structure elements, as they do in `find_rins`.

    Parameters
    ----------
    inputs
        The structures: files, folders, archives, indexes, PDB ids, graphs or `Structures`.
    rins
        A catalogue or some of its RINs, a rins.json, or the folder that holds one.
    near, missing, budget, threads
        As for `search_pattern`.

    Returns
    -------
    Occurrences
        By structure and then by RIN. The `query` of each is the RIN's id.

    Examples
    --------
    >>> files = [f"structures/{name}.cif.gz" for name in ("1y26", "2gdi", "4qk8", "5k7c")]
    >>> stack = mg.find_rins(files)["pseudoknot stack of 2"]
    >>> mg.search_rins("structures/1y26.cif.gz", [stack]).table()["units"]
    ['1Y26|1|X|G|37,1Y26|1|X|G|38,1Y26|1|X|C|60,1Y26|1|X|C|61']
    """
    patterns = [rin.pattern for rin in (read_rins(rins) if isinstance(rins, str | os.PathLike) else rins)]
    return search_pattern(inputs, patterns, near=near, missing=missing, budget=budget, threads=threads)

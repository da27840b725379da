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
    """Every occurrence of these RINs, or of those in a file or a result folder."""
    patterns = [rin.pattern for rin in (read_rins(rins) if isinstance(rins, str | os.PathLike) else rins)]
    return search_pattern(inputs, patterns, near=near, missing=missing, budget=budget, threads=threads)

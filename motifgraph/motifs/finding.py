"""The loops of many structures."""

import functools

from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.loops import Loop, LoopList, compact_loops, extract_loops
from motifgraph.inputs.structures import Structures
from motifgraph.motifs.rules import Rules, get_rules
from motifgraph.structure.files.paths import Inputs


def find_loops(inputs: Inputs, *, rules: Rules | str = "current", threads: int | None = None) -> LoopList:
    """The hairpins, internal loops and junctions of structures, whatever their status."""
    job = functools.partial(_loops_of, get_rules(rules).extended_loops)
    structures = Structures.of(inputs, threads)
    found = [loop for loops in structures.map(job) for loop in loops]
    return LoopList(found, structures.failures)


def _loops_of(extended: bool, graph: InteractionGraph) -> list[Loop]:
    return compact_loops(extract_loops(graph, extended=extended))

"""The loops of many structures."""

import functools

from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.loops import Loop, LoopList, compact_loops, extract_loops
from motifgraph.inputs.structures import Structures
from motifgraph.motifs.rules import Rules, get_rules
from motifgraph.structure.files.paths import Inputs


def find_loops(inputs: Inputs, *, rules: Rules | str = "current", threads: int | None = None) -> LoopList:
    """Cut out the hairpins, internal loops and junctions of structures, whatever their status.

    As in the RNA 3D Motif Atlas (Petrov et al. 2013), loops lie between the nested canonical pairs, and
    pseudoknotted nucleotides count as unpaired. Under the current rules, two loops that interact across a
    lone pair are also given merged, so loops can overlap.

    Parameters
    ----------
    inputs
        Structure files, folders, archives, indexes, PDB ids or objects, or a `Structures`.
    rules
        The release of the Atlas's rules to follow: "current" or "2013".
    threads
        How many cores to use; all by default.

    Returns
    -------
    LoopList
        By input, then from 5' to 3'.

    Raises
    ------
    InputError
        If no input can be read.

    Examples
    --------
    >>> table = mg.find_loops("structures/1ehz.cif.gz").table()
    >>> table["type"]
    ['J4', 'HL', 'HL', 'HL']
    >>> table["sequence"][-1]
    'GUUCGAUCC'
    """
    job = functools.partial(_loops_of, get_rules(rules).extended_loops)
    structures = Structures.of(inputs, threads)
    found = [loop for loops in structures.map(job) for loop in loops]
    return LoopList(found, structures.failures)


def _loops_of(extended: bool, graph: InteractionGraph) -> list[Loop]:
    return compact_loops(extract_loops(graph, extended=extended))

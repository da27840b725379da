"""The ways to say what to build, each turned into a graph."""

import logging
import os

import numpy as np

from motifgraph._runtime.files import PathLike
from motifgraph.alphabet import CAN_PAIR
from motifgraph.assembly.constraints import Constraints
from motifgraph.assembly.target import Target, check_length, make_target
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.nesting import nest_pairs
from motifgraph.inputs.structures import read_graph
from motifgraph.sequences import Sequences, read_sequences

_log = logging.getLogger(__name__)


def read_target(
    target: InteractionGraph | PathLike, structure: str | None, constraints: Constraints
) -> Target:
    """Text is a sequence or a file of one. A `Path` is a file with one graph, or a structure to annotate."""
    if not isinstance(target, str):
        if structure is not None:
            raise InputError("give a graph, or a sequence with a structure, not both")
        return make_target(read_graph(target) if isinstance(target, os.PathLike) else target, constraints)
    record, *others = read_sequences(source := Sequences(target, joined=True))
    if others:
        raise InputError(
            f"{source.name or 'input'}: holds {1 + len(others)} sequences, and one is built at a "
            "time; for several strands give one sequence with & between them"
        )
    sequence = record.sequence
    if structure is None and record.structure:
        structure = record.structure
    if structure is None and "&" in sequence:
        raise InputError("several strands need their structure, with & between them")
    check_length(len(sequence) - sequence.count("&"))
    if structure is None:
        unpaired = InteractionGraph.from_dot_bracket(sequence, "." * len(sequence))
        return _fold(make_target(unpaired, constraints))
    return make_target(InteractionGraph.from_dot_bracket(sequence, "".join(structure.split())), constraints)


def _fold(target: Target) -> Target:
    """With the pairs of least free energy among those that agree with the given pairs and fixed parts."""
    from motifgraph.folding import fold
    from motifgraph.folding.model import MIN_HAIRPIN

    graph, symbols = target.graph, np.full(len(target), ".")
    known = [relation[:2] for relation in target.relations if relation.canonical]
    for relation in target.relations:
        if relation.is_pair:
            edges = labels.NAMES[relation.labels[0]][1:]
            symbols[[index for index, edge in zip(relation[:2], edges) if edge == "W"]] = "x"
    for part in target.fixed_parts:
        symbols[part.members] = "x"
        known += [(part.members[i], part.members[j]) for i, j in enumerate(part.graph.partner) if i < j]
    first, second = np.array(known, int).reshape(-1, 2).T
    possible = CAN_PAIR[graph.bases[first], graph.bases[second]] & (second - first > MIN_HAIRPIN)
    first, second = first[possible], second[possible]
    nested = nest_pairs(first, second, len(graph))
    symbols[first[nested]], symbols[second[nested]] = "(", ")"
    folded = fold(graph.sequence, constraint="".join(symbols))
    _log.info("folded to %s (%.2f kcal/mol)", folded.structure, folded.energy)
    return target.with_pairs([(i, j) for i, j in enumerate(folded.partner.tolist()) if i < j])

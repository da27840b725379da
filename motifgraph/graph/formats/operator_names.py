"""Which of a graph's symmetry copies the operators of an annotation table stand for.

FR3D calls an operator without a name ASM_ and its id, and in some old entries calls every operator P_ and its
id. So the deposited copy may bear a name, and a copy may bear another than ours.
"""

import math
import re
from collections.abc import Sequence

from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId

_NUMBERED = re.compile("(?:ASM|P)_([0-9]+)")
#: Angstroms. The centres of two bases that interact, even through the backbone, are nearer than this.
_REACH = 15.0


def match_operators(graph: InteractionGraph, couples: Sequence[tuple[UnitId, UnitId]]) -> dict[str, str]:
    """The graph's name, empty for the deposited copy, of each operator that the table names otherwise.

    Interactions within a copy are the same in every copy, so only those between copies can tell the copies
    apart. A name is matched only if these then join nucleotides that lie together.
    """
    ours = {unit.symmetry for unit in graph.units}
    theirs = {unit.symmetry for couple in couples for unit in couple}
    numbers = {name: int(match[1]) for name in theirs - ours if (match := _NUMBERED.fullmatch(name))}
    if not numbers:
        return {}
    names = {name: name for name in theirs & ours}
    names |= {name: f"ASM_{number}" for name, number in numbers.items() if f"ASM_{number}" in ours - theirs}
    centres = {}
    if graph.geometry is not None:
        centres = dict(zip((unit.position for unit in graph.units), graph.geometry.centres.tolist()))
    across = [couple for couple in couples if couple[0].symmetry != couple[1].symmetry]

    def distances(name: str, own: str) -> list[float]:
        trial = names | {name: own}
        ends = (
            [centres.get(unit._replace(symmetry=trial.get(unit.symmetry, "?")).position) for unit in couple]
            for couple in across
            if name in (couple[0].symmetry, couple[1].symmetry)
        )
        return [math.dist(first, second) for first, second in ends if first and second]

    for name in sorted(numbers.keys() - names.keys(), key=numbers.__getitem__):
        for own in sorted(ours - set(names.values())):
            found = distances(name, own)
            if max(found) < _REACH if found else (numbers[name], own) == (1, ""):
                names[name] = own
                break
    return {name: own for name, own in names.items() if name != own}

"""From matches to groups in which every two loops match."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from motifgraph.errors import InputError
from motifgraph.matching.cliques import clique_partition
from motifgraph.matching.linkage import Merge, average_linkage
from motifgraph.motifs.aligning.matches import LoopMatches

Method: TypeAlias = Literal["clique", "linkage"]

_FEWEST_MEMBERS, _WIDEST, _NEAREST, _GAP_SPREAD = 3, 0.4, 0.6, 0.2


class Group(NamedTuple):
    members: tuple[int, ...]
    #: False if the clique search hit its budget.
    proven: bool = True


def group_matches(matches: LoopMatches, method: Method = "clique") -> list[Group]:
    """A partition of all the loops, by repeated maximum clique or by average linkage."""
    edges = np.column_stack([matches.first, matches.second])
    if check_method(method) == "clique":
        return [
            Group(found.vertices, found.proven)
            for found in clique_partition(matches.size, edges, matches.discrepancy)
        ]
    groups = {loop: [loop] for loop in range(matches.size)}
    diameters = [0.0] * matches.size
    closed: set[int] = set()
    for merge in average_linkage(matches.size, edges, matches.discrepancy):
        sides = merge.first, merge.second
        tight = all(len(groups[side]) >= _FEWEST_MEMBERS and diameters[side] < _WIDEST for side in sides)
        if not closed.isdisjoint(sides) or (tight and _is_clear_gap(merge)):
            closed.add(merge.first)
        else:
            groups[merge.first] += groups.pop(merge.second)
            diameters[merge.first] = max(merge.farthest, *(diameters[side] for side in sides))
    return [Group(tuple(sorted(members))) for members in groups.values()]


def check_method(method: Method) -> Method:
    if method not in ("clique", "linkage"):
        raise InputError(f"unknown method {method!r}; expected 'clique' or 'linkage'")
    return method


def _is_clear_gap(merge: Merge) -> bool:
    return merge.closest > _NEAREST and merge.height - merge.closest < _GAP_SPREAD

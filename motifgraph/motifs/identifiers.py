"""Motif ids, `<type>_<handle>.<version>`, which stay with a group from one run to the next."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from motifgraph._runtime.grouping import grouped
from motifgraph.graph.coordinates import SLOT
from motifgraph.graph.entry_names import entry_key
from motifgraph.graph.loops import Loop
from motifgraph.motifs.motif import Motif

MOTIF_ID = re.compile(r"(HL|IL|J\d+)_\d+\.\d+")


class _Identity(NamedTuple):
    """Two ways to know a loop again. The first outlasts a renamed file, the second a new refinement."""

    coordinates: Hashable
    units: Hashable


def assign_ids(
    motifs: Sequence[Motif], previous: Sequence[Motif], last_handles: Mapping[str, int]
) -> tuple[list[Motif], dict[str, int]]:
    """The motifs with ids, and the last handle given out per type, so that none is ever used again.

    A group that shares two thirds of its loops with an earlier one keeps its handle and name, and its
    version too if the loops are the same. Loops with the very same coordinates count once in that share.
    """
    now, before = (
        [[_identity(each.loop) for each in motif.instances if previous] for motif in group]
        for group in (motifs, previous)
    )
    owners = [parent for parent, members in enumerate(before) for _ in members]
    earlier = iter(_pair_up(*([loop for members in group for loop in members] for group in (now, before))))
    last, named, continued = dict(last_handles), [], set()
    for motif, members in zip(motifs, now):
        inherited = [
            (owners[index], loop.coordinates)
            for loop, index in zip(members, islice(earlier, len(members)), strict=True)
            if index is not None and owners[index] not in continued
        ]
        shares = Counter(owner for owner, _ in dict.fromkeys(inherited))
        owner, shared = next(iter(shares.most_common(1)), (0, 0))
        if shared and 3 * shared >= 2 * max(_distinct(members), _distinct(before[owner])):
            continued.add(owner)
            parent = previous[owner]
            changed = sum(each == owner for each, _ in inherited) < max(len(motif), len(parent))
            handle, _, version = parent.id.rpartition(".")
            name = parent.name if parent.name or parent.renamed else motif.name
            named.append(
                replace(motif, id=f"{handle}.{int(version) + changed}", name=name, renamed=parent.renamed)
            )
        else:
            last[motif.type] = last.get(motif.type, 0) + 1
            named.append(replace(motif, id=f"{motif.type}_{last[motif.type]:05d}.1"))
    return named, last


def in_previous_order(loops: Sequence[Loop], previous: Sequence[Loop]) -> list[Loop]:
    """Known loops in their earlier order, each followed by the new loops that follow it now.

    Ties between groups fall by this order, so new file names cannot regroup the same loops.
    """
    ranks, rank = [], -1
    for index in _pair_up(list(map(_identity, loops)), list(map(_identity, previous))):
        rank = rank if index is None else index
        ranks.append(rank)
    return [loops[place] for place in sorted(range(len(loops)), key=ranks.__getitem__)]


def _identity(loop: Loop) -> _Identity:
    geometry, units = loop.source.geometry, loop.units
    names = (loop.type, entry_key(units[0].entry), frozenset(unit[1:] for unit in units))
    if geometry is None:
        return _Identity(names, names)
    places = geometry.atoms[loop.indices, SLOT["C1'"]].round(3)
    return _Identity((loop.sequence, places.tobytes()), names)


def _distinct(loops: Sequence[_Identity]) -> int:
    return len({loop.coordinates for loop in loops})


def _pair_up(now: Sequence[_Identity], before: Sequence[_Identity]) -> list[int | None]:
    """Per loop, the index of the earlier loop that it is. None is taken twice.

    Coordinates come before units, since a name may have passed to another file.
    """
    found: list[int | None] = [None] * len(now)
    for compared in (slice(0, 2), slice(0, 1), slice(1, 2)):
        taken = set(found)
        free = grouped((before[k][compared], k) for k in reversed(range(len(before))) if k not in taken)
        for place, loop in enumerate(now):
            if found[place] is None and (alike := free.get(loop[compared])):
                found[place] = alike.pop()
    return found

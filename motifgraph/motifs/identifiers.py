"""Motif ids, `<type>_<handle>.<version>`, which stay with a group from one run to the next."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from motifgraph.graph.units import UnitId
from motifgraph.motifs.motif import Motif

MOTIF_ID = re.compile(r"(HL|IL|J\d+)_\d+\.\d+")


def assign_ids(
    motifs: Sequence[Motif], previous: Sequence[Motif], last_handles: Mapping[str, int]
) -> tuple[list[Motif], dict[str, int]]:
    """The motifs with ids, and the last handle given out per type, so that none is ever used again.

    A group that shares two thirds of its loops with an earlier one keeps its handle and name, and its
    version too if the loops are the same. Loops go by their nucleotides, not by their serial numbers.
    """
    parent_of = {key: parent for parent, motif in enumerate(previous) for key in _members(motif)}
    last = dict(last_handles)
    named = []
    for motif in motifs:
        parents = Counter(parent_of[key] for key in _members(motif) if key in parent_of)
        parent, shared = next(
            ((previous[index], count) for index, count in parents.most_common(1)), (motif, 0)
        )
        larger = max(len(motif), len(parent))
        if 3 * shared >= 2 * larger:
            handle, _, version = parent.id.rpartition(".")
            named.append(
                replace(
                    motif, id=f"{handle}.{int(version) + (shared < larger)}", name=parent.name or motif.name
                )
            )
        else:
            last[motif.type] = last.get(motif.type, 0) + 1
            named.append(replace(motif, id=f"{motif.type}_{last[motif.type]:05d}.1"))
    return named, last


def _members(motif: Motif) -> list[tuple[str, frozenset[UnitId]]]:
    return [(motif.type, frozenset(instance.loop.units)) for instance in motif.instances]

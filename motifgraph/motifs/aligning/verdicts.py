"""Why an alignment of two loops is disqualified, though their shapes agree."""

from enum import IntEnum

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints, frozen
from motifgraph._kernels.jit import helper
from motifgraph.graph import labels
from motifgraph.motifs.aligning.loop_table import LoopTable


class Verdict(IntEnum):
    """The Atlas's codes. An extra nucleotide is one of the target that the alignment leaves out."""

    MATCH = 0
    HAIRPIN_STACK = 3
    EXTRA_PAIR = 4
    EXTRA_NEAR_PAIR = 5
    EXTRA_STACKS = 6
    PAIR_MISMATCH = 7
    PAIR_AGAINST_STACK = 8
    NO_MATCH = 10


_PAIR, _STACK = labels.IS_PAIR, labels.IS_STACK
_ANY_PAIR, _ANY_STACK = labels.KIND == labels.Kind.PAIR, labels.KIND == labels.Kind.STACK
#: By the labels at aligned positions. No interaction, or a near one, conflicts with nothing.
CONFLICT = frozen(
    Verdict.PAIR_MISMATCH * (np.outer(_PAIR, _PAIR) & ~np.eye(len(_PAIR), dtype=bool))
    + Verdict.PAIR_AGAINST_STACK * (np.outer(_PAIR, _STACK) | np.outer(_STACK, _PAIR)),
    np.uint8,
)


@helper
def disqualification(
    table: LoopTable, target: int, own: Ints, other: Ints, matched: Bools, strict_pairs: bool
) -> int:
    """The verdict on matching the nucleotides `own` to `other`. `matched` is scratch space."""
    start, stop = table.bounds[target, 0], table.bounds[target, -1]
    matched[: stop - start] = False
    for nucleotide in other:
        matched[nucleotide - start] = True
    near_pairs = stacks = extra_stacks = 0
    for extra in range(start, stop):
        if matched[extra - start]:
            continue
        for j in range(start, stop):
            label = table.contacts[table.contact_rows[extra] + j]
            if _PAIR[label]:
                return Verdict.EXTRA_PAIR.value
            near_pairs += _ANY_PAIR[label] and (strict_pairs or matched[j - start])
            if _STACK[label] or (_ANY_STACK[label] and not strict_pairs):
                stacks += matched[j - start]
                extra_stacks += 1
    if near_pairs:
        return Verdict.EXTRA_NEAR_PAIR.value
    if stacks > 1:
        return Verdict.EXTRA_STACKS.value
    if extra_stacks and not strict_pairs and table.bounds.shape[1] == 2:
        return Verdict.HAIRPIN_STACK.value
    verdict = Verdict.MATCH.value
    for k in range(len(own)):
        own_row, other_row = table.contact_rows[own[k]], table.contact_rows[other[k]]
        for m in range(k):
            conflict = CONFLICT[table.contacts[own_row + own[m]], table.contacts[other_row + other[m]]]
            if conflict == Verdict.PAIR_MISMATCH.value:
                return Verdict.PAIR_MISMATCH.value
            verdict = max(verdict, conflict)
    return verdict

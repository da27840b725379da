"""Every joint structure of two short strands, one at a time."""

import functools
import itertools

from motifgraph.errors import InputError
from motifgraph.folding import evaluate_joint

PAIRS = {"AU", "UA", "GC", "CG", "GU", "UG"}


@functools.cache
def foldings(sequence):
    if len(sequence) < 5:
        return ["." * len(sequence)]
    found = ["." + rest for rest in foldings(sequence[1:])]
    for j in range(4, len(sequence)):
        if sequence[0] + sequence[j] in PAIRS:
            found += [f"({a}){b}" for a in foldings(sequence[1:j]) for b in foldings(sequence[j + 1 :])]
    return found


def bondings(possible):
    yield ()
    for index, (i, j) in enumerate(possible):
        for rest in bondings([(p, q) for p, q in possible[index + 1 :] if p > i and q < j]):
            yield (i, j), *rest


def arcs_of(structure):
    opened = []
    for position, symbol in enumerate(structure):
        if symbol == "(":
            opened.append(position)
        elif symbol == ")":
            yield opened.pop(), position


def joint_structures(first, second, possible=None, **conditions):
    """(energy, the two structures, the bonds) of each that the evaluator accepts."""
    first, second = first.upper(), second.upper()
    possible = possible or [
        (i, j) for i, a in enumerate(first) for j, b in enumerate(second) if a + b in PAIRS
    ]
    for bonds in bondings(possible):
        if len(bonds) == 1:
            continue
        choices = []
        for side, (sequence, bracket) in enumerate(zip((first, second), "[]")):
            bonded = {bond[side] for bond in bonds}
            masked = "".join("N" if x in bonded else base for x, base in enumerate(sequence))
            choices.append(
                [
                    "".join(bracket if x in bonded else s for x, s in enumerate(each))
                    for each in foldings(masked)
                ]
            )
        for structures in itertools.product(*choices):
            try:
                yield evaluate_joint(first, second, *structures, **conditions), structures, bonds
            except InputError as error:
                assert any(cause in str(error) for cause in ("zigzag", "alone", "skips", "maximum span"))


def region_of(structures, bonds):
    """The most bases on one strand from the first to the last bond, or arc that covers only some bonds."""
    longest = 0
    for side, structure in enumerate(structures):
        ends = bonded = [bond[side] for bond in bonds]
        for i, j in arcs_of(structure):
            if 0 < sum(i < x < j for x in bonded) < len(bonds):
                ends = [*ends, i, j]
        longest = max(longest, max(ends, default=0) - min(ends, default=0) + 1)
    return longest

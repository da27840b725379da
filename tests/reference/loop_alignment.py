"""The Atlas's comparison of two loops, by trying every alignment."""

from itertools import combinations, product

import numpy as np

from motifgraph.graph import labels
from tests.reference.geometry import between


class Plain:
    def __init__(self, loop, current):
        self.graph, numbers = loop.graph, iter(range(len(loop)))
        self.strands = [[next(numbers) for _ in strand] for strand in loop.strands]
        self.contacts = {}
        for i, j, label in zip(self.graph.source, self.graph.target, self.graph.label):
            if labels.IS_MUTUAL[label]:
                self.contacts[i, j], self.contacts[j, i] = (
                    labels.NAMES[label],
                    labels.NAMES[labels.REVERSE[label]],
                )
        touching = {i for i, _ in self.contacts}
        self.kept = [[i for i in strand[1:-1] if i in touching] for strand in self.strands]
        self.bulge = None
        if len(self.strands) == 1 and not (current and self.kept[0]):
            self.kept = [self.strands[0][1:-1][: 1 if current else None]]
        if current and len(self.strands) == 2 and len(loop) == 5 and not any(self.kept):
            self.kept = [strand[1:-1] for strand in self.strands]
            self.bulge = self.graph.bases[max(self.kept)[0]]
        self.size = len(loop)
        self.query_size = sum(len(kept) + 2 for kept in self.kept)


def ends(strands):
    return [i for strand in strands for i in (strand[0], strand[-1])]


def rotations(strands):
    return [strands[turn:] + strands[:turn] for turn in range(len(strands))]


def breaks_rules(query, own, target, other, current):
    extra = [(name, j in other) for (i, j), name in target.contacts.items() if i not in other]
    stacks = [matched for name, matched in extra if (name if current else name.lstrip("n")) in labels.STACKS]
    if any(
        name in labels.PAIRS or (name[1:] in labels.PAIRS and (current or matched)) for name, matched in extra
    ):
        return True
    if sum(stacks) > 1 or (stacks and not current and len(target.strands) == 1):
        return True
    for (i, k), (j, m) in combinations(zip(own, other), 2):
        found = {query.contacts.get((i, j)), target.contacts.get((k, m))}
        if found & set(labels.PAIRS) and len(found & {*labels.PAIRS, *labels.STACKS}) == 2:
            return True
    return False


def sizes_allow(query, target):
    if query.bulge != target.bulge or query.query_size < target.query_size:
        return False
    if len(query.strands) == 1:
        return 3 * query.query_size >= target.size
    return (
        not (target.size > 35 and query.size < 20)
        if len(query.strands) == 2
        else target.size - query.size <= 15
    )


def one_way(query, target, current):
    """The best discrepancy, or infinity; and whether that alignment is disqualified."""
    count, turned = len(query.strands), rotations(target.strands)
    if current and not sizes_allow(query, target):
        return np.inf, False
    closing = min(
        between(query.graph, ends(query.strands), target.graph, ends(way), current) for way in turned
    )
    if count > 1 and query.bulge is None and closing > 1:
        return np.inf, False
    flips = current and [len(kept) for kept in query.kept] != [1, 1]
    own = ends(query.strands) + [i for kept in query.kept for i in kept]
    found = [(np.inf, False)]
    for turn, strands in enumerate(turned):
        if not current and any(len(mine) > 2 == len(theirs) for mine, theirs in zip(query.strands, strands)):
            continue
        cutoff = 1 if count < 4 or not current else 3 if turn == 0 else 1 if count < 6 else 0.5
        for choice in product(
            *(combinations(strand[1:-1], len(kept)) for strand, kept in zip(strands, query.kept))
        ):
            other = ends(strands) + [i for chosen in choice for i in chosen]
            value = between(query.graph, own, target.graph, other, flips)
            if query.bulge is not None:
                found.append((value, False))
            elif value <= cutoff:
                found.append((value, breaks_rules(query, own, target, other, current)))
    return min(entry for entry in found if not (current and entry[1]))


def match_matrix(loops, current):
    plain = [Plain(loop, current) for loop in loops]
    matrix = np.zeros((len(loops), len(loops)))
    for i, j in combinations(range(len(loops)), 2):
        (forward, bad), (backward, also_bad) = (
            one_way(plain[i], plain[j], current),
            one_way(plain[j], plain[i], current),
        )
        value = min(forward, backward) if current or np.isinf(forward) else forward
        matrix[i, j] = matrix[j, i] = np.inf if bad or also_bad else value
    return matrix

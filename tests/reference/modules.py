"""Slow, obvious twins of the kernels in motifgraph.modules."""

import functools
import itertools
import math

from motifgraph.alphabet import LOOP_SYMBOLS, MODULE_LETTERS
from motifgraph.modules.rmdetect.bayesian_network import FLOOR


def best_parse(grammar, loop):
    """The log of the best parse's probability, by trying every way in which each node can emit."""

    def inserted(insertion, text):
        if insertion is None:
            return float(not text)
        chance = insertion.lengths[len(text)] if len(text) < len(insertion.lengths) else 0
        return chance * math.prod(insertion.letters[LOOP_SYMBOLS.index(letter)] for letter in text)

    @functools.cache
    def parse(number, text):
        if number == len(grammar.nodes):
            return float(not text)
        node, size = grammar.nodes[number], grammar.nodes[number].left + grammar.nodes[number].right
        best = node.deletion * parse(number + 1, text)
        for at in itertools.combinations(range(len(text)), size):
            if (node.left and at[0] > 0) or (node.right and at[-1] < len(text) - 1):
                continue
            chance = (1 - node.deletion) / node.norm
            for first, second, table in node.factors:
                chance *= table[LOOP_SYMBOLS.index(text[at[first]]), LOOP_SYMBOLS.index(text[at[second]])]
            for place in set(range(size - 1)) - {node.left - 1}:
                chance *= inserted(node.within.get(place), text[at[place] + 1 : at[place + 1]])
            rest = text[at[node.left - 1] + 1 if node.left else 0 : at[node.left] if node.right else None]
            for i, j in itertools.combinations_with_replacement(range(len(rest) + 1), 2) if chance else ():
                if sides := inserted(node.inside[0], rest[:i]) * inserted(node.inside[1], rest[j:]):
                    best = max(best, chance * sides * parse(number + 1, rest[i:j]))
        return best

    chance = parse(0, loop)
    return math.log(chance) if chance else -math.inf


@functools.cache
def levenshtein(one, other):
    if not one or not other:
        return len(one + other)
    changed = levenshtein(one[1:], other[1:]) + (one[0] != other[0])
    return min(changed, 1 + levenshtein(one[1:], other), 1 + levenshtein(one, other[1:]))


def module_score(module, letters, composition):
    total = 0.0
    for letter, (parents, table) in zip(letters, module.variables):
        if table is not None:
            chance = table[
                (*(MODULE_LETTERS.index(letters[parent]) for parent in parents), MODULE_LETTERS.index(letter))
            ]
            total += math.log2(
                (chance or FLOOR) / [*composition, module.gap_background][MODULE_LETTERS.index(letter)]
            )
    return total


def placements(module, sequence, composition, may_pair, least):
    """The score of every choice of gaps and strand starts, by each node's index or -1."""
    found = {}
    for present in itertools.product(*((True, False) if gap else (True,) for gap in module.may_be_gap)):
        sizes = [sum(present[node] for node in strand) for strand in module.strands]
        for starts in itertools.product(*(range(len(sequence) - size + 1) for size in sizes)):
            spans = sorted(zip(starts, sizes))
            if any(a + size + module.separation > b for (a, size), (b, _) in itertools.pairwise(spans)):
                continue
            bases = (at for start, size in zip(starts, sizes) for at in range(start, start + size))
            row = tuple(next(bases) if there else -1 for there in present)
            letters = "".join(sequence[at] if at >= 0 else "." for at in row)
            if "N" in letters or (module.symmetric and starts[1] < starts[0]):
                continue
            paired = all(min(row[i], row[j]) >= 0 and may_pair[row[i], row[j]] for i, j in module.required)
            if paired and (score := module_score(module, letters, composition)) >= least:
                found[row] = score
    return found

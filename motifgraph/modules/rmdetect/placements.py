"""Every placement of a module's strands in a window that scores enough, and whose pairs may form."""

from itertools import product

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, offsets
from motifgraph._kernels.jit import kernel
from motifgraph.alphabet import MODULE_GAP, MODULE_UNKNOWN
from motifgraph.modules.rmdetect.bayesian_network import Module

MOST_PLACEMENTS, _BUDGET = 4000, 20_000_000


class Placer:
    def __init__(self, module: Module) -> None:
        self.module = module
        strand_of = np.repeat(np.arange(len(module.strands)), module.strand_lengths)
        # A layout is a choice of gaps in one strand: each node's offset, or -1, and then the length.
        layouts, counts = [], []
        for strand in module.strands:
            choices = list(product(*((1, 0) if module.may_be_gap[node] else (1,) for node in strand)))
            counts.append(len(choices))
            for present in map(np.array, choices):
                row = np.full(len(module) + 1, -1)
                row[strand], row[-1] = np.where(present, present.cumsum() - 1, -1), present.sum()
                layouts.append(row)
        self._foreign = strand_of[module.parents] != strand_of[:, None]
        self._arrays: tuple[Ints, Ints, Ints, Ints, Ints] = (
            offsets(list(module.strand_lengths)),
            np.array(layouts),
            offsets(counts),
            module.parents,
            np.array([sorted(pair) for pair in module.required], np.int64).reshape(-1, 2),
        )

    def tables(self, composition: Floats) -> tuple[Floats, Floats]:
        """The log-odds, and the most that they can be for any letters of parents on other strands."""
        odds = bounds = self.module.log_odds(composition)
        for axis in (1, 2):
            foreign = self._foreign[:, axis - 1, None, None, None]
            bounds = np.where(foreign, bounds.max(axis=axis, keepdims=True), bounds)
        return odds, bounds

    def place(
        self, codes: Ints, tables: tuple[Floats, Floats], may_pair: Bools, least: float
    ) -> tuple[Ints, Floats, bool]:
        """Each node's index or -1, the scores from the best down, and whether the search was complete."""
        places, scores = np.empty((MOST_PLACEMENTS, len(self.module)), np.int64), np.empty(MOST_PLACEMENTS)
        rules = self.module.separation, self.module.symmetric, float(least)
        arguments = (codes, may_pair, *tables, *self._arrays, *rules, places, scores)
        count, complete = _place(*arguments)
        order = np.argsort(-scores[:count].round(9), kind="stable")
        return places[order], scores[order], complete


@kernel
def _place(
    codes: Ints,
    may_pair: Bools,
    odds: Floats,
    bounds: Floats,
    strands: Ints,
    layouts: Ints,
    layout_starts: Ints,
    parents: Ints,
    required: Ints,
    separation: int,
    symmetric: bool,
    least: float,
    places: Ints,
    scores: Floats,
) -> tuple[int, bool]:
    count, size, length = len(strands) - 1, len(odds), len(codes)
    letters, at = np.zeros(size, np.int64), np.zeros(size, np.int64)
    # First each strand alone: the most that it can score in each layout and at each start.
    upper_bounds, best = np.empty(len(layouts) * length), np.empty(count)
    for strand in range(count):
        best[strand] = -np.inf
        for layout in range(layout_starts[strand], layout_starts[strand + 1]):
            for start in range(length):
                upper = 0.0 if start + layouts[layout, size] <= length else -np.inf
                for node in range(strands[strand], strands[strand + 1] if upper == 0 else 0):
                    letters[node] = (
                        MODULE_GAP if layouts[layout, node] < 0 else codes[start + layouts[layout, node]]
                    )
                    if letters[node] == MODULE_UNKNOWN:
                        letters[node], upper = 0, -np.inf
                for node in range(strands[strand], strands[strand + 1]):
                    upper += bounds[node, letters[parents[node, 0]], letters[parents[node, 1]], letters[node]]
                upper_bounds[layout * length + start] = upper
                best[strand] = max(best[strand], upper)
    ceiling = 0.0
    for strand in range(count):
        ceiling += best[strand]
    options, first = np.empty(len(upper_bounds), np.int64), np.zeros(count + 1, np.int64)
    for strand in range(count):
        first[strand + 1] = first[strand]
        for option in range(layout_starts[strand] * length, layout_starts[strand + 1] * length):
            if (
                upper_bounds[option] > -np.inf
                and ceiling - best[strand] + upper_bounds[option] >= least - 1e-9
            ):
                options[first[strand + 1]] = option
                first[strand + 1] += 1
    # Then a depth-first search through the strands. left[depth] is the most that can still be reached.
    cursor, left = np.zeros(count, np.int64), np.zeros(count + 1)
    starts, stops = np.zeros(count, np.int64), np.zeros(count, np.int64)
    depth, found, left[0] = 0, 0, ceiling
    for _ in range(_BUDGET):
        if cursor[depth] == first[depth + 1]:
            depth -= 1
            if depth < 0:
                return found, True
            continue
        option = options[cursor[depth]]
        cursor[depth] += 1
        left[depth + 1] = left[depth] - best[depth] + upper_bounds[option]
        if left[depth + 1] < least - 1e-9:
            continue
        layout, start = option // length, option % length
        starts[depth], stops[depth] = start, start + layouts[layout, size]
        fits = not (symmetric and depth == 1 and start < starts[0])
        for other in range(depth):
            fits &= start >= stops[other] + separation or stops[depth] + separation <= starts[other]
        for node in range(strands[depth], strands[depth + 1]):
            at[node] = -1 if layouts[layout, node] < 0 else start + layouts[layout, node]
        for pair in range(len(required)):
            if fits and strands[depth] <= required[pair, 1] < strands[depth + 1]:
                i, j = at[required[pair, 0]], at[required[pair, 1]]
                fits = i >= 0 and j >= 0 and may_pair[i, j]
        if fits and depth + 1 < count:
            depth += 1
            cursor[depth] = first[depth]
        elif fits:
            score = 0.0
            for node in range(size):
                letters[node] = MODULE_GAP if at[node] < 0 else codes[at[node]]
            for node in range(size):
                score += odds[node, letters[parents[node, 0]], letters[parents[node, 1]], letters[node]]
            if score >= least:
                if found == len(scores):
                    return found, False
                for node in range(size):
                    places[found, node] = at[node]
                scores[found] = score
                found += 1
    return found, False

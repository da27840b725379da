"""Best parses of loops under many grammars, and edit distances to their instances.

A grammar is flattened into steps. A step takes one of its moves, which uses up some symbols at each end of
the loop, so the state is just those two counts. A move scores a constant and some table look-ups, its terms.
This is CYK without bifurcations. In natural logarithms, for a loop of n symbols and a grammar of S steps:

    chart(0, a, b) = 0 if a = b = 0, and otherwise minus infinity
    chart(s, a, b) = max over the moves of step s of chart(s - 1 - back, i, j) + constant + terms(i, j)
                     with i = a - left and j = b - right
    terms(i, j)    = sum of table[symbol(p), symbol(q)] over the move's terms (p, q, table),
                     where symbol(p) is loop[i + p], or loop[n - j + p] if p is negative
    score          = max over a of chart(S, a, n - a)

`back` is 0 but for the deletion of a node, which passes over the node's earlier steps. Cells from which the
later steps cannot use up the loop may be left out. `_fill` has four cases of this one maximum, for speed.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints, offsets
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph.alphabet import BREAK, LOOP_SYMBOLS, encode_loop
from motifgraph.modules.instances import rotated
from motifgraph.modules.jar3d.grammar import Grammar, Insertion, Node

# Columns of `moves`. BACK: how many steps it passes over. Its terms are left, right, then two-sided ones.
_BACK, _LEFT, _RIGHT, _TERMS, _RIGHT_TERMS, _CROSS_TERMS, _END = range(7)
# Columns of `steps`: its moves, the most that they use on each side, and the most that later steps do in all.
# FUSED: its first moves, none, one or three, insert 0, 1 and 2 even letters, and set every cell in one pass.
_FIRST, _STOP, _MOST_LEFT, _MOST_RIGHT, _LATER, _FUSED = range(6)
#: A node is at most three steps, so scoring needs no more charts than this.
_RING = 4
#: More edits than any two loops are apart.
_FAR = 1 << 14
#: Charts are padded to a multiple of this many cells, so that vectorised passes have no remainder.
_LANES = 16
#: The most symbols on the right that a move may use and still shift a whole chart in one pass.
_LONGEST_SHIFT = 3
#: A table is flat, with a row and a column for each symbol.
_SYMBOLS = len(LOOP_SYMBOLS)

#: Steps, moves, their constants, terms and log tables.
_Program = tuple[Ints, Ints, Floats, Ints, Floats]
#: Charts, a move's gain for each right count, and for each shift the cells that it cannot reach.
_Work = tuple[Floats, Floats, Floats]
#: Two offsets, from the left end or, if negative, from the right, and the index of a table.
_Term = tuple[int, int, int]


class _Move(NamedTuple):
    left: int
    right: int
    constant: float
    terms: Sequence[_Term] = ()
    #: The core positions that it emits, each with its offset.
    places: Sequence[tuple[int, int]] = ()
    back: int = 0


class LoopParser:
    """For grammars with the same number of strands."""

    def __init__(self, grammars: Sequence[Grammar]) -> None:
        self._strands = grammars[0].strands
        self._tables: list[Floats] = []
        self._sizes = [sum(node.left + node.right for node in grammar.nodes) for grammar in grammars]
        chains = [list(self._steps(grammar, size)) for grammar, size in zip(grammars, self._sizes)]
        self._moves = [move for chain in chains for step in chain for move in step]
        with np.errstate(divide="ignore"):
            tables = np.log(np.array(self._tables)).reshape(-1, _SYMBOLS**2)
        moves, terms = _pack_moves(self._moves)
        constants = np.array([move.constant for move in self._moves])
        self._chains = offsets([len(chain) for chain in chains])
        self._program = (_pack_steps(chains), moves, constants, terms, tables)
        interiors = [
            sorted({tuple(strand[1:-1] for strand in loop.split("*")) for loop in grammar.sequences})
            for grammar in grammars
        ]
        pieces = [strand for group in interiors for loop in group for strand in loop]
        self._known = (*_joined(pieces), offsets([len(group) for group in interiors]))

    def scores(self, loops: Sequence[str], grammars: Ints) -> Floats:
        """[loop, rotation, grammar]: the natural log of the best parse's probability."""
        turned = [rotated(loop, turn) for loop in loops for turn in range(self._strands)]
        found = _score_all(*_joined(turned), self._strands, self._chains, grammars, self._program)
        return found.reshape(len(loops), self._strands, len(grammars))

    def edits(self, loops: Sequence[str], grammars: Ints) -> Ints:
        """[loop, rotation, grammar]: the least edit distance to an instance, without the closing pairs."""
        pieces = [strand[1:-1] for loop in loops for strand in loop.split("*")]
        return _edit_all(*_joined(pieces), self._strands, grammars, *self._known)

    def align(self, loop: str, rotation: int, grammar: int) -> tuple[int | None, ...]:
        """For each core position, its base's index in the loop as given, or None if it is deleted."""
        first, stop = self._chains[grammar : grammar + 2].tolist()
        path = _trace(encode_loop(rotated(loop, rotation)), self._strands, first, stop, self._program, -1)
        # What each symbol of the turned loop is in the loop as given; -1 for a break.
        given = _given_places(tuple(map(len, loop.split("*"))), rotation)
        found: list[int | None] = [None] * self._sizes[grammar]
        for move, left, right in path.tolist():
            for position, offset in self._moves[move].places:
                found[position] = given[left + offset if offset >= 0 else offset - right]
        return tuple([at for at in found if at != -1])

    def _table(self, table: Floats) -> int:
        self._tables.append(table)
        return len(self._tables) - 1

    def _steps(self, grammar: Grammar, size: int) -> Iterator[list[_Move]]:
        low, high = 0, size
        for node in grammar.nodes:
            positions = [*range(low, low + node.left), *range(high - node.right, high)]
            low, high = low + node.left, high - node.right
            steps = [list(self._emissions(node, positions))] if positions else []
            for on_right, insertion in enumerate(node.inside):
                if insertion and tuple(insertion.lengths) != (1,):
                    steps.append(list(self._insertions(insertion, bool(on_right))))
            if node.deletion:
                steps[-1].append(_Move(0, 0, math.log(node.deletion), back=len(steps) - 1))
            yield from steps

    def _insertions(self, insertion: Insertion, on_right: bool) -> Iterator[_Move]:
        # Even letters need no look-up. A parse that inserts a break fails later, for the lack of it.
        even = insertion.letters.tolist() == [0.25] * 4 + [0]
        table = 0 if even else self._table(np.diag(insertion.letters))
        for length, chance in enumerate(insertion.lengths):
            if chance:
                places = () if even else range(-length, 0) if on_right else range(length)
                constant = math.log(chance) - even * length * math.log(4)
                yield _Move(
                    length * (not on_right), length * on_right, constant, [(k, k, table) for k in places]
                )

    def _emissions(self, node: Node, positions: list[int]) -> Iterator[_Move]:
        factors = [(first, second, self._table(table)) for first, second, table in node.factors]
        letters = {place: self._table(np.diag(each.letters)) for place, each in node.within.items()}
        choices = [
            [(length, math.log(chance)) for length, chance in enumerate(each.lengths) if chance]
            for each in node.within.values()
        ]
        constant = math.log((1 - node.deletion) / node.norm)
        for choice in product(*choices):
            inserted = {place: length for place, (length, _) in zip(node.within, choice)}
            starts = [0]
            for place in range(len(positions)):
                starts.append(starts[-1] + 1 + inserted.get(place, 0))
            at = starts[: node.left] + [start - starts[-1] for start in starts[node.left : -1]]
            terms = [(at[first], at[second], table) for first, second, table in factors]
            for place, length in inserted.items():
                terms += [(at[place] + k, at[place] + k, letters[place]) for k in range(1, length + 1)]
            left, spacing = starts[node.left], sum(weight for _, weight in choice)
            yield _Move(left, starts[-1] - left, constant + spacing, terms, list(zip(positions, at)))


@functools.lru_cache(4096)
def _given_places(lengths: tuple[int, ...], rotation: int) -> list[int]:
    strands = [[*range(start, stop), -1] for start, stop in pairwise(accumulate(lengths, initial=0))]
    return [place for strand in strands[rotation:] + strands[:rotation] for place in strand][:-1]


def _joined(texts: Sequence[str]) -> tuple[Ints, Ints]:
    return encode_loop("".join(texts)), offsets(list(map(len, texts)))


def _pack_moves(moves: Sequence[_Move]) -> tuple[Ints, Ints]:
    counts = [len(move.terms) for move in moves]
    terms = np.array([term for move in moves for term in move.terms], np.int32).reshape(-1, 3)
    on_right = terms[:, :2] < 0
    keys = 3 * np.repeat(np.arange(len(moves)), counts) + np.where(
        on_right[:, 0] == on_right[:, 1], on_right[:, 0], 2
    )
    bounds = offsets(np.bincount(keys, minlength=3 * len(moves)))
    sizes = [(move.back, move.left, move.right) for move in moves]
    rows = np.column_stack([sizes, bounds[:-1].reshape(-1, 3), bounds[3::3]])
    return rows.astype(np.int32), terms[np.argsort(keys, kind="stable")]


def _pack_steps(chains: Sequence[Sequence[Sequence[_Move]]]) -> Ints:
    rows, done = [], 0
    for chain in chains:
        widest = [max(move.left + move.right for move in step) for step in chain]
        later = sum(widest)
        for step, width in zip(chain, widest):
            later -= width
            most = max(move.left for move in step), max(move.right for move in step)
            plain = [
                -1 if move.terms or move.places or move.back else move.left + move.right for move in step[:3]
            ]
            rows.append((done, done + len(step), *most, later, 3 if plain == [0, 1, 2] else plain[0] == 0))
            done += len(step)
    return np.array(rows, np.int32)


@inline
def _sum_terms(
    loop: Ints, left: int, right: int, terms: Ints, first: int, stop: int, tables: Floats
) -> float:
    """`left` is the first symbol that is still unused, and `right` follows the last."""
    total = 0.0
    for term in range(np.uint64(first), np.uint64(stop)):
        one, other = terms[term, 0], terms[term, 1]
        a = loop[np.uint64(one + (left if one >= 0 else right))]
        b = loop[np.uint64(other + (left if other >= 0 else right))]
        total += tables[np.uint64(terms[term, 2]), np.uint64(_SYMBOLS * a + b)]
    return total


@inline
def _shape(loop: Ints, strands: int) -> tuple[int, int, int]:
    """The most symbols that may be used on the left and on the right, and the cells of a chart."""
    most_left = most_right = len(loop)
    if strands == 2:
        # The grammar of an internal loop emits the break last, from the left.
        most_left = 1
        while loop[most_left - 1] != BREAK:
            most_left += 1
        most_right = len(loop) - most_left
    return most_left, most_right, ((most_left + 1) * (most_right + 1) + _LANES - 1) // _LANES * _LANES


@helper
def _fill(
    loop: Ints, strands: int, first: int, stop: int, program: _Program, work: _Work, ring: int
) -> tuple[float, int]:
    """Fill charts[step & ring, cells + left * width + right]. Gives the best score and its left count."""
    steps, moves, constants, terms, tables = program
    charts, ends, barred = work
    size, (most_left, most_right, cells) = len(loop), _shape(loop, strands)
    width, rows, columns, pad = most_right + 1, 0, 0, np.uint64(cells)
    for k in range(pad):
        charts[0, pad + k] = -np.inf
    charts[0, pad] = 0.0
    for step in range(first, stop):
        needed, new = size - steps[step, _LATER], charts[(step - first + 1) & ring, cells:]
        reached_a, reached_b = rows, columns
        rows = min(rows + steps[step, _MOST_LEFT], most_left)
        columns = min(columns + steps[step, _MOST_RIGHT], most_right)
        if rows + columns < needed:
            return -np.inf, 0
        opening, before, fused = steps[step, _FIRST], (step - first) & ring, steps[step, _FUSED]
        old, offset = charts[before, cells:], constants[opening] if fused else -np.inf
        if fused == 3:
            right = moves[opening + 1, _RIGHT]
            shift = np.uint64(1 if right else width)
            one, bars_one, gain_one = charts[before, pad - shift :], barred[right], constants[opening + 1]
            two, bars_two, gain_two = (
                charts[before, pad - shift - shift :],
                barred[2 * right],
                constants[opening + 2],
            )
            for k in range(pad):
                value, held = one[k] + gain_one + bars_one[k], old[k] + offset
                value, held = two[k] + gain_two + bars_two[k], value if value > held else held
                new[k] = value if value > held else held
        else:
            for k in range(pad):
                new[k] = old[k] + offset
        for move in range(np.uint64(opening + fused), np.uint64(steps[step, _STOP])):
            left, right, constant = moves[move, _LEFT], moves[move, _RIGHT], constants[move]
            if left > most_left or right > most_right:
                continue
            source, shift = (step - first - moves[move, _BACK]) & ring, np.uint64(left * width + right)
            start, own, cross = moves[move, _TERMS], moves[move, _RIGHT_TERMS], moves[move, _CROSS_TERMS]
            end = moves[move, _END]
            if start == end and right < len(barred):
                # Most moves look at no letter, and shift the whole chart in one vectorised pass.
                old, bars = charts[source, pad - shift :], barred[right]
                for k in range(pad):
                    value, held = old[k] + constant + bars[k], new[k]
                    new[k] = value if value > held else held
                continue
            old = charts[source, cells:]
            last_a, last_b = min(reached_a, rows - left), min(reached_b, columns - right)
            least, most = needed - left - right, size - left - right
            if last_a + last_b < least:
                continue
            if start == cross == end - 1 and terms[start, 0] == 0 and terms[start, 1] == -1:
                # A plain pair.
                table = tables[terms[start, 2]]
                for a in range(max(0, least - last_b), min(last_a, most) + 1):
                    row = np.uint64(_SYMBOLS * loop[np.uint64(a)])
                    for b in range(max(0, least - a), min(last_b, most - a) + 1):
                        cell = np.uint64(a * width + b)
                        value = old[cell] + constant + table[row + np.uint64(loop[np.uint64(size - 1 - b)])]
                        held = new[cell + shift]
                        new[cell + shift] = value if value > held else held
                continue
            for b in range(max(0, least - last_a), min(last_b, most) + 1):
                ends[np.uint64(b)] = _sum_terms(loop, 0, size - b, terms, own, cross, tables)
            for a in range(max(0, least - last_b), min(last_a, most) + 1):
                gain = constant + _sum_terms(loop, a, 0, terms, start, own, tables)
                if gain == -np.inf:
                    continue
                for b in range(max(0, least - a), min(last_b, most - a) + 1):
                    cell = np.uint64(a * width + b)
                    value, held = old[cell] + gain + ends[np.uint64(b)], new[cell + shift]
                    if cross < end and value > -np.inf:
                        value += _sum_terms(loop, a, size - b, terms, cross, end, tables)
                    new[cell + shift] = value if value > held else held
    last, best, where = charts[(stop - first) & ring, cells:], -np.inf, 0
    for a in range(size - most_right, most_left + 1):
        if last[a * width + size - a] > best:
            best, where = last[a * width + size - a], a
    return best, where


@inline
def _workspace(loop: Ints, strands: int, charts: int) -> _Work:
    _, most_right, cells = _shape(loop, strands)
    barred, held = np.empty((min(most_right, _LONGEST_SHIFT) + 1, cells)), np.empty((charts, 2 * cells))
    for right in range(len(barred)):
        for k in range(cells):
            barred[right, k] = 0 if k % (most_right + 1) >= right else -np.inf
    # A shifted pass starts in the first half, which stays empty.
    for chart in range(charts):
        for k in range(cells):
            held[chart, k] = -np.inf
    return held, np.empty(len(loop) + 1), barred


@kernel
def _score_all(
    codes: Ints, bounds: Ints, strands: int, chains: Ints, grammars: Ints, program: _Program
) -> Floats:
    """[loop, grammar]: the score of the best parse, keeping only the last few charts."""
    scores = np.empty((len(bounds) - 1, len(grammars)))
    for index in range(len(scores)):
        loop = codes[bounds[index] : bounds[index + 1]]
        work = _workspace(loop, strands, _RING)
        for column in range(len(grammars)):
            first, stop = chains[grammars[column]], chains[grammars[column] + 1]
            scores[index, column] = _fill(loop, strands, first, stop, program, work, len(work[0]) - 1)[0]
    return scores


@kernel
def _trace(loop: Ints, strands: int, first: int, stop: int, program: _Program, ring: int) -> Ints:
    """Rows of a move and the counts before it, for a loop that parses. `ring` is -1, to keep all charts.

    From the best last cell, each step takes back the move that gives its cell's maximum.
    """
    steps, moves, constants, terms, tables = program
    _, most_right, cells = _shape(loop, strands)
    size, count, width = len(loop), stop - first, most_right + 1
    work = _workspace(loop, strands, count + 1)
    a = _fill(loop, strands, first, stop, program, work, ring)[1]
    b, path, taken = size - a, np.empty((count, 3), np.int64), 0
    while count:
        best, chosen = -np.inf, 0
        for move in range(steps[first + count - 1, _FIRST], steps[first + count - 1, _STOP]):
            i, j = a - moves[move, _LEFT], b - moves[move, _RIGHT]
            if i >= 0 and j >= 0:
                value = work[0][count - 1 - moves[move, _BACK], cells + i * width + j] + constants[move]
                value += _sum_terms(loop, i, size - j, terms, moves[move, _TERMS], moves[move, _END], tables)
                # Among equals the first wins, whatever the rounding.
                if value > best + 1e-9:
                    best, chosen = value, move
        count, a, b = count - 1 - moves[chosen, _BACK], a - moves[chosen, _LEFT], b - moves[chosen, _RIGHT]
        path[taken, 0], path[taken, 1], path[taken, 2] = chosen, a, b
        taken += 1
    return path[:taken]


@inline
def _levenshtein(one: Ints, first: int, stop: int, other: Ints, start: int, end: int, row: Ints) -> int:
    """d(i, j) = min(d(i - 1, j - 1) + (the letters differ), d(i - 1, j) + 1, d(i, j - 1) + 1), in one row.

    d(i, 0) = i and d(0, j) = j.
    """
    width = np.uint64(stop - first)
    for k in range(width):
        row[k] = k + 1
    last = stop - first
    for at in range(start, end):
        diagonal, last, letter = at - start, at - start + 1, other[np.uint64(at)]
        for k in range(width):
            above = row[k]
            last = min(diagonal + (one[np.uint64(first) + k] != letter), min(above, last) + 1)
            row[k], diagonal = last, above
    return last


@kernel
def _edit_all(
    codes: Ints, bounds: Ints, strands: int, grammars: Ints, known: Ints, cuts: Ints, groups: Ints
) -> Ints:
    """[loop, rotation, grammar]: the minimum over its instances of the sum over strands of `_levenshtein`.

    The difference of two lengths bounds their distance, which spares most of the sums.
    """
    edits = np.empty(((len(bounds) - 1) // strands, strands, len(grammars)), np.int64)
    row = np.empty(len(codes) + 1, np.int64)
    for loop in range(len(edits)):
        for turn in range(strands):
            for column in range(len(grammars)):
                best = _FAR
                for instance in range(groups[grammars[column]], groups[grammars[column] + 1]):
                    total = 0
                    for strand in range(strands):
                        mine = loop * strands + strand + turn - strands * (strand + turn >= strands)
                        its = instance * strands + strand
                        first, stop, start, end = bounds[mine], bounds[mine + 1], cuts[its], cuts[its + 1]
                        if total + abs(stop - first - end + start) >= best:
                            total = best
                            break
                        total += _levenshtein(codes, first, stop, known, start, end, row)
                    best = min(best, total)
                edits[loop, turn, column] = best
    return edits

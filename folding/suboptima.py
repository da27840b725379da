"""Every structure within a band of the minimum free energy (Wuchty, Fontana, Hofacker and Schuster 1999)."""

import functools
import math
from typing import Any, Unpack

import numpy as np

from motifgraph.errors import InputError
from motifgraph.folding.conditions import Conditions
from motifgraph.folding.evaluation import Fold
from motifgraph.folding.kernels.layout import Tables
from motifgraph.folding.kernels.traceback import (
    LISTED,
    NOTHING,
    ROW,
    STACKED,
    SUFFIX,
    WHOLE,
    list_alternatives,
)
from motifgraph.folding.minimum import minimise
from motifgraph.folding.problem import FoldingProblem
from motifgraph.folding.workers import stop_if_abandoned
from motifgraph.sequences import Record
from motifgraph.tables import Results, Table

MAX_STRUCTURES = 1_000_000
MAX_SYMBOLS = 1 << 30
_WIDEST_BAND = 100_000
_Part = tuple[int, int, int]


class Suboptima(Results[Fold]):
    """The structures near the minimum: a list of `Fold`, by rising energy.

    Examples
    --------
    >>> mg.suboptimal("GGGGAAAACCCC", band=2).table()["energy"]
    [-5.4, -4.2]
    """

    def table(self) -> Table:
        """A row for each structure, as from `motifgraph ensemble --suboptimal`."""
        rows = ((found.id, found.structure, found.energy) for found in self)
        return Table.from_rows(("id", "structure", "energy"), rows)


def suboptimal(
    sequence: str | Record, band: float, limit: int = MAX_STRUCTURES, **conditions: Unpack[Conditions]
) -> Suboptima:
    """Every structure within a band of the minimum free energy (Wuchty et al. 1999).

    Parameters
    ----------
    sequence
        The bases of one strand, as text or a record. T is read as U, and other IUPAC codes never pair.
    band
        How far above the minimum a structure may lie, in kcal/mol.
    limit
        The most structures to list.
    **conditions
        The energy model and the restraints, as for `fold`.

    Returns
    -------
    Suboptima
        Each structure once, by rising energy.

    Raises
    ------
    InputError
        If the band holds more than `limit` structures.

    Examples
    --------
    >>> [(found.structure, found.energy) for found in mg.suboptimal("GGGGAAAACCCC", band=2)]
    [('((((....))))', -5.4), ('(((.....))).', -4.2)]
    """
    if not band >= 0:
        raise InputError(f"the energy band cannot be {band}")
    problem = FoldingProblem(sequence, **conditions)
    tables, least = minimise(problem)
    width, limit = math.floor(min(band, _WIDEST_BAND) * 100 + 1e-6), min(limit, MAX_SYMBOLS // problem.length)
    alternatives = functools.cache(functools.partial(_alternatives, tables, width))
    found: list[tuple[int, str]] = []
    # Depth first. A state is its energy above the least, its open parts as a linked list, and its brackets.
    states: list[tuple[int, Any, bytearray]] = [
        (0, ((SUFFIX, 1, tables.length), None), bytearray(b".") * tables.length)
    ]
    while states:
        stop_if_abandoned()
        excess, parts, symbols = states.pop()
        while parts:
            part, parts = parts
            if part[0] <= STACKED:
                symbols[part[1] - 1], symbols[part[2] - 1] = b"()"
            # The first alternative costs nothing, and is followed here. Others wait their turn.
            best, others = alternatives(part)
            for extra, children in others:
                if excess + extra > width:
                    break
                following = parts
                for child in children:
                    following = (child, following)
                states.append((excess + extra, following, symbols.copy()))
            for child in best:
                parts = (child, parts)
        # Every waiting state leads to at least one structure.
        if len(found) + len(states) >= limit:
            raise InputError(f"more than {limit:,} structures lie within {band} kcal/mol; narrow the band")
        found.append((excess, symbols.decode()))
    return Suboptima(
        Fold(problem.id, problem.sequence, text, (least + excess) / 100) for excess, text in sorted(found)
    )


def _alternatives(
    tables: Tables, width: int, part: _Part
) -> tuple[list[_Part], list[tuple[int, list[_Part]]]]:
    """The parts that the best way to fill a part leaves open; and the other ways, by their extra cost."""
    room, count = 0, 16
    while count > room:
        room = count
        rows, weights = np.empty(1 + ROW * room, np.int64), np.empty(LISTED + room, np.int32)
        list_alternatives(tables, rows, weights, *part, width)
        count = int(rows[0])
    extras = (weights[LISTED : LISTED + count] - weights[WHOLE]).tolist()
    children = rows[1 : 1 + ROW * count].reshape(count, 2, 3).tolist()
    ways = sorted(zip(extras, ([(kind, i, j) for kind, i, j in two if kind != NOTHING] for two in children)))
    return ways[0][1], ways[1:]

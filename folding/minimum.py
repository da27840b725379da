"""The structure of minimum free energy."""

import functools
import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from motifgraph._kernels.arrays import Ints
from motifgraph.folding.batches import map_sequences
from motifgraph.folding.kernels.layout import Tables
from motifgraph.folding.model import Algebra, Model
from motifgraph.folding.problem import Conditions, FoldingProblem, fill, trace_structures
from motifgraph.folding.restraints import parse_nested
from motifgraph.sequences import LITERAL_ID, Record, SequenceInput, clean_sequence

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph

# Up to this length, making the tables takes a good part of the time to fill them.
_SHORT = 64


@dataclass(frozen=True)
class Fold:
    """A secondary structure and its free energy."""

    id: str
    sequence: str
    #: In dot-bracket notation.
    structure: str
    #: In kcal/mol, with any bonuses and SHAPE terms.
    energy: float

    @property
    def partner(self) -> Ints:
        """Each base's partner, from 0, or -1."""
        return parse_nested(self.structure, len(self.sequence))

    def to_graph(self) -> "InteractionGraph":
        from motifgraph.graph.secondary import secondary_graph

        return secondary_graph(self.sequence, self.partner, name=self.id)


def fold(sequence: str | Record, **conditions: Unpack[Conditions]) -> Fold:
    """The structure of minimum free energy (Zuker and Stiegler 1981), exactly, by sparse folding."""
    name, letters = sequence[:2] if isinstance(sequence, Record) else (LITERAL_ID, sequence)
    given = [key for key, value in conditions.items() if value is not None]
    if given in ([], ["model"]) and len(letters := clean_sequence(letters)) <= _SHORT:
        problem, tables = _workspace(threading.get_ident(), len(letters), conditions.get("model"))
        problem.reuse(letters)
        energy = -int(fill(tables))
        return Fold(name, letters, trace_structures(tables)[1], energy / 100)
    problem = FoldingProblem(sequence, **conditions)
    tables, energy = minimise(problem)
    return Fold(problem.id, problem.sequence, trace_structures(tables)[1], energy / 100)


@functools.lru_cache(256)
def _workspace(_thread: int, length: int, model: Model | None) -> tuple[FoldingProblem, Tables]:
    """Tables that one thread fills again for each short sequence without restraints."""
    problem = FoldingProblem("A" * length, model)
    return problem, problem.tables(Algebra.ENERGY)


def fold_all(
    sequences: SequenceInput, threads: int | None = None, **conditions: Unpack[Conditions]
) -> Iterator[Fold]:
    """`fold` for each record of a FASTA file or list, in order, on all cores."""
    return map_sequences(lambda record: fold(record, **conditions), sequences, threads)


def minimise(problem: FoldingProblem) -> tuple[Tables, int]:
    """The filled tables, and the least energy in 0.01 kcal/mol."""
    tables = problem.tables(Algebra.ENERGY)
    gain = fill(tables)
    if gain == -math.inf:
        raise problem.impossible(Algebra.ENERGY)
    return tables, -int(gain)

"""The structure of minimum free energy."""

import functools
import math
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from motifgraph._kernels.arrays import Ints
from motifgraph.folding.conditions import Conditions, with_model
from motifgraph.folding.kernels.layout import Tables
from motifgraph.folding.model import Algebra, Model
from motifgraph.folding.problem import FoldingProblem, fill, trace_structures
from motifgraph.folding.restraints import parse_nested
from motifgraph.sequences import LITERAL_ID, Record, clean_sequence
from motifgraph.tables import Table

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph

# Up to this length, making the tables takes a good part of the time to fill them.
_SHORT = 64


@dataclass(frozen=True)
class Fold:
    """A secondary structure and its free energy.

    Attributes
    ----------
    id, sequence
        The name and the bases, in upper case with U for T.
    structure
        In dot-bracket notation.
    energy
        In kcal/mol, with any bonuses and SHAPE terms.

    Examples
    --------
    >>> found = mg.fold("GGGAAACCC")
    >>> found.partner.tolist()
    [8, 7, 6, -1, -1, -1, 2, 1, 0]
    >>> found.table().rows()
    [{'id': 'sequence', 'sequence': 'GGGAAACCC', 'structure': '(((...)))', 'energy': -1.2}]
    """

    id: str
    sequence: str
    structure: str
    energy: float

    @property
    def partner(self) -> Ints:
        """Each base's partner, from 0, or -1."""
        return parse_nested(self.structure, len(self.sequence))

    def table(self) -> Table:
        """One row, as from `motifgraph fold --format tsv`."""
        return Table(id=[self.id], sequence=[self.sequence], structure=[self.structure], energy=[self.energy])

    def to_graph(self) -> "InteractionGraph":
        """The structure as an `InteractionGraph`, with a cWW edge for each pair."""
        from motifgraph.graph.secondary import secondary_graph

        return secondary_graph(self.sequence, self.partner, name=self.id)


def fold(sequence: str | Record, **conditions: Unpack[Conditions]) -> Fold:
    """The secondary structure of minimum free energy (Zuker and Stiegler 1981).

    The minimum is exact, over structures without pseudoknots whose interior loops have at most 30 bases.

    Parameters
    ----------
    sequence
        The bases of one strand, as text or a record. T is read as U, and other IUPAC codes never pair.
    **conditions
        The energy model and the restraints. The model is `model=Model(...)`, or else any fields of
        `Model`: `temperature` in degrees Celsius, `dangles`, `lonely_pairs`, `max_span`, `parameters` and
        `smooth`. `constraint` has a symbol per base: `.` free, `x` unpaired, `|` paired, `<` paired
        downstream, `>` upstream, `( )` this pair. `constrained=True` takes it from the line below the
        record's sequence instead. `bonuses` are kcal/mol to add to pairs: a mapping from two positions,
        counted from 0, or a square matrix. `shape` is a `Shape`, or a reactivity for each base.

    Returns
    -------
    Fold
        The structure, and its energy in kcal/mol.

    Raises
    ------
    InputError
        If the sequence or a restraint is faulty, or no structure meets the constraint.
    TypeError
        If a keyword is unknown, or a field of the model comes together with `model`.

    Examples
    --------
    >>> found = mg.fold("GGGGAAAACCCC")
    >>> found.structure, found.energy
    ('((((....))))', -5.4)
    >>> mg.fold("GGGGAAAACCCC", temperature=60).energy
    0
    >>> mg.fold("GGGGAAAACCCC", constraint="x...........").structure
    '.(((....))).'
    """
    name, letters = sequence[:2] if isinstance(sequence, Record) else (LITERAL_ID, sequence)
    conditions = with_model(conditions, Conditions)
    if len(conditions) == 1 and len(letters := clean_sequence(letters)) <= _SHORT:
        problem, tables = _workspace(threading.get_ident(), len(letters), conditions["model"])
        problem.reuse(letters)
        energy = -int(fill(tables))
        return Fold(name, letters, trace_structures(tables)[1], energy / 100)
    problem = FoldingProblem(sequence, **conditions)
    tables, energy = minimise(problem)
    return Fold(problem.id, problem.sequence, trace_structures(tables)[1], energy / 100)


@functools.lru_cache(256)
def _workspace(_thread: int, length: int, model: Model | None) -> tuple[FoldingProblem, Tables]:
    """Tables that one thread fills again for each short sequence without restraints."""
    problem = FoldingProblem("A" * length, model=model)
    return problem, problem.tables(Algebra.ENERGY)


def minimise(problem: FoldingProblem) -> tuple[Tables, int]:
    """The filled tables, and the least energy in 0.01 kcal/mol."""
    tables = problem.tables(Algebra.ENERGY)
    gain = fill(tables)
    if gain == -math.inf:
        raise problem.impossible(Algebra.ENERGY)
    return tables, -int(gain)

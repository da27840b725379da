"""The structure of minimum free energy."""

import functools
import math
import threading
from collections.abc import Callable
from typing import Unpack

from motifgraph.folding.batches import Batch
from motifgraph.folding.conditions import Conditions, map_under, with_model
from motifgraph.folding.evaluation import Fold, evaluate
from motifgraph.folding.kernels.layout import Tables
from motifgraph.folding.model import Algebra, Model
from motifgraph.folding.problem import FoldingProblem, fill, trace_structures
from motifgraph.sequences import LITERAL_ID, Record, SequenceInput, clean_sequence
from motifgraph.tables import Table

# Up to this length, making the tables takes a good part of the time to fill them.
_SHORT = 64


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
    -2.79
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


def fold_all(
    sequences: SequenceInput, threads: int | None = None, **conditions: Unpack[Conditions]
) -> Batch[Fold]:
    """`fold` for each record of a file or list, in order, on all cores.

    Parameters
    ----------
    sequences
        A file, or any other source that `read_sequences` takes.
    threads
        The most cores to use; by default, all.
    **conditions
        The energy model and the restraints, as for `fold`.

    Returns
    -------
    Batch of Fold
        Its `table()` is that of `motifgraph fold --format tsv`, and `table(loops=True)` that of `--loops`.

    Examples
    --------
    >>> sequences = {"a": "GGGGAAAACCCC", "b": "ACGT"}
    >>> [(found.id, found.structure) for found in mg.fold_all(sequences, temperature=30)]
    [('a', '((((....))))'), ('b', '....')]
    >>> mg.fold_all(sequences).table(loops=True)["loop"]
    ['exterior', 'stack', 'stack', 'stack', 'hairpin', 'exterior']
    """
    conditions = with_model(conditions, Conditions)
    batch = map_under(conditions, fold, sequences, threads)
    batch._tabulate = functools.partial(_table, conditions)
    return batch


def _table(
    conditions: Conditions, function: Callable[[Record], Fold], record: Record, loops: bool = False
) -> Table:
    found = function(record)
    return evaluate(record, found.structure, **conditions).table(loops=True) if loops else found.table()


def minimise(problem: FoldingProblem, algebra: Algebra = Algebra.ENERGY) -> tuple[Tables, int]:
    """The filled tables, and the least energy in the algebra's unit."""
    tables = problem.tables(algebra)
    gain = fill(tables)
    if gain == -math.inf:
        raise problem.impossible(algebra)
    return tables, -int(gain)

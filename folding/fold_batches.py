"""What `motifgraph fold` does for many sequences."""

from collections.abc import Callable
from functools import partial
from typing import Unpack

from motifgraph.folding.batches import Batch
from motifgraph.folding.conditions import Conditions, map_under, with_model
from motifgraph.folding.evaluation import Evaluation, evaluate
from motifgraph.folding.minimum import Fold, fold
from motifgraph.sequences import Record, SequenceInput
from motifgraph.tables import Table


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
    batch._tabulate = partial(_table, conditions)
    return batch


def _table(
    conditions: Conditions, function: Callable[[Record], Fold], record: Record, loops: bool = False
) -> Table:
    found = function(record)
    return evaluate(record, found.structure, **conditions).table(loops=True) if loops else found.table()


def evaluate_all(
    sequences: SequenceInput,
    structure: str | None = None,
    threads: int | None = None,
    **conditions: Unpack[Conditions],
) -> Batch[Evaluation]:
    """`evaluate` for each record of a file or list, in order, on all cores.

    Parameters
    ----------
    sequences
        A file, or any other source that `read_sequences` takes.
    structure
        One structure for all records, in dot-bracket notation. By default, that below each sequence.
    threads
        The most cores to use; by default, all.
    **conditions
        The energy model and the restraints, as for `fold`.

    Returns
    -------
    Batch of Evaluation
        Its `table()` is that of `motifgraph fold --evaluate --format tsv`; it takes `loops=True` too.

    Examples
    --------
    >>> mg.evaluate_all(["GGGGAAAACCCC", "GAGGAAAACCUC"], "((((....))))").table()["energy"]
    [-5.4, -3.3]
    """
    return map_under(conditions, partial(evaluate, structure=structure), sequences, threads, joined=True)

"""Every record of one source against every record of another, on all cores."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

from motifgraph._runtime.parallel import parallel_map
from motifgraph._runtime.progress import Counted
from motifgraph.errors import InputError
from motifgraph.folding.batches import Batch, Result
from motifgraph.folding.workers import Worker
from motifgraph.sequences import Record, SequenceInput, Sequences
from motifgraph.sequences.records import split_strands

_Pairs = tuple[list[tuple[Record, ...]], list[InputError]]


def map_pairs(
    function: Callable[[Record, Record], Result],
    first: SequenceInput,
    second: "SequenceInput | None" = None,
    threads: int | None = None,
) -> Batch[Result]:
    """Run a function on each record of one source with each record of another, on all cores.

    Parameters
    ----------
    function
        It takes two records, as `joint_ensemble` and `melting_curve` do. If it raises `InputError`, that
        pair fails. Give it options with `functools.partial`.
    first, second
        Files, or any other sources that `read_sequences` takes. Without `second`, each record of `first`
        is two strands with & between them.
    threads
        The most cores to use; by default, all.

    Returns
    -------
    Batch
        The function's result for each pair, by the first record and then the second.

    Examples
    --------
    >>> targets = {"match": "ACCUCC", "other": "AAAAAA"}
    >>> table = mg.folding.map_pairs(mg.equilibrium, "GGAGGU", targets).table()
    >>> table["id2"], [round(share, 2) for share in table["fraction_bound"]]
    (['match', 'other'], [0.28, 0.0])
    """
    ones = first if isinstance(first, Sequences) else Sequences(first, joined=second is None)
    others = None if second is None else Sequences.of(second)
    blame = partial(_blame, [f"{source.name}: " if source.name else "" for source in (ones, others or ones)])
    # What fails with two sources belongs to neither of them.
    return Batch(function, partial(_run, ones, others, threads), Sequences(()) if others else ones, blame)


def _run(
    ones: Sequences, others: Sequences | None, threads: int | None, worker: Worker
) -> Iterator[list[object]]:
    pairs, errors = _all_pairs(ones, others) if others else _own_pairs(ones)
    yield list(errors)
    # One pair runs here, where Ctrl-C can interrupt the compiler too.
    yield from parallel_map(
        worker, Counted(zip(pairs), pairs.__len__), threads if len(pairs) > 1 else 1, task="interacting"
    )


def _blame(sources: list[str], id1: str, id2: str, error: InputError) -> InputError:
    return InputError(f"{sources[0]}record {id1}, with {sources[1]}record {id2}: {error}")


def _all_pairs(ones: Sequences, others: Sequences) -> _Pairs:
    if ones.name == others.name == "standard input":
        raise InputError("standard input can give only one of the two sets of sequences")
    attempts = [list(source.attempts()) for source in (ones, others)]
    records = [[attempt for attempt in found if isinstance(attempt, Record)] for found in attempts]
    for source, found, good in zip((ones, others), attempts, records):
        source.failures = [str(attempt) for attempt in found if isinstance(attempt, InputError)]
        if not good:
            list(source.successes(found))
    errors = [attempt for attempt in itertools.chain(*attempts) if isinstance(attempt, InputError)]
    return list(itertools.product(*records)), errors


def _own_pairs(source: Sequences) -> _Pairs:
    pairs, errors = [], []
    for attempt in source.attempts():
        if isinstance(attempt, InputError):
            errors.append(attempt)
        elif len(strands := split_strands(attempt)) == 2:
            pairs.append(tuple(strands))
        else:
            cause = f"needs two strands with & between them, or a second input; it has {len(strands)}"
            errors.append(source.blame(attempt.id, InputError(cause)))
    return pairs, errors

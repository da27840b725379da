"""Every record of one source against every record of another, on all cores."""

import itertools
from collections.abc import Callable, Generator
from functools import partial

from motifgraph._runtime.parallel import parallel_map
from motifgraph.errors import InputError
from motifgraph.folding.batches import TOO_LARGE, Batch, Result
from motifgraph.folding.interruption import Signals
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
    (['match', 'other'], [0.18, 0.0])
    """
    ones = first if isinstance(first, Sequences) else Sequences(first, joined=second is None)
    others = None if second is None else Sequences.of(second)
    # What fails with two sources belongs to neither of them.
    return Batch(function, partial(_outcomes, ones, others, threads), Sequences(()) if others else ones)


def _outcomes(
    ones: Sequences, others: Sequences | None, threads: int | None, function: Callable[..., Result]
) -> Generator[Result | InputError, None, None]:
    pairs, errors = _all_pairs(ones, others) if others else _own_pairs(ones)
    names = [f"{source.name}: " if source.name else "" for source in (ones, others or ones)]
    signals = Signals()
    attempt = partial(_attempt, function, names, signals)
    # One pair runs here, where Ctrl-C can interrupt the compiler too.
    results = parallel_map(attempt, pairs, threads if len(pairs) > 1 else 1, task="interacting")
    try:
        yield from itertools.chain(errors, results)
    finally:
        signals.abandoned.set()


def _attempt(
    function: Callable[..., Result], names: list[str], signals: Signals, pair: tuple[Record, ...]
) -> Result | InputError:
    try:
        with signals.watched():
            return function(*pair)
    except (InputError, MemoryError) as error:
        cause = error if isinstance(error, InputError) else TOO_LARGE
        return InputError(f"{names[0]}record {pair[0].id}, with {names[1]}record {pair[1].id}: {cause}")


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

"""Every record of one source against every record of another, on all cores."""

import itertools
from collections.abc import Callable, Generator
from typing import TypeVar

from motifgraph._runtime.parallel import parallel_map
from motifgraph.errors import InputError
from motifgraph.folding.batches import Signals
from motifgraph.sequences import Record, SequenceInput, Sequences
from motifgraph.sequences.records import split_strands

Result = TypeVar("Result")
_Pairs = tuple[list[tuple[Record, ...]], list[InputError]]


def map_pairs(
    function: Callable[[Record, Record], Result],
    first: SequenceInput,
    second: "SequenceInput | None" = None,
    threads: int | None = None,
) -> Generator[Result, None, None]:
    """The function's result for each pair, by the first record and then the second.

    Without `second`, each record of `first` is a pair of strands with & between them.
    A bad record, or a pair that raises `InputError`, fails as in `Sequences`: among the failures of `first`.
    """
    if second is None:
        ones = others = first if isinstance(first, Sequences) else Sequences(first, joined=True)
        pairs, errors = _own_pairs(ones)
    else:
        ones, others = Sequences.of(first), Sequences.of(second)
        pairs, errors = _all_pairs(ones, others)
    signals = Signals()
    names = [f"{source.name}: " if source.name else "" for source in (ones, others)]

    def attempt(pair: tuple[Record, ...]) -> Result | InputError:
        try:
            with signals.watched():
                return function(*pair)
        except (InputError, MemoryError) as error:
            cause = error if isinstance(error, InputError) else "too large for the available memory"
            return InputError(f"{names[0]}record {pair[0].id}, with {names[1]}record {pair[1].id}: {cause}")

    # One pair runs here, where Ctrl-C can interrupt the compiler too.
    results = parallel_map(attempt, pairs, threads if len(pairs) > 1 else 1, task="interacting")
    try:
        yield from ones.successes(itertools.chain(errors, results))
    finally:
        signals.abandoned.set()


def _all_pairs(ones: Sequences, others: Sequences) -> _Pairs:
    if ones.name == others.name == "standard input":
        raise InputError("standard input can give only one of the two sets of sequences")
    attempts = [list(source.attempts()) for source in (ones, others)]
    errors = [attempt for attempt in itertools.chain(*attempts) if isinstance(attempt, InputError)]
    for source, found in zip((ones, others), attempts):
        if not any(isinstance(attempt, Record) for attempt in found):
            list(source.successes(found))
    records = [[attempt for attempt in found if isinstance(attempt, Record)] for found in attempts]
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

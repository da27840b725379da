"""Every record of one source against every record of another, on all cores."""

import itertools
from collections.abc import Callable, Generator
from typing import TypeVar

from motifgraph.errors import InputError
from motifgraph.folding.batches import Signals
from motifgraph.parallel import parallel_map
from motifgraph.sequences import Record, SequenceInput, Sequences

Result = TypeVar("Result")


def map_pairs(
    function: Callable[[Record, Record], Result],
    first: SequenceInput,
    second: SequenceInput,
    threads: int | None = None,
) -> Generator[Result, None, None]:
    """The function's result for each pair, by the first record and then the second.

    A bad record, or a pair that raises `InputError`, fails as in `Sequences`: among the failures of `first`.
    """
    ones, others, signals = Sequences.of(first), Sequences.of(second), Signals()
    if ones.name == others.name == "standard input":
        raise InputError("standard input can give only one of the two sets of sequences")
    attempts = [list(source.attempts()) for source in (ones, others)]
    errors = [attempt for attempt in itertools.chain(*attempts) if isinstance(attempt, InputError)]
    for source, found in zip((ones, others), attempts):
        if not any(isinstance(attempt, Record) for attempt in found):
            list(source.successes(found))
    records = [[attempt for attempt in found if isinstance(attempt, Record)] for found in attempts]
    names = [f"{source.name}: " if source.name else "" for source in (ones, others)]

    def attempt(pair: tuple[Record, ...]) -> Result | InputError:
        try:
            with signals.watched():
                return function(*pair)
        except (InputError, MemoryError) as error:
            cause = error if isinstance(error, InputError) else "too large for the available memory"
            return InputError(f"{names[0]}record {pair[0].id}, with {names[1]}record {pair[1].id}: {cause}")

    pairs = list(itertools.product(*records))
    # One pair runs here, where Ctrl-C can interrupt the compiler too.
    results = parallel_map(attempt, pairs, threads if len(pairs) > 1 else 1, task="interacting")
    try:
        yield from ones.successes(itertools.chain(errors, results))
    finally:
        signals.abandoned.set()

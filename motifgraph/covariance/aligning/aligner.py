"""`align`: parsing each sequence with a model, and stacking the parses into one alignment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from motifgraph._kernels.arrays import Ints, offsets
from motifgraph._runtime.files import read_text
from motifgraph._runtime.parallel import parallel_map
from motifgraph.alignments import Alignment
from motifgraph.alphabet import encode_iupac
from motifgraph.covariance.aligning.banded_parser import Parse, Parser
from motifgraph.covariance.covariance_model import CovarianceModel
from motifgraph.covariance.files.cm_reader import ModelInput, read_model
from motifgraph.errors import InputError
from motifgraph.sequences import Record, SequenceInput, Sequences
from motifgraph.tables import Table

#: Rows times columns of a result.
MAX_SYMBOLS = 1_000_000_000
_RECORDS_PER_JOB = 8
_CONFIDENCE = np.frombuffer(b"0123456789*", np.uint8)


@dataclass(frozen=True)
class Aligned:
    """What `align` returns.

    Attributes
    ----------
    alignment
        With SS_cons and RF and, unless turned off, PP lines. Inserted residues are in lower case.
    parses
        For each row: its `score` in bits, and for each residue its `confidence` and its place in `places`:
        2k + 1 in consensus column k, from 0, or 2k if it is inserted before that column.
    failures
        One message for each record that could not be read or aligned.

    Examples
    --------
    >>> model = mg.covariance.build("sarcin.sto")
    >>> aligned = mg.covariance.align(model, {"good": "GGUGCUCAGUACGAGAGGAACCGCACC", "typo": "ACJU"})
    >>> aligned.table()["id"], aligned.failures
    (['good'], ("record typo: 'J' at position 3 is not a base or an IUPAC code",))
    """

    alignment: Alignment
    parses: tuple[Parse, ...]
    failures: tuple[str, ...] = ()

    @property
    def scores(self) -> dict[str, float]:
        """In bits, by name."""
        return {name: parse.score for name, parse in zip(self.alignment.names, self.parses)}

    def table(self) -> Table:
        """The `id` and `score` of each row, as `cm align --scores` writes them."""
        return Table(id=list(self.scores), score=[round(score, 3) for score in self.scores.values()])


def align(
    model: ModelInput,
    sequences: SequenceInput,
    *,
    local: bool = True,
    partial: bool | None = None,
    cyk: bool = False,
    banded: bool = True,
    confidence: bool = True,
    name: str | None = None,
    threads: int | None = None,
) -> Aligned:
    """Align sequences to a model, each for the most residues expected to be right, as `cm align` does.

    Parameters
    ----------
    model
        A model, several, or a file of them.
    sequences
        A file, a sequence, or anything else that `sequences.Sequences` takes.
        Each needs a name of its own.
    local
        A sequence may skip whole domains of the model.
    partial
        The ends of a sequence may be cut off. The default is the value of `local`.
    cyk
        Give the likeliest parse and its score, in place of the most accurate alignment and the Inside score.
    banded
        Keep to the cells that a profile HMM finds likely, which saves most of the time and memory.
    confidence
        Add each residue's posterior probability, as PP lines.
    name
        Among several models, the name or accession of the one to use.
    threads
        How many cores to use. The default is all.

    Returns
    -------
    Aligned
        A sequence that cannot be aligned is left out, and named in `failures`.

    Raises
    ------
    InputError
        If no sequence can be aligned, or two have one name.

    Examples
    --------
    >>> model = mg.covariance.build("sarcin.sto")
    >>> aligned = mg.covariance.align(model, "GGUGCUCAGUACGAUAGAGGAACCGCACC")
    >>> aligned.alignment.rows, round(aligned.scores["sequence"])
    (('GGUGCUCAGUACGAuaGAGGAACCGCACC',), 28)
    """
    parser, source = Parser(read_model(model, name), local), Sequences.of(sequences)
    cut = local if partial is None else partial

    def parse(record: Record | InputError) -> tuple[Record, Parse] | InputError:
        if isinstance(record, InputError):
            return record
        try:
            target = parser.target(encode_iupac(record.sequence), (cut, cut))
            return record, parser.parse(target, banded=banded, cyk=cyk, confidence=confidence)
        except InputError as error:
            return source.blame(record.id, error)

    attempts = unique_records(source)
    jobs = iter(lambda: list(islice(attempts, _RECORDS_PER_JOB)), [])
    done = parallel_map(lambda job: [parse(record) for record in job], jobs, threads)
    records, parses = zip(*source.successes(outcome for job in done for outcome in job))
    if not confidence:
        parses = tuple(found._replace(confidence=None) for found in parses)
    return Aligned(stack_parses(parser.model, records, parses), parses, tuple(source.failures))


def unique_records(source: Sequences) -> Iterator[Record | InputError]:
    """The attempts of a source whose names are to be those of an alignment's rows."""
    seen: dict[str, int] = {}
    for number, record in enumerate(source.attempts(), 1):
        if isinstance(record, Record) and seen.setdefault(record.id, number) != number:
            raise source.blame(record.id, InputError(_repeated(source, record.id, seen[record.id], number)))
        yield record


def _repeated(source: Sequences, name: str, first: int, second: int) -> str:
    if source.path and source.path.is_file():
        lines = enumerate(map(str.lstrip, read_text(source.path).splitlines()), 1)
        found = [at for at, line in lines if line.startswith(">") and line[1:].split()[:1] == [name]]
        if len(found) > 1:
            return f"line {found[1]}: the name is also on line {found[0]}; rows need names of their own"
    return f"records {first} and {second} have this name; rows need names of their own"


def lay_out_places(length: int, places: Sequence[Ints]) -> tuple[list[Ints], Ints, int]:
    """The alignment columns of each row's residues and of the consensus, and the width of the alignment.

    An insert is split between the columns on either side of it; flanks lie against the consensus.
    """
    widths = np.arange(2 * length + 1) % 2
    for row in places:
        widths = np.maximum(widths, np.bincount(row, minlength=len(widths)))
    starts = offsets(widths)
    if starts[-1] * len(places) > MAX_SYMBOLS:
        raise InputError(
            f"the alignment would have over {MAX_SYMBOLS:,} symbols; align fewer sequences at once"
        )
    columns = []
    for row in places:
        first, stop = np.searchsorted(row, row), np.searchsorted(row, row, "right")
        rank, run = np.arange(len(row)) - first, stop - first
        to_right = (row == 0) | ((2 * rank >= run) & (row < 2 * length))
        columns.append(starts[row] + rank + to_right * (widths[row] - run))
    return columns, starts[1:-1:2], int(starts[-1])


def stack_parses(model: CovarianceModel, records: Sequence[Record], parses: Sequence[Parse]) -> Alignment:
    columns, consensus, width = lay_out_places(len(model), [parse.places for parse in parses])

    def line(at: Ints, symbols: Ints | str, background: Ints | None = None) -> str:
        text = np.full(width, ord("."), np.uint8) if background is None else background.copy()
        text[at] = (
            np.frombuffer(symbols.encode("ascii", "replace"), np.uint8)
            if isinstance(symbols, str)
            else symbols
        )
        return text.tobytes().decode()

    empty = np.full(width, ord("."), np.uint8)
    empty[consensus] = ord("-")
    rows, residues = [], {}
    sums, counts = np.zeros(width), np.zeros(width)
    for record, parse, at in zip(records, parses, columns):
        letters = np.frombuffer(record.sequence.encode(), np.uint8)
        rows.append(line(at, np.where(parse.places % 2, letters, letters | 32), empty))
        if parse.confidence is not None:
            residues[record.id] = {"PP": line(at, _confidence_symbols(parse.confidence))}
            sums[at] += parse.confidence
            counts[at] += 1
    notes = {"SS_cons": line(consensus, model.tree.wuss()), "RF": line(consensus, model.consensus_letters)}
    if residues:
        filled = consensus[counts[consensus] > 0]
        notes["PP_cons"] = line(filled, _confidence_symbols(sums[filled] / counts[filled]))
    descriptions = {record.id: {"DE": record.description} for record in records if record.description}
    names = tuple(record.id for record in records)
    return Alignment(names, tuple(rows), notes, {"ID": model.name}, residues, descriptions, model.name)


def _confidence_symbols(chances: np.ndarray) -> Ints:
    symbols: Ints = _CONFIDENCE[np.minimum(chances * 10 + 0.5, 10).astype(int)]
    return symbols

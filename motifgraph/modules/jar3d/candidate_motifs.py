"""What `predict` returns: the candidate motifs of each loop, and their table."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from motifgraph.modules.jar3d.loop_queries import Query
from motifgraph.tables import Results, Table

COLUMNS = (
    *("query", "rank", "motif_id", "name", "score", "accepted", "probability", "cutoff_score"),
    *("edit_distance", "sequence", "weight", "alignment", "none_probability"),
)


class Candidate(NamedTuple):
    """A motif that a loop may form. For an alignment, the scores are means over its distinct loops.

    Attributes
    ----------
    rank
        From 1, the most probable first.
    motif_id, name
        The motif's id in the library, and its common name if it has one.
    score
        The natural log of the best parse's probability.
    deficit
        How far the score lies below that of the motif's best instance.
    edit_distance
        The least edit distance to an instance, without the closing pairs.
    cutoff_score
        Up to 100; positive within the motif's cutoffs.
    probability
        That the loop forms this motif, and not another or none. It falls with the rank.
    accepted
        The loop is within the motif's cutoffs. For an alignment, at least half of its distinct loops are.
    rotation
        The strand of the query that stands for the motif's first, from 0.
    alignment
        For each core position, the index from 0 of its base in the query's first sequence, not counting `*`,
        or None if it has none.
    share
        Its share of the odds by which the library's motifs are ranked.

    Examples
    --------
    >>> best = mg.predict("CGAAAG")[0].best
    >>> best.name, best.edit_distance, best.alignment
    ('GNRA', 0.0, (0, 1, 2, 3, 4, 5))
    """

    rank: int
    motif_id: str
    name: str
    score: float
    deficit: float
    edit_distance: float
    cutoff_score: float
    probability: float
    accepted: bool
    rotation: int
    alignment: tuple[int | None, ...]
    share: float


class Prediction(NamedTuple):
    """The motifs that one loop may form.

    Attributes
    ----------
    query
        The loop.
    candidates
        The most probable motifs. If none of them is accepted, the first that is follows.
    none_probability
        That the loop forms none of the library's motifs.

    Examples
    --------
    >>> [prediction] = mg.predict("CGAAAG", top=2)
    >>> prediction.query.id, len(prediction.candidates), prediction.best.name
    ('CGAAAG', 2, 'GNRA')
    """

    query: Query
    candidates: tuple[Candidate, ...]
    none_probability: float = 1.0

    @property
    def best(self) -> Candidate | None:
        """The most probable motif that accepts the loop, or None if no motif fits."""
        return next((candidate for candidate in self.candidates if candidate.accepted), None)


class Predictions(Results[Prediction]):
    """What `predict` returns: a list with a `Prediction` for each loop, in the order of the inputs.

    Attributes
    ----------
    failures
        One message for each input that gave no loop because it was wrong.

    Examples
    --------
    >>> found = mg.predict(["CGAAAG", "CUUCGG", "CXG*CG"], top=1)
    >>> found.table()["name"], len(found.failures)
    (['GNRA', 'UNCG'], 1)
    """

    def table(self) -> Table:
        """The table of `predict`: a row for each candidate, or one for a loop that has none."""
        return Table.from_rows(COLUMNS, prediction_rows(self))


def prediction_rows(predictions: Iterable[Prediction]) -> Iterator[tuple[object, ...]]:
    for query, candidates, none_probability in predictions:
        about, unknown = (query.sequences[0], round(query.weight, 3)), round(none_probability, 4)
        if not candidates:
            yield query.id, None, "", "no motif fits", None, False, None, None, None, *about, "", unknown
        for each in candidates:
            scores = round(each.probability, 4), round(each.cutoff_score, 1), round(each.edit_distance, 2)
            places = ",".join("." if place is None else str(place + 1) for place in each.alignment)
            fit = round(each.score, 4), each.accepted
            yield query.id, each.rank, each.motif_id, each.name, *fit, *scores, *about, places, unknown

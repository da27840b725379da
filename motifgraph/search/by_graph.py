"""Search by graph: where do these patterns occur?"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, repeat
from typing import NamedTuple, TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints, offsets
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId, format_units
from motifgraph.matching.labelled import MAX_LABELS, LabelledGraph, coloured_graph
from motifgraph.matching.vf2 import BUDGET, Matches, find_matches
from motifgraph.search import colours
from motifgraph.search.notation import parse_pattern
from motifgraph.search.patterns import ANY_BASE, Pattern
from motifgraph.search.results import Found, Hits, Search
from motifgraph.structure.files.paths import Inputs

Patterns: TypeAlias = str | Pattern | Iterable[str | Pattern]
#: Per colour, that of the true interaction if it is a near one.
_AS_TRUE = colours.colour_of(labels.WITHOUT_NEAR[colours.LABEL].astype(int), colours.REACH) + (
    np.arange(len(colours.LABEL)) % 2
)


class Occurrence(NamedTuple):
    """A set of nucleotides that matches a pattern or a RIN.

    Attributes
    ----------
    query
        The pattern's name, or the RIN's id.
    units
        The nucleotides, in the order of the pattern's nodes.
    missing
        How many of the pattern's edges it lacks.
    complete
        False if the search of its structure stopped at a limit, so that others may be missing.

    Examples
    --------
    >>> hit = mg.search_pattern("structures/430d.cif.gz", "1:G tSH 2:A")[0]
    >>> [str(unit) for unit in hit.units], hit.missing
    (['430D|1|A|G|14', '430D|1|A|A|17'], 0)
    """

    query: str
    units: tuple[UnitId, ...]
    missing: int = 0
    complete: bool = True

    def row(self) -> tuple[str, str, int, bool]:
        """Its row in the table of a search."""
        return self.query, format_units(self.units), self.missing, self.complete


class Occurrences(Hits[Occurrence]):
    """A list with each `Occurrence` that a search by graph found.

    Attributes
    ----------
    failures
        One message for each input that could not be read.
    limits_reached
        One message for each structure whose search stopped at a limit, and so may lack hits.
    exhaustive
        Always true.

    Examples
    --------
    >>> hits = mg.search_pattern(["structures/1q9a.cif.gz", "typo.cif"], "1 cSH 2")
    >>> hits.table().rows()
    [{'query': '1 cSH 2', 'units': '1Q9A|1|A|G|2655,1Q9A|1|A|U|2656', 'missing': 0, 'complete': True}]
    >>> hits.failures
    ('typo.cif: No such file or directory',)
    """

    COLUMNS = Occurrence._fields

    def rows(self) -> Iterator[tuple[object, ...]]:
        """The rows of `table`, one at a time."""
        return map(Occurrence.row, self)


class GraphQuery:
    """Patterns made ready for searching one graph at a time, as in `Structures.map`.

    Calling it with a graph gives `Found`. It matches as `search_pattern` does.

    Parameters
    ----------
    patterns, near, missing, budget
        As for `search_pattern`.

    Examples
    --------
    >>> query = mg.GraphQuery("1>2, 1 cSH 2")
    >>> structures = mg.Structures(["structures/1q9a.cif.gz", "structures/1dqf.cif.gz"])
    >>> [len(found.hits) for found in structures.map(query)]
    [1, 0]
    """

    def __init__(
        self, patterns: Patterns, *, near: bool = False, missing: int = 0, budget: int = BUDGET
    ) -> None:
        listed = [patterns] if isinstance(patterns, str | Pattern) else patterns
        parsed = [parse_pattern(each) if isinstance(each, str) else each for each in listed]
        self.names = [pattern.name for pattern in parsed]
        self.missing, self.budget = missing, budget
        self.two_elements = np.array([pattern.two_elements for pattern in parsed], bool)
        self.bounds = offsets([len(pattern.bases) for pattern in parsed])
        choices: dict[frozenset[int], int] = {}
        links = [
            (start + source, start + target, choices.setdefault(accepted, len(choices)))
            for start, pattern in zip(self.bounds.tolist(), parsed)
            for source, target, accepted in pattern.links
        ]
        if len(choices) > MAX_LABELS:
            raise InputError(f"the patterns use over {MAX_LABELS} different wildcards")
        rows = np.array(links, int).reshape(-1, 3)
        self.graph = coloured_graph(int(self.bounds[-1]), rows[:, :2], rows[:, 2], np.arange(len(choices)))
        self.accepts = np.zeros((len(choices), len(colours.LABEL)), bool)
        for accepted, row in choices.items():
            self.accepts[row, list(accepted)] = True
        if near:
            self.accepts |= self.accepts[:, _AS_TRUE]
        self.wanted = self.accepts.sum(axis=0) > 0
        bases = [each for pattern in parsed for each in pattern.bases]
        masks = {each: sum(1 << ANY_BASE.index(base) for base in each) for each in set(bases)}
        self.masks = np.array([masks[each] for each in bases], int)

    def __call__(self, graph: InteractionGraph) -> Found[Occurrence]:
        target = colours.as_labelled(len(graph), colours.coloured_edges(graph, self.wanted))
        matches = self.match(target, graph.bases, graph.memberships)
        names = (self.names[pattern] for pattern in matches.patterns.tolist())
        units, missing = units_of(matches, graph.units), matches.missing.tolist()
        hits = list(map(Occurrence, names, units, missing, repeat(bool(matches.complete))))
        limit = f"{graph.name}: the search stopped at its limit, so occurrences are missing; narrow the query"
        return Found(hits, None if matches.complete else limit)

    def match(
        self, target: LabelledGraph, bases: Ints | None = None, memberships: Ints | None = None
    ) -> Matches:
        """In a coloured graph. Bases and elements are checked only if they are given."""
        matches = find_matches(
            self.graph,
            target,
            bounds=self.bounds,
            accepts=self.accepts,
            masks=None if bases is None else self.masks,
            kinds=None if bases is None else 1 << bases,
            max_missing=self.missing,
            budget=self.budget,
        ).distinct()
        if memberships is None or not self.two_elements.any():
            return matches
        fits = ~self.two_elements[matches.patterns] | _within_two_elements(matches, memberships)
        return matches.take(np.flatnonzero(fits))


def units_of(matches: Matches, units: Sequence[UnitId]) -> list[tuple[UnitId, ...]]:
    named, starts = tuple(map(units.__getitem__, matches.nodes.tolist())), matches.starts.tolist()
    return [named[start:stop] for start, stop in pairwise(starts)]


def _within_two_elements(matches: Matches, memberships: Ints) -> Bools:
    """Try each element of the first nucleotide, with each element of one that this leaves out."""
    starts, sizes, own = matches.starts[:-1], np.diff(matches.starts), memberships[matches.nodes].T

    def outside(elements: Ints) -> Bools:
        result: Bools = (own != np.repeat(elements, sizes)).all(axis=0)
        return result

    fits = np.zeros(len(starts), bool)
    for first in own[:, starts]:
        left = outside(first)
        for second in memberships[np.maximum.reduceat(matches.nodes * left, starts)].T:
            fits |= ~np.logical_or.reduceat(left & outside(second), starts)
    return fits


def search_pattern(
    inputs: Inputs,
    patterns: Patterns,
    *,
    near: bool = False,
    missing: int = 0,
    budget: int = BUDGET,
    threads: int | None = None,
) -> Occurrences:
    """Find every occurrence of a graph of interactions, as `motifgraph search --pattern` does.

    Matching is by VF2 (Cordella et al. 2004). An occurrence may have further interactions. It is a set of
    nucleotides, so a symmetric pattern gives it once.

    Parameters
    ----------
    inputs
        The structures: files, folders, archives, indexes, PDB ids, graphs or `Structures`.
    patterns
        One or several, each a `Pattern` or the notation of `parse_pattern`.
    near
        Let a near interaction stand for the true one: ncWW for cWW.
    missing
        How many edges may be absent, provided that the others still connect all the nucleotides.
    budget
        The steps after which the search of one structure stops. A billion take some ten seconds.
    threads
        How many cores to use; by default all.

    Returns
    -------
    Occurrences
        By structure and then by pattern.

    Examples
    --------
    >>> hits = mg.search_pattern("structures/1ehz.cif.gz", "1:U tWH 2:A")
    >>> hits.table()["units"]
    ['1EHZ|1|A|U|8,1EHZ|1|A|A|14', '1EHZ|1|A|5MU|54,1EHZ|1|A|1MA|58']
    """
    return Occurrences(
        Search(inputs, GraphQuery(patterns, near=near, missing=missing, budget=budget), threads)
    )

"""Fitting a module to 3D instances, and to the alignment rows that are homologous to them."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.alignments import GAPS, Alignment
from motifgraph.alphabet import BASES, MODULE_GAP, encode_module
from motifgraph.errors import InputError
from motifgraph.modules.isostericity import substitutions
from motifgraph.modules.rmdetect.bayesian_network import COMPLEMENTARY, Module, Variable

#: In a row: a base that exists, but is not known.
UNSEEN = "N"
#: The weight of the prior against one distinct instance, and the most that one alignment's site may have.
_PRIOR, _SITE_WEIGHT = 1.5, 4.0
#: The shares of pairs in a helix.
_HELIX = np.array([[0, 0, 0, 0.14], [0, 0, 0.31, 0], [0, 0.31, 0, 0.05], [0.14, 0, 0.05, 0]])
_NOISE = 0.02
#: A row of an alignment must look this much like the instances, in bits, since relatives can lose a module.
_LEAST_LIKENESS = 2.0
#: Unless this share of the rows does, the match with an instance may be chance.
_CONSERVED = 0.3
_SHORTEST_MATCH = 10
_EVEN = np.full(4, 0.25)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Topology:
    """What the structures say of a module, before any probability is fitted."""

    name: str
    #: The instances: a letter for each node, with . for a gap and * between strands. Gaps end their run.
    rows: Sequence[str]
    #: The family of each pair that is not one of the next two kinds.
    pairs: Mapping[tuple[int, int], str]
    required: tuple[tuple[int, int], ...]
    optional: tuple[tuple[int, int], ...]
    unpaired: tuple[int, ...]
    symmetric: bool = False


def fit_module(topology: Topology, alignments: Iterable[Alignment] = ()) -> Module:
    if not topology.rows:
        raise InputError(f"{topology.name} has no instance to learn from")
    weights = dict.fromkeys(topology.rows, 1.0)
    first = _estimate(topology, weights)
    for alignment in alignments:
        alike = (_alike(first, site) for site in _homologues(topology, alignment))
        sites = [list(dict.fromkeys(rows)) for rows in alike if len(rows) >= _CONSERVED * len(alignment)]
        _log.info(
            "%s: %d rows at %d sites show %s", alignment.name, sum(map(len, sites)), len(sites), topology.name
        )
        for rows in sites:
            for row in rows:
                weights[row] = weights.get(row, 0) + min(1, _SITE_WEIGHT / len(rows))
    return _estimate(topology, weights)


def _codes(rows: Iterable[str]) -> Ints:
    return np.array([encode_module(row.replace("*", "")) for row in rows], int)


def _alike(module: Module, rows: list[str]) -> list[str]:
    if not rows:
        return []
    codes = _codes(rows)
    kept = module.scores(codes, _EVEN) >= _LEAST_LIKENESS
    for i, j in module.required:
        kept &= COMPLEMENTARY[codes[:, i], codes[:, j]]
    return [row for row, keep in zip(rows, kept) if keep]


def _estimate(topology: Topology, weighted: Mapping[str, float]) -> Module:
    """A paired node depends on its first partner, and one that can be a gap on the one before it."""
    rows, weights = list(weighted), np.array(list(weighted.values()))
    if topology.symmetric:
        rows, weights = rows + ["*".join(row.split("*")[::-1]) for row in rows], np.tile(weights / 2, 2)
    codes = _codes(rows)
    gappy = (codes == MODULE_GAP).any(axis=0)
    families = {
        **topology.pairs,
        **dict.fromkeys(topology.optional, "helix"),
        **dict.fromkeys(topology.required, ""),
    }
    joints = {
        (i, j): _joint(codes[:, i], codes[:, j], weights, family)
        for (i, j), family in sorted(families.items())
        if not gappy[i] and not gappy[j]
    }
    variables = []
    for node, column in enumerate(codes.T):
        counts = np.bincount(column, weights, 6)
        bases = (counts[:MODULE_GAP] + _PRIOR / 4) / (counts[:MODULE_GAP].sum() + _PRIOR)
        table, parents = np.zeros((5, 5)), [i for i, j in joints if j == node][:1]
        if parents:
            joint = joints[parents[0], node]
            table[:MODULE_GAP, :MODULE_GAP] = joint / joint.sum(axis=1, keepdims=True)
        elif gappy[node]:
            parents = [node - 1] if node and gappy[node - 1] else []
            reached = weights[codes[:, node - 1] != MODULE_GAP].sum() if parents else weights.sum()
            present = (counts[:MODULE_GAP].sum() + 0.5) / (reached + 1)
            table[:] = *(present * bases), 1 - present
            table[MODULE_GAP] = np.arange(5) == MODULE_GAP
        else:
            own = [joint.sum(axis=1) for (i, _), joint in joints.items() if i == node]
            table[0, :MODULE_GAP] = own[0] if own else bases
        variables.append(Variable(tuple(parents), table if parents else table[0]))
    lengths = tuple(map(len, rows[0].split("*")))
    module = Module(
        topology.name, lengths, tuple(variables), topology.required, topology.optional, topology.unpaired
    )
    return replace(module, symmetric=topology.symmetric)


def _joint(first: Ints, second: Ints, weights: Floats, family: str) -> Floats:
    """Observed shares, smoothed by isosteric pairs. The family is empty for a pair that must be canonical."""
    counts = np.bincount(6 * first + second, weights, 36).reshape(6, 6)[:MODULE_GAP, :MODULE_GAP]
    if not family:
        counts, prior = counts * COMPLEMENTARY[:MODULE_GAP, :MODULE_GAP], 6 * _HELIX
    elif family == "helix":
        prior = 2 * (0.7 * _HELIX + 0.3 / 16)
    else:
        prior = np.einsum("ab,abcd->cd", counts + 1e-9, substitutions(family))
        prior = (1 - _NOISE) * prior / prior.sum() + _NOISE / 16
    joint = counts + _PRIOR * prior
    shares: Floats = joint / joint.sum()
    return shares


def _homologues(topology: Topology, alignment: Alignment) -> Iterator[list[str]]:
    """For each place where a row holds an instance exactly, the rows in those columns."""
    gappy = (_codes(topology.rows) == MODULE_GAP).any(axis=0)
    texts = [text.replace("T", "U") for text in alignment.sequences]
    partner = alignment.partner() if alignment.structure else None
    votes: Counter[tuple[int, ...]] = Counter()
    for instance in dict.fromkeys(topology.rows):
        strands = instance.replace(".", "").split("*")
        if sum(letter in BASES for letter in instance) < _SHORTEST_MATCH:
            continue
        patterns = [re.compile(f"(?={strand.replace(UNSEEN, '.')})") for strand in strands]
        anchors = ~gappy[[letter != "." for letter in instance.replace("*", "")]]
        for row, text in enumerate(texts):
            starts = [[match.start() for match in pattern.finditer(text)] for pattern in patterns]
            if all(starts):
                columns: Ints = np.flatnonzero(alignment.occupied[row])
                runs = [[columns[at : at + len(s)] for at in own] for s, own in zip(strands, starts)]
                votes.update(
                    tuple(site[anchors].tolist()) for site in _sites(runs, topology, instance, partner)
                )
    taken: set[int] = set()
    for site, _ in votes.most_common():
        if taken.isdisjoint(site):
            taken.update(site)
            rows = (_cut(row, site, topology.rows[0], gappy.tolist()) for row in alignment.rows)
            yield list(filter(None, rows))


def _sites(runs: list[list[Ints]], topology: Topology, instance: str, partner: Ints | None) -> Iterator[Ints]:
    """The columns of an instance's bases: where the consensus pairs its strands, or else its only match."""
    rank = np.cumsum([letter != "." for letter in instance.replace("*", "")]) - 1
    pairs = [(rank[i], rank[j]) for i, j in topology.required + topology.optional]
    sites = [np.zeros(0, int)]
    for options in runs:
        if partner is None or not pairs:
            options = options if len(options) == 1 else []
        longer = (np.append(site, run) for site in sites for run in options if not np.isin(run, site).any())
        sites = [site for site in longer if partner is None or _agrees(site, pairs, partner)][:100]
    return iter(sites)


def _agrees(site: Ints, pairs: list[tuple[int, int]], partner: Ints) -> bool:
    agreed = [partner[site[i]] == site[j] for i, j in pairs if j < len(site)]
    return not agreed or any(agreed)


def _cut(row: str, site: tuple[int, ...], example: str, gappy: list[bool]) -> str:
    """The row as an instance, or nothing if it does not fit. `site` has the columns of the sure nodes."""
    columns, strands, row = iter(site), [], row.upper().replace("T", "U")
    for start, stop in pairwise(accumulate(map(len, example.split("*")), initial=0)):
        text, last, room = "", None, 0
        for optional, run in groupby(gappy[start:stop]):
            if optional:
                room = len(list(run))
                continue
            for _ in run:
                column = next(columns)
                between = "" if last is None else "".join(c for c in row[last + 1 : column] if c not in GAPS)
                if len(between) > room or not set(between + row[column]) <= set(BASES):
                    return ""
                text, last, room = text + between.ljust(room, ".") + row[column], column, 0
        strands.append(text)
    return "*".join(strands)

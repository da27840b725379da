"""Finding recurrent interaction networks with no query (Reinharz et al. 2018; Soulé et al. 2021)."""

import logging
from dataclasses import replace
from itertools import compress, islice
from typing import get_args

import numpy as np

from motifgraph._kernels.arrays import run_starts
from motifgraph._runtime.checkpoints import resumable
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.inputs.excerpts import fetch_excerpts, superposed_excerpts
from motifgraph.inputs.structures import Structures
from motifgraph.matching.vf2 import set_keys
from motifgraph.networks.catalogue import Catalogue, Rin, Scope
from motifgraph.networks.meshes import match_in_batches, order_by_inclusion
from motifgraph.networks.mining import SEED_BUDGET, mine_networks
from motifgraph.networks.named_networks import name_of
from motifgraph.networks.network import Network
from motifgraph.networks.pairings import Pairings
from motifgraph.networks.redundancy import IDENTITY, Redundancy, find_redundancy
from motifgraph.networks.rin_rules import RinRules
from motifgraph.networks.sites import find_sites
from motifgraph.search import colours
from motifgraph.search.by_graph import units_of
from motifgraph.structure.files.paths import Inputs

#: Coordinates are kept for so many nucleotides, about 200 MB. Examples from the rest are read again.
_NUCLEOTIDES_HELD, _EXAMPLES = 300_000, 5
_log = logging.getLogger(__name__)


@resumable()
def find_rins(
    inputs: Inputs,
    *,
    scope: Scope = "two-elements",
    noncanonical: bool = False,
    identity: float | None = IDENTITY,
    budget: int = SEED_BUDGET,
    threads: int | None = None,
) -> Catalogue:
    """Discover the networks of base pairs that recur in structures, as `motifgraph rins` does.

    A recurrent interaction network (RIN) is a maximal common subgraph of two separate places, in which every
    nucleotide pairs and lies on a cycle (Reinharz et al. 2018; Soulé et al. 2021). No query is needed.

    Parameters
    ----------
    inputs
        The structures: files, folders, archives, indexes, PDB ids, graphs or `Structures`.
    scope
        "two-elements" for networks with at least two long-range pairs that lie in two secondary structure
        elements, "long-range" for those in any number of elements, or "all" for local networks as well.
    noncanonical
        Require a pair that is not cWW, which leaves out plain pseudoknots.
    identity
        Chains that share this fraction of their sequence, from 0.5 to 1, are copies and do not count as
        recurrence. None takes every chain as different.
    budget
        The steps for one comparison. If any stops there, the result has `limits_reached`.
    threads
        How many cores to use; by default all.

    Returns
    -------
    Catalogue
        The RINs, each with all its occurrences.

    Examples
    --------
    >>> files = [f"structures/{name}.cif.gz" for name in ("1y26", "2gdi", "4qk8", "5k7c")]
    >>> catalogue = mg.find_rins(files)
    >>> catalogue
    <Catalogue: 7 RINs in 3 meshes, from 5 chains>
    >>> catalogue[0].id, catalogue[0].name, catalogue[0].count
    ('RIN-1', 'pseudoknot stack of 2', 11)
    """
    if scope not in get_args(Scope):
        raise InputError(f"the scope must be one of {', '.join(get_args(Scope))}, not {scope!r}")
    if identity is not None and not 0.5 <= identity <= 1:
        raise InputError(f"the identity must be from 0.5 to 1, not {identity}")
    structures = Structures.of(inputs, threads)
    threads = threads or structures.threads
    parts, at_hand, held = [], [], 0
    for part, graph in structures.map(_with_pairings):
        parts.append(part)
        if (held := held + len(graph)) < _NUCLEOTIDES_HELD:
            at_hand.append(graph)
    pairings = Pairings.concatenate(parts)
    redundancy = find_redundancy(pairings, identity)
    networks, cut_short = _mine(pairings, redundancy, scope, bool(noncanonical), budget, threads)
    two_elements = scope == "two-elements"
    candidates = [Rin("", network, name_of(network), two_elements) for network in sorted(networks)]
    rins, searched = _with_occurrences(candidates, pairings, redundancy, threads)
    inclusions = order_by_inclusion([rin.network for rin in rins], [rin.pattern for rin in rins], threads)
    ids = [f"RIN-{number}" for number in range(1, len(rins) + 1)]
    rins = [
        replace(rin, id=id, mesh=mesh, motifs=tuple(motifs), contains=tuple(ids[part] for part in contains))
        for rin, id, contains, mesh, motifs in zip(rins, ids, *inclusions[:3])
    ]
    rins = _with_examples(rins, structures, at_hand)
    limits = {
        f"{cut_short} comparisons stopped at their budget, so some large RINs may be missing": cut_short,
        "a search for occurrences stopped at its limit, so RINs or occurrences are missing": not searched,
        "a comparison of RINs stopped at its limit, so inclusions are missing": not inclusions.complete,
    }
    reached = tuple(message for message, happened in limits.items() if happened)
    for message in reached:
        _log.warning("%s", message)
    return Catalogue(tuple(rins), scope, noncanonical, redundancy.chains, tuple(structures.failures), reached)


def _with_pairings(graph: InteractionGraph) -> tuple[Pairings, InteractionGraph]:
    return Pairings.of(graph), graph.select(labels.IS_PAIR[graph.label])


def _with_examples(rins: list[Rin], structures: Structures, at_hand: list[InteractionGraph]) -> list[Rin]:
    chosen = [list(islice(compress(rin.occurrences, rin.representative), _EXAMPLES)) for rin in rins]
    excerpts = fetch_excerpts(structures, (units for own in chosen for units in own), at_hand)
    return [
        replace(rin, examples=tuple(superposed_excerpts(excerpts, own))) for rin, own in zip(rins, chosen)
    ]


def _mine(
    pairings: Pairings,
    redundancy: Redundancy,
    scope: Scope,
    noncanonical: bool,
    budget: int,
    threads: int | None,
) -> tuple[set[Network], int]:
    """What is maximal between two elements need not be in whole molecules, so a wider scope takes both."""
    networks, cut_short = set[Network](), 0
    for each in dict.fromkeys(["two-elements", scope]):
        constraints = RinRules(0 if each == "all" else 2, noncanonical)
        sites = find_sites(pairings, redundancy, constraints, each == "two-elements")
        found, stopped = mine_networks(sites, constraints, budget, threads)
        networks, cut_short = networks | found, cut_short + stopped
    return networks, cut_short


def _with_occurrences(
    candidates: list[Rin], pairings: Pairings, redundancy: Redundancy, threads: int | None
) -> tuple[list[Rin], bool]:
    """Those that recur among the representatives, the most frequent first."""
    target = colours.as_labelled(len(pairings.units), pairings.edges)
    rins, complete = [], True
    for matches in match_in_batches(
        [rin.pattern for rin in candidates], target, pairings.memberships, threads
    ):
        complete &= matches.complete
        # A copy that was taken for its contact with another chain must not count the rest again.
        rows = np.flatnonzero(np.logical_and.reduceat(redundancy.used[matches.nodes], matches.starts[:-1]))
        keys = set_keys(redundancy.positions[matches.nodes], matches.starts)
        rows = rows[np.lexsort((keys[rows], matches.patterns[rows]))]
        representative = np.zeros(len(keys), bool)
        representative[rows[run_starts(matches.patterns[rows], keys[rows])]] = True
        units, flags = tuple(units_of(matches, pairings.units)), tuple(representative.tolist())
        starts = np.flatnonzero(run_starts(matches.patterns)).tolist()
        for start, stop in zip(starts, [*starts[1:], None]):
            if sum(flags[start:stop]) >= 2:
                rin = candidates[matches.patterns[start]]
                rins.append(replace(rin, occurrences=units[start:stop], representative=flags[start:stop]))
    return sorted(rins, key=lambda rin: (-rin.representative_count, -rin.count)), complete

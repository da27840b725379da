"""From structures to a motif library."""

import logging
from collections.abc import Iterable

import numpy as np

from motifgraph._runtime.checkpoints import resumable
from motifgraph._runtime.files import PathLike
from motifgraph._runtime.parallel import parallel_map
from motifgraph.errors import InputError
from motifgraph.graph.loops import Loop, LoopList
from motifgraph.motifs.aligning.matches import Aligner, LoopMatches, comparable_by_type
from motifgraph.motifs.cores import describe_group
from motifgraph.motifs.finding import find_loops
from motifgraph.motifs.identifiers import assign_ids, in_previous_order
from motifgraph.motifs.library import Library
from motifgraph.motifs.library_files import read_library
from motifgraph.motifs.match_groups import Group, Method, check_method, group_matches
from motifgraph.motifs.motif import Motif
from motifgraph.motifs.naming import name_motifs
from motifgraph.motifs.rules import Rules, get_rules
from motifgraph.structure.files.paths import Inputs

#: With fewer matches, grouping is mostly Python, which threads only slow down.
_MATCHES_WORTH_THREADS = 1_000_000
_log = logging.getLogger(__name__)


@resumable()
def cluster(
    inputs: Inputs,
    *,
    method: Method = "clique",
    rules: Rules | str = "current",
    previous: Library | PathLike | None = None,
    threads: int | None = None,
) -> Library:
    """Group the loops of structures into motifs, as the RNA 3D Motif Atlas does (Petrov et al. 2013).

    Every two loops of a motif match, as `match_loops` defines it. The result depends neither on the order of
    the inputs nor on the number of threads.

    Parameters
    ----------
    inputs
        Structure files, folders, archives, indexes, PDB ids or objects, or a `Structures`.
    method
        "clique" takes out a maximum clique again and again; "linkage" is the current Atlas's average linkage.
    rules
        The release of the Atlas's rules to follow: "current" or "2013".
    previous
        An earlier library, or its folder. Motifs that continue one of its motifs keep that id and name, and
        its pairs of loops are not compared again.
    threads
        How many cores to use; all by default.

    Returns
    -------
    Library
        The motifs, and every loop that was found.

    Raises
    ------
    InputError
        If no input can be read, or no loop passes the quality checks.

    Examples
    --------
    >>> library = mg.cluster(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"])
    >>> library
    <Library: 5 motifs from 8 loops>
    >>> [(motif.id, len(motif)) for motif in library if motif.name == "T-loop"]
    [('HL_00002.1', 2)]
    """
    rules, method = get_rules(rules), check_method(method)
    if previous is not None and not isinstance(previous, Library):
        previous = read_library(previous, matches=True)
    loops = find_loops(inputs, rules=rules, threads=threads)
    return cluster_loops(loops, method=method, rules=rules, previous=previous, threads=threads)


@resumable()
def cluster_loops(
    loops: Iterable[Loop],
    *,
    method: Method = "clique",
    rules: Rules | str = "current",
    previous: Library | None = None,
    threads: int | None = None,
) -> Library:
    """Group loops that you have chosen yourself into motifs, as `cluster` does.

    Parameters
    ----------
    loops
        Loops with distinct ids. Those that fail the quality checks join no motif.
    method
        "clique" takes out a maximum clique again and again; "linkage" is the current Atlas's average linkage.
    rules
        The release of the Atlas's rules to follow: "current" or "2013".
    previous
        An earlier library, whose ids and names are carried on.
    threads
        How many cores to use; all by default.

    Returns
    -------
    Library
        It has the `failures` of `loops`, if that is a `LoopList`.

    Raises
    ------
    InputError
        If two loops have one id, or none passes the quality checks.

    Examples
    --------
    >>> loops = mg.find_loops(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"])
    >>> mg.cluster_loops(loop for loop in loops if loop.type == "HL")
    <Library: 4 motifs from 6 loops>
    """
    rules, failures = get_rules(rules), loops.failures if isinstance(loops, LoopList) else ()
    # Sorting makes ties fall the same way for any order of input.
    everything = sorted(loops, key=lambda loop: (loop.id.partition("_")[2].rpartition("_")[0], loop.id))
    if len({loop.id for loop in everything}) < len(everything):
        raise InputError("two loops have the same id")
    if previous:
        everything = in_previous_order(everything, previous.loops)
    usable = [loop for loop in everything if rules.accepts(loop.status)]
    if not usable:
        raise InputError(
            f"nothing to cluster: {len(everything)} loops were found, and none passes the quality checks"
            if everything
            else "nothing to cluster: the structures have no loops"
        )

    limits = []
    aligners: dict[str, Aligner] = {}
    compared: dict[str, LoopMatches] = {}
    for indices in comparable_by_type(usable, rules):
        kind = usable[indices[0]].type
        aligner = aligners[kind] = Aligner([usable[index] for index in indices], rules)
        matches = compared[kind] = aligner.match_all(
            threads, previous.matches.get(kind) if previous else None
        )
        if len(matches.stopped):
            example = " and ".join(aligner.loops[index].id for index in matches.stopped[0])
            limits.append(
                f"alignment hit its budget for {len(matches.stopped)} pairs of loops, such as {example}"
            )

    def motifs_of(kind: str) -> list[Motif]:
        groups = group_matches(compared[kind], method)
        return name_motifs(_describe_groups(aligners[kind], compared[kind], groups))

    workers = threads if sum(map(len, compared.values())) > _MATCHES_WORTH_THREADS else 1
    motifs = [motif for own in parallel_map(motifs_of, compared, workers) for motif in own]
    if unproven := sum(not motif.proven for motif in motifs):
        limits.append(f"the clique search hit its budget: {unproven} motifs may not be the largest possible")
    if oversized := [loop for loop in usable if len(loop) > rules.max_nucleotides]:
        limits.append(
            f"{len(oversized)} loops of over {rules.max_nucleotides} nucleotides match nothing, "
            f"such as {oversized[0].id}"
        )
        motifs += name_motifs(
            [describe_group(Aligner([loop], rules), Group((0,)), np.zeros(1)) for loop in oversized]
        )
    for message in limits:
        _log.warning("%s", message)

    motifs.sort(key=lambda motif: (len(motif.strand_lengths), -len(motif), motif.exemplar.loop.id))
    motifs, handles = assign_ids(
        motifs, previous.motifs if previous else (), previous.last_handles if previous else {}
    )
    return Library(
        tuple(motifs), tuple(everything), rules, method, handles, failures, tuple(limits), compared
    )


def _describe_groups(aligner: Aligner, matches: LoopMatches, groups: list[Group]) -> list[Motif]:
    label = np.empty(matches.size, int)
    for number, group in enumerate(groups):
        label[list(group.members)] = number
    within = matches.discrepancy * (label[matches.first] == label[matches.second])
    summed = np.zeros(matches.size)
    for loops in (matches.first, matches.second):
        summed += np.bincount(loops, within, matches.size)
    return [describe_group(aligner, group, summed) for group in groups]

"""Which nucleotide of a model is which of a reference, by sequence and never by name or number."""

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, run_starts
from motifgraph._runtime.grouping import grouped
from motifgraph.comparison.copy_assignment import MOMENTS, SQUARES, assign_copies, moments_of
from motifgraph.comparison.segments import LEFTOVER_SHARE, Segments, chain_of, pair_segments
from motifgraph.comparison.sequence_alignment import MATCH, ChainSequence, align, align_in_space
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.geometry.neighbours import close_pairs
from motifgraph.structure.geometry.superposition import superpose

MAX_CHAINS = 2000
#: Two chains may exchange partners if this share of their matched nucleotides stays matched.
_KEPT_IN_EXCHANGE = 2 / 3
#: So many canonical pairs make two chains one molecule. Crystal contacts and sticky ends have fewer.
_PAIRS_OF_A_DUPLEX = 4
#: In square angstroms: enough for a deposited chain to win a tie with its symmetry copy.
_SYMMETRY_HANDICAP = 0.01
#: In angstroms: less than the distance between the middles of successive nucleotides.
_SAME_PLACE = 4.0
_MOST_REALIGNMENTS = 5


class Correspondence(NamedTuple):
    #: Per nucleotide of the reference: its index in the model, or -1.
    partner: Ints
    #: Per nucleotide of the reference: it is in a further copy of a chain, which the model need not have.
    spare: Bools


def match_nucleotides(reference: InteractionGraph, model: InteractionGraph) -> Correspondence:
    """Pair off chains, best alignment first. Among copies of a chain, the coordinates decide."""
    for graph in (reference, model):
        if (chains := graph.chains[-1] + 1) > MAX_CHAINS:
            raise InputError(f"{graph.name} has {chains} chains, and at most {MAX_CHAINS} can be matched")
    segments = pair_segments(reference, model)
    rows, columns = _choose_copies(reference, model, segments)
    couples = [(segments.first[row], segments.second[column]) for row, column in zip(rows, columns)]
    partner = _align_couples(reference, model, couples)
    matched = int((partner >= 0).sum())
    if 2 * matched < min(len(reference), len(model)):
        raise InputError(
            f"its sequence is not that of {reference.name}: {matched} of its {len(model)} nucleotides match"
        )
    return Correspondence(partner, _spare_copies(reference, partner))


def _align_couples(
    reference: InteractionGraph, model: InteractionGraph, couples: list[tuple[Ints, Ints]]
) -> Ints:
    """By sequence, and then with the superposition that this gives, to place the gaps in repeats."""
    partner, unequal = np.full(len(reference), -1), []
    for own, other in couples:
        chains = chain_of(reference, own), chain_of(model, other)
        alignment = align(*chains)
        partner[own[alignment.first]] = other[alignment.second]
        if chains[0].sequence != chains[1].sequence:
            unequal.append((own, other, chains))
    if not unequal:
        return partner
    fixed, moving = _points(reference), _points(model)
    for _ in range(_MOST_REALIGNMENTS):
        before = partner.copy()
        fit = superpose(fixed[partner >= 0], moving[partner[partner >= 0]])
        moved = moving @ fit.rotation.T + fit.translation
        for own, other, chains in unequal:
            alignment = align_in_space(*chains, fixed[own], moved[other])
            partner[own] = -1
            partner[own[alignment.first]] = other[alignment.second]
            # A chance bond in a rough model can put a nucleotide out of order, though not out of place.
            left, right = np.delete(own, alignment.first), np.delete(other, alignment.second)
            i, j = close_pairs(fixed[left], moved[right], _SAME_PLACE)
            for stray, twin in zip(left[i].tolist(), right[j].tolist()):
                if reference.bases[stray] == model.bases[twin] and partner[stray] < 0 and twin not in partner:
                    partner[stray] = twin
        if np.array_equal(partner, before):
            break
    return partner


def _kinds(graph: InteractionGraph, segments: list[Ints]) -> dict[ChainSequence, list[int]]:
    return grouped((chain_of(graph, members), number) for number, members in enumerate(segments))


def _choose_copies(
    reference: InteractionGraph, model: InteractionGraph, segments: Segments
) -> tuple[Ints, Ints]:
    """The segments to match, of the reference and of the model."""
    shape, paired = (len(segments.first), len(segments.second)), np.arange(segments.paired)
    if shape == (1, 1) or not segments.paired:
        return paired, paired
    other_kinds = _kinds(model, segments.second)
    blocks = [
        (rows, columns, align(own, other))
        for own, rows in _kinds(reference, segments.first).items()
        for other, columns in other_kinds.items()
    ]
    aligned, mismatches = np.zeros((2, *shape), int)
    for rows, columns, alignment in blocks:
        cells = np.ix_(rows, columns)
        aligned[cells], mismatches[cells] = len(alignment.first), alignment.mismatches
    allowed = _exchangeable(aligned, mismatches, segments.paired)
    if allowed.sum() == segments.paired:
        return paired, paired

    moments = np.zeros((*shape, MOMENTS))
    own_points, other_points = _points(reference), _points(model)
    for rows, columns, alignment in blocks:
        if allowed[cells := np.ix_(rows, columns)].any():
            moments[cells] = moments_of(
                np.array([own_points[segments.first[row][alignment.first]] for row in rows]),
                np.array([other_points[segments.second[column][alignment.second]] for column in columns]),
            )
    is_copy = _are_symmetry_copies(reference, segments.first)
    moments[is_copy, :, SQUARES] += _SYMMETRY_HANDICAP * aligned[is_copy]
    moments[~allowed] = 0
    # The symmetry copies of a model were chosen when it was read, and need not be those of the reference.
    return assign_copies(moments, optional=_are_symmetry_copies(model, segments.second))


def _are_symmetry_copies(graph: InteractionGraph, segments: list[Ints]) -> Bools:
    return np.array([bool(graph.units[members[0]].symmetry) for members in segments])


def _exchangeable(aligned: Ints, mismatches: Ints, paired: int) -> Bools:
    """Which segments could be matched instead, their partners taking each other, with sequences as alike.

    Copies in a crystal lack different residues, so the longest alignment need not be the right one.
    """

    def before_and_after(values: Ints) -> tuple[Ints, Ints]:
        before, after, present = np.zeros_like(values), values.copy(), values.diagonal()[:paired]
        before[:paired] += present[:, None]
        before[:, :paired] += present
        after[:paired, :paired] += values[:paired, :paired].T
        return before, after

    matched, still_matched = before_and_after(aligned)
    wrong, then_wrong = before_and_after(mismatches)
    allowed: Bools = (still_matched >= _KEPT_IN_EXCHANGE * matched) & (then_wrong <= wrong) & (aligned > 0)
    allowed[paired:, paired:] = False
    return allowed


def _points(graph: InteractionGraph) -> Floats:
    """The mean of each nucleotide's atoms, which even one without a base has, about the centre of all."""
    atoms = graph.coordinates.atoms
    points: Floats = np.nansum(atoms, axis=1, dtype=float) / np.maximum(np.isfinite(atoms).sum(axis=1), 1)
    points -= points.mean(axis=0)
    return points


def _spare_copies(reference: InteractionGraph, partner: Ints) -> Bools:
    """A chain counts if it is matched, forms a duplex with one that is, or is the first of its kind."""
    chains = reference.chains
    counted = np.bincount(chains, partner >= 0) > 0
    if counted.all():
        return np.zeros(len(reference), bool)
    i, j = (chains[ends[reference.canonical]] for ends in (reference.source, reference.target))
    pairs_with_matched = np.bincount(np.r_[i[counted[j]], j[counted[i]]], minlength=len(counted))
    counted |= pairs_with_matched >= _PAIRS_OF_A_DUPLEX
    members = np.split(np.arange(len(reference)), np.flatnonzero(run_starts(chains))[1:])
    kinds = [chain_of(reference, each) for each in members]
    known = {kind for kind, counts in zip(kinds, counted) if counts}
    for chain in np.flatnonzero(~counted).tolist():
        if not any(_is_copy(kinds[chain], kind) for kind in known):
            counted[chain] = True
            known.add(kinds[chain])
    spare: Bools = ~counted[chains]
    return spare


def _is_copy(chain: ChainSequence, original: ChainSequence) -> bool:
    size, original_size = len(chain.sequence), len(original.sequence)
    needed = LEFTOVER_SHARE * MATCH * min(size, original_size)
    return 2 * original_size > size and align(chain, original).score >= needed

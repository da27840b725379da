"""From a group of matching loops to a motif: its core positions and its exemplar."""

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.motifs.aligning.matches import Aligner
from motifgraph.motifs.consensus import consensus_interactions, signature
from motifgraph.motifs.match_groups import Group
from motifgraph.motifs.motif import Instance, Motif
from motifgraph.structure.geometry.discrepancy import discrepancies


def describe_group(aligner: Aligner, group: Group, summed: Floats) -> Motif:
    """The motif, as yet without an id. `summed` is each loop's total discrepancy to the rest of its group."""
    table, rules, members = aligner.table, aligner.rules, np.array(group.members)
    reference = members[np.argmin(summed[members])] if rules.central_reference else members[0]
    columns, lengths = _core_columns(aligner, reference, members)
    nucleotides = table.bounds[members, :1] + columns
    flips = rules.forgives_flips(lengths)
    if rules.central_reference:
        exemplar = int(np.searchsorted(members, reference))
    else:
        totals = [discrepancies(table.poses, row[None], nucleotides, flips).sum() for row in nucleotides]
        exemplar = int(np.argmin(totals))
    values = discrepancies(table.poses, nucleotides[exemplar][None], nucleotides, flips)[0].round(4)
    values[exemplar] = -1
    instances = tuple(
        Instance(aligner.loops[members[row]], tuple(columns[row].tolist()), max(float(values[row]), 0.0))
        for row in np.argsort(values, kind="stable")
    )
    interactions = consensus_interactions(table, nucleotides, lengths)
    return Motif("", instances, lengths, interactions, signature(interactions, lengths), proven=group.proven)


def _core_columns(aligner: Aligner, reference: int, members: Ints) -> tuple[Ints, tuple[int, ...]]:
    """Each member's nucleotides at the reference's unbulged positions that all share; how many per strand."""
    table = aligner.table
    bounds = table.bounds[reference] - table.bounds[reference, 0]
    interior = table.interior[table.interior_bounds[reference, 0] : table.interior_bounds[reference, -1]]
    positions = np.sort(np.concatenate([bounds[:-1], bounds[1:] - 1, interior - table.bounds[reference, 0]]))
    columns = np.tile(positions, (len(members), 1))
    others = members != reference
    columns[others] = aligner.align(reference, members[others])[:, positions]
    shared = (columns >= 0).all(axis=0)
    columns, lengths = columns[:, shared], np.diff(np.searchsorted(positions[shared], bounds)).tolist()
    if len(lengths) == 2 and lengths[1] > lengths[0]:
        columns, lengths = np.roll(columns, -lengths[0], axis=1), lengths[::-1]
    return columns, tuple(lengths)

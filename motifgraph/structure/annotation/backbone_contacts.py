"""Hydrogen bonds from a base to the phosphate or ribose of another nucleotide (Zirbel et al. 2009)."""

import numpy as np

from motifgraph._kernels.arrays import Floats, norms, run_starts
from motifgraph.graph import labels
from motifgraph.graph.coordinates import SLOT
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.annotation.base_contacts import Contacts
from motifgraph.structure.annotation.perceptron import bundled_parameters
from motifgraph.structure.geometry.bases import CONTACT_CLASS, DONOR, DONOR_IS_NITROGEN, HEAVY, HYDROGENS
from motifgraph.structure.geometry.neighbours import close_pairs

# The O3' of the residue before belongs to this one's phosphate.
_OXYGENS = [SLOT[name] for name in ("OP1", "OP2", "O5'", "O3'", "O2'", "O4'")]
_PREVIOUS, _FIRST_RIBOSE = 3, 4
_DONORS = np.take_along_axis(HEAVY, DONOR[..., None], axis=1)
#: By (ribose, near, class).
_LABELS = np.array(
    [[[labels.CODES[f"{near}{n}{to}"] for n in range(10)] for near in ("", "n")] for to in ("BPh", "BR")]
)
_NONE = 99


def find_backbone_contacts(graph: InteractionGraph, frames: Floats) -> Contacts:
    """At most one base-phosphate and one base-ribose contact from each base to each other nucleotide."""
    limits = bundled_parameters()["backbone_contacts"]
    geometry = graph.coordinates
    oxygens = geometry.atoms[:, _OXYGENS]
    oxygens[:, _PREVIOUS] = np.where(
        np.roll(graph.linked, 1)[:, None], np.roll(oxygens[:, _PREVIOUS], 1, axis=0), np.nan
    )
    turn = frames.transpose(0, 2, 1)
    donors, hydrogens = (
        geometry.centres[:, None] + table[graph.bases] @ turn for table in (_DONORS, HYDROGENS)
    )
    donors[np.isnan(hydrogens)] = np.nan
    donors, hydrogens, oxygens = (points.reshape(-1, 3) for points in (donors, hydrogens, oxygens))

    donor, oxygen = close_pairs(
        donors.astype(np.float32), oxygens, limits["carbon_distance"] + limits["near_distance"]
    )
    apart = donor // 4 != oxygen // 6
    donor, oxygen = donor[apart], oxygen[apart]
    base, acceptor, ribose = donor // 4, oxygen // 6, (oxygen % 6 >= _FIRST_RIBOSE).astype(int)
    bond, onward = hydrogens[donor] - donors[donor], oxygens[oxygen] - hydrogens[donor]
    with np.errstate(invalid="ignore"):
        angle = 180 - np.degrees(
            np.arccos(np.einsum("nk,nk->n", bond, onward) / (norms(bond) * norms(onward) + 1e-9))
        )
    slot = (graph.bases[base], donor % 4)
    slack = np.where(DONOR_IS_NITROGEN[slot], limits["nitrogen_distance"], limits["carbon_distance"]) - norms(
        bond + onward
    )
    # In units of the width of the near band: true above 0, near above -1.
    margin = np.minimum(slack / limits["near_distance"], (angle - limits["angle"]) / limits["near_angle"])
    height = np.abs(
        np.einsum(
            "nk,nk->n", geometry.atoms[acceptor, SLOT["P"]] - geometry.centres[base], frames[base, :, 2]
        )
    )
    keep = np.flatnonzero((margin > -1) & ((ribose == 1) | (height < limits["phosphorus_height"])))

    contact = (base[keep] * len(graph) + acceptor[keep]) * 2 + ribose[keep]
    order = np.lexsort((-margin[keep], contact))
    keep, first = keep[order], run_starts(contact[order])
    starts, best = np.flatnonzero(first), keep[first]
    near = margin[best] <= 0
    # Only bonds as good as the best one count towards the class.
    classes = np.where((margin[keep] <= 0) == near[np.cumsum(first) - 1], CONTACT_CLASS[slot][keep], _NONE)
    seen = np.bitwise_or.reduceat(np.where(classes == _NONE, 0, 1 << classes % _NONE), starts)
    used = np.bitwise_or.reduceat(np.where(classes == _NONE, 0, 1 << oxygen[keep] % 6), starts)
    number = CONTACT_CLASS[slot][best]
    number[(seen & 0b101000) == 0b101000] = 4
    both_on_cytosine = (seen & 0b1010000000) == 0b1010000000
    number[both_on_cytosine] = np.where(used & (used - 1), 8, 7)[both_on_cytosine]
    score = 1 / (1 + np.exp(-limits["sharpness"] * (margin[best] + near)))
    return Contacts(base[best], acceptor[best], _LABELS[ribose[best], near.astype(int), number], score)

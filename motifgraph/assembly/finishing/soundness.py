"""Checking a finished model from its atoms alone: bonds, chirality, clashes, pairs and constraints."""

import numpy as np

from motifgraph._kernels.arrays import Floats, norms
from motifgraph.assembly import nucleotide
from motifgraph.assembly.models import BuiltModel
from motifgraph.assembly.target import CONFORMATIONS, DistanceRange, Part, Target, name_of
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOT, SLOTS, Geometry
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.annotation.annotator import annotate_graph
from motifgraph.structure.geometry.bases import fit_frames
from motifgraph.structure.geometry.neighbours import close_pairs
from motifgraph.structure.geometry.superposition import Superposition, superpose

#: In angstroms: a bond may be this far off, and atoms that are not bonded may come this near.
BOND_TOLERANCE, NEAREST = 0.15, 2.02
CLASH, FARTHEST_CONTACT = 2.4, 3.0
SPAN_TOLERANCE, TEMPLATE_RMSD = 0.25, 0.5
CANONICAL_SHARE = 0.95
_LEAST_VOLUME = 1.0
#: The first of the backbone's bonds, which a refined 5' end lacks.
_PHOSPHATE_BONDS = 3
_NAMES = np.array(nucleotide.ATOM_NAMES, "S4")
_TEMPLATE_SLOTS = [SLOT["C4'"], SLOT["C1'"], FIRST_BASE_SLOT]


def assess(target: Target, atoms: Floats) -> tuple[BuiltModel, list[str]]:
    """The model, not yet scored, and the faults that keep it from being written."""
    # As a file will hold them.
    atoms = atoms.round(3)
    graph = with_atoms(target.graph, atoms)
    faults, gaps = _covalent_faults(target, atoms)
    found = set(zip(graph.source.tolist(), graph.target.tolist(), graph.label.tolist()))
    missing = [r for r in target.relations if not any((*r[:2], code) in found for code in r.labels)]
    canonical = sum(relation.canonical for relation in target.relations)
    lost = [relation.name for relation in missing if relation.canonical]
    broken = [relation.name for relation in missing if relation.required] + _broken_constraints(target, atoms)
    loose = [span.name for span in target.spans if not span.required and not _holds(span, atoms)]
    faults += broken + (lost if canonical - len(lost) < CANONICAL_SHARE * canonical else [])
    links = nucleotide.lengths(
        nucleotide.with_next(atoms, graph.linked), nucleotide.BACKBONE_BONDS[-1:]
    ).ravel()
    points = atoms[np.isfinite(atoms[..., 0])]
    model = BuiltModel(
        graph,
        0.0,
        len(target.relations) + len(target.spans) + len(target.conformations) + len(target.fixed_parts),
        tuple(dict.fromkeys([relation.name for relation in missing] + loose + broken)),
        canonical,
        canonical - len(lost),
        int((gaps < CLASH).sum()),
        float(gaps.min(initial=FARTHEST_CONTACT)),
        float(links[np.nan_to_num(np.abs(links - nucleotide.BOND_LENGTHS[-1]), nan=-1).argmax()]),
        float(np.sqrt(points.var(axis=0).sum())),
    )
    return model, list(dict.fromkeys(faults))


def with_atoms(graph: InteractionGraph, atoms: Floats) -> InteractionGraph:
    """The same nucleotides at these places, with the interactions that they have there."""
    centres, frames = fit_frames(graph.bases, atoms[:, FIRST_BASE_SLOT:])
    geometry = Geometry(atoms, _NAMES[graph.bases], centres, frames, np.zeros(len(graph)))
    return annotate_graph(
        InteractionGraph(graph.units, graph.sequence, graph.linked, geometry=geometry)
    ).without_near()


def fit_template(part: Part, atoms: Floats) -> Superposition:
    """What brings the model onto the template."""
    known = part.graph.coordinates.atoms[:, _TEMPLATE_SLOTS]
    present = np.isfinite(known[..., 0])
    return superpose(known[present], atoms[part.members][:, _TEMPLATE_SLOTS][present])


def _covalent_faults(target: Target, atoms: Floats) -> tuple[list[str], Floats]:
    """Wrong bonds, wrong hands and overlaps; and the distances of all contacts."""
    graph, points = target.graph, atoms.reshape(-1, 3)
    bonds = nucleotide.lengths(nucleotide.with_next(atoms, graph.linked), nucleotide.BACKBONE_BONDS)
    strained = np.abs(bonds - nucleotide.BOND_LENGTHS) > BOND_TOLERANCE
    base, ideal = atoms[:, FIRST_BASE_SLOT:], nucleotide.BASE_SHAPE[graph.bases]
    warped = np.abs(norms(base[:, None] - base[:, :, None]) - norms(ideal[:, None] - ideal[:, :, None]))
    misshapen = strained[:, :-1].any(axis=1) | (warped > 2 * BOND_TOLERANCE).any(axis=(1, 2))
    misshapen |= (nucleotide.volumes(atoms, nucleotide.CHIRAL_CENTRES) < _LEAST_VOLUME).any(axis=1)
    misshapen |= np.isnan(bonds[:, _PHOSPHATE_BONDS:-1]).any(axis=1)
    first, second = close_pairs(points, points, FARTHEST_CONTACT)
    first, second = first[first < second], second[first < second]
    apart = nucleotide.separations(graph.bases, graph.linked, first, second)
    gaps = norms(points[first] - points[second])
    overlapping = (apart > 1) & (gaps < NEAREST)
    couples = sorted({*zip((first[overlapping] // SLOTS).tolist(), (second[overlapping] // SLOTS).tolist())})
    misshapen[[i for i, j in couples if i == j]] = True
    return [
        *(
            f"backbone {name_of(graph, i)}-{name_of(graph, i + 1)}"
            for i in np.flatnonzero(strained[:, -1]).tolist()
        ),
        *(f"bonds of {name_of(graph, i)}" for i in np.flatnonzero(misshapen).tolist()),
        *(f"clash of {name_of(graph, i)} and {name_of(graph, j)}" for i, j in couples if i != j),
    ], gaps[apart > 2]


def _holds(span: DistanceRange, atoms: Floats) -> bool:
    gap = norms(atoms[span.first, span.slots[0]] - atoms[span.second, span.slots[1]])
    return bool(span.low - SPAN_TOLERANCE <= gap <= span.high + SPAN_TOLERANCE)


def _broken_constraints(target: Target, atoms: Floats) -> list[str]:
    broken = [span.name for span in target.spans if span.required and not _holds(span, atoms)]
    conformations = nucleotide.conformations(atoms)
    for index, name in target.conformations:
        bit, value = CONFORMATIONS[name]
        if conformations[index] & bit != value:
            broken.append(f"{name} {name_of(target.graph, index)}")
    return broken + [p.name for p in target.fixed_parts if fit_template(p, atoms).rmsd > TEMPLATE_RMSD]

"""From coordinates to interactions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._runtime.files import PathLike
from motifgraph.graph import labels
from motifgraph.graph.coordinates import SLOT
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.annotation.backbone_contacts import find_backbone_contacts
from motifgraph.structure.annotation.base_contacts import (
    Classifier,
    Contacts,
    bundled_classifier,
    classify_couples,
)
from motifgraph.structure.annotation.placement import nearby_couples
from motifgraph.structure.annotation.symmetry import choose_copies, with_copies
from motifgraph.structure.geometry.bases import cross
from motifgraph.structure.reading.file_models import FileModel, Models, Note, read_models
from motifgraph.structure.reading.in_memory import StructureObject

_NATURAL_HAND = -1


def annotate_models(
    structure: "PathLike | StructureObject", entry: str, models: Models, notes: dict[str, Note]
) -> Iterator[InteractionGraph]:
    """Notes are added to `notes` by message, since the models of an ensemble would each say the same."""
    for model in read_models(structure, entry, models):
        graph = annotate_model(model)
        for note in model.notes:
            notes.setdefault(note.message, note)
        yield graph


def annotate_model(model: FileModel) -> InteractionGraph:
    """The interactions of one model of a file, near ones included.

    The symmetry copies that pair with the deposited chains follow them in the graph. Copies that are added,
    or left out for a clash, are appended to `model.notes`.
    """
    graph = model.graph
    if model.operators:
        added, clashing = choose_copies(graph, model.operators, _pairs_across)
        for message, copies in (
            ("nucleotides added as symmetry copies that pair with the deposited ones", added),
            ("nucleotides of symmetry copies left out because they lie on another chain", clashing),
        ):
            units = tuple(unit for copy in copies for unit in copy.units(graph))
            if units and Note(message, units) not in model.notes:
                model.notes.append(Note(message, units))
        if added:
            graph = with_copies(graph, added)
    return annotate_graph(graph)


def _pairs_across(graph: InteractionGraph, boundary: int) -> Ints:
    """For each true pair across the boundary, the nucleotide beyond it."""
    frames = handed_frames(graph)
    edges = classify_couples(graph, frames, *nearby_couples(graph, frames, boundary), bundled_classifier())
    beyond: Ints = np.maximum(edges.source, edges.target)[labels.IS_PAIR[edges.label]]
    return beyond


def annotate_graph(graph: InteractionGraph, classifier: Classifier | None = None) -> InteractionGraph:
    """The graph with the interactions that its coordinates show, near ones included, and no others."""
    frames = handed_frames(graph)
    first, second = nearby_couples(graph, frames)
    between_bases = classify_couples(graph, frames, first, second, classifier or bundled_classifier())
    edges = Contacts.join([between_bases, find_backbone_contacts(graph, frames)])
    return replace(graph, source=edges.source, target=edges.target, label=edges.label, score=edges.score)


def handed_frames(graph: InteractionGraph) -> Floats:
    """Base frames, made left-handed in L-RNA, which then measures exactly like its mirror image.

    A strand's hand is that of most of its C4' atoms.
    """
    geometry = graph.coordinates
    a, b, c = (
        geometry.atoms[:, SLOT[name]] - geometry.atoms[:, SLOT["C4'"]] for name in ("O4'", "C3'", "C5'")
    )
    volume = np.einsum("nk,nk->n", a, cross(b, c))
    strand = np.cumsum(np.append(False, ~graph.linked))[:-1]
    mirrored = (np.bincount(strand, (volume > 0) * 1.0 - (volume < 0)) * _NATURAL_HAND < 0)[strand]
    frames = geometry.frames.copy()
    frames[mirrored, :, 2] *= -1
    return frames

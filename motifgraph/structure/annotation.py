"""From coordinates to interactions."""

from dataclasses import replace

import numpy as np

from motifgraph.arrays import Floats
from motifgraph.graph.geometry import SLOT
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.backbone_contacts import find_backbone_contacts
from motifgraph.structure.base_contacts import Classifier, Edges, bundled_classifier, classify_couples
from motifgraph.structure.placement import nearby_couples
from motifgraph.structure.reading import Model

_NATURAL_HAND = -1


def annotate_model(model: Model) -> InteractionGraph:
    """The interactions of one model of a file, near ones included."""
    return annotate_graph(model.graph)


def annotate_graph(graph: InteractionGraph, classifier: Classifier | None = None) -> InteractionGraph:
    """The graph with the interactions that its coordinates show, near ones included, in place of any it had."""
    frames = handed_frames(graph)
    first, second = nearby_couples(graph, frames)
    between_bases = classify_couples(graph, frames, first, second, classifier or bundled_classifier())
    edges = Edges.join([between_bases, find_backbone_contacts(graph, frames)])
    return replace(graph, source=edges.source, target=edges.target, label=edges.label, score=edges.score)


def handed_frames(graph: InteractionGraph) -> Floats:
    """Base frames, made left-handed in L-RNA, which then measures exactly like its mirror image.

    A strand's hand is that of most of its C4' atoms.
    """
    geometry = graph.coordinates
    a, b, c = (
        geometry.atoms[:, SLOT[name]] - geometry.atoms[:, SLOT["C4'"]] for name in ("O4'", "C3'", "C5'")
    )
    volume = np.einsum("nk,nk->n", a, b[:, [1, 2, 0]] * c[:, [2, 0, 1]] - b[:, [2, 0, 1]] * c[:, [1, 2, 0]])
    strand = np.cumsum(~graph.linked) - ~graph.linked
    mirrored = (np.bincount(strand, np.nan_to_num(np.sign(volume))) * _NATURAL_HAND < 0)[strand]
    frames = geometry.frames.copy()
    frames[mirrored, :, 2] *= -1
    return frames

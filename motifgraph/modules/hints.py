"""Giving a secondary structure the pairs of its predicted motifs, so that `build` takes their fragments."""

from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.modules.prediction import predict
from motifgraph.motifs.library import Library
from motifgraph.motifs.storage import bundled_library


def add_predicted_pairs(
    graph: InteractionGraph, library: Library | None = None, min_probability: float = 0.5
) -> InteractionGraph:
    """The graph, with the non-canonical pairs of each loop's best motif, if that is probable enough.

    A loop whose inner bases already pair with anything, as in a pseudoknot, is left as it is.
    """
    library = bundled_library() if library is None else library
    rows = zip(graph.source.tolist(), graph.label.tolist(), graph.target.tolist())
    edges = [(i, labels.NAMES[label], j) for i, label, j in rows]
    paired = {end for i, name, j in edges if name in labels.PAIRS for end in (i, j)}
    for prediction in predict(graph, library, top=1, threads=1):
        best, strands = prediction.best, prediction.query.strands
        if not best or best.probability < min_probability or any(paired & set(s[1:-1]) for s in strands):
            continue
        indices = [index for strand in strands for index in strand]
        for first, name, second in library[best.motif_id].interactions:
            i, j = best.alignment[first], best.alignment[second]
            if name in labels.PAIRS and i is not None and j is not None:
                edges += [] if graph.partner[indices[i]] == indices[j] else [(indices[i], name, indices[j])]
    return graph.with_interactions(edges)

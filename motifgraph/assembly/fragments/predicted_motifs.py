"""Fragments for a target's loops, from the motifs that their sequences are predicted to form."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from motifgraph.assembly.target import Part, Target
from motifgraph.graph.units import UnitId
from motifgraph.modules.jar3d.candidate_motifs import Candidate
from motifgraph.modules.jar3d.library_predictor import Predictor
from motifgraph.modules.jar3d.prediction import predict
from motifgraph.motifs.library import Library
from motifgraph.motifs.motif import Motif

_LEAST_SHARE, _INSTANCES = 0.2, 3


def predicted_parts(target: Target, library: Library, is_allowed: Callable[[UnitId], bool]) -> list[Part]:
    """Favoured fragments: instances of each loop's likely motifs, whose strands are as long as the loop's.

    Instances that are not allowed take no part in the prediction either. A loop is left alone if its inner
    bases already pair with anything, as in a pseudoknot, or lie in a template.
    """
    motifs = {
        motif.id: replace(motif, instances=instances)
        for motif in library
        if (instances := tuple(each for each in motif.instances if all(map(is_allowed, each.loop.units))))
    }
    taken = {end for relation in target.relations if relation.is_pair for end in relation[:2]}
    taken.update(member for part in target.parts for member in part.members)
    return [
        part
        for query, candidates, _ in predict(target.graph, Predictor(list(motifs.values())), threads=1)
        if all(taken.isdisjoint(strand[1:-1]) for strand in query.strands)
        for each in candidates
        if each.accepted and each.share >= _LEAST_SHARE
        for part in _closest_instances(target, query.strands, each, motifs[each.motif_id])
    ]


def _closest_instances(
    target: Target, strands: tuple[range, ...], candidate: Candidate, motif: Motif
) -> Iterator[Part]:
    strands = strands[candidate.rotation :] + strands[: candidate.rotation]
    members = np.concatenate(strands)
    fitting = []
    for instance in motif.instances:
        own = instance.loop.strands[instance.rotation :] + instance.loop.strands[: instance.rotation]
        if list(map(len, own)) == list(map(len, strands)):
            source, indices = instance.loop.source, np.concatenate(own)
            fitting.append(
                (int((source.bases[indices] != target.graph.bases[members]).sum()), source, indices)
            )
    order = np.argsort(members)
    for _, source, indices in sorted(fitting, key=lambda each: each[0])[:_INSTANCES]:
        yield Part(members[order].tolist(), source.subgraph(indices[order]), False, motif.id, candidate.share)

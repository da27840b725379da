"""Write data/pair_exemplars.json: the typical shape of each base combination in each pair family.

python -m fitting.fit_exemplars
"""

import json
import logging
from collections import defaultdict

import numpy as np

from fitting.reference_data import reference_folder
from motifgraph._kernels.arrays import norms
from motifgraph.alphabet import BASES
from motifgraph.graph import labels
from motifgraph.graph.coordinates import SLOT
from motifgraph.inputs.structures import Structures
from motifgraph.modules import isostericity as iso

FORMAT, VERSION = "motifgraph pair exemplars", 1
#: The columns of a shape, for the same pair read from its other end.
SWAPPED = [2, 3, 0, 1, 5, 4, 6, 7]
FAMILIES = [side + edges for edges in ("WW", "WH", "WS", "HH", "HS", "SS") for side in "ct"]
MOST, FEWEST, RADIUS, FAMILY_RADIUS = 150, 3, 1.5, 2.5
# Chosen from 0, 1, 2 and 4 with the published table in view.
PULL, SUGAR_PULL = 4, 1


def pair_shapes(geometry, first, second):
    """A row of `iso.SHAPE` for each pair of nucleotides."""
    reach = geometry.atoms[second, SLOT["C1'"]] - geometry.atoms[first, SLOT["C1'"]]
    one, other = geometry.frames[first], geometry.frames[second]
    turn = np.swapaxes(one, 1, 2) @ other
    return np.column_stack(
        [
            np.einsum("nij,ni->nj", one[..., :2], reach),
            np.einsum("nij,ni->nj", other[..., :2], -reach),
            np.arctan2(turn[:, 1, 1], turn[:, 0, 1]),
            np.arctan2(turn[:, 1, 1], turn[:, 1, 0]),
            norms(reach),
            np.where(turn[:, 2, 2] > 0, 1, -1),
        ]
    )


def collect():
    """Shapes by family and bases. Within an entry, a pair counts once for each sequence context."""
    found = defaultdict(dict)
    for graph in Structures([reference_folder() / "structures"], near=True, threads=1):
        rows = np.flatnonzero(labels.IS_PAIR[graph.label])
        first, second, text = graph.source[rows], graph.target[rows], graph.sequence
        for i, j, label, shape in zip(
            first, second, graph.label[rows], pair_shapes(graph.geometry, first, second)
        ):
            context = text[max(i - 2, 0) : i + 3], text[max(j - 2, 0) : j + 3]
            if np.isfinite(shape).all():
                found[labels.NAMES[label], text[i] + text[j]].setdefault((graph.name, context), shape)
                turned = labels.NAMES[labels.REVERSE[label]], text[j] + text[i]
                found[turned].setdefault((graph.name, context[::-1]), shape[SWAPPED])
    return {key: np.array(list(shapes.values())) for key, shapes in found.items()}


def typical(shapes, others=(), pull=0):
    """The mean of a dense neighbourhood. Of several, one that resembles the `others` is preferred."""
    distances = iso.idi(shapes[:, None], shapes)
    merit = np.exp(-((distances / RADIUS) ** 2)).sum(axis=1)
    if len(others):
        merit *= (
            np.exp(-((iso.idi(shapes[:, None], np.array(others)) / FAMILY_RADIUS) ** 2)).mean(axis=1) ** pull
        )
    centre = merit.argmax()
    near = shapes[distances[centre] <= RADIUS]
    return shapes[centre] + iso.shape_differences(near, shapes[centre]).mean(axis=0)


def family_exemplars(family, found):
    """Many combinations pair in two ways under one label. The exemplar is the way that its family shares."""
    seen = {a + b: found[family, a + b] for a in BASES for b in BASES if (family, a + b) in found}
    if family == "cSS":
        # The label hides a direction: one of the two bases lies deeper in the other's groove.
        seen = {pair: shapes[shapes[:, 1] > shapes[:, 3]] for pair, shapes in seen.items()}
    seen = {
        pair: shapes[:: 1 + len(shapes) // MOST] for pair, shapes in seen.items() if len(shapes) >= FEWEST
    }
    chosen = {pair: typical(shapes) for pair, shapes in seen.items()}
    for pair in 2 * list(seen):
        others = [shape for other, shape in chosen.items() if other != pair]
        chosen[pair] = typical(seen[pair], others, SUGAR_PULL if family.endswith("SS") else PULL)
    return {pair: shape.round(3).tolist() for pair, shape in chosen.items()}


def exemplars(found):
    return {family: family_exemplars(family, found) for family in FAMILIES}


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    record = {"format": FORMAT, "version": VERSION, "columns": iso.SHAPE}
    iso.EXEMPLARS.write_text(json.dumps(record | {"shapes": exemplars(collect())}) + "\n")

"""Graphs as plain arrays, for storage that needs no pickle."""

from collections.abc import Mapping, Sequence

import numpy as np

from motifgraph._kernels.arrays import Array, offsets
from motifgraph.graph import labels
from motifgraph.graph.coordinates import SLOTS, Geometry
from motifgraph.graph.interaction_graph import EDGE_COLUMNS, InteractionGraph
from motifgraph.graph.units import UnitId

_SHAPES = {"atoms": (SLOTS, 3), "atom_names": (SLOTS,), "centres": (3,), "frames": (3, 3), "b_factors": ()}


def concatenate(graphs: Sequence[InteractionGraph]) -> InteractionGraph:
    """The graphs side by side, as one. It has coordinates if they all do."""
    shifts = np.repeat(offsets(list(map(len, graphs)))[:-1], [len(graph.label) for graph in graphs])

    def joined(column: str) -> Array:
        return np.concatenate([getattr(graph, column) for graph in graphs])

    geometries = [graph.geometry for graph in graphs if graph.geometry]
    return InteractionGraph(
        tuple(unit for graph in graphs for unit in graph.units),
        "".join(graph.sequence for graph in graphs),
        joined("linked"),
        joined("source") + shifts,
        joined("target") + shifts,
        joined("label"),
        joined("score"),
        Geometry.concatenate(geometries) if len(geometries) == len(graphs) else None,
    )


def pack(graph: InteractionGraph) -> dict[str, Array]:
    """Label names go with the codes, so that a later release may number them differently."""
    units, names = "\n".join(map(str, graph.units)), "\n".join(labels.NAMES)
    texts = {"units": units, "sequence": graph.sequence, "names": names}
    arrays = {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}
    arrays |= {name: getattr(graph, name) for name in ("linked", *EDGE_COLUMNS)}
    return arrays | (graph.geometry.columns() if graph.geometry else {})


def unpack(arrays: Mapping[str, Array], entry: str = "") -> InteractionGraph:
    """`entry` is for units that were packed without one.

    Raises ValueError, KeyError or IndexError on arrays that `pack` did not make.
    """
    units, sequence, names = (arrays[name].tobytes().decode() for name in ("units", "sequence", "names"))
    codes = np.array([labels.CODES[name] for name in names.split("\n")])
    geometry = Geometry(**{name: arrays[name] for name in _SHAPES}) if "atoms" in arrays else None
    for name, column in geometry.columns().items() if geometry else ():
        if column.shape != (len(sequence), *_SHAPES[name]):
            raise ValueError(f"{name} has shape {column.shape}")
    return InteractionGraph(
        tuple(UnitId.parse(entry + unit) for unit in units.split("\n")) if units else (),
        sequence,
        arrays["linked"],
        arrays["source"],
        arrays["target"],
        codes[arrays["label"]],
        arrays["score"],
        geometry,
    )

"""Names for well-known motifs, from the shape of each family's core.

A family such as the kink-turn spans several groups, because its instances differ around the core. So a
loop is named if it holds the core anywhere, whatever else it has.
"""

import functools
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, islice, permutations, product
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._runtime.grouping import grouped
from motifgraph.data import DATA
from motifgraph.graph.loops import Loop
from motifgraph.motifs.motif import Motif
from motifgraph.structure.geometry.discrepancy import discrepancies, poses_of

_INSTANCES_ASKED = 15
_LARGEST_LOOP = 100
#: Loops are asked together until their squared lengths, which placements grow with, add up to this.
_BATCH_SIZE = 10_000


class Core(NamedTuple):
    name: str
    cutoff: float
    #: Per strand, for each step to the next nucleotide: how many the loop may have in between.
    slack: tuple[tuple[int, ...], ...]
    #: Whether the loop may hold more than the core, as opposed to bulges alone.
    within: bool
    poses: Floats


@functools.cache
def bundled_cores() -> tuple[Core, ...]:
    cores = []
    for each in json.loads((DATA / "families.json").read_text("utf-8")):
        slack = tuple(map(tuple, each["slack"]))
        cores.append(Core(each["name"], each["cutoff"], slack, each["within"], np.array(each["poses"])))
    return tuple(cores)


def name_loops(loops: Sequence[Loop]) -> list[str]:
    """For each, the family whose core it holds, or an empty name. Cores are listed most specific first."""
    by_lengths = grouped((tuple(map(len, loop.strands)), index) for index, loop in enumerate(loops))
    names = np.full(len(loops), "", object)
    for lengths, indices in by_lengths.items():
        step = 1 + _BATCH_SIZE // sum(lengths) ** 2
        for start in range(0, len(indices), step):
            left = np.array(indices[start : start + step])
            poses = np.array([poses_of(loops[k].source.coordinates, loops[k].indices) for k in left])
            for core in bundled_cores():
                if len(left) and len(rows := placements(lengths, core.slack, core.within)):
                    holds = (distances_to_core(poses, rows, core) <= core.cutoff).any(axis=1)
                    names[left[holds]], left, poses = core.name, left[~holds], poses[~holds]
    return list(names)


def name_motifs(motifs: Sequence[Motif]) -> list[Motif]:
    """Each motif takes the name that most of its instances have."""
    asked = [motif.instances[:: 1 + len(motif) // _INSTANCES_ASKED] for motif in motifs]
    names = iter(name_loops([instance.loop for instances in asked for instance in instances]))
    return [
        replace(motif, name=Counter(islice(names, len(instances))).most_common(1)[0][0])
        for motif, instances in zip(motifs, asked)
    ]


def distances_to_core(poses: Floats, places: Ints, core: Core) -> Floats:
    """For (loops, nucleotides, 12) poses: the discrepancy of each placement; infinity above the cutoff."""
    size, (count, length, width) = len(core.poses), poses.shape
    rows = (size + length * np.arange(count)[:, None, None] + places).reshape(-1, size)
    together = np.vstack([core.poses, poses.reshape(-1, width)])
    return discrepancies(together, np.arange(size)[None], rows, False, core.cutoff).reshape(count, -1)


@functools.lru_cache(4096)
def placements(lengths: tuple[int, ...], slack: tuple[tuple[int, ...], ...], within: bool) -> Ints:
    """Rows of indices into a loop. A hairpin's core lies in a hairpin; two strands lie on two of any loop."""
    found: list[Ints] = []
    if sum(lengths) <= _LARGEST_LOOP and (
        len(lengths) == len(slack) or (within and len(lengths) > len(slack) > 1)
    ):
        starts = [0, *accumulate(lengths)]
        for strands in permutations(range(len(lengths)), len(slack)):
            runs = [
                _runs(lengths[strand], steps, within) + starts[strand]
                for strand, steps in zip(strands, slack)
            ]
            choices = np.indices([len(run) for run in runs]).reshape(len(runs), -1)
            found.append(np.hstack([run[choice] for run, choice in zip(runs, choices)]))
    return np.vstack(found) if found else np.zeros((0, 0), int)


@functools.cache
def _runs(length: int, slack: tuple[int, ...], within: bool) -> Ints:
    shapes = [[0, *accumulate(steps)] for steps in product(*(range(1, most + 2) for most in slack))]
    if not within:
        shapes = [shape for shape in shapes if shape[-1] == length - 1]
    runs = [[start + step for step in shape] for shape in shapes for start in range(length - shape[-1])]
    return np.array(runs, int).reshape(-1, len(slack) + 1)

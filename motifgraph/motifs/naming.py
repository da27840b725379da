"""Names for well-known motifs, from the shape of each family's core.

A family such as the kink-turn spans several groups, because its instances differ around the core. So a
loop is named if it holds the core anywhere, whatever else it has.
"""

import functools
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, permutations, product
from typing import NamedTuple

import numpy as np

from motifgraph.arrays import Floats, Ints
from motifgraph.data import DATA
from motifgraph.graph.loops import Loop
from motifgraph.motifs.motif import Motif
from motifgraph.structure.discrepancy import discrepancies, poses_of

_INSTANCES_ASKED = 15
_LARGEST_LOOP = 100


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
    records = json.loads((DATA / "families.json").read_text("utf-8"))
    return tuple(
        Core(
            each["name"],
            each["cutoff"],
            tuple(map(tuple, each["slack"])),
            each["within"],
            np.array(each["poses"]),
        )
        for each in records
    )


def name_loop(loop: Loop) -> str:
    """The family whose core the loop holds, or an empty name. Cores are listed most specific first."""
    return next((core.name for core in bundled_cores() if distance_to_core(loop, core) <= core.cutoff), "")


def name_motifs(motifs: Sequence[Motif]) -> list[Motif]:
    """Each motif takes the name that most of its instances have."""
    named = []
    for motif in motifs:
        asked = motif.instances[:: 1 + len(motif) // _INSTANCES_ASKED]
        votes = Counter(name_loop(instance.loop) for instance in asked)
        named.append(replace(motif, name=votes.most_common(1)[0][0]))
    return named


def distance_to_core(loop: Loop, core: Core) -> float:
    """The lowest discrepancy of any placement of the core in the loop; infinity above its cutoff."""
    rows = _placements(tuple(map(len, loop.strands)), core.slack, core.within)
    if not len(rows):
        return np.inf
    size = len(core.poses)
    poses = np.vstack([core.poses, poses_of(loop.source.coordinates, loop.indices)])
    values = discrepancies(poses, np.arange(size)[None], rows + size, False, core.cutoff)
    return float(np.fmin.reduce(values[0], initial=np.inf))


@functools.lru_cache(4096)
def _placements(lengths: tuple[int, ...], slack: tuple[tuple[int, ...], ...], within: bool) -> Ints:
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

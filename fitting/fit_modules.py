"""Write data/modules.json, and print how many clusters real and column-shuffled alignments give.

python -m fitting.fit_modules

Instances are the loops that hold a family's core, in the reference and bundled structures. The SAM and lysine
riboswitches and U4 are left out, both as structures and as alignments, so that they can test the result.
"""

import logging
from dataclasses import replace

import numpy as np

import motifgraph as mg
from fitting.reference_data import reference_folder
from fitting.rna_families import chain_families, family_of
from motifgraph.alignments import Alignment, read_alignment
from motifgraph.data import EXAMPLES
from motifgraph.graph.loops import extract_loops
from motifgraph.modules import scan, write_modules
from motifgraph.modules.rmdetect.fitting import Topology, fit_module
from motifgraph.modules.rmdetect.module_files import BUNDLED
from motifgraph.motifs import naming
from motifgraph.structure.geometry.discrepancy import poses_of

LEFT_OUT = ("SAM", "U4", "lysine")
LEFT_OUT_SEEDS = ("RF00162", "RF01725", "RF00015", "RF00168")


def span(text, first, last, room=0, before=0):
    """text[first..last], with gaps ahead of its last `before` letters to fill `room`; empty if too long."""
    letters = text[first : last + 1]
    cut = len(letters) - before
    return letters[:cut].ljust(room - before, ".") + letters[cut:] if not room or len(letters) <= room else ""


def kink_turn(text, core):
    closing, _, g, a, other_g, _, other_closing = core
    long = span(text, closing - 1, a + 2, 10, 4) if g - closing > 3 else ""
    return long, span(text, other_g - 2, other_closing + 1) if other_closing == other_g + 2 else ""


def g_bulge(text, core):
    a, _, _, last, g, _, end = core
    return span(text, a - 2, last + 2), span(text, g - 2, end + 2) if end == g + 2 else ""


def c_loop(text, core):
    first, _, _, _, last, other_first, other_last = core
    return span(text, first - 1, last + 1, 8, 4), span(text, other_first - 1, other_last + 1, 7, 2)


def tandem(text, core):
    strands = span(text, core[0] - 1, core[3] + 1), span(text, core[4] - 1, core[7] + 1)
    return strands if all(strand[2:4] in ("GA", "AA") for strand in strands) else ()


# Model-labelled. By the family whose core is looked for: how an instance is cut out, its topology, and the
# threshold in bits, which was set on 30 rows of each seed and two shuffled copies, which are not
# those that are reported.
MODULES = {
    "sarcin-ricin": (
        g_bulge,
        Topology(
            "G-bulge",
            (),
            {(1, 13): "tSH", (2, 12): "tHH", (3, 4): "cSH", (4, 11): "tWH", (5, 10): "tHS"},
            ((6, 9),),
            ((0, 14), (7, 8)),
            (1, 2, 3, 4, 5, 10, 11, 12, 13),
        ),
        9,
    ),
    "kink-turn": (
        kink_turn,
        Topology(
            "kink-turn",
            (),
            {(6, 13): "tSH", (7, 12): "tHS"},
            ((0, 15), (1, 14)),
            ((8, 11), (9, 10)),
            (2, 3, 4, 5, 6, 7, 12, 13),
        ),
        9,
    ),
    "C-loop": (
        c_loop,
        Topology("C-loop", (), {}, ((0, 14), (1, 13), (6, 9), (7, 8)), (), (2, 3, 4, 5, 10, 11, 12)),
        10,
    ),
    "tandem sheared": (
        tandem,
        Topology(
            "tandem GA",
            (),
            {(2, 9): "tSH", (3, 8): "tHS"},
            ((1, 10), (4, 7)),
            ((0, 11), (5, 6)),
            (2, 3, 8, 9),
            symmetric=True,
        ),
        10.5,
    ),
}


def best_core(loop):
    """The first family that the loop belongs to, and where its core lies in the loop's source."""
    for core in naming.bundled_cores():
        rows = naming.placements(tuple(map(len, loop.strands)), core.slack, core.within)
        if len(rows) and len(core.slack) == 2:
            [values] = naming.distances_to_core(
                poses_of(loop.source.coordinates, loop.indices)[None], rows, core
            )
            if (values <= core.cutoff).any():
                return core.name, [loop.indices[place] for place in rows[np.nanargmin(values)]]
    return "", []


def instances():
    paths = [*sorted((reference_folder() / "structures").iterdir())]
    paths += [path for path in sorted(EXAMPLES.iterdir()) if path.name[:4] not in {p.name[:4] for p in paths}]
    families, found = chain_families(paths), {name: {} for name in MODULES}
    for graph in mg.Structures(paths, near=True, threads=1):
        for loop in extract_loops(graph):
            if loop.status in ("valid", "modified") and family_of(loop.units[0], families) not in LEFT_OUT:
                name, core = best_core(loop)
                if name in MODULES:
                    found[name].setdefault("*".join(MODULES[name][0](graph.sequence, core)), loop.id)
    return found


def seeds():
    return {
        path.stem: read_alignment(path) for path in sorted((reference_folder() / "families/seeds").iterdir())
    }


def train(found):
    alignments = [alignment for name, alignment in seeds().items() if name not in LEFT_OUT_SEEDS]
    for name, (_, topology, threshold) in MODULES.items():
        size = 1 + max(node for pair in topology.required + topology.optional for node in pair)
        rows = [row for row in found[name] if len(row) == size + 1 and set(row) <= set("ACGU.*")]
        yield replace(fit_module(replace(topology, rows=rows), alignments), threshold=threshold)


def shuffled(alignment, seed):
    letters = alignment.letters[:, np.random.default_rng(seed).permutation(alignment.width)]
    return Alignment(alignment.names, tuple(row.tobytes().decode() for row in letters), name=alignment.name)


def count_clusters(alignments, seed):
    """In the real alignments, and in a shuffled copy of each."""
    real = sum(len(scan(alignment, threads=1)) for alignment in alignments)
    return real, sum(len(scan(shuffled(alignment, seed), threads=1)) for alignment in alignments)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    write_modules(list(train(instances())), BUNDLED)
    for seed in (7, 8):
        print("clusters in real and shuffled seeds:", *count_clusters(seeds().values(), seed))

"""The all-against-all search, cliques beside cliquer, and `cluster`."""

import re
import shutil

import numpy as np

import motifgraph as mg
from benchmarks.table import Row, faster, share_of_baseline, under_gigabytes, within
from benchmarks.timing import best_cpu, time_call, time_command, time_ours
from fitting.published_loops import benchmark_loops
from fitting.reference_data import reference_folder

#: The Atlas's Python code, per ordered pair, as measured on this kind of machine.
ATLAS_SECONDS_PER_PAIR = 0.36e-3


def _cliquer(edges, folder, most=None):
    """cliquer's own CPU time and clique sizes, for `most` cliques or as long as edges are left."""
    seconds, sizes = 0, []
    while len(edges) and len(sizes) != most and shutil.which("cliquer"):
        vertices, numbered = np.unique(edges, return_inverse=True)
        lines = [f"p edge {len(vertices)} {len(edges)}", *(f"e {i} {j}" for i, j in (numbered + 1).tolist())]
        (folder / "graph").write_text("\n".join(lines) + "\n")
        with (folder / "found").open("w") as found:
            seconds += time_command("cliquer", "-q", "-q", "-u", folder / "graph", stdout=found).cpu
        numbers = re.findall(r"\d+", (folder / "found").read_text().rpartition(":")[2])
        members = vertices[np.array(numbers, int) - 1]
        sizes.append(len(members))
        edges = edges[~np.isin(edges, members).any(axis=1)]
    return seconds or None, sizes


def matching(folder):
    """The loops of the Atlas's 2012 run, and repeated maximum clique on their graph."""
    loops, _ = benchmark_loops()
    baseline = ATLAS_SECONDS_PER_PAIR * len(loops) * (len(loops) - 1)
    for rules in ("current", "2013"):
        seconds, matches = best_cpu(lambda rules=rules: mg.match_loops(loops, rules=rules, threads=1), 2)
        job = f"{len(loops):,} loops, all against all, {rules} rules"
        yield Row(job, seconds, "the Atlas, recorded", baseline, (faster(200),))
    edges = np.column_stack([matches.first, matches.second])
    seconds, found = best_cpu(lambda: mg.clique_partition(len(loops), edges, matches.discrepancy))
    theirs, sizes = _cliquer(edges, folder)
    assert sizes[:1] in ([], [len(found[0].vertices)])
    yield Row("repeated maximum clique on their graph", seconds, "cliquer", theirs, (faster(2),))


def cliques(folder):
    """One maximum clique of a random graph."""
    for size, density in (150, 0.8), (500, 0.5), (1000, 0.3), (10_000, 0.02):
        edges = np.argwhere(np.triu(np.random.default_rng().random((size, size), np.float32) < density, 1))
        seconds, found = best_cpu(lambda graph=(size, edges): mg.maximum_clique(*graph), 2)
        theirs, sizes = _cliquer(edges, folder, 1)
        assert found.proven and sizes in ([], [len(found.vertices)])
        yield Row(f"maximum clique, {size:,} vertices, density {density}", seconds, "cliquer", theirs)


def clustering(folder):
    """All reference entries, with and without the report, and the demo."""
    everything = reference_folder() / "structures"
    words = "cluster", everything, "-o", folder / "atlas"
    targets = within(60, wall=True), under_gigabytes(2)
    yield Row("cluster 570 entries, all cores", time_ours(*words, threads=None), targets=targets)
    bare = time_ours(*words, "--no-report").cpu
    yield Row("cluster 570 entries", time_ours(*words), "with --no-report", bare, (share_of_baseline(4 / 3),))
    yield Row("cluster 570 entries", time_call(mg.cluster, everything, threads=1, repeats=1))
    yield Row("demo, all cores", time_ours("demo", "-o", folder / "demo", threads=None))


QUICK = matching, cliques, clustering

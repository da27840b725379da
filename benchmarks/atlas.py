"""Time the all-against-all search, repeated maximum clique beside cliquer, and `cluster`.

python -m benchmarks.atlas
"""

import re
import tempfile
from pathlib import Path

import numpy as np

import motifgraph as mg
from benchmarks.timing import MOTIFGRAPH, best_cpu, time_command
from fitting.published_loops import benchmark_loops
from fitting.reference_data import reference_folder

#: The Atlas's Python code, per ordered pair, as measured on this kind of machine.
ATLAS_SECONDS_PER_PAIR = 0.36e-3


def repeat_cliquer(edges, folder):
    """cliquer's own CPU time and clique sizes, for as long as edges are left."""
    seconds, sizes = 0, []
    while len(edges):
        vertices, numbered = np.unique(edges, return_inverse=True)
        lines = [f"p edge {len(vertices)} {len(edges)}", *(f"e {i} {j}" for i, j in (numbered + 1).tolist())]
        (folder / "graph").write_text("\n".join(lines) + "\n")
        with (folder / "found").open("w") as found:
            seconds += time_command("cliquer", "-q", "-q", "-u", folder / "graph", stdout=found).cpu
        numbers = re.findall(r"\d+", (folder / "found").read_text().rpartition(":")[2])
        members = vertices[np.array(numbers, int) - 1]
        sizes.append(len(members))
        edges = edges[~np.isin(edges, members).any(axis=1)]
    return seconds, sizes


def main():
    with tempfile.TemporaryDirectory() as scratch:
        print("--help:", time_command(*MOTIFGRAPH, "--help", repeats=3))
        demo = (*MOTIFGRAPH, "demo", "-o", f"{scratch}/demo")
        print("first demo:", time_command("env", f"NUMBA_CACHE_DIR={scratch}/cache", *demo))
        print("demo:", time_command(*demo, repeats=2))
        everything = reference_folder() / "structures"
        print("cluster:", time_command(*MOTIFGRAPH, "cluster", everything, "-o", f"{scratch}/all"))
        loops, _ = benchmark_loops()
        baseline = ATLAS_SECONDS_PER_PAIR * len(loops) * (len(loops) - 1)
        for rules in ("current", "2013"):
            seconds, matches = best_cpu(lambda rules=rules: mg.match_loops(loops, rules=rules, threads=1))
            print(f"all against all, {rules} rules: {seconds:.2f} s, {baseline / seconds:.0f} times as fast")
        edges = np.column_stack([matches.first, matches.second])
        seconds, cliques = best_cpu(lambda: mg.clique_partition(len(loops), edges, matches.discrepancy))
        peer, sizes = repeat_cliquer(edges, Path(scratch))
        print(f"repeated maximum clique: {seconds:.3f} s; cliquer {peer:.2f} s")
        print("largest:", [len(clique.vertices) for clique in cliques[:6]], "cliquer's:", sizes[:6])


if __name__ == "__main__":
    main()

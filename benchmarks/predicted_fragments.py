"""Whether the pairs of predicted motifs help `build`: C4' RMSDs of the targets, without and with them.

python -m benchmarks.predicted_fragments

Neither the fragments nor the motif library hold the target's entry or a chain over 80% identical to it.
"""

import logging

import numpy as np

import motifgraph as mg
from fitting.modelling_targets import large_cases, small_cases
from motifgraph.assembly import build, read_fragments
from motifgraph.assembly.models import NoModelError
from motifgraph.modules import add_predicted_pairs
from motifgraph.motifs.storage import bundled_library

LONGEST = 90


def rmsds(case, graph, fragments):
    """Of the first model and the best of ten."""
    try:
        found = case.rmsds(build(graph, fragments=fragments, threads=1))
    except (NoModelError, mg.InputError):
        return np.nan, np.nan
    return found[0], min(found)


def main():
    logging.disable(logging.WARNING)
    loops, rows = bundled_library().loops, []
    for case in [*small_cases(), *(case for case in large_cases() if len(case.graph) <= LONGEST)]:
        fragments = case.fragments()
        barred = {name.partition("|")[0] for name in set(read_fragments().chains) - set(fragments.chains)}
        kept = [loop for loop in loops if loop.units[0].entry not in barred | {case.name.upper()}]
        library = mg.cluster_loops(kept, threads=1) if len(kept) < len(loops) else bundled_library()
        helped = add_predicted_pairs(case.graph, library)
        if added := len(helped.label) - len(case.graph.label):
            rows.append([*rmsds(case, case.graph, fragments), *rmsds(case, helped, fragments)])
            print(case.name, f"{added} pairs added:", np.round(rows[-1], 2), flush=True)
    built = np.isfinite(rows).all(axis=1)
    print(f"{len(rows)} targets get pairs, and {built.sum()} build both ways")
    print("mean first and best without, then with:", np.array(rows)[built].mean(axis=0).round(2))


if __name__ == "__main__":
    main()

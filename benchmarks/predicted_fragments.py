"""Whether fragments of predicted motifs help `build`: C4' RMSDs of the targets, without and with them.

python -m benchmarks.predicted_fragments [SEEDS]

Neither the fragments nor the motifs come from the target's entry, its family or a chain over 80% identical.
"""

import logging
import sys

import numpy as np

from benchmarks.assembly import RELATIVES
from fitting.modelling_targets import large_cases, small_cases
from motifgraph.assembly import build

LONGEST = 90


def rmsds(case, seed, motifs):
    """Of the first model, the best of ten, and their mean."""
    exclude = [case.name, *RELATIVES.get(case.name, ())]
    found = case.rmsds(
        build(case.graph, exclude=exclude, max_identity=0.8, motifs=motifs, seed=seed, threads=1)
    )
    return found[0], min(found), np.mean(found)


def main(seeds=4):
    logging.disable(logging.WARNING)
    rows = []
    cases = {case.name: case for case in [*small_cases(), *large_cases()] if len(case.graph) <= LONGEST}
    for case in cases.values():
        without, helped = rmsds(case, 0, False), rmsds(case, 0, True)
        if without != helped:
            more = [[rmsds(case, seed, on) for on in (False, True)] for seed in range(1, int(seeds))]
            rows.append(np.mean([[without, helped], *more], axis=0))
            print(case.name, *rows[-1].round(2), flush=True)
    changes = np.diff(rows, axis=1)[:, 0]
    print(f"{len(rows)} of {len(cases)} targets get fragments")
    print("first, best and mean without, then with:", *np.mean(rows, axis=0).round(2))
    print("standard error of the change:", (changes.std(axis=0, ddof=1) / len(rows) ** 0.5).round(2))


if __name__ == "__main__":
    main(*sys.argv[1:])

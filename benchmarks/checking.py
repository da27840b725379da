"""Time `compare --motifs` and `classify` on 200 jittered copies of a 120-nucleotide riboswitch.

python -m benchmarks.checking
"""

import tempfile
from dataclasses import replace

import numpy as np

import motifgraph as mg
from benchmarks.timing import MOTIFGRAPH, best_cpu, time_command
from motifgraph.data import EXAMPLES

NATIVE = EXAMPLES / "4qk8.cif.gz"


def main():
    native, random = mg.annotate(NATIVE), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(200):
            atoms = native.geometry.atoms + random.normal(size=(len(native), 1, 3)) * number / 400
            mg.write_mmcif(
                f"{folder}/model_{number}.cif",
                [replace(native, geometry=replace(native.geometry, atoms=atoms))],
            )
        for words in (("compare", NATIVE, folder, "--motifs"), ("classify", folder)):
            print(f"{words[0]}:", time_command(*MOTIFGRAPH, *words, "--threads", 1, repeats=2))
        seconds, _ = best_cpu(lambda: mg.compare(NATIVE, folder, motifs=True, threads=1))
        print(f"compare in Python: {seconds:.2f} s")
        print(f"classify in Python: {best_cpu(lambda: mg.classify(folder, threads=1))[0]:.2f} s")


if __name__ == "__main__":
    main()

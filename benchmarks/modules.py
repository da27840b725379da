"""`predict` beside JAR3D's recorded time, and `scan` beside ViennaRNA's pair probabilities.

python -m benchmarks.modules
"""

import functools

import RNA

from benchmarks.timing import MOTIFGRAPH, best_cpu, time_command
from fitting.reference_data import read_table, reference_folder
from motifgraph.alignments import read_alignment
from motifgraph.modules import open_predictor, predict, scan
from motifgraph.modules.scanning import WINDOW, window_starts
from motifgraph.sequences import read_sequences

JAR3D_SECONDS = 0.053


def vienna(sequences):
    for sequence in sequences:
        for start in window_starts(len(sequence)):
            RNA.fold_compound(sequence[start : start + WINDOW]).pf()


def main():
    folder = reference_folder()
    models = folder / "jar3d" / "IL_1.13_models.zip"
    predictor = open_predictor(models)
    for name in ("later_loops_IL.tsv", "loops_IL_1.13.tsv"):
        loops = [row["sequence"] for row in read_table(folder / "jar3d" / name)]
        seconds = best_cpu(functools.partial(predict, loops, predictor, threads=1), 4)[0] / len(loops)
        print(f"predict, {len(loops)} loops: {seconds * 1e3:.2f} ms, {JAR3D_SECONDS / seconds:.0f}x JAR3D")
    print(
        "command, those loops:",
        time_command(*MOTIFGRAPH, "predict", *loops, "--library", models, "--threads", 1),
    )
    print("command, bundled library:", time_command(*MOTIFGRAPH, "predict", loops[0], repeats=2))

    genome = folder / "families" / "mrum-slice20k.fa"
    jobs = {
        "20 kb of a genome": [record.sequence for record in read_sequences(genome)],
        "lysine riboswitches": read_alignment(folder / "rmdetect" / "lys.stk").sequences,
        "10 small subunits": read_alignment(folder / "families" / "seeds" / "RF01959.sto").sequences[:10],
    }
    for name, sequences in jobs.items():
        ours = best_cpu(functools.partial(scan, sequences, threads=1), 2)[0]
        theirs = best_cpu(functools.partial(vienna, sequences), 1)[0]
        print(f"scan, {name}: {ours:.2f} s, ViennaRNA {theirs:.2f} s, {theirs / ours:.1f} times")
    print("command, the genome's 20 kb:", time_command(*MOTIFGRAPH, "scan", genome, "--threads", 1))


if __name__ == "__main__":
    main()

"""`predict` beside JAR3D's recorded time, and `scan` beside ViennaRNA's pair probabilities."""

import RNA

from benchmarks.table import Row, faster
from benchmarks.timing import time_call, time_ours
from fitting.reference_data import read_table, reference_folder
from motifgraph.alignments import read_alignment
from motifgraph.modules import open_predictor, predict, scan
from motifgraph.modules.rmdetect.scanning import WINDOW, window_starts
from motifgraph.sequences import read_sequences

#: For one loop, as measured on this kind of machine.
JAR3D_SECONDS = 0.053


def predicting(folder):
    """Internal loops against JAR3D's 277 models."""
    jar3d = reference_folder() / "jar3d"
    models = jar3d / "IL_1.13_models.zip"
    predictor = open_predictor(models)
    for name in ("later_loops_IL.tsv", "loops_IL_1.13.tsv"):
        loops = [row["sequence"] for row in read_table(jar3d / name)]
        job, peer = f"predict {len(loops):,} loops", ("JAR3D, recorded", JAR3D_SECONDS * len(loops))
        yield Row(job, time_call(predict, loops, predictor, threads=1), *peer, (faster(50),))
    yield Row(job, time_ours("predict", *loops, "--library", models), *peer)


def predicting_sequences(folder):
    """Bare sequences, whose loops come from their ensembles."""
    (genome,) = read_sequences(reference_folder() / "families" / "mrum-slice20k.fa")
    (folder / "in.fa").write_text("".join(f">s{k}\n{genome.sequence[100 * k :][:100]}\n" for k in range(50)))
    yield Row("predict 50 sequences of 100 nt", time_ours("predict", folder / "in.fa"))


def _vienna(sequences):
    for sequence in sequences:
        for start in window_starts(len(sequence)):
            RNA.fold_compound(sequence[start : start + WINDOW]).pf()


def scanning(folder):
    """ViennaRNA only finds the pair probabilities of the same windows."""
    genome = reference_folder() / "families" / "mrum-slice20k.fa"
    jobs = {
        "49 lysine riboswitches": read_alignment(reference_folder() / "rmdetect" / "lys.stk").sequences,
        "20 kb of a genome": [record.sequence for record in read_sequences(genome)],
    }
    for name, sequences in jobs.items():
        ours, theirs = time_call(scan, sequences, threads=1), time_call(_vienna, sequences, repeats=1)
        yield Row(f"scan {name}", ours, "ViennaRNA", theirs, (faster(5),))
    yield Row(f"scan {name}", time_ours("scan", genome), "ViennaRNA", theirs)


QUICK = predicting, predicting_sequences, scanning

"""What each command takes for a tiny input: with compiled kernels, and the first time."""

from benchmarks.table import Row, within
from benchmarks.timing import MOTIFGRAPH, time_command
from motifgraph.data import EXAMPLES

LOOP, OTHER = EXAMPLES / "1q9a.cif.gz", EXAMPLES / "430d.cif.gz"
HAIRPINS = "GGCAUCGAAAGAUGCC", "GCCUUCGAAAGAAGGC", "GGUAGCGCAAGCUACC"
KINK_TURN = "GGCGCGAAGAACCGCUUCGGCGGGGAGCGCC"


def tiny_commands(folder):
    """Later ones read what earlier ones write."""
    fasta, seed, model = folder / "tiny.fa", folder / "tiny.sto", folder / "tiny.cm"
    fasta.write_text("".join(f">s{k}\n{row}\n" for k, row in enumerate(HAIRPINS)))
    rows = "".join(f"s{k} {row}\n" for k, row in enumerate(HAIRPINS))
    seed.write_text(f"# STOCKHOLM 1.0\n{rows}#=GC SS_cons <<<<<<____>>>>>>\n//\n")
    threaded = {
        "annotate": (LOOP,),
        "loops": (LOOP,),
        "occupancy": (EXAMPLES / "2n82.cif.gz",),
        "index": (LOOP, "-o", folder / "tiny.index"),
        "cluster": (LOOP, OTHER, "-o", folder / "atlas"),
        "classify": (LOOP,),
        "compare --motifs": (LOOP, OTHER),
        "rins": (EXAMPLES / "1ehz.cif.gz", EXAMPLES / "6tna.cif.gz", "--keep-copies", "-o", folder / "rins"),
        "search --pattern": ("1>2, 3>4, 1 cWW 4, 2 tSH 3", LOOP),
        "search --like": (LOOP, OTHER, "--select", "A:2654-2657"),
        "fold": (fasta,),
        "ensemble": (fasta,),
        "ensemble --bound": (fasta,),
        "interact": HAIRPINS[:2],
        "interact --ensemble": HAIRPINS[:2],
        "interact --bound": HAIRPINS[:2],
        "cm build": (seed, "-o", model),
        "cm align": (model, fasta),
        "cm search": (model, fasta),
        "cm train": (fasta,),
        "predict": ("CUCAGUAU*AGAACCG",),
        "scan": (KINK_TURN,),
        "train-module": ("sarcin-ricin", "-o", folder / "module.json"),
        "fragments": (LOOP, "--no-bundled", "-o", folder / "fragments.npz"),
        "build": ("--sequence", "GGGCGCAAGCCU", "--models", 1, "-o", folder / "models"),
    }
    commands = {name: (*words, "--threads", 1) for name, words in threaded.items()}
    commands |= {"draw": (LOOP,), "script": (LOOP, "--select", "A:2654-2657", "-o", folder / "loop.pml")}
    return {name: (*MOTIFGRAPH, *name.split(), *words) for name, words in commands.items()}


def warm(folder):
    """Every command on a tiny input, with compiled kernels."""
    yield Row("--help", time_command(*MOTIFGRAPH, "--help", repeats=3), targets=(within(0.3, about=False),))
    for name, words in tiny_commands(folder).items():
        runs = []
        for _ in range(2):
            (folder / "tiny.index").unlink(missing_ok=True)
            runs.append(time_command(*words))
        yield Row(f"{name}, tiny input", min(runs), targets=(within(1),))


def compiling(folder):
    """The first run of every command, each with an empty cache."""
    commands = tiny_commands(folder)
    commands["cm calibrate"] = (*MOTIFGRAPH, "cm", "calibrate", folder / "tiny.cm", "--threads", 1)
    commands["demo"] = (*MOTIFGRAPH, "demo", "-o", folder / "demo")
    for number, (name, words) in enumerate(commands.items()):
        usage = time_command("env", f"NUMBA_CACHE_DIR={folder / str(number)}", *words)
        yield Row(f"{name}, first run", usage, targets=(within(60 if name == "demo" else 30),))


QUICK, SLOW = (warm,), (compiling,)

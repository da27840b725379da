"""Run every command from a wheel and from a git install, read-only and outside the checkout.

    python -m tests.installed [--python INTERPRETER]... [--only wheel|git]

It checks the last commit, in a clone of its own. Each interpreter compiles every kernel, which takes minutes.
Run by root, the commands run as `nobody`, since permissions do not bind root.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
TRNA, SARCIN, RIBOSOME = (f"structures/{entry}.cif.gz" for entry in ("1ehz", "1q9a", "1s72"))
#: In order, since each may use what an earlier one wrote; with text that its output or that file must hold.
RUNS = [
    ("demo -o demo", "demo/index.html", "GNRA"),
    (f"annotate {TRNA}", None, "tWH"),
    (f"loops {TRNA}", None, "HL_1EHZ_003"),
    (f"index {TRNA} {SARCIN} -o rna.index", None, "2 files"),
    ("cluster rna.index -o atlas", "atlas/motifs.tsv", "T-loop"),
    (f"classify {SARCIN}", None, "sarcin-ricin"),
    (f"compare {TRNA} structures/6tna.cif.gz --motifs", None, "present"),
    (f"occupancy {SARCIN}", None, "cWW"),
    (f"rins {RIBOSOME} -o networks", "networks/rins.tsv", "A-minor"),
    (f"search {RIBOSOME} --rins networks", None, "RIN-1"),
    (f"search {RIBOSOME} --like {SARCIN} --select A:2655-2657,2664,2665", None, "1S72|1|0|G|2692"),
    (f"draw {TRNA}", None, "<svg"),
    (f"script {TRNA} --select A:53-61 -o loop.pml", "loop.pml", "resi 53+54"),
    ("fold GGGGAAAACCCC", None, "((((....)))) ( -5.40)"),
    ("ensemble GGGGAAAACCCC --dot-plot dots.svg", "dots.svg", "<svg"),
    ("ensemble GGGGAAAACCCC --bound", None, "log_q_upper"),
    ("interact GGGGCAAAA AAAGCCCC", None, "[[[[["),
    ("interact GGGGCAAAA AAAGCCCC --ensemble", None, "log_q"),
    ("interact GGGGCAAAA AAAGCCCC --bound", None, "log_q_upper"),
    ("cm build sarcin.sto -o sarcin.cm", "sarcin.cm", "INFERNAL1/a"),
    ("cm search sarcin.cm genome.fa -E 1 --format fasta -o hits.fa", "hits.fa", "rrna/2524-2550"),
    ("cm align sarcin.cm hits.fa", None, "SS_cons"),
    ("cm train hits.fa --starts 1", None, "INFERNAL1/a"),
    ("cm calibrate sarcin.cm", None, "ECMLI"),
    ("predict CUCAGUAU*AGAACCG", None, "sarcin-ricin"),
    ("train-module sarcin-ricin --name mine -o module.json", "module.json", "mine"),
    ("scan hits.fa", None, "G-bulge"),
    (f"fragments {SARCIN} -o fragments.npz", None, "nucleotides"),
    ("build --sequence GGGCGCAAGCCC --models 1 -o models", "models/model_001.cif", "ATOM"),
]
NOBODY = 65534


def call(*words):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{shlex.join(map(str, words))}\n{done.stdout}{done.stderr}")


def install(python, kind, folder):
    clone = folder / "clone"
    call("git", "clone", ROOT, clone)
    call(python, "-m", "venv", folder / "venv")
    pip = folder / "venv" / "bin" / "pip"
    if kind == "wheel":
        call(pip, "wheel", "--no-deps", "-w", folder, clone)
    call(pip, "install", next(folder.glob("*.whl")) if kind == "wheel" else f"git+{clone.as_uri()}")
    call("rm", "-rf", clone)
    call("chmod", "-R", "a+rX,a-w", folder / "venv")


def failures(folder):
    """Runs every command as a user who cannot write to the install, and gives those that go wrong."""
    home = folder / "home"
    home.mkdir(exist_ok=True)
    user = {}
    if os.geteuid() == 0:
        os.chown(home, NOBODY, NOBODY)
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    environment = {"HOME": str(home), "PATH": f"{folder / 'venv' / 'bin'}{os.pathsep}{os.defpath}"}

    def run(line, where):
        return subprocess.run(
            shlex.split(line), cwd=where, env=environment, capture_output=True, text=True, **user
        )

    (package,) = folder.glob("venv/lib/*/site-packages/motifgraph")
    if run(f"touch {shlex.quote(str(package / 'written'))}", home).returncode == 0:
        yield "the install can be written to"
    if (done := run("motifgraph examples -o work", home)).returncode:
        yield f"examples\n{done.stderr}"
        return
    for line, file, expected in RUNS:
        done = run(f"motifgraph {line}", home / "work")
        if done.returncode or "Warning" in done.stderr:
            yield f"{line}\n{done.stderr}"
        elif expected not in ((home / "work" / file).read_text() if file else done.stdout + done.stderr):
            yield f"{line}\n{expected!r} is missing from its output"
    if "compiling" in run("motifgraph fold GGGAAACCC", home).stderr:
        yield "compiled kernels are not reused"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--python", action="append", help="an interpreter to check; by default this one")
    parser.add_argument("--only", choices=("wheel", "git"))
    options, failed = parser.parse_args(), False
    for python in options.python or [sys.executable]:
        # Both kinds are installed at one path, so that the second reuses the first one's kernels.
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            folder.chmod(0o755)
            for kind in [options.only] if options.only else ["wheel", "git"]:
                install(python, kind, folder)
                found = list(failures(folder))
                summary = f"{python}, {kind}: {len(RUNS) + 1} runs, {len(found)} failures"
                print(summary, *found, sep="\n", flush=True)
                failed |= bool(found)
                call("chmod", "-R", "u+w", folder / "venv")
                call("rm", "-rf", folder / "venv", folder / "home" / "work")
    sys.exit(failed)


if __name__ == "__main__":
    main()

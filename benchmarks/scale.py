"""Time an index, and the same set several times over: copies that are moved, renamed and jittered.

python -m benchmarks.scale FOLDER [COPIES]     # FOLDER keeps the copies between runs
"""

import sys
from pathlib import Path

import gemmi
import numpy as np

from benchmarks.timing import MOTIFGRAPH, time_command
from fitting.reference_data import reference_folder
from tests.reference.geometry import random_rotation

JITTER = 0.1
SEARCHES = {
    "one RIN": ["--pattern", "1>2, 3>4, 5>6, 1 cSS* 4, 2 cSS* 3, 3 cWW 6, 4 cWW 5"],
    "one shape": [
        "--like",
        reference_folder() / "structures" / "4v9f.cif.gz",
        "--select",
        "0:2692-2694,0:2701,0:2702",
        "--cutoff",
        0.3,
    ],
}


def write_copies(folder, copies):
    """Only the nucleic acids, to save disk, with noise of JITTER angstroms on each coordinate."""
    random = np.random.default_rng(0)
    for path in sorted((reference_folder() / "structures").iterdir()):
        structure = gemmi.read_structure(str(path))
        del structure[1:]
        for chain in structure[0]:
            for index in reversed(range(len(chain))):
                if not chain[index].find_atom("C1'", "*") and not chain[index].find_atom("P", "*"):
                    del chain[index]
        flat = gemmi.FlatStructure(structure)
        original = flat.pos.copy()
        for copy in range(copies):
            flat.pos[:] = (
                original @ random_rotation(random)
                + random.normal(size=3) * 50
                + random.normal(size=original.shape) * JITTER
            )
            moved = flat.generate_structure()
            moved.name = f"{path.name[:4]}_copy{copy}"
            groups = gemmi.MmcifOutputGroups(False, block_name=True, atoms=True, group_pdb=True)
            (folder / str(copy)).mkdir(parents=True, exist_ok=True)
            text = moved.make_mmcif_document(groups).as_string().partition("loop_\n_atom_site_anisotrop")[0]
            (folder / str(copy) / f"{moved.name}.cif").write_text(text + "#\n")


def time_index(name, inputs, index):
    for threads in (1, 2):
        index.unlink(missing_ok=True)
        print(
            f"{name}: index on {threads}:",
            time_command(*MOTIFGRAPH, "index", inputs, "-o", index, "--threads", threads),
            flush=True,
        )
    print(f"{name}: index again:", time_command(*MOTIFGRAPH, "index", inputs, "-o", index, repeats=2))
    for kind, words in SEARCHES.items():
        print(
            f"{name}: search for {kind}:",
            time_command(*MOTIFGRAPH, "search", index, *words, "--threads", 1, repeats=2),
            flush=True,
        )


def main(folder, copies=10):
    folder = Path(folder)
    if not (folder / "copies").exists():
        write_copies(folder / "copies", int(copies))
    time_index("the set", reference_folder() / "structures", folder / "set.index")
    time_index("one copy", folder / "copies" / "0", folder / "one.index")
    time_index("all copies", folder / "copies", folder / "all.index")
    for command, threads in (("cluster", 1), ("cluster", 2), ("rins", 2)):
        usage = time_command(
            *MOTIFGRAPH, command, folder / "all.index", "-o", folder / command, "--threads", threads
        )
        print(f"all copies: {command} on {threads}:", usage, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Write data/families.json and the bundled motif library.

python -m fitting.fit_families
"""

import json
import re
import shutil
from dataclasses import replace

import motifgraph as mg
from motifgraph.data import DATA, EXAMPLES
from motifgraph.graph.loops import compact_loops
from motifgraph.motifs.library_files import store_library
from motifgraph.structure.geometry.discrepancy import poses_of

# The instances are those that the Motif Atlas 4.5 and RNAMotifContrast name in 4V9F, which is the molecule of
# 1S72, and the anticodon loop of tRNA. Which of their nucleotides form the core is model-labelled.
# Cutoffs were set on the loops that the Atlas names in entries outside RNAMotifContrast's list.
# * separates strands, ~ lets a loop have further nucleotides there, and = demands that it has no others.
CORES = [
    ("kink-turn", 0.6, "1s72 0", "93 94 ~ 97 98 * 79 80 ~ 81"),
    ("kink-turn", 0.6, "1s72 0", "1147 1148 ~ 1151 1152 * 1214 1215 ~ 1216"),
    ("kink-turn", 0.6, "1s72 0", "1312 1313 ~ 1316 1317 * 1340 1341 ~ 1342"),
    ("kink-turn", 0.6, "1s72 0", "1026 1027 ~ 1031 1032 * 938 939 ~ 940"),
    ("kink-turn", 0.6, "1s72 0", "1602 1603 ~ 1605 1606 * 1589 1590 ~ 1592"),
    ("sarcin-ricin", 0.55, "1s72 0", "2691 2692 2693 2694 * 2701 2702 ~ 2703"),
    ("sarcin-ricin", 0.55, "1s72 0", "357 358 359 360 * 292 293 ~ 294"),
    ("sarcin-ricin", 0.55, "1s72 0", "587 588 589 590 * 568 569 ~ 570"),
    ("C-loop", 0.4, "1s72 0", "2717 2718 2719 2720 2721 * 2761 ~ 2763"),
    ("C-loop", 0.4, "1s72 0", "958 959 ~ 961 962 963 * 1005 ~ 1008"),
    ("hook-turn", 0.5, "1s72 0", "1096 1097 1098 * 1258 1259 1260"),
    ("hook-turn", 0.5, "1s72 0", "1457 1458 1459 * 1484 1485 1486"),
    ("triple sheared", 0.3, "1s72 0", "795 796 797 * 816 817 818"),
    ("E-loop", 0.4, "1s72 0", "1543 1544 1545 * 1640 1641 1642"),
    ("E-loop", 0.4, "1s72 0", "706 707 708 * 720 721 722"),
    ("tandem sheared", 0.38, "1s72 0", "2873 2874 2875 2876 * 2881 2882 2883 2884"),
    ("tandem sheared", 0.38, "1s72 0", "2502 2503 2504 2505 * 2515 2516 2517 2518"),
    ("T-loop", 0.48, "1s72 0", "312 313 314 315 316 317"),
    ("T-loop", 0.48, "1s72 0", "1387 1388 1389 1390 1391 1392"),
    ("T-loop", 0.48, "1s72 0", "624 625 626 627 628 629"),
    ("anticodon loop", 0.45, "1ehz A", "31 32 33 34 35 36 37 38 39"),
    ("GNRA", 0.55, "1s72 0", "2695 2696 2697 2698 2699 ~ 2700"),
    ("GNRA", 0.55, "1s72 0", "804 805 806 807 808 ~ 809"),
    ("UNCG", 0.5, "1s72 0", "= 1769 1770 ~ 1772 1773 1774"),
]
SLACK = 4


def describe(name, cutoff, source, text):
    entry, chain = source.split()
    graph = mg.annotate(EXAMPLES / f"{entry}.cif.gz")
    index = {unit.number: row for row, unit in enumerate(graph.units) if unit.chain == chain}
    poses = poses_of(graph.geometry, [index[int(number)] for number in re.findall(r"\d+", text)])
    slack = [[SLACK * ("~" in gap) for gap in re.split(r"\d+", strand)[1:-1]] for strand in text.split("*")]
    origin = f"{entry.upper()} chain {chain}: {text}"
    return {
        "name": name,
        "from": origin,
        "cutoff": cutoff,
        "slack": slack,
        "within": "=" not in text,
        "poses": poses.round(4).tolist(),
    }


def coarsened(graph):
    """Rounded to binary fractions well below the structures' precision, which halves the file."""
    steps = {"atoms": 2**7, "centres": 2**10, "frames": 2**16, "b_factors": 1}
    columns = {name: (getattr(graph.geometry, name) * step).round() / step for name, step in steps.items()}
    return replace(graph, geometry=replace(graph.geometry, **columns))


def main():
    (DATA / "families.json").write_text(
        "[\n" + ",\n".join(json.dumps(describe(*core)) for core in CORES) + "\n]\n"
    )
    # Users' tables name the bundled motifs, so their ids carry over. Names come from the families alone.
    previous = mg.bundled_library()
    previous = replace(previous, motifs=tuple(replace(motif, name="") for motif in previous))
    shutil.rmtree(DATA / "library", ignore_errors=True)
    (DATA / "library").mkdir()
    loops = compact_loops(mg.find_loops(EXAMPLES))
    source = coarsened(loops[0].source)
    library = mg.cluster_loops((replace(loop, source=source) for loop in loops), previous=previous)
    store_library(replace(library, matches={}), DATA / "library", compress=True)


if __name__ == "__main__":
    main()

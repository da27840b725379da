"""Write data/tutorial: an alignment of sarcin-ricin domains, and the rRNAs of a ribosome that it leaves out.

python -m fitting.cut_tutorial
"""

import textwrap

import motifgraph as mg
from motifgraph.alignments import Alignment, write_alignment
from motifgraph.data import EXAMPLES, TUTORIAL

CONSERVED, BEFORE, AFTER = "AGUACGAGAGGA", 7, 8
STRUCTURE = "<<<<<<-----<____>---->>>>>>"
ALIGNED, SEARCHED = ("1Q9A", "430D", "6ZU5"), "1S72"


def read(entry):
    return mg.annotate(EXAMPLES / f"{entry.lower()}.cif.gz")


def domain(sequence):
    start = sequence.index(CONSERVED)
    return sequence[start - BEFORE : start + len(CONSERVED) + AFTER]


def main():
    TUTORIAL.mkdir(exist_ok=True)
    rows = tuple(domain(read(entry).sequence) for entry in ALIGNED)
    write_alignment(Alignment(ALIGNED, rows, {"SS_cons": STRUCTURE}, name="sarcin"), TUTORIAL / "sarcin.sto")
    genes = textwrap.fill(read(SEARCHED).sequence.replace("U", "T"), 80)
    (TUTORIAL / "genome.fa").write_text(
        f">rrna the observed 23S and 5S rRNA of {SEARCHED}, as DNA\n{genes}\n"
    )


if __name__ == "__main__":
    main()

"""A made-up family: two hairpins inside a closing helix."""

import numpy as np

from motifgraph.alignments import Alignment
from motifgraph.graph.formats.dot_bracket import parse_brackets

STRUCTURE = "(((((((..((((((.......))))))...((((((......))))))..)))))))."
ANCESTOR = "GCGGAUCAAGCUCGGAACAAAACCGAGCAAACCAGGUAACAAAACCUGGAAGAUCCGCA"
PAIRS = ("AU", "UA", "GC", "CG", "GC", "CG")


def members(count, seed=0):
    """An alignment with compensating changes, some deletions and one column of inserts."""
    random, partner, rows = np.random.default_rng(seed), parse_brackets(STRUCTURE), []
    for _ in range(count):
        row = list(ANCESTOR)
        for i, j in enumerate(partner):
            if j > i and random.random() < 0.4:
                row[i], row[j] = PAIRS[random.integers(6)]
            elif j < 0 and random.random() < 0.12:
                row[i] = "ACGU-"[random.integers(5)]
        row.insert(30, "c" if random.random() < 0.2 else ".")
        rows.append("".join(row))
    names = tuple(f"s{k}" for k in range(count))
    return Alignment(names, tuple(rows), {"SS_cons": STRUCTURE[:30] + "." + STRUCTURE[30:]}, name="demo")


def random_dna(length, seed=0, gc=0.5):
    chances = np.array([1 - gc, gc, gc, 1 - gc]) / 2
    return (
        np.random.default_rng(seed)
        .choice(list(b"ACGT"), length, p=chances)
        .astype(np.uint8)
        .tobytes()
        .decode()
    )


def reverse_complement(sequence):
    return sequence[::-1].translate(str.maketrans("ACGUT", "UGCAA"))


def fasta(alignment):
    return "".join(f">{name}\n{sequence}\n" for name, sequence in zip(alignment.names, alignment.sequences))

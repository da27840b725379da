"""Reading and annotating, beside gemmi, which only reads, and RNApolis."""

import gzip

import gemmi

import motifgraph as mg
from benchmarks.table import Row, share_of_baseline
from benchmarks.timing import time_call, time_ours, time_peer
from fitting.reference_data import reference_folder, structure_path
from motifgraph.data import EXAMPLES


def _read(path):
    return time_call(gemmi.read_structure, str(path), repeats=1)


def entries(folder):
    """All reference entries. Both programs take each in turn, so that a busy machine slows them alike."""
    everything = reference_folder() / "structures"
    pairs = [(time_call(mg.annotate, path, repeats=1), _read(path)) for path in sorted(everything.iterdir())]
    ours, theirs = map(sum, zip(*pairs))
    job = f"annotate {len(pairs)} entries"
    yield Row(job, ours, "gemmi, reading only", theirs, (share_of_baseline(1.5),))
    yield Row(job, time_ours("annotate", everything), "gemmi, reading only", theirs)


def single(folder):
    """One ribosome and one small RNA. RNApolis runs if its `annotator` is on the path."""
    ribosome = structure_path("4V9F")
    ours, theirs = map(min, zip(*((time_ours("annotate", ribosome), _read(ribosome)) for _ in range(3))))
    yield Row("annotate 4V9F", ours, "gemmi, reading only", theirs, (share_of_baseline(3.5),))
    intron = folder / "1kxk.cif"
    intron.write_bytes(gzip.decompress(structure_path("1KXK").read_bytes()))
    yield Row("annotate 1KXK", time_ours("annotate", intron), "RNApolis", time_peer("annotator", intron))
    yield Row("annotate 1KXK", time_call(mg.annotate, intron), "gemmi, reading only", _read(intron))


def many(folder):
    """1,000 copies of a hairpin of 27 nucleotides."""
    text = gzip.decompress((EXAMPLES / "1q9a.cif.gz").read_bytes())
    for number in range(1000):
        (folder / f"{number}.cif").write_bytes(text.replace(b"1Q9A", b"S%03d" % number))
    theirs = sum(map(_read, folder.iterdir()))
    yield Row("annotate 1,000 small files", time_ours("annotate", folder), "gemmi, reading only", theirs)


QUICK = entries, single, many

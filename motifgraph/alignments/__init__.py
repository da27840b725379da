"""The one way to read and write multiple alignments: Stockholm, Clustal and aligned FASTA."""

from motifgraph.alignments.alignment import GAPS, Alignment
from motifgraph.alignments.alignment_reader import parse_alignments, read_alignment, read_alignments
from motifgraph.alignments.alignment_writer import AlignmentFormat, format_alignment, write_alignment

__all__ = [
    "GAPS",
    "Alignment",
    "AlignmentFormat",
    "format_alignment",
    "parse_alignments",
    "read_alignment",
    "read_alignments",
    "write_alignment",
]

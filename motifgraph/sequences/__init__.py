"""The one way to read SEQUENCES: a file, `-` for standard input, a literal sequence, or a collection."""

from motifgraph.sequences.records import LITERAL_ID, Record, clean_sequence
from motifgraph.sequences.sequence_reader import SequenceInput, Sequences, read_sequences

__all__ = [
    "LITERAL_ID",
    "Record",
    "SequenceInput",
    "Sequences",
    "clean_sequence",
    "read_sequences",
]

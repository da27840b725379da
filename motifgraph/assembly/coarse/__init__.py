"""Coarse models, in which a nucleotide is a frame and a conformer."""

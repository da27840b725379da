"""Sequence models of 3D motifs."""

"""RNA structural motifs around one graph type."""

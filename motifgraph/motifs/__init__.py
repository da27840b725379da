"""Loop alignment, clustering and the motif library."""

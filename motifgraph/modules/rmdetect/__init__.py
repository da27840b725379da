"""Finding 3D modules in sequences and alignments, by Bayesian networks (RMDetect)."""

"""Models against a reference, and the frames of an ensemble against each other."""

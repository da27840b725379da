"""Two interacting strands. docs/methods.md has the model and its grammar."""

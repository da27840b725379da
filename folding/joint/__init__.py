"""Two interacting strands. docs/interaction.md has the model and its grammar."""

"""Making a model, from an alignment or from unaligned sequences."""

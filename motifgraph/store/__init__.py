"""The index of annotated structures."""

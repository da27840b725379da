"""Writing coordinates that other programs read."""

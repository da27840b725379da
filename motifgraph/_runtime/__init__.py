"""Workers, progress, resuming, reading within limits, and writing whole or not at all."""

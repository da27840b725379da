"""The recurrences for two strands, and the tape that they run on."""

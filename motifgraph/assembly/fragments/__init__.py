"""Pieces of real structures, and where each could stand in a target."""

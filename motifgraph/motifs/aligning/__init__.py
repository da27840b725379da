"""Aligning every loop with every other."""

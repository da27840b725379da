"""Recurrent interaction networks."""

"""Aligning sequences to a model, within bands."""

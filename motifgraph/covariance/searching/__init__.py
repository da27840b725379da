"""Searching sequences with a model: two filters, an exact scan, and E-values."""

"""Leontis-Westhof diagrams."""

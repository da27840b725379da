"""Infernal's model files."""

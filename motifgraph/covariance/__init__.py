"""Covariance models of RNA families."""

"""Slow, obvious twins of the neighbour search and the frame fit."""

import math

import numpy as np


def close_pairs(points, others, radius):
    others = others.tolist()
    return [
        (i, j)
        for i, a in enumerate(points.tolist())
        for j, b in enumerate(others)
        if math.dist(a, b) <= radius
    ]


def fit_frame(standard, observed):
    """Kabsch's superposition: the image of the origin, and the rotation."""
    left, _, right = np.linalg.svd((observed - observed.mean(axis=0)).T @ (standard - standard.mean(axis=0)))
    rotation = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
    return observed.mean(axis=0) - rotation @ standard.mean(axis=0), rotation

"""Superposition and discrepancy, straight from their definitions."""

import numpy as np

FLIP = np.diag([-1.0, 1, -1])


def kabsch(fixed, moving):
    u, _, vt = np.linalg.svd((fixed - fixed.mean(axis=0)).T @ (moving - moving.mean(axis=0)))
    return u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt


def angle(rotation):
    return np.arccos(np.clip((np.trace(rotation) - 1) / 2, -1, 1))


def discrepancy(a, frames_a, b, frames_b, flips=False):
    if len(a) == 2:
        turn = angle(frames_a[1].T @ frames_a[0] @ frames_b[0].T @ frames_b[1])
        shifts = [frames_a[i].T @ (a[1 - i] - a[i]) - frames_b[i].T @ (b[1 - i] - b[i]) for i in (0, 1)]
        return sum(np.sqrt(u @ u + turn**2) for u in shifts) / (4 * np.sqrt(2))
    rotation = kabsch(a, b)
    misfits = np.linalg.norm((a - a.mean(axis=0)) - (b - b.mean(axis=0)) @ rotation.T, axis=1)
    total = 0
    for own, other, misfit in zip(frames_a, frames_b, misfits):
        turn = angle(rotation @ other @ own.T)
        flipped = angle(rotation @ other @ (own @ FLIP).T)
        total += (
            misfit**2 + (flipped if flips and turn > 2.5 and turn - flipped > 2 and misfit < 2 else turn) ** 2
        )
    return np.sqrt(total) / len(a)


def between(first, own, second, other, flips=False):
    """The discrepancy between chosen nucleotides of two graphs."""
    a, b, own, other = first.geometry, second.geometry, list(own), list(other)
    return discrepancy(a.centres[own], a.frames[own], b.centres[other], b.frames[other], flips)


def random_rotation(random):
    q, _ = np.linalg.qr(random.normal(size=(3, 3)))
    return q * np.linalg.det(q)

"""Slow, obvious twins of the solver, the minimiser's energy and the checks on a model."""

import itertools

import gemmi
import numpy as np

from motifgraph.assembly.coarse import score
from motifgraph.data import EXAMPLES
from motifgraph.graph.coordinates import SLOT


def brute_force(problem):
    """Try every combination of values."""
    size = len(problem.parent)
    variables = [k for k in range(size) if problem.leader[k] == k]
    solutions = []
    for choice in itertools.product(*(range(problem.size[k]) for k in variables)):
        values = [choice[variables.index(problem.leader[k])] for k in range(size)]
        frames, points = [], []
        for k, row in enumerate(problem.start + values):
            own = np.vstack([problem.transforms[row], [0, 0, 0, 1]])
            frames.append(frames[problem.parent[k]] @ own if k else own)
            points.append(problem.shapes[row] @ frames[k][:3, :3].T + frames[k][:3, 3])
        within = all(
            low <= np.linalg.norm(points[a][p] - points[b][q]) <= high
            for (a, b), (p, q), (low, high) in zip(*problem.distances)
        )
        solid = np.flatnonzero(problem.radii)
        if within and not any(
            np.linalg.norm(points[a][p] - points[b][q]) < problem.radii[p] + problem.radii[q]
            for a, b in itertools.combinations(range(size), 2)
            if not problem.exempt[a, b]
            for p, q in itertools.product(solid, solid)
        ):
            solutions.append(values)
    return solutions


def restraint_energy(points, distances, volumes):
    values = [np.linalg.norm(points[a] - points[b]) for a, b in distances.atoms]
    values += [np.linalg.det(points[others] - points[centre]) for centre, *others in volumes.atoms.tolist()]
    numbers = [*distances.numbers, *volumes.numbers]
    return sum(w * max(low - value, value - high, 0) ** 2 for value, (low, high, w) in zip(values, numbers))


_BACKBONE = "P-OP1 P-OP2 P-O5' O5'-C5' C5'-C4' C4'-O4' C4'-C3' C3'-O3' C3'-C2' C2'-O2' C2'-C1' C1'-O4'"
_PURINE = "C1'-N9 N9-C8 C8-N7 N7-C5 C5-C6 C6-N1 N1-C2 C2-N3 N3-C4 C4-C5 C4-N9 C6-N6 C6-O6 C2-N2"
_PYRIMIDINE = "C1'-N1 N1-C2 C2-O2 C2-N3 N3-C4 C4-C5 C5-C6 C6-N1 C4-N4 C4-O4"


def measure_file(path):
    """From a file, with gemmi: its O3'-P bonds, its closest unbonded atoms, and the hands of its sugars."""
    links, hands, bonded, names, points = [], set(), set(), [], []
    for chain in gemmi.read_structure(str(path))[0]:
        residues = [{atom.name: np.array(atom.pos.tolist()) for atom in residue} for residue in chain]
        for k, atoms in enumerate(residues):
            glycosidic, base = ("N9", _PURINE) if "N9" in atoms else ("N1", _PYRIMIDINE)
            bonded |= {
                frozenset((chain.name, k, name) for name in bond.split("-"))
                for bond in f"{_BACKBONE} {base}".split()
            }
            names += [(chain.name, k, name) for name in atoms]
            points += atoms.values()
            centres = (f"C1' O4' {glycosidic} C2'", "C2' C1' C3' O2'", "C3' C2' C4' O3'", "C4' C3' C5' O4'")
            arms = [[atoms[name] - atoms[text.split()[0]] for name in text.split()[1:]] for text in centres]
            hands.add(tuple(np.sign(np.linalg.det(arms)).tolist()))
            if k:
                links.append(np.linalg.norm(residues[k - 1]["O3'"] - atoms["P"]))
                bonded.add(frozenset([(chain.name, k - 1, "O3'"), (chain.name, k, "P")]))
    points, closest = np.array(points), 3.0
    for a, point in enumerate(points):
        gaps = np.linalg.norm(points[:a] - point, axis=1)
        unbonded = [
            b for b in np.flatnonzero(gaps < closest) if frozenset([names[a], names[b]]) not in bonded
        ]
        closest = gaps[unbonded].min(initial=closest)
    return np.array(links), closest, hands


def assert_sound(path):
    links, closest, hands = measure_file(path)
    assert 1.4 <= links.min() <= links.max() <= 1.9
    assert closest >= 2.0
    assert hands == measure_file(EXAMPLES / "1zho.cif.gz")[2]


def coarse_score(field, frames, joints, weights, overlap_cutoff=np.inf):
    """The score of a coarse model, term by term over all couples."""
    rotations, origins = frames[:, :, :3], frames[:, :, 3]
    local = np.hstack(
        [field.backbones[joints.conformers], field.base_atoms[field.bases], field.base_beads[field.bases]]
    )
    atoms = np.einsum("nij,nkj->nki", rotations, local) + origins[:, None]
    beads, centres = atoms[:, [*score.BACKBONE_BEADS, -4, -3, -2]], atoms[:, -1]
    sugars, limits = beads[:, :3].mean(axis=1), np.add.outer(score.RADII, score.RADII) ** 2

    def odds(i, grid, where):
        cell = np.floor((where - centres[i]) @ rotations[i] + score.GRID).astype(int)
        return (
            field.grids[field.bases[i], grid][tuple(cell)]
            if all(0 <= c < 2 * g for c, g in zip(cell, score.GRID))
            else 0
        )

    def deviation(a, b):
        return ((a[:, 3] - b[:, 3]) ** 2).sum() + 9 * (3 - (a[:, :3] * b[:, :3]).sum())

    total = (
        sum(0.6 * deviation(a, b) for a, b in zip(joints.bent, joints.rest))
        - weights.rewards * joints.bonus.sum()
    )
    total += weights.compactness * max(np.sqrt(origins.var(axis=0).sum()) - weights.radius, 0)
    for i, j in itertools.permutations(range(len(frames)), 2):
        if np.linalg.norm(sugars[i] + centres[i] - sugars[j] - centres[j]) / 2 < score.REACH:
            bonded = abs(i - j) == 1 and field.linked[min(i, j)]
            depths = np.maximum(limits - ((beads[i, :, None] - beads[j]) ** 2).sum(axis=2), 0) ** 2 / (
                4 * limits
            )
            halves = np.array([[sugars[k]] * 3 + [centres[k]] * 3 for k in (i, j)])
            depths *= np.linalg.norm(halves[0, :, None] - halves[1], axis=2) < overlap_cutoff
            total += weights.overlap * (depths.sum() - bonded * depths[:3, :3].sum()) / 2
            cosine = rotations[i, :, 2] @ rotations[j, :, 2]
            turn = 2 if abs(cosine) <= score.ALIGNED else int(cosine < 0)
            if np.linalg.norm(centres[i] - centres[j]) < 9:
                total -= weights.contacts * odds(i, 3 * field.bases[j] + turn, centres[j]) / 2
            if not bonded and np.linalg.norm(centres[i] - sugars[j]) < 9:
                total -= weights.contacts * odds(i, score.HYDROXYL_GRID, atoms[j, SLOT["O2'"]])
                total -= weights.contacts * odds(i, score.PHOSPHATE_GRID, atoms[j, SLOT["P"]])
    links = field.links
    for k, ((i, j), (own, other), kind, (weight, low, high)) in enumerate(zip(*links[:4])):
        seen = rotations[i].T @ np.column_stack([rotations[j], origins[j] - origins[i]])
        error = min(
            (deviation(seen, each) for each in links.exemplars[links.bounds[k] : links.bounds[k + 1]]),
            default=0,
        )
        gaps = np.linalg.norm(atoms[i, :, None] - atoms[j], axis=2)
        if kind == score.CLOSURE:
            ideal = (("O3'", "P", 1.6), ("C3'", "P", 2.6), ("O3'", "O5'", 2.5))
            error = np.mean([(gaps[SLOT[a], SLOT[b]] - length) ** 2 for a, b, length in ideal])
        elif kind == score.STACK:
            flat = 3 + 18 * (1 - abs(seen[2, 2]))
            for a, b, face in ((i, j, own), (j, i, other)):
                x, y, z = (centres[b] - centres[a]) @ rotations[a]
                flat += (((z * face or abs(z)) - 3.4) ** 2 + max(np.hypot(x, y) - 3, 0) ** 2) / 2
            error = min(error, flat)
        elif kind == score.SPAN:
            error = (gaps[own, other] - np.clip(gaps[own, other], low, high)) ** 2
        weight *= weights.optional if links.optional[k] else 1
        if kind == score.COAXIAL:
            total -= weights.rewards * weight / (1 + error / 12)
        else:
            total += weights.constraints * weight * (np.sqrt(2 + error) - np.sqrt(2))
    return total

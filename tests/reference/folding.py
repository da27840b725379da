"""Folding by enumeration, with ViennaRNA's evaluator for the energy of each structure."""

import functools
import math

import numpy as np
import RNA

PAIRS = {"AU", "UA", "GC", "CG", "GU", "UG"}


def structures(length, can_pair, min_loop=3):
    @functools.cache
    def within(i, j):
        if i > j:
            return [""]
        found = ["." + rest for rest in within(i + 1, j)]
        for k in range(i + min_loop + 1, j + 1):
            if can_pair(i, k):
                found += [f"({inner}){rest}" for inner in within(i + 1, k - 1) for rest in within(k + 1, j)]
        return found

    return within(0, length - 1)


def pairs_of(structure):
    pairs, waiting = set(), []
    for position, symbol in enumerate(structure):
        if symbol == "(":
            waiting.append(position)
        elif symbol == ")":
            pairs.add((waiting.pop(), position))
    return pairs


def meets(structure, constraint):
    allowed = {".": ".()", "x": ".", "|": "()", "<": "(", ">": ")", "(": "(", ")": ")"}
    symbols_fit = all(symbol in allowed[demand] for symbol, demand in zip(structure, constraint))
    return symbols_fit and pairs_of(constraint) <= pairs_of(structure)


def has_lonely_pair(structure):
    pairs = pairs_of(structure)
    return any((i + 1, j - 1) not in pairs and (i - 1, j + 1) not in pairs for i, j in pairs)


def vienna(sequence, model):
    details = RNA.md(temperature=float(model.temperature), dangles=int(model.dangles))
    details.noLP, details.pf_smooth = int(not model.lonely_pairs), int(model.smooth)
    details.max_bp_span = model.max_span or -1
    return RNA.fold_compound(sequence, details)


def energies(sequence, model, constraint=None, bonuses=None, shape=None):
    """Every structure and its energy, lonely pairs or not."""
    span, compound, found = model.max_span or len(sequence), vienna(sequence, model), {}
    probing = [round(1.8 * math.log(1 + value) - 0.6, 2) if value >= 0 else 0 for value in shape or []]
    for structure in structures(
        len(sequence), lambda i, j: sequence[i] + sequence[j] in PAIRS and j - i < span
    ):
        if meets(structure, constraint or ""):
            pairs = pairs_of(structure)
            energy = compound.eval_structure(structure) + sum((bonuses or {}).get(pair, 0) for pair in pairs)
            stacks = [(i, i + 1, j - 1, j) for i, j in pairs if probing and (i + 1, j - 1) in pairs]
            found[structure] = round(energy + sum(probing[base] for stack in stacks for base in stack), 2)
    return found


def boltzmann(energies, rt):
    """log Q, and each structure's probability."""
    log_q = np.logaddexp.reduce([-energy / rt for energy in energies.values()])
    return log_q, {structure: math.exp(-energy / rt - log_q) for structure, energy in energies.items()}


def pair_probabilities(probabilities, length):
    matrix = np.zeros((length, length))
    for structure, probability in probabilities.items():
        for i, j in pairs_of(structure):
            matrix[i, j] += probability
    return matrix + matrix.T


def best_score(scores, min_loop):
    """Nussinov's recurrence, as in the textbooks."""

    @functools.cache
    def best(i, j):
        paired = (scores[i][k] + best(i + 1, k - 1) + best(k + 1, j) for k in range(i + min_loop + 1, j + 1))
        return max([best(i + 1, j), *paired]) if i < j else 0

    return best(0, len(scores) - 1)


def random_sequence(seed, length, letters="ACGU"):
    return "".join(np.random.default_rng(seed).choice(list(letters), length))

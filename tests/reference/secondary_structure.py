"""Nesting, crossing numbers and elements, straight from their definitions."""

from itertools import combinations, pairwise


def crosses(one, other):
    (i, j), (k, m) = sorted(one), sorted(other)
    return i < k < j < m or k < i < m < j


def in_helices(pairs):
    return {(i, j) for i, j in pairs if (i + 1, j - 1) in pairs or (i - 1, j + 1) in pairs}


def conflict(one, other):
    return bool({*one} & {*other}) or crosses(one, other)


def take_in_turn(pairs, last=()):
    accepted = set()
    for pair in sorted(pairs, key=lambda pair: (pair in last, pair[1] - pair[0], pair[0])):
        if not any(conflict(pair, other) for other in accepted):
            accepted.add(pair)
    return accepted


def nest_within_chains(pairs, chains):
    within = {(i, j) for i, j in pairs if chains[i] == chains[j]}
    helices = in_helices(within)
    accepted, other = take_in_turn(within), take_in_turn(within, last=within - helices)
    disputed = accepted ^ other
    for knot in merge([{rival for rival in disputed if conflict(pair, rival)} for pair in disputed]):
        if len(knot & other) >= 2 * len(knot & accepted):
            accepted ^= knot
    covered = {k for i, j in accepted & helices for k in range(i, j + 1)}
    duplex_ends = {end for pair in in_helices(set(pairs) - within) if not covered & {*pair} for end in pair}
    return {(i, j) for i, j in accepted if not any(i <= end <= j for end in duplex_ends)}


def is_antiparallel(pairs):
    return all(i < k and j > m for (i, j), (k, m) in pairwise(sorted(pairs)))


def longest_antiparallel_length(pairs):
    sizes = range(len(pairs) + 1)
    return max(size for size in sizes if any(map(is_antiparallel, combinations(pairs, size))))


def crossing_number(i, j, nested, chains):
    return sum(crosses((i, j), (k, m)) for k, m in nested if chains[i] == chains[j] == chains[k] == chains[m])


def elements(nested, chains):
    """Each stem and loop as (type, set of nucleotides).

    Every step from one nucleotide to the next borders one face, and so does each end of a chain. A pair
    joins the step that arrives at one base to the step that leaves the other.
    """
    size = len(chains)

    def before(i):
        return (i - 1, i) if i > 0 and chains[i - 1] == chains[i] else (None, i)

    def after(i):
        return (i, i + 1) if i + 1 < size and chains[i + 1] == chains[i] else (i, None)

    partner = dict(nested) | {j: i for i, j in nested}
    faces = merge([{before(i), after(partner.get(i, i))} for i in range(size)])
    found, rungs = [], [{i, j} for i, j in nested]
    for face in faces:
        members = {i for step in face for i in step}
        strands = sum(i in partner for _, i in face)
        if None in members:
            found.append(("exterior", members - {None}))
        elif strands == 2 and len(face) == 2 and len(members) == 4:
            rungs.append(members)
        else:
            found.append(({1: "HL", 2: "IL"}.get(strands, f"J{strands}"), members))
    return found + [("stem", members) for members in merge(rungs)]


def merge(sets):
    """Unite sets that overlap."""
    merged = []
    for new in sets:
        merged = [old for old in merged if not old & new] + [new.union(*(old for old in merged if old & new))]
    return merged

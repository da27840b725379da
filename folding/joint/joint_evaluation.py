"""The free energy of any joint structure, straight from the model's definition."""

import functools
import itertools
import re
from dataclasses import replace
from typing import NamedTuple, Unpack

from motifgraph.alphabet import CANONICAL_PAIRS
from motifgraph.errors import InputError
from motifgraph.folding.conditions import with_model
from motifgraph.folding.evaluation import evaluate
from motifgraph.folding.joint.strands import Strands, TermKeywords
from motifgraph.folding.joint.terms import MAX_SKIP, Terms
from motifgraph.folding.model import Model
from motifgraph.sequences import Record

Bond = tuple[int, int]
# Structures that are compared share most of their strands and steps.
_REMEMBERED = 1024


class _Strand(NamedTuple):
    sequence: str
    structure: str
    #: By the opening position of their arc, with -1 for the exterior loop.
    loop_energies: dict[int, float]
    arcs: list[tuple[int, int]]
    #: For each position, the loop that it lies in; for the ends of an arc, the loop around the arc.
    loop_of: list[int]
    bonded: list[int]


def evaluate_joint(
    first: str | Record,
    second: str | Record,
    structure1: str,
    structure2: str,
    **conditions: Unpack[TermKeywords],
) -> float:
    """The free energy of a given joint structure of two strands.

    Parameters
    ----------
    first, second
        The two strands, each from 5' to 3', as text or a record.
    structure1, structure2
        From 5' to 3', with ( ) for pairs within the strand and [ or ] for bases that pair with the other.
    **conditions
        The energy model and `terms`, as for `interact`.

    Returns
    -------
    float
        In kcal/mol.

    Raises
    ------
    InputError
        If the model does not allow the structure.

    Examples
    --------
    >>> mg.folding.evaluate_joint("GGG", "CCC", "[[[", "]]]")
    -2.17
    """
    strands = Strands(first, second, **with_model(conditions, TermKeywords))
    one, two = (_read(*given, strands.model) for given in zip(strands.sequences, (structure1, structure2)))
    if len(one.bonded) != len(two.bonded):
        raise InputError(
            f"the first strand has {len(one.bonded)} bonded bases and the second {len(two.bonded)}"
        )
    bonds = list(zip(one.bonded, two.bonded[::-1]))
    for i, j in bonds:
        if one.sequence[i] + two.sequence[j] not in CANONICAL_PAIRS:
            raise InputError(
                f"{one.sequence[i]} at position {i + 1} cannot pair with {two.sequence[j]} at "
                f"position {j + 1} of the second strand"
            )
    _refuse_zigzags(one, two, bonds)
    hybrids = _hybrids(one, two, bonds)
    energy = sum(_hybrid_energy(one, two, hybrid, strands) for hybrid in hybrids)
    for side, strand in enumerate((one, two)):
        ends = [sorted([hybrid[0][side], hybrid[-1][side]]) for hybrid in hybrids]
        energy += _strand_energy(
            strand, {x for low, high in ends for x in range(low, high + 1)}, strands.terms
        )
    return round(energy, 4) + 0.0


@functools.lru_cache(_REMEMBERED)
def _read(sequence: str, structure: str, model: Model) -> _Strand:
    exterior, *loops = evaluate(sequence, re.sub(r"[\[\]]", ".", structure), model=model).loops
    around, loop_of = [-1], []
    for position, symbol in enumerate(structure):
        if symbol == ")":
            around.pop()
        loop_of.append(around[-1])
        if symbol == "(":
            around.append(position)
    energies = {-1: exterior.energy} | {loop.start: loop.energy for loop in loops}
    bonded = [position for position, symbol in enumerate(structure) if symbol in "[]"]
    return _Strand(sequence, structure, energies, [(loop.start, loop.end) for loop in loops], loop_of, bonded)


def _refuse_zigzags(one: _Strand, two: _Strand, bonds: list[Bond]) -> None:
    first, second = (
        {arc: {bond for bond in bonds if arc[0] < bond[side] < arc[1]} for arc in strand.arcs}
        for side, strand in enumerate((one, two))
    )
    for (arc, under), (other_arc, other) in itertools.product(first.items(), second.items()):
        if under & other and under - other and other - under:
            raise InputError(
                f"the arcs at position {arc[0] + 1} of the first strand and {other_arc[0] + 1} of the second "
                "make a zigzag: each covers bonds of the other, and bonds that the other does not"
            )


def _hybrids(one: _Strand, two: _Strand, bonds: list[Bond]) -> list[list[Bond]]:
    hybrids = [[bond] for bond in bonds[:1]]
    for (i, j), (p, q) in itertools.pairwise(bonds):
        if (one.structure[i + 1 : p] + two.structure[q + 1 : j]).strip("."):
            hybrids.append([])
        hybrids[-1].append((p, q))
    return hybrids


def _hybrid_energy(one: _Strand, two: _Strand, hybrid: list[Bond], strands: Strands) -> float:
    terms, (i, j) = strands.terms, hybrid[0]
    if len(hybrid) < 2:
        raise InputError(f"the bond at position {i + 1} is alone, but a hybrid has at least two")
    covered = one.loop_of[i] >= 0 or two.loop_of[j] >= 0
    energy = float(terms.start(covered))
    for i, j in hybrid[0], hybrid[-1]:
        energy += terms.weak_end * ("A" in one.sequence[i] + two.sequence[j])
    for (i, j), (p, q) in itertools.pairwise(hybrid):
        if max(p - i, j - q) - 1 > MAX_SKIP:
            raise InputError(f"the hybrid skips more than {MAX_SKIP} bases after position {i + 1}")
        step = _interior(one.sequence[i : p + 1], two.sequence[q : j + 1], strands.model)
        energy += float(terms.step(step, covered))
    return energy


@functools.lru_cache(_REMEMBERED)
def _interior(first: str, second: str, model: Model) -> float:
    """Of the loop that a step's two bonds would close in one strand."""
    structure = f"({'.' * (len(first) - 2)}(...){'.' * (len(second) - 2)})"
    return evaluate(f"{first}NNN{second}", structure, model=replace(model, max_span=None)).loops[1].energy


def _strand_energy(strand: _Strand, in_hybrids: set[int], terms: Terms) -> float:
    kissing = {strand.loop_of[position] for position in strand.bonded} - {-1}
    energy = sum(energy for loop, energy in strand.loop_energies.items() if loop not in kissing)
    energy += terms.kissing_arc * len(kissing)
    for position, symbol in enumerate(strand.structure):
        if strand.loop_of[position] in kissing and position not in in_hybrids:
            energy += {"(": terms.kissing_arc, ".": terms.kissing_base, ")": 0}[symbol]
    return energy

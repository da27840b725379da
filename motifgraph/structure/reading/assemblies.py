"""The motions that a file's biological assemblies apply to its chains."""

import itertools
import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import gemmi
import numpy as np

from motifgraph._kernels.arrays import Bools, Floats
from motifgraph.graph.units import safe_field

MAX_OPERATORS = 20_000
_MOTION_TAGS = [
    tag for row in "123" for tag in (*(f"matrix[{row}][{column}]" for column in "123"), f"vector[{row}]")
]
_IDENTITY = np.eye(4)


class Copies(NamedTuple):
    """One instruction of an assembly: apply each of these motions to these chains."""

    assembly: str
    chains: list[str]
    #: The chains are named by mmCIF's `label_asym_id`, not by the author's id.
    by_subchain: bool
    names: list[str]
    #: (k, 4, 4), in homogeneous coordinates.
    motions: Floats


class Operator(NamedTuple):
    """A motion that an assembly applies to some of the deposited nucleotides."""

    name: str
    rotation: Floats
    translation: Floats
    applies_to: Bools


def structure_copies(structure: gemmi.Structure) -> list[Copies]:
    """The numbered assemblies that gemmi has read. The others only change the frame."""
    return [
        Copies(
            assembly.name,
            generator.subchains or generator.chains,
            bool(generator.subchains),
            [f"ASM_{operator.name}" for operator in generator.operators],
            np.array([_homogeneous(operator.transform) for operator in generator.operators]),
        )
        for assembly in structure.assemblies
        for generator in assembly.generators
        if assembly.name.isdigit() and generator.operators
    ]


def _homogeneous(motion: gemmi.Transform) -> Floats:
    return np.vstack([np.column_stack([motion.mat.tolist(), motion.vec.tolist()]), _IDENTITY[3]])


def mmcif_copies(block: gemmi.cif.Block) -> list[Copies]:
    """The numbered assemblies, with products such as (1-60)(61), which gemmi does not expand.

    Raises ValueError or KeyError if the tables are damaged or ask for more than `MAX_OPERATORS`.
    """
    motions, names = {}, {}
    for row in block.find("_pdbx_struct_oper_list.", ["id", *_MOTION_TAGS, "?name"]):
        values = [gemmi.cif.as_number(row[column]) for column in range(1, 13)]
        motions[row.str(0)] = np.array([*values, 0, 0, 0, 1]).reshape(4, 4)
        names[row.str(0)] = row.str(13) if row.has(13) else ""
    copies: list[Copies] = []
    room = MAX_OPERATORS
    for row in block.find("_pdbx_struct_assembly_gen.", ["assembly_id", "oper_expression", "asym_id_list"]):
        if not row.str(0).isdigit():
            continue
        factors = [_operator_ids(group) for group in re.findall(r"[^()]+", "".join(row.str(1).split()))]
        room -= math.prod(map(len, factors))
        if room < 0 or not factors:
            raise ValueError("no operators, or too many")
        product = _IDENTITY[None]
        for factor in factors:
            product = (product[:, None] @ np.array([motions[key] for key in factor])).reshape(-1, 4, 4)
        labels = [
            (len(keys) == 1 and names[keys[0]]) or "ASM_" + "-".join(keys)
            for keys in itertools.product(*factors)
        ]
        copies.append(Copies(row.str(0), re.findall(r"[^,\s]+", row.str(2)), True, labels, product))
    return copies


def _operator_ids(group: str) -> list[str]:
    """1,4-6 stands for 1, 4, 5 and 6."""
    ids: list[str] = []
    for item in group.split(","):
        span = re.fullmatch(r"(\d+)-(\d+)", item)
        if span and not 0 <= int(span[2]) - int(span[1]) < MAX_OPERATORS - len(ids):
            raise ValueError("an empty range of operators, or too many")
        ids += map(str, range(int(span[1]), int(span[2]) + 1)) if span else [item]
    return ids


def _is_identity(motions: Floats) -> Bools:
    return np.asarray(np.abs(motions - _IDENTITY).max(axis=(1, 2)) < 1e-2)


def are_rigid(copies: Iterable[Copies]) -> bool:
    """Whether every motion is a proper rotation and a finite shift."""
    motions = np.concatenate([_IDENTITY[None], *(part.motions for part in copies)])
    if not np.abs(motions).max() < 1e6:
        return False
    turns = motions[:, :3, :3]
    return bool(np.abs(turns @ turns.mT - np.eye(3)).max() < 0.05 and np.linalg.det(turns).min() > 0)


def list_operators(copies: list[Copies], chains: list[str], subchains: list[str]) -> list[Operator]:
    """Each distinct motion but the identity, given the chain and subchain of every nucleotide."""
    unmoved = [_is_identity(part.motions) for part in copies]
    in_place = {part.assembly for part, rows in zip(copies, unmoved) if rows.any()}
    origins = {part.assembly: part.motions[0] for part in reversed(copies)}
    operators: dict[bytes, Operator] = {}
    taken = {"1_555"}
    for part, identity in zip(copies, unmoved):
        motions = part.motions
        if part.assembly not in in_place:
            # The assembly is built in another frame, where its first copy stands for the deposited one.
            motions = np.linalg.inv(origins[part.assembly]) @ motions
            identity = _is_identity(motions)
        if identity.all():
            continue
        chosen = set(part.chains)
        applies_to = np.array([name in chosen for name in (subchains if part.by_subchain else chains)])
        keys = motions.round(2) + 0.0
        for row in np.flatnonzero(~identity & applies_to.any()).tolist():
            key, name = keys[row].tobytes(), safe_field(part.names[row])
            if known := operators.get(key):
                operators[key] = known._replace(applies_to=known.applies_to | applies_to)
                continue
            # Each assembly of a PDB file numbers its operators afresh.
            if name in taken or part.assembly not in in_place:
                name = f"ASM_{part.assembly}_{len(operators) + 2}"
            taken.add(name)
            operators[key] = Operator(name, motions[row, :3, :3], motions[row, :3, 3], applies_to)
    return list(operators.values())

"""Reading a structure file into graphs that have a backbone and coordinates, but no interactions yet."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from motifgraph.arrays import Bools, Floats, Ints
from motifgraph.errors import InputError
from motifgraph.files import PathLike
from motifgraph.graph.geometry import FIRST_BASE_SLOT, SLOT, Geometry
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId, safe_field
from motifgraph.structure.atoms import ResidueTable, tabulate_residues
from motifgraph.structure.nucleotides import build_nucleotides
from motifgraph.structure.parsing import ParsedModel, parse_models
from motifgraph.structure.strands import order_strands

Models: TypeAlias = Literal["first", "all"]


class Note(NamedTuple):
    """Something in a file that was skipped or repaired."""

    message: str
    units: tuple[UnitId, ...] = ()


class Operator(NamedTuple):
    """A motion that an assembly applies to some of the deposited nucleotides."""

    name: str
    rotation: Floats
    translation: Floats
    applies_to: Bools


@dataclass(frozen=True)
class Model:
    graph: InteractionGraph
    operators: list[Operator]
    notes: list[Note]


def read_models(path: PathLike, entry: str, models: Models = "first") -> Iterator[Model]:
    if models not in ("first", "all"):
        raise ValueError(f"models must be 'first' or 'all', not {models!r}")
    for parsed in parse_models(Path(path), first_only=models == "first"):
        model = _build_model(parsed, entry)
        if models == "first" and parsed.has_more:
            model.notes.append(Note("has several models; using the first (--models all uses every one)"))
        yield model


def _build_model(parsed: ParsedModel, entry: str) -> Model:
    table = tabulate_residues(parsed.model)
    sequence, geometry = build_nucleotides(table)
    if parsed.open_ended:
        _check_last_residue(table, geometry)
    chain_names = _distinct_chains(table)
    names = {name: safe_field(name) for name in {*table.name, *table.alt, *table.insertion}}
    units = [
        UnitId(entry, parsed.number, chain, names[name], number, names[alt], names[insertion])
        for chain, name, number, alt, insertion in zip(
            chain_names, table.name, table.number, table.alt, table.insertion
        )
    ]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(chain_names))}
    chains = np.array([ranks[name] for name in chain_names])
    order, linked = order_strands(geometry.atoms, chains, table.part, np.array(table.number))

    has_base = np.isfinite(geometry.centres[:, 0])
    has_backbone = np.isfinite(geometry.atoms[:, :FIRST_BASE_SLOT, 0]).any(axis=1)
    unknown = ~has_base & (np.array(list(sequence)) == "N")
    ligand = ~(linked | np.roll(linked, 1)) & (table.is_ligand_record | ~has_backbone | unknown)[order]
    ligands, order, linked = order[ligand], order[~ligand], linked[~ligand]
    if not order.size:
        raise InputError("no nucleotides, only free ligands")

    renamed = np.array([new != safe_field(old) for new, old in zip(chain_names, table.chain)])
    remarks = {
        "free nucleotide ligands left out": ligands[has_base[ligands]],
        "nucleotides without a base, which make no pairs or stacks": order[~has_base[order]],
        "nucleotides with alternate conformers, of which the most occupied is used": [
            i for i in order.tolist() if table.alt[i]
        ],
        "nucleotides given a new chain id because their chain and number are taken": order[renamed[order]],
    }
    notes = [Note(message, tuple(units[i] for i in rows)) for message, rows in remarks.items() if len(rows)]
    kept = order.tolist()
    graph = InteractionGraph(
        tuple(units[i] for i in kept),
        "".join(sequence[i] for i in kept),
        linked,
        geometry=geometry.take(order),
    )
    return Model(graph, _operators(parsed, table, order), notes)


def _check_last_residue(table: ResidueTable, geometry: Geometry) -> None:
    """With no closing record, a last residue unlike all the others is the only sign of a cut."""
    counts = np.isfinite(geometry.atoms[:, SLOT["O5'"] :, 0]).sum(axis=1)
    alike = [row for row, name in enumerate(table.name[:-1]) if name == table.name[-1]]
    if len(counts) > 1 and counts[-1] < counts[alike or slice(-1)].min():
        raise InputError(
            f"cut short: it stops inside {table.name[-1]} {table.number[-1]} (if it is whole, add an END line)"
        )


def _distinct_chains(table: ResidueTable) -> list[str]:
    """Chain ids under which no number repeats: a second strand of chain A becomes A-2."""
    safe = {name: safe_field(name) for name in set(table.chain)}
    names = [safe[name] for name in table.chain]
    if len(set(zip(names, table.number, table.insertion))) == len(names):
        return names
    taken, current, copies = set(names), {name: name for name in names}, Counter(set(names))
    seen: set[tuple[str, int, str]] = set()
    by_part: dict[int, list[int]] = {}
    for row, part in enumerate(table.part.tolist()):
        by_part.setdefault(part, []).append(row)
    for rows in by_part.values():
        name = names[rows[0]]
        clashes = any((current[name], table.number[row], table.insertion[row]) in seen for row in rows)
        for row in rows:
            if clashes or (current[name], table.number[row], table.insertion[row]) in seen:
                while current[name] in taken:
                    copies[name] += 1
                    current[name] = f"{name or 'chain'}-{copies[name]}"
                taken.add(current[name])
                clashes = False
            seen.add((current[name], table.number[row], table.insertion[row]))
            names[row] = current[name]
    return names


def _operators(parsed: ParsedModel, table: ResidueTable, order: Ints) -> list[Operator]:
    """Every motion but the identity in the numbered assemblies. The others only change the frame."""
    operators: dict[bytes, Operator] = {}
    for assembly in parsed.assemblies:
        for generator in assembly.generators if assembly.name.isdigit() else ():
            chosen, column = (
                (generator.subchains, table.subchain)
                if generator.subchains
                else (generator.chains, table.chain)
            )
            applies_to = None
            for operator in generator.operators:
                motion = operator.transform
                if motion.approx(type(motion)(), 1e-3):
                    continue
                if applies_to is None:
                    applies_to = np.isin(column, chosen)[order]
                rotation, translation = np.array(motion.mat.tolist()), np.array(motion.vec.tolist())
                key = (np.append(rotation, translation).round(2) + 0.0).tobytes()
                name = safe_field(parsed.operator_names.get(operator.name) or f"ASM_{operator.name}")
                # Each assembly of a PDB file numbers its operators afresh.
                if name == "1_555" or any(name == other.name for other in operators.values()):
                    name = safe_field(f"ASM_{assembly.name}_{operator.name}")
                known = operators.setdefault(key, Operator(name, rotation, translation, applies_to))
                operators[key] = known._replace(applies_to=known.applies_to | applies_to)
    return list(operators.values())

"""Files whose models are the copies of a biological assembly, not the frames of an ensemble."""

import itertools
import re
from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints, norms
from motifgraph._runtime.file_kinds import COMPRESSION
from motifgraph._runtime.grouping import grouped
from motifgraph.errors import InputError
from motifgraph.structure.geometry.neighbours import close_pairs
from motifgraph.structure.reading.assemblies import MAX_OPERATORS, Copies
from motifgraph.structure.reading.atoms import NoNucleotidesError, ResidueTable
from motifgraph.structure.reading.chains import distinct_chains
from motifgraph.structure.reading.gemmi_models import ParsedModel

#: 255d.pdb1, 255d.pdb2.gz and 255d-assembly1.cif, but not pdb1xyz.ent, which is the deposited entry.
_ASSEMBLY_NAME = re.compile(r"(\.pdb\d+|[-_.](assembly|bio)[-_]?\d+\.\w+)" + COMPRESSION, re.IGNORECASE)
#: In angstroms, as RMSD: copies differ by rounding alone, and lie well apart.
_RIGID, _MOVED = 0.1, 4.0
#: In angstroms. A hydrogen comes within 2 of its acceptor without clashing.
_CLASH, _HYDROGEN_BOND = 1.5, 3.2
#: The share of a model's atoms that may clash with another's, as the frayed end on a symmetry axis does.
_MOST_CLASHES = 0.1
#: Without a name or header to go by, the largest point symmetry is as far as it is worth looking.
_MOST_UNDECLARED_COPIES = 60


def with_copies_joined(models: Iterator[ParsedModel], file_name: str) -> Iterator[ParsedModel]:
    """The models as they are; or, if they make up one assembly, the first with the others as its operators.

    They do if each chain is either new and in a free place, or a rigid copy of an earlier one that lies
    elsewhere. A file must also be named as an assembly, be built into density, or pair across its models.
    """
    first = next(models, None)
    if first is None:
        return
    seen = [first]
    named = bool(_ASSEMBLY_NAME.search(file_name))
    declared = named or first.provenance.is_from_density
    if first.has_more and (named or not first.provenance.is_nmr):
        assembly = _Assembly(declared)
        try:
            fits = assembly.add(first)
            while fits and seen[-1].has_more:
                seen.append(next(models))
                fits = assembly.add(seen[-1])
        except (InputError, RuntimeError, ValueError, IndexError):
            # A trajectory that is still being written has a good first frame.
            if not named:
                yield from seen
            raise
        if fits and assembly.is_one_particle:
            seen = [assembly.joined(first)]
    yield from itertools.chain(seen, models)


class _Assembly:
    """The distinct chains of the models so far, and the motions that copy them."""

    def __init__(self, declared: bool) -> None:
        self._declared = declared
        self._room = MAX_OPERATORS if declared else _MOST_UNDECLARED_COPIES
        #: For each model that brought new chains, those chains.
        self.tables: list[ResidueTable] = []
        self._is_paired = False
        #: By a chain's content: its table, and its residues there.
        self._originals: dict[Hashable, tuple[int, Ints]] = {}
        #: The model's number, the table, the residues that are copied, and the motion.
        self._copies: list[tuple[int, int, Ints, Floats]] = []

    @property
    def is_one_particle(self) -> bool:
        return bool(self.tables) and (self._declared or self._is_paired)

    def add(self, model: ParsedModel) -> bool:
        """False if the model is not a further part of the assembly."""
        try:
            table = model.residues
        except NoNucleotidesError:
            return self._declared
        self._room -= 1
        chains = dict(_chains(table))
        copied: dict[int, list[tuple[Ints, Ints]]] = {}
        for content in [content for content in chains if content in self._originals]:
            source, rows = self._originals[content]
            copied.setdefault(source, []).append((rows, chains.pop(content)))
        for source, couples in copied.items():
            rows, own_rows = map(np.concatenate, zip(*couples))
            motion = _rigid_motion(self.tables[source].take(rows).position, table.take(own_rows).position)
            if motion is None:
                return False
            self._copies.append((model.number, source, rows, motion))
        if self._room < 0 or not (self._declared or self._is_beside(table)):
            return False
        if chains:
            new = table.take(np.concatenate(list(chains.values())))
            if self._declared and not self._is_beside(new):
                return False
            self._originals |= {content: (len(self.tables), rows) for content, rows in _chains(new)}
            self.tables.append(new)
        return True

    def _is_beside(self, table: ResidueTable) -> bool:
        """Whether the residues keep clear of the distinct chains. Records whether they pair with them."""
        for other in self.tables:
            clashing = np.unique(close_pairs(table.position, other.position, _CLASH)[0])
            if len(clashing) > _MOST_CLASHES * min(len(table.position), len(other.position)):
                return False
            own, others = (part.position[part.pairing_atoms()] for part in (table, other))
            bonds = len(close_pairs(own, others, _HYDROGEN_BOND)[0])
            # Frames that pass through each other meet by chance, with more clashes than bonds.
            self._is_paired |= bonds > 1 + len(clashing)
        return True

    def joined(self, first: ParsedModel) -> ParsedModel:
        table = ResidueTable.concatenate(self.tables)
        # Models may give one id to different chains, so operators go by a subchain made for each.
        table = replace(table, subchain=list(map(str, table.part.tolist())))
        starts = np.cumsum([0, *(len(part.name) for part in self.tables)])
        copies = [Copies("1", sorted(set(table.subchain)), True, ["1_555"], np.eye(4)[None])]
        for number, source, rows, motion in self._copies:
            subchains = list(map(str, np.unique(table.part[starts[source] + rows]).tolist()))
            copies.append(Copies("1", subchains, True, [f"ASM_{number}"], motion[None]))
        whole = replace(first, copies=copies, has_more=False, missing_end="", is_assembled=True)
        whole.residues = table
        return whole


def _chains(table: ResidueTable) -> Iterator[tuple[Hashable, Ints]]:
    """The content of each chain, which its copies share, and its residues."""
    for name, members in grouped(zip(distinct_chains(table), itertools.count())).items():
        chain = table.take(np.array(members))
        yield (name, tuple(chain.name), tuple(chain.number), chain.atom_name.tobytes()), np.array(members)


def _rigid_motion(original: Floats, copy: Floats) -> Floats | None:
    """The (4, 4) motion from one to the other. None if they differ in shape, or lie in one place."""
    radii, copy_radii = (norms(points - points.mean(axis=0)) for points in (original, copy))
    if np.mean((radii - copy_radii) ** 2) > _RIGID**2 or np.mean(norms(copy - original) ** 2) < _MOVED**2:
        return None
    # Only now, so that reading an ensemble never loads the compiler.
    from motifgraph.structure.geometry.superposition import superpose

    fit = superpose(copy, original)
    motion = np.eye(4)
    motion[:3, :3], motion[:3, 3] = fit.rotation, fit.translation
    return motion if fit.rmsd <= _RIGID else None

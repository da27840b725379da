"""The fragment library: real nucleotides with their frames, backbones and interactions.

It holds whole chains, and fragments are matched in them on demand, so one library serves all domains.
"""

import functools
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, offsets, run_starts
from motifgraph._runtime.files import PathLike, naming
from motifgraph._runtime.format_versions import check_version, reporting_damage
from motifgraph._runtime.outputs import replacing
from motifgraph.alphabet import CAN_PAIR, decode
from motifgraph.assembly import nucleotide
from motifgraph.assembly.rigid import localised
from motifgraph.data import DATA
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.coordinates import FIRST_BASE_SLOT
from motifgraph.graph.entry_names import entry_key
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.inputs.structures import Structures
from motifgraph.structure.files.paths import Inputs
from motifgraph.structure.geometry.neighbours import close_pairs

FORMAT, VERSION = "motifgraph fragments", 1
BUNDLED = DATA / "fragments.npz"
MAX_NUCLEOTIDES = 2_000_000
#: The interactions that a library keeps, and the column of `Fragments.neighbours` for each label, or -1.
RELATIONS = (*labels.PAIRS, *labels.STACKS)
COLUMN = np.array([RELATIONS.index(name) if name in RELATIONS else -1 for name in labels.NAMES])

_BOND_TOLERANCE, _CLASH = 0.15, 2.1
_STEPS_PER_ANGSTROM = 200
#: A shorter strand matches somewhere in any long chain by chance.
_SHORTEST_COMPARISON = 30
_BYTES_PER_NUCLEOTIDE = 400


@dataclass(frozen=True, eq=False, repr=False)
class Fragments:
    """A fragment library: real nucleotides for `build`, chain by chain. `len` gives their number, n.

    Attributes
    ----------
    names
        For each chain, `entry|chain`.
    chain, bases, linked
        For each nucleotide: the index of its chain, its base from 0 to 4 for ACGUN, and whether it is bonded
        to the next.
    usable
        For each nucleotide: it is whole, has sound geometry, and has not been excluded.
    frames
        Of shape (n, 3, 4): each base's rotation beside its translation, in angstroms.
    backbones
        Of shape (n, 12, 3): each nucleotide's backbone atoms, in its own frame.
    neighbours
        For each nucleotide and each kind of pair or stack, the index of its partner, or -1.
    failures
        One message for each input that `cut_fragments` could not read. Files do not keep them.

    Examples
    --------
    >>> library = mg.cut_fragments(["structures/1ehz.cif.gz", "structures/1q9a.cif.gz"])
    >>> library.chains, library.without("1EHZ").chains
    (['1EHZ|A', '1Q9A|A'], ['1Q9A|A'])
    """

    names: tuple[str, ...]
    chain: Ints
    bases: Ints
    linked: Bools
    usable: Bools
    frames: Floats
    backbones: Floats
    neighbours: Ints
    failures: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.bases)

    def __repr__(self) -> str:
        return f"<Fragments: {self.usable.sum()} nucleotides in {len(self.chains)} chains>"

    @property
    def chains(self) -> list[str]:
        """The chains that are in use."""
        return [self.names[chain] for chain in np.unique(self.chain[self.usable])]

    @cached_property
    def paired(self) -> Bools:
        """Per nucleotide: it is in a canonical pair."""
        partner = self.neighbours[:, COLUMN[labels.CWW]]
        paired: Bools = (partner >= 0) & CAN_PAIR[self.bases, self.bases[partner]]
        return paired

    @cached_property
    def conformations(self) -> Ints:
        """Per nucleotide: 1 if its sugar is C2'-endo, plus 2 if its base is syn."""
        return nucleotide.conformations(nucleotide.whole_shapes(np.minimum(self.bases, 3), self.backbones))

    @cached_property
    def runs(self) -> Ints:
        """Per nucleotide: how many usable ones follow without a break, itself included."""
        ends = np.flatnonzero(~(self.linked & self.usable & np.roll(self.usable, -1)))
        index = np.arange(len(self))
        return np.where(self.usable, ends[np.searchsorted(ends, index)] - index + 1, 0)

    def without(self, entries: Iterable[str]) -> "Fragments":
        """Less these entries, or chains written `entry|chain`. Those that it lacks are passed over."""
        unwanted = set(map(entry_key, [entries] if isinstance(entries, str) else entries))
        return self._less(
            [bool({entry_key(name), entry_key(name.split("|")[0])} & unwanted) for name in self.names]
        )

    def without_similar(self, sequence: str, max_identity: float = 0.8) -> "Fragments":
        """Less every chain that is more identical than this to the sequence, or to one of its `&` strands.

        Identity is the identical positions of the best local alignment, over the length of the shorter
        sequence, or over 30 if that lies between the two lengths.
        """
        from Bio.Align import PairwiseAligner

        aligner: Any = PairwiseAligner(  # type: ignore[no-untyped-call]
            mode="local", match_score=2, mismatch_score=-1, open_gap_score=-4, extend_gap_score=-1
        )
        sequence = sequence.upper().replace("T", "U")
        queries = {sequence.replace("&", ""), *sequence.split("&")} - {""}

        @functools.cache
        def is_similar(chain: str) -> bool:
            for query in queries:
                length = sorted((_SHORTEST_COMPARISON, len(chain), len(query)))[1]
                best = next(iter(aligner.align(chain, query)), None)
                if best is not None and best.counts().identities > max_identity * length:
                    return True
            return False

        letters = decode(self.bases)
        bounds = np.searchsorted(self.chain, np.arange(len(self.names) + 1))
        return self._less([is_similar(letters[start:stop]) for start, stop in pairwise(bounds)])

    def _less(self, chains: Sequence[bool]) -> "Fragments":
        return replace(self, usable=self.usable & ~np.array(chains, bool)[self.chain])

    @staticmethod
    def of_graph(graph: InteractionGraph) -> "Fragments":
        """The nucleotides of one annotated structure."""
        geometry = graph.coordinates
        frames = nucleotide.nucleotide_frames(graph.bases, geometry.centres, geometry.frames)
        backbones = localised(frames, geometry.atoms[:, :FIRST_BASE_SLOT])
        neighbours = np.full((len(graph), len(RELATIONS)), -1, np.int32)
        # Where a base has two interactions of one kind, the better one is written last.
        rows = np.flatnonzero(COLUMN[graph.label] >= 0)
        rows = rows[np.argsort(graph.score[rows], kind="stable")]
        neighbours[graph.source[rows], COLUMN[graph.label[rows]]] = graph.target[rows]
        neighbours[graph.target[rows], COLUMN[labels.REVERSE[graph.label[rows]]]] = graph.source[rows]
        firsts = [graph.units[index] for index in np.flatnonzero(run_starts(graph.chains))]
        return Fragments(
            tuple(f"{unit.entry}|{unit.chain}" for unit in firsts),
            graph.chains,
            graph.bases,
            graph.linked,
            _sound_nucleotides(graph) & np.isfinite(backbones).all(axis=(1, 2)),
            np.nan_to_num(frames),
            np.nan_to_num(backbones),
            neighbours,
        )

    @staticmethod
    def concatenate(parts: Sequence["Fragments"]) -> "Fragments":
        """One library with the chains of all these."""
        shifts, chain_shifts = offsets(list(map(len, parts))), offsets([len(part.names) for part in parts])

        def joined(column: str) -> Any:
            return np.concatenate([getattr(part, column) for part in parts])

        neighbours = [np.where(p.neighbours < 0, -1, p.neighbours + int(by)) for p, by in zip(parts, shifts)]
        return Fragments(
            tuple(name for part in parts for name in part.names),
            np.concatenate([part.chain + by for part, by in zip(parts, chain_shifts)]),
            *map(joined, ("bases", "linked", "usable", "frames", "backbones")),
            neighbours=np.concatenate(neighbours),  # type: ignore[misc]
        )


def _sound_nucleotides(graph: InteractionGraph) -> Bools:
    """Known bases with the right bonds and chirality, which overlap no other nucleotide."""
    atoms = graph.coordinates.atoms.astype(float)
    errors = nucleotide.lengths(atoms, nucleotide.BACKBONE_BONDS[:-1]) - nucleotide.BOND_LENGTHS[:-1]
    sound: Bools = (graph.bases < 4) & (np.abs(errors) < _BOND_TOLERANCE).all(axis=1)
    # Files name the two phosphate oxygens either way round, and models get theirs afresh.
    sound &= (nucleotide.volumes(atoms, nucleotide.CHIRAL_CENTRES[:-1]) > 1).all(axis=1)
    points = atoms.reshape(-1, 3)
    first, second = (index // atoms.shape[1] for index in close_pairs(points, points, _CLASH))
    sound[first[np.abs(first - second) > 1]] = False
    return sound


def cut_fragments(inputs: Inputs, *, bundled: bool = False, threads: int | None = None) -> Fragments:
    """Cut a fragment library for `build` from structures, as the command `fragments` does.

    Only whole nucleotides with sound bonds and chirality, which overlap no other, are used.

    Parameters
    ----------
    inputs
        Structures, in any form that `Structures` takes.
    bundled
        Add the other entries of the bundled library, as the command does by default.
    threads
        How many cores to use. The default is all.

    Returns
    -------
    Fragments
        Up to 2,000,000 nucleotides.

    Examples
    --------
    >>> mg.cut_fragments("structures/1ehz.cif.gz")
    <Fragments: 76 nucleotides in 1 chains>
    """
    structures, parts, total = Structures.of(inputs, threads), [], 0
    for part in structures.map(Fragments.of_graph):
        if part.usable.any():
            parts.append(part)
            total += len(part)
            if total > MAX_NUCLEOTIDES:
                raise InputError(f"more than the limit of {MAX_NUCLEOTIDES:,} nucleotides in one library")
    if not parts:
        raise InputError("the structures hold no whole RNA nucleotide to cut fragments from")
    if bundled:
        parts.append(_bundled().without(part.names[0].split("|")[0] for part in parts))
    return replace(Fragments.concatenate(parts), failures=tuple(structures.failures))


def write_fragments(fragments: Fragments | Iterable[Fragments], path: PathLike) -> None:
    """Write a fragment library as a NumPy archive, for `build --fragments` or `read_fragments`.

    Parameters
    ----------
    fragments
        One library, or several to be joined.
    path
        The file, which appears whole or not at all.

    Examples
    --------
    >>> mg.assembly.write_fragments(mg.cut_fragments("structures/1ehz.cif.gz"), "mine.npz")
    >>> mg.assembly.read_fragments("mine.npz").chains
    ['1EHZ|A']
    """
    if not isinstance(fragments, Fragments):
        fragments = Fragments.concatenate(list(fragments))
    with replacing(path) as scratch, scratch.open("wb") as stream:
        np.savez_compressed(
            stream,
            allow_pickle=False,
            format=FORMAT,
            version=VERSION,
            names=fragments.names,
            relations=RELATIONS,
            chain=fragments.chain.astype(np.int32),
            bases=fragments.bases,
            linked=fragments.linked,
            usable=fragments.usable,
            frames=fragments.frames.astype(np.float32),
            backbones=np.round(fragments.backbones.clip(-99, 99) * _STEPS_PER_ANGSTROM).astype(np.int16),
            neighbours=fragments.neighbours.T.astype(np.int32, order="C"),
        )


def read_fragments(path: PathLike | None = None) -> Fragments:
    """Read a fragment library.

    Parameters
    ----------
    path
        A file of `write_fragments`. The default is the bundled library.

    Returns
    -------
    Fragments

    Examples
    --------
    >>> mg.assembly.read_fragments()
    <Fragments: 12193 nucleotides in 34 chains>
    """
    if path is None:
        return _bundled()
    with naming(path), reporting_damage("not a fragment library, or a damaged one"):
        try:
            with zipfile.ZipFile(Path(path)) as archive:
                size = sum(each.file_size for each in archive.infolist())
            if size > MAX_NUCLEOTIDES * _BYTES_PER_NUCLEOTIDE:
                raise InputError(f"larger than any library of {MAX_NUCLEOTIDES:,} nucleotides")
            with np.load(path, allow_pickle=False) as arrays:
                return _unpack(arrays)
        except OSError as error:
            raise InputError(error.strerror or str(error)) from None


@functools.cache
def _bundled() -> Fragments:
    return read_fragments(BUNDLED)


def _unpack(arrays: Any) -> Fragments:
    if "format" not in arrays or str(arrays["format"]) != FORMAT:
        raise InputError("not a fragment library; `motifgraph fragments` makes one")
    check_version(arrays["version"], VERSION)
    stored = arrays["relations"].tolist()
    library = Fragments(
        tuple(map(str, arrays["names"])),
        arrays["chain"].astype(np.int64),
        arrays["bases"].astype(np.int8),
        arrays["linked"].astype(bool),
        arrays["usable"].astype(bool),
        arrays["frames"].astype(float),
        arrays["backbones"] / _STEPS_PER_ANGSTROM,
        arrays["neighbours"][[stored.index(name) for name in RELATIONS]].T.astype(np.int32),
    )
    shapes = {"frames": (3, 4), "backbones": (FIRST_BASE_SLOT, 3), "neighbours": (len(RELATIONS),)}
    for name in ("chain", "bases", "linked", "usable", *shapes):
        column = getattr(library, name)
        if column.shape != (len(library), *shapes.get(name, ())) or not np.isfinite(column).all():
            raise ValueError(f"{name} has the wrong shape or values")
    limits = (("chain", 0, len(library.names)), ("bases", 0, 5), ("neighbours", -1, len(library)))
    for name, low, high in limits:
        if not low <= getattr(library, name).min() <= getattr(library, name).max() < high:
            raise ValueError(f"{name} is out of range")
    if library.linked[-1] or (library.bases[library.usable] == 4).any():
        raise ValueError("its columns disagree")
    return library

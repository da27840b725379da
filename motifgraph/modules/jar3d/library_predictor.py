"""The grammars of a library, with the cutoffs that random loops give them."""

import functools
import os
import weakref
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph._runtime.files import PathLike
from motifgraph.alphabet import LOOP_SYMBOLS, encode_loop
from motifgraph.errors import InputError
from motifgraph.modules.jar3d.grammar import Grammar
from motifgraph.modules.jar3d.loop_parser import LoopParser
from motifgraph.modules.jar3d.motif_grammars import estimate_grammars
from motifgraph.modules.jar3d.published_models import read_jar3d
from motifgraph.motifs.library import Library
from motifgraph.motifs.library_files import bundled_library, read_library
from motifgraph.motifs.motif import Motif

MOST_DEFICIT, MOST_EDITS, EDIT_COST = 20, 5, 3
CLOSING_PAIRS = ("CG", "GC", "AU", "UA", "GU", "UG")
_CLOSING_SHARES = (0.33, 0.33, 0.12, 0.12, 0.05, 0.05)
_RANDOM_LOOPS, _LENGTH_SPREAD = 1000, 2
_LOWEST_CUTOFF, _HIGHEST_CUTOFF, _FEW_PASS = 9.5, 25.0, 20

LibraryInput: TypeAlias = "Predictor | Library | PathLike | Sequence[PathLike] | None"


class Panel:
    """The grammars for loops with one number of strands."""

    def __init__(self, grammars: Sequence[Grammar]) -> None:
        self.grammars, self.parser = tuple(grammars), LoopParser(grammars)
        self.indices = np.arange(len(grammars))
        self.log_sizes = np.log([len(grammar.sequences) for grammar in grammars])
        self.best_scores = np.array([self._best_score(index) for index in range(len(grammars))])
        self._cutoffs = [grammar.cutoff for grammar in grammars]

    def _best_score(self, index: int) -> float:
        grammar = self.grammars[index]
        if grammar.best_score is not None:
            return grammar.best_score
        return float(self.parser.scores(grammar.sequences, np.array([index])).max())

    def cutoff(self, index: int) -> float:
        """The most that deficit + 3 edits may be. It is calibrated when first asked for."""
        if (cutoff := self._cutoffs[index]) is None:
            cutoff = self._cutoffs[index] = self._calibrate(index)
        return cutoff

    def _calibrate(self, index: int) -> float:
        grammar, only = self.grammars[index], np.array([index])
        loops = self.random_loops(index, zlib.crc32(grammar.sequences[0].encode()))
        edits = self.parser.edits(loops, only)[..., 0]
        near = np.flatnonzero(edits.min(axis=1) <= MOST_EDITS)
        scores = self.parser.scores([loops[row] for row in near], only)[..., 0]
        deficits, edits = self.best_scores[index] - scores.max(axis=1), edits[near, scores.argmax(axis=1)]
        mixed = (deficits + EDIT_COST * edits)[(deficits <= MOST_DEFICIT) & (edits <= MOST_EDITS)]
        if len(mixed) > _FEW_PASS:
            rare, rarer = np.quantile(mixed, [0.04, 0.02])
            cutoff = rare if rare <= MOST_DEFICIT else max(MOST_DEFICIT, rarer)
        elif len(mixed):
            core = sum(node.left + node.right for node in grammar.nodes) - grammar.strands + 1
            cutoff = 10 + (3 if grammar.strands == 1 else 1.8) * (core - 5)
        else:
            cutoff = _HIGHEST_CUTOFF
        return float(np.clip(cutoff, _LOWEST_CUTOFF, _HIGHEST_CUTOFF))

    @functools.cached_property
    def _transitions(self) -> Floats:
        """Cumulative, for a first-order Markov chain of the bases inside all these loops."""
        loops = (loop for grammar in self.grammars for loop in grammar.sequences)
        codes = encode_loop("*".join(strand[1:-1] for loop in loops for strand in loop.split("*")))
        counts = np.bincount(5 * codes[:-1] + codes[1:], minlength=25).reshape(5, 5)[:, :4] + 1
        shares: Floats = counts.cumsum(axis=1)[:, :3] / counts.sum(axis=1, keepdims=True)
        return shares

    def random_loops(self, index: int, seed: int) -> list[str]:
        """With canonical closing pairs, and strands about as long as those of the grammar's instances."""
        grammar, random = self.grammars[index], np.random.default_rng(seed)
        known = np.array([[len(strand) - 2 for strand in loop.split("*")] for loop in grammar.sequences])
        lengths = random.choice(known, _RANDOM_LOOPS)
        lengths = np.maximum(lengths + random.integers(-_LENGTH_SPREAD, _LENGTH_SPREAD + 1, lengths.shape), 0)
        lengths[:, 0] = np.maximum(lengths[:, 0], lengths.sum(axis=1) == 0)
        codes = np.full((*lengths.shape, lengths.max() + 3), 4)
        for before, column in pairwise(range(codes.shape[2] - 2)):
            variates = random.random((*lengths.shape, 1))
            codes[..., column] = (variates > self._transitions[codes[..., before]]).sum(axis=2)
        symbols = np.frombuffer(LOOP_SYMBOLS.encode(), np.uint8)[codes]
        pairs = np.frombuffer("".join(CLOSING_PAIRS).encode(), np.uint8).reshape(-1, 2)
        closing = random.choice(pairs, lengths.shape, p=_CLOSING_SHARES)
        symbols[..., 0] = np.roll(closing[..., 1], 1, axis=1)
        np.put_along_axis(symbols, lengths[..., None] + 1, closing[..., :1], axis=2)
        symbols[:, -1, -1] = ord(" ")
        columns = np.arange(codes.shape[2])
        kept = (columns <= lengths[..., None] + 1) | (columns == columns[-1])
        return bytes(symbols[kept]).decode().split()


class Predictor:
    """Sequence models of motifs, for `predict`. Those of each loop type are made when first needed, and kept.

    `open_predictor` makes one from a library. `len` gives the number of motifs.

    Parameters
    ----------
    motifs
        Motifs of a library, from whose instances the grammars are made.
    grammars
        Grammars that are ready, such as JAR3D's.

    Examples
    --------
    >>> only = mg.modules.Predictor([motif for motif in mg.bundled_library() if motif.name == "GNRA"])
    >>> [bool(each.best) for each in mg.predict(["CGAAAG", "CUCUCUCUCUCUG"], only)]
    [True, False]
    """

    def __init__(self, motifs: Sequence[Motif] = (), grammars: Sequence[Grammar] = ()) -> None:
        self._motifs, self._grammars = tuple(motifs), tuple(grammars)
        self._panels: dict[int, Panel | None] = {}

    def __len__(self) -> int:
        return len(self._motifs) + len(self._grammars)

    def __repr__(self) -> str:
        return f"<Predictor: {len(self)} motifs>"

    def panel(self, strands: int) -> Panel | None:
        """The grammars for loops with this number of strands, or None if there are none."""
        if strands not in self._panels:
            grammars = estimate_grammars([m for m in self._motifs if len(m.strand_lengths) == strands])
            grammars += [grammar for grammar in self._grammars if grammar.strands == strands]
            self._panels[strands] = Panel(grammars) if grammars else None
        return self._panels[strands]


_of_library: "weakref.WeakKeyDictionary[Library, Predictor]" = weakref.WeakKeyDictionary()


def open_predictor(library: LibraryInput = None) -> Predictor:
    """Prepare a library for `predict`, so that many calls read it only once.

    Parameters
    ----------
    library
        A `Library`; or one or several folders that `cluster` wrote, JAR3D's model zips or their folders. The
        default is the bundled library.

    Returns
    -------
    Predictor

    Examples
    --------
    >>> predictor = mg.modules.open_predictor()
    >>> len(predictor) == len(mg.bundled_library()), mg.predict("CUUCGG", predictor)[0].best.name
    (True, 'UNCG')
    """
    if isinstance(library, Predictor):
        return library
    if library is None:
        library = bundled_library()
    if isinstance(library, Library):
        return _of_library.setdefault(library, Predictor(library.motifs))
    paths = [library] if isinstance(library, str | os.PathLike) else library
    motifs: list[Motif] = []
    grammars: list[Grammar] = []
    for path in map(Path, paths):
        if (path / "library.json").exists():
            motifs += read_library(path)
        else:
            grammars += read_jar3d(path)
    names = [motif.id for motif in motifs] + [grammar.motif_id for grammar in grammars]
    if len(set(names)) < len(names):
        raise InputError(f"{paths[-1]}: repeats motif ids of another library that was named")
    return Predictor(motifs, grammars)

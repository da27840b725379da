"""A covariance model, as probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.alphabet import BASES
from motifgraph.covariance.guide_tree import IL, MAIN_SLOT, MATP, SILENT, GuideTree
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.secondary import secondary_graph

#: The largest rRNAs have about half as many consensus columns.
MAX_COLUMNS = 10_000


class Tail(NamedTuple):
    """The scores of chance hits: `hits` x exp(-`slope` (s - `origin`)) of them reach s in `residues`."""

    slope: float
    origin: float
    #: The lowest score that was fitted, and the share of the hits that reach it.
    threshold: float
    residues: int
    hits: int
    fraction: float

    def rate(self, score: float) -> float:
        """Chance hits per residue with at least this score."""
        return float(self.hits / self.residues * np.exp(min(-self.slope * (score - self.origin), 100)))


@dataclass(frozen=True, eq=False, repr=False)
class CovarianceModel:
    """One RNA family's sequence and nested pairs, as a profile stochastic context-free grammar.

    `len` gives the number of consensus columns. In the arrays, nodes are in preorder, a node's six slots are
    its states MP, ML, MR, silent (D, S, B or E), IL and IR, and bases are in the order ACGU.

    Attributes
    ----------
    name
        One word.
    tree
        The guide tree. `tree.partner` has each consensus column's partner, from 0, or -1.
    transitions
        Probabilities by node, slot and target slot. The first four targets are in the next node.
    pairs
        The emission probabilities of MP states, by node, left base and right base.
    singles
        Those of ML, MR, IL and IR states, by node, slot and base.
    window
        The length in nucleotides of the longest hit that a search looks for.
    null
        The background probability of each base.
    entry, exit
        In local mode: the total probabilities of starting and of stopping inside the model.
    extension
        The probability that a local end takes one more residue.
    bias_odds
        The prior odds that a hit is due to its composition alone.
    tails
        The calibration by mode: LC, GC, LI and GI, for local or glocal and CYK or Inside. All four, or none.
    header
        Other header lines by their tag, such as ACC, DESC and GA.
    source_columns, reference
        For each consensus column: its column in the training alignment, from 1, and its RF letter. Or None.
    filter_text
        The HMMER3 profile of the file that the model was read from.

    Examples
    --------
    >>> model = mg.covariance.build("sarcin.sto")
    >>> len(model), model.consensus.to_dot_bracket()[1]
    (27, '((((((.....(....)....))))))')
    """

    name: str
    tree: GuideTree
    transitions: Floats
    pairs: Floats
    singles: Floats
    window: int
    null: Floats = field(default_factory=lambda: np.full(4, 0.25))
    entry: float = 0.05
    exit: float = 0.05
    extension: float = 0.94
    bias_odds: float = 2.0**-16
    tails: Mapping[str, Tail] = field(default_factory=dict)
    header: Mapping[str, str] = field(default_factory=dict)
    source_columns: Ints | None = None
    reference: str | None = None
    filter_text: str = ""

    def __len__(self) -> int:
        return self.tree.length

    def __repr__(self) -> str:
        return f"<CovarianceModel {self.name}: {len(self)} columns, {(self.tree.kinds == MATP).sum()} pairs>"

    @cached_property
    def consensus_letters(self) -> str:
        """The likeliest residues, in upper case where they are well conserved."""
        letters = [""] * len(self)
        for node, (left, right) in enumerate(self.tree.columns.tolist()):
            if min(left, right) >= 0:
                odds = self.pairs[node] / np.outer(self.null, self.null)
                pair = "".join(BASES[base] for base in divmod(int(odds.argmax()), 4))
                letters[left], letters[right] = list(pair if odds.max() >= 8 else pair.lower())
            elif max(left, right) >= 0:
                odds = self.singles[node, MAIN_SLOT[self.tree.kinds[node]]] / self.null
                letters[max(left, right)] = (BASES if odds.max() >= 2 else BASES.lower())[odds.argmax()]
        return "".join(letters)

    @cached_property
    def consensus(self) -> InteractionGraph:
        """The consensus sequence and its base pairs."""
        return secondary_graph(self.consensus_letters, self.tree.partner, name=self.name)

    @cached_property
    def passages(self) -> Floats:
        """[node, slot, next slot]: the chance of reaching the next node's state, after any inserts."""
        t = self.transitions
        through = np.linalg.solve(np.eye(2) - t[:, IL:, IL:], t[:, IL:, :IL])
        return np.concatenate([t[:, :IL, :IL] + t[:, :IL, IL:] @ through, through], axis=1)

    @cached_property
    def occupancy(self) -> Floats:
        """[node, split slot]: the chance that a global parse uses the state."""
        used = np.zeros((len(self.tree), IL))
        for node, sides in enumerate(self.tree.emits.tolist()):
            if not any(sides):
                used[node, SILENT] = 1
            else:
                used[node] = used[node - 1] @ self.passages[node - 1, :IL]
        return used

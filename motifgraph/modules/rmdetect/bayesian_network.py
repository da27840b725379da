"""A module: a Bayesian network over the bases of a few strands (Cruz and Westhof 2011)."""

import graphlib
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints
from motifgraph.alphabet import MODULE_GAP, MODULE_LETTERS, pairing_table
from motifgraph.errors import InputError

#: What an entry of zero counts as.
FLOOR = 1e-4
#: [a, b]: the two letters pair canonically. The last two rows are for a gap and an unknown base.
COMPLEMENTARY = pairing_table(MODULE_LETTERS + "N")
MAX_NODES, _MOST_OPTIONAL = 100, 8


class Variable(NamedTuple):
    #: At most two other nodes.
    parents: tuple[int, ...]
    #: [letter of each parent, own letter]. None stands for the composition of the sequence scanned.
    table: Floats | None


@dataclass(frozen=True, eq=False)
class Module:
    """A 3D module, as a Bayesian network over the bases of a few strands (Cruz and Westhof 2011).

    Nodes count from 0, strand by strand, 5' to 3', and `len` gives their number. One that can be a gap need
    not take up a base. Letters are in the order A, C, G, U, gap.

    Attributes
    ----------
    name
        What `scan` calls it.
    strand_lengths
        The number of nodes on each strand.
    variables
        For each node: its `parents`, at most two, and its `table` of probabilities by their letters and its
        own. A table of None stands for the composition of the sequence scanned.
    required, optional
        Pairs of nodes in the secondary structure. An optional one forms if its bases are complementary.
    unpaired
        Nodes that are unpaired in the secondary structure.
    separation
        The fewest bases between two strands.
    symmetric
        Exchanging the two strands gives the same module, so only one order is tried.
    gap_background
        The chance of a gap under the null model.
    threshold
        The score in bits that a hit needs by default.
    failures
        One message for each structure that `train_module` could not read. Files do not keep them.

    Examples
    --------
    >>> [module] = mg.modules.open_modules("kink-turn")
    >>> module.strand_lengths, module.threshold
    ((10, 6), 9.0)
    """

    name: str
    strand_lengths: tuple[int, ...]
    variables: tuple[Variable, ...] = field(repr=False)
    required: tuple[tuple[int, int], ...] = ()
    optional: tuple[tuple[int, int], ...] = field(default=(), repr=False)
    unpaired: tuple[int, ...] = field(default=(), repr=False)
    separation: int = field(default=0, repr=False)
    symmetric: bool = field(default=False, repr=False)
    gap_background: float = field(default=1.0, repr=False)
    threshold: float = field(default=10.0, repr=False)
    failures: tuple[str, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        size = len(self.variables)
        if not 0 < size <= MAX_NODES:
            raise InputError(f"a module must have from 1 to {MAX_NODES} nodes, not {size}")
        if sum(self.strand_lengths) != size or min(self.strand_lengths) < 1:
            raise InputError("the strands do not hold the nodes")
        paired = [node for pair in self.required + self.optional for node in pair]
        parents = [node for variable in self.variables for node in variable.parents]
        if not all(0 <= node < size for node in (*paired, *self.unpaired, *parents)):
            raise InputError("a pair, a parent or an unpaired position names a node that does not exist")
        if len({*paired, *self.unpaired}) < len(paired) + len(self.unpaired):
            raise InputError("a node has two partners, or is both paired and unpaired")
        for node, (own, table) in enumerate(self.variables):
            if len(own) > 2 or (own if table is None else table.shape != (5,) * (len(own) + 1)):
                raise InputError(f"node {node} has over two parents, or a table of the wrong size")
            if table is not None and not (table.min() >= 0 and 0 < table.max() <= 1):
                raise InputError(f"node {node} has no probabilities, or values that are none")
        for strand in self.strands:
            if self.may_be_gap[strand].all() or self.may_be_gap[strand].sum() > _MOST_OPTIONAL:
                raise InputError(f"a strand needs a base, and at most {_MOST_OPTIONAL} that can be gaps")
        if not (0 < self.gap_background <= 1 and 0 <= self.separation < 1e6 and np.isfinite(self.threshold)):
            raise InputError("the gap background, separation or threshold is out of range")
        _ = self.order

    def __len__(self) -> int:
        return len(self.variables)

    @cached_property
    def strands(self) -> list[range]:
        """The nodes of each strand."""
        return [range(*ends) for ends in pairwise(accumulate(self.strand_lengths, initial=0))]

    @cached_property
    def order(self) -> tuple[int, ...]:
        """Parents before their children."""
        graph = {node: variable.parents for node, variable in enumerate(self.variables)}
        try:
            return tuple(graphlib.TopologicalSorter(graph).static_order())
        except graphlib.CycleError:
            raise InputError("a node is its own ancestor") from None

    @cached_property
    def may_be_gap(self) -> Bools:
        """For each node, whether it can be a gap."""
        return np.array([table is not None and table[..., MODULE_GAP].any() for _, table in self.variables])

    @cached_property
    def is_background(self) -> Bools:
        """For each node, whether it follows the composition of the sequence scanned."""
        return np.array([table is None for _, table in self.variables])

    @cached_property
    def parents(self) -> Ints:
        """(nodes, 2). A node stands in for the parents that it lacks."""
        return np.array([(*own, node, node)[:2] for node, (own, _) in enumerate(self.variables)], np.int64)

    @cached_property
    def tables(self) -> Floats:
        """[node, first parent's letter, second's, own], with `FLOOR` for zero; background is even."""
        tables = np.full((len(self), 5, 5, 5), 0.25)
        for node, (own, table) in enumerate(self.variables):
            if table is not None:
                tables[node] = np.where(table > 0, table, FLOOR).reshape(*(5, 5, 1, 1)[2 - len(own) :][:2], 5)
        tables[~self.may_be_gap, :, :, MODULE_GAP] = 0
        return tables

    def log_odds(self, composition: Floats) -> Floats:
        """`tables` in bits against the shares of A, C, G and U."""
        with np.errstate(divide="ignore"):
            odds: Floats = np.log2(self.tables / np.append(composition, self.gap_background))
        odds[self.is_background, :, :, :MODULE_GAP] = 0
        return odds

    def scores(self, rows: Ints, composition: Floats) -> Floats:
        """In bits against the shares of A, C, G and U, for rows that hold each node's letter, from 0 to 4."""
        first, second = self.parents.T
        terms = self.log_odds(composition)[np.arange(len(self)), rows[:, first], rows[:, second], rows]
        scores: Floats = terms.sum(axis=1)
        return scores

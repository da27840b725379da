"""The guide tree: which node emits which consensus column, and which states each node has.

Every node has the same six slots, some of them unused. Consensus columns count from 0, and gap g lies
just before column g, so a node that covers columns a to b - 1 lies between gaps a and b.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints

ROOT, MATP, MATL, MATR, BIF, BEGL, BEGR, END = range(8)
NODE_NAMES = ("ROOT", "MATP", "MATL", "MATR", "BIF", "BEGL", "BEGR", "END")

#: The first four slots are a node's split set. SILENT is its D, S, B or E state.
MP, ML, MR, SILENT, IL, IR = range(6)
SLOTS = 6
#: The name of the state in each slot, by kind of node.
STATE_NAMES = (
    ("", "", "", "S", "IL", "IR"),
    ("MP", "ML", "MR", "D", "IL", "IR"),
    ("", "ML", "", "D", "IL", ""),
    ("", "", "MR", "D", "", "IR"),
    ("", "", "", "B", "", ""),
    ("", "", "", "S", "", ""),
    ("", "", "", "S", "IL", ""),
    ("", "", "", "E", "", ""),
)
HAS_STATE: Bools = np.array(STATE_NAMES) != ""
#: The slot that the consensus takes through each kind of node.
MAIN_SLOT: Ints = HAS_STATE.argmax(1)


@dataclass(frozen=True, eq=False)
class GuideTree:
    """Nodes in preorder, so that a node's next one, or a bifurcation's left child, follows it."""

    kinds: Ints

    @staticmethod
    def from_pairs(partner: Ints) -> "GuideTree":
        """The tree of a nested structure, given as each column's partner or -1."""
        kinds: list[int] = []
        partners, pending = partner.tolist(), [(ROOT, 0, len(partner))]
        while pending:
            kind, a, b = pending.pop()
            kinds.append(kind)
            while a < b and (partners[a] in (-1, b - 1) or partners[b - 1] < 0):
                kind = MATL if partners[a] < 0 else MATR if partners[b - 1] < 0 else MATP
                kinds.append(kind)
                a, b = a + (kind != MATR), b - (kind != MATL)
            kinds.append(END if a == b else BIF)
            if a < b:
                cut = _even_cut(partners, a, b)
                pending += [(BEGR, cut, b), (BEGL, a, cut)]
        return GuideTree(np.array(kinds))

    def __len__(self) -> int:
        return len(self.kinds)

    @cached_property
    def emits(self) -> Bools:
        """[node, side]: it has a column on the left, and on the right."""
        return HAS_STATE[self.kinds][:, [ML, MR]]

    @cached_property
    def length(self) -> int:
        """The number of consensus columns."""
        return int(self.emits.sum())

    @cached_property
    def right_child(self) -> Ints:
        """The BEGR node of each bifurcation, and 0 for other nodes."""
        right, waiting = np.zeros(len(self), np.int64), []
        for node, kind in enumerate(self.kinds.tolist()):
            if kind == BIF:
                waiting.append(node)
            elif kind == BEGR:
                right[waiting.pop()] = node
        return right

    @cached_property
    def outer(self) -> Ints:
        """[node, side]: the gaps on either side of the columns that the node and those below it cover."""
        kinds, right, emits = self.kinds.tolist(), self.right_child.tolist(), self.emits.tolist()
        widths, starts = [0] * (len(self) + 1), [0] * (len(self) + 1)
        for node in reversed(range(len(self))):
            if kinds[node] != END:
                widths[node] = sum(emits[node]) + widths[node + 1] + (right[node] and widths[right[node]])
        for node in range(len(self)):
            if kinds[node] != END:
                starts[node + 1] = starts[node] + emits[node][0]
            if kinds[node] == BIF:
                starts[right[node]] = starts[node] + widths[node + 1]
        return np.column_stack([starts, np.add(starts, widths)])[:-1]

    @cached_property
    def inner(self) -> Ints:
        """[node, side]: as `outer`, without the node's own columns. Its insert states fill these gaps."""
        inner: Ints = self.outer + self.emits * np.array([1, -1])
        return inner

    @cached_property
    def columns(self) -> Ints:
        """[node, side]: the node's consensus columns, or -1."""
        return np.where(self.emits, self.outer - np.array([0, 1]), -1)

    @cached_property
    def partner(self) -> Ints:
        partner = np.full(self.length, -1)
        left, right = self.columns[self.kinds == MATP].T
        partner[left], partner[right] = right, left
        return partner

    @cached_property
    def states(self) -> Bools:
        """[node, slot]: the state exists."""
        return HAS_STATE[self.kinds]

    @cached_property
    def links(self) -> Bools:
        """[node, slot, target]: files list this transition. Targets below IL are in the next node."""
        targets = np.hstack([np.roll(self.states, -1, axis=0)[:, :IL], self.states[:, IL:]])
        links = self.states[:, :, None] & targets[:, None, :]
        links[:, IR, IL] = False
        links[np.isin(self.kinds, (BIF, END))] = False
        return links

    @cached_property
    def inserts(self) -> Bools:
        """[node, side]: it has an insert state that may be entered. Each gap has exactly one."""
        inserts = self.states[:, IL:].copy()
        last = np.flatnonzero(self.kinds == END) - 1
        inserts[last, inserts[last, 1].astype(int)] = False
        return inserts

    @cached_property
    def open_links(self) -> Bools:
        """`links`, without those into an insert state that would make parses ambiguous."""
        links = self.links.copy()
        links[:, :IL, IL:] &= self.inserts[:, None, :]
        links[:, IL, IR] &= self.inserts[:, 1]
        return links

    def wuss(self) -> str:
        """The consensus structure, with brackets by depth of branching and a symbol per kind of loop."""
        symbols, partner = [":"] * self.length, self.partner.tolist()
        # Per open pair: its unpaired columns, and the depths of the helices directly inside it.
        stack: list[tuple[list[int], list[int]]] = [([], [])]
        for column, other in enumerate(partner):
            if other < 0:
                stack[-1][0].append(column)
            elif other > column:
                stack.append(([], []))
            else:
                unpaired, depths = stack.pop()
                depth = max(depths, default=0) + (len(depths) > 1)
                symbols[other], symbols[column] = ("<>", "()", "[]", "{}")[min(depth, 3)]
                for inside in unpaired:
                    symbols[inside] = "_-,"[min(len(depths), 2)]
                stack[-1][1].append(depth)
        return "".join(symbols)


def _even_cut(partner: list[int], a: int, b: int) -> int:
    """The gap that splits the columns most evenly. Infernal needs it to lie just after a helix."""
    cuts, column = [], partner[a] + 1
    while column < b:
        if partner[column - 1] >= 0:
            cuts.append(column)
        column = max(column, partner[column]) + 1
    return min(cuts, key=lambda cut: abs(a + b - 2 * cut))

"""What the kernels know about a pair of strands: lists of what may pair, and addresses on the tape.

Side 0 is the first strand. Side 1 is the second, reversed, so that bonds rise on both. Positions count from
0, and an interval (a, b) leaves out b. Of a side and the other one, x is a position on the first and y on
the second.
"""

from typing import Any, NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Array, Ints
from motifgraph._kernels.jit import inline
from motifgraph._kernels.lanes import at

#: Weights come in quads, with a lane for each kind of loop that a stretch of one strand may lie in. A loop
#: that is to be a kissing loop is UNKISSED until it holds a bond.
EXTERIOR, MULTI, UNKISSED, KISSED, QUAD = range(5)
#: A quad for each loop of the other side.
CELL = QUAD * QUAD

#: Tables of quads over the intervals of one strand, without bonds; `strand` defines them. Inside it: any
#: arcs or none, at least one branch, and at least two.
ANY, STEMS, MANY = range(3)
#: Outside it: all but the stretch from a to the end of its loop, with and without a branch before a; then
#: everything, with another branch in its loop, and in any case.
LEFT_STEMS, LEFT_PLAIN, BESIDE, AROUND, STRAND_TABLES = range(MANY + 1, MANY + 6)

#: Offsets in an arc's constants: a quad as a branch, and one as the closing pair.
BRANCH, CLOSING = 0, QUAD
#: Then its hairpin, and its term as the one branch of a multiloop that covers bonds, with another branch
#: after it or only before it.
HAIRPIN, FOLLOWED, LAST = range(2 * QUAD, 2 * QUAD + 3)
ARC_CONSTANTS = 3 * QUAD
#: An arc's weights are a quad for all that it encloses and, at OUTER, one for all the rest.
OUTER, ARC_WEIGHTS = QUAD, 2 * QUAD
#: A bond's constants are a quad to start a hybrid with and, at HYBRID_END, a weight to end one.
HYBRID_END, BOND_CONSTANTS = QUAD, 2 * QUAD
#: Each block has a quad, and another for the cases in which its arc does not stack on an inner one.
BLOCK_WEIGHTS = 2 * QUAD

#: Addresses of three cells that follow the tape's ONE, ZERO and FAINT. First, a quad for each lane with
#: zeros in the others.
MASKS = 3 * QUAD
#: The empty series.
EMPTY = MASKS + CELL
#: A factor for each two loops that the interacting region may lie in, which `bounds` perturbs.
ROOT_FACTORS = EMPTY + CELL


def _record(names: str, kind: Any = np.int64) -> Any:
    return np.dtype((np.record, [(name, kind) for name in names.split()]), align=True)


#: `reach` is the longest interacting region, and `slots` counts the arcs that may cover bonds in it. `sites`
#: is the side's first. `plain` has a quad for each number of unpaired bases.
SIDE = _record("length reach slots sites plain tables")
#: `arcs` is the first that opens here or later. `slab` holds the blocks of the other side that start here on
#: this one. `parting` has a factor for a hybrid that ends here and is followed by a branch, for each side.
SITE = _record("arcs slab parting")
#: `slot` is -1 if it may not cover.
#: `links` are the interior loops around it, and `helices` start with it; both end where the next arc's begin.
ARC = _record("start end slot constants weights links helices")
#: `steps` leave it, and `helices` end in it.
BOND = _record("x y constants steps helices")
#: Blocks under one arc that end at neighbouring positions of the other side.
RUN = np.dtype(
    (
        np.record,
        [("x", "i2"), ("y", "i2"), ("count", "i2"), ("arc", "i4"), ("branch", "i4"), ("address", "i8")],
    ),
    align=True,
)
#: Where the tape's larger parts begin.
PARTS = _record("links steps arc_stacks arc_helices bond_stacks bond_helices roots scratch copies")


class Plan(NamedTuple):
    parts: Array
    sides: Array
    sites: Array
    arcs: Array
    bonds: Array
    #: The bond at x * length + y, or -1.
    bond_at: Ints
    #: The outer arc of each interior loop, the two lengths of each step, and the last arc of each helix.
    links: Ints
    steps: Ints
    helix_ends: Ints


class Blocks(NamedTuple):
    """The blocks that may join a series, listed by their start."""

    runs: Array
    #: Where the runs of each start and side begin, and where its copies do, in the order of `visit_number`.
    run_bounds: Ints
    copy_bounds: Ints
    #: The best single block in each box, for the latest starts. Empty if every block is listed.
    rivals: Array


@inline
def site(plan: Plan, side: int, x: int) -> Any:
    return at(plan.sites, at(plan.sides, side).sites + x)


@inline
def arcs_from(plan: Plan, side: int, first: int, stop: int) -> range:
    """The arcs that open in this interval, by their start and then their end."""
    return range(site(plan, side, first).arcs, site(plan, side, stop).arcs)


@inline
def interval(plan: Plan, side: int, table: int, a: int, b: int) -> int:
    strand = at(plan.sides, side)
    address: int = strand.tables + QUAD * ((table * (strand.length + 1) + a) * (strand.length + 1) + b)
    return address


@inline
def plain(plan: Plan, side: int, bases: int) -> int:
    address: int = at(plan.sides, side).plain + QUAD * bases
    return address


@inline
def room(plan: Plan, side: int, x: int) -> int:
    """How many bases a region that starts here may have."""
    strand = at(plan.sides, side)
    bases: int = strand.reach if strand.reach < strand.length - x else strand.length - x
    return bases


@inline
def block(plan: Plan, side: int, slot: int, y: int) -> int:
    """The quads, by their end on the other side, of the blocks under an arc that start at y there."""
    address: int = site(plan, 1 - side, y).slab + BLOCK_WEIGHTS * slot * room(plan, 1 - side, y)
    return address


@inline
def unstacked(plan: Plan, side: int, slot: int, y: int) -> int:
    """Like `block`, for those in which the arc does not stack on an inner one."""
    return block(plan, side, slot, y) + QUAD * room(plan, 1 - side, y)


@inline
def visit_number(plan: Plan, i: int, k: int) -> int:
    """Starts are visited from the 3' end of side 0, and within that from the far end of side 1."""
    first, second = at(plan.sides, 0).length, at(plan.sides, 1).length
    number: int = (first - 1 - i) * second + second - 1 - k
    return number

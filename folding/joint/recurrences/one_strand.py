"""One strand's weight inside and outside each interval, for every kind of loop that the interval lies in.

An interval (a, b) leaves out b, and an arc (i, j) pairs i with j. Each table is a quad over the four kinds
of loop, as are u, the weight of an unpaired base, and an arc's `branch` and `closing`. A suffix picks a lane.
Inside, from the 3' end:

    closed(i, j) = hairpin + closing_multi * many_multi(i + 1, j) + sum of interior * closed(p, q)
    stems(a, b)  = u * stems(a + 1, b) + sum over j of closed(a, j) * branch * any(j + 1, b)
    many(a, b)   = u * many(a + 1, b) + sum over j of closed(a, j) * branch * stems(j + 1, b)
    any(a, b)    = stems(a, b) + u^(b - a)

Outside, from the 5' end. The loop ends at e, where an arc (i, e) closes it or the strand's n bases end:

    left_stems(a, e) = sum over i of outer(i, e) * closing * stems(i + 1, a)
    left_plain(a, e) = sum over i of outer(i, e) * closing * u^(a - i - 1)
    left_stems(a, n) = stems(0, a) and left_plain(a, n) = u^a, in the exterior lane alone
    beside(a, b)     = sum over e of left_stems(a, e) * any(b, e) + left_plain(a, e) * stems(b, e)
    around(a, b)     = beside(a, b) + sum over e of left_plain(a, e) * u^(e - b)
    outer(i, j)      = around_exterior(i, j + 1) * branch_exterior + beside_multi(i, j + 1) * branch_multi
                       + sum over enclosing arcs of interior * outer(p, q)

`closing` is zero but for a multiloop and a kissing loop that holds a bond. Stacks count as interior loops.
"""

from motifgraph._kernels.jit import helper, kernel
from motifgraph._kernels.lanes import at
from motifgraph.folding.joint.recurrences.plan import (
    ANY,
    AROUND,
    BESIDE,
    BRANCH,
    CLOSING,
    EXTERIOR,
    HAIRPIN,
    LEFT_PLAIN,
    LEFT_STEMS,
    MANY,
    MASKS,
    MULTI,
    OUTER,
    QUAD,
    STEMS,
    Plan,
    arcs_from,
    interval,
    plain,
)
from motifgraph.folding.joint.recurrences.tape import ONE, Tape, add, flow, in_order, quad, quads, scalar

# The stages of a row, inside and outside, by what they compute.
_CLOSED, _STEMS, _ANY, _INSIDE_STAGES = range(4)
_LEFT_EXTERIOR, _BESIDE, _AROUND, _OUTER, _LEFT_ENCLOSED, _OUTSIDE_STAGES = range(6)


@kernel
def fill_strand(tape: Tape, plan: Plan, side: int, row: int) -> None:
    """A strand of n bases has 2 (n + 1) rows: the insides from its end, then the outsides from its start."""
    length = at(plan.sides, side).length
    if row <= length:
        _inside(tape, plan, side, length - row, length)
    else:
        _outside(tape, plan, side, row - length - 1, length)


@helper
def _inside(tape: Tape, plan: Plan, side: int, a: int, length: int) -> None:
    link_weights = at(plan.parts, 0).links
    for stage in in_order(tape, _INSIDE_STAGES):
        if stage == _ANY:
            row = quads(interval(plan, side, ANY, a, a), QUAD)
            for source in interval(plan, side, STEMS, a, a), plain(plan, side, 0):
                add(tape, length - a + 1, row, quads(source, QUAD))
        if a == length or stage == _ANY:
            continue
        if stage == _STEMS:
            for table in range(STEMS, MANY + 1):
                row = quads(interval(plan, side, table, a, a + 1), QUAD)
                shorter = quads(interval(plan, side, table, a + 1, a + 1), QUAD)
                flow(tape, length - a, row, shorter, None, quad(plain(plan, side, 1)))
        for number in arcs_from(plan, side, a, a + 1):
            arc = at(plan.arcs, number)
            if stage == _CLOSED:
                branches = interval(plan, side, MANY, a + 1, arc.end) + MULTI
                for loop, term in (ONE, HAIRPIN), (branches, CLOSING + MULTI):
                    flow(tape, 1, quad(arc.weights), scalar(loop), None, scalar(arc.constants + term))
                continue
            closed, after = scalar(arc.weights), arc.end + 1
            for link in range(arc.links, at(plan.arcs, number + 1).links):
                outer = at(plan.arcs, at(plan.links, link))
                flow(tape, 1, quad(outer.weights), closed, None, scalar(link_weights + link))
            for table in range(STEMS, MANY + 1):
                row = quads(interval(plan, side, table, a, after), QUAD)
                rest = quads(interval(plan, side, table - 1, after, after), QUAD)
                flow(tape, length - arc.end, row, rest, closed, quad(arc.constants + BRANCH))


@helper
def _outside(tape: Tape, plan: Plan, side: int, a: int, length: int) -> None:
    down = QUAD * (length + 1)
    beside, around = interval(plan, side, BESIDE, a, a), interval(plan, side, AROUND, a, a)
    for stage in in_order(tape, _OUTSIDE_STAGES):
        if stage == _LEFT_EXTERIOR:
            for table, before in (
                (LEFT_STEMS, interval(plan, side, STEMS, 0, a)),
                (LEFT_PLAIN, plain(plan, side, a)),
            ):
                left = quad(interval(plan, side, table, a, length))
                flow(tape, 1, left, quad(before), None, quad(MASKS + QUAD * EXTERIOR))
        elif stage == _BESIDE:
            for end in range(a, length + 1):
                for table, after in (LEFT_STEMS, ANY), (LEFT_PLAIN, STEMS):
                    left = quad(interval(plan, side, table, a, end))
                    right = quads(interval(plan, side, after, a, end), down)
                    flow(tape, end - a + 1, quads(beside, QUAD), right, left, quad(ONE))
                left = quad(interval(plan, side, LEFT_PLAIN, a, end))
                flow(
                    tape,
                    end - a + 1,
                    quads(around, QUAD),
                    quads(plain(plan, side, end - a), -QUAD),
                    left,
                    quad(ONE),
                )
        elif stage == _AROUND:
            add(tape, length - a + 1, quads(around, QUAD), quads(beside, QUAD))
        elif a < length:
            for number in arcs_from(plan, side, a, a + 1):
                if stage == _OUTER:
                    _surround(tape, plan, side, number)
                elif stage == _LEFT_ENCLOSED:
                    _open(tape, plan, side, number, down)


@helper
def _surround(tape: Tape, plan: Plan, side: int, number: int) -> None:
    arc = at(plan.arcs, number)
    outside = quad(arc.weights + OUTER)
    for table, loop in (AROUND, EXTERIOR), (BESIDE, MULTI):
        rest = scalar(interval(plan, side, table, arc.start, arc.end + 1) + loop)
        flow(tape, 1, outside, rest, None, scalar(arc.constants + BRANCH + loop))
    for link in range(arc.links, at(plan.arcs, number + 1).links):
        outer = at(plan.arcs, at(plan.links, link))
        flow(tape, 1, outside, scalar(outer.weights + OUTER), None, scalar(at(plan.parts, 0).links + link))


@helper
def _open(tape: Tape, plan: Plan, side: int, number: int, down: int) -> None:
    arc = at(plan.arcs, number)
    first, outside = arc.start + 1, scalar(arc.weights + OUTER)
    for table, gap in (
        (LEFT_STEMS, interval(plan, side, STEMS, first, first)),
        (LEFT_PLAIN, plain(plan, side, 0)),
    ):
        left = quads(interval(plan, side, table, first, arc.end), down)
        flow(tape, arc.end - arc.start, left, quads(gap, QUAD), outside, quad(arc.constants + CLOSING))

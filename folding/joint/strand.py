"""One strand's weight inside and outside each interval, for every kind of loop that the interval lies in."""

from motifgraph.folding.joint.plan import (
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
    STEMS,
    Plan,
    arcs_from,
    interval,
    plain,
)
from motifgraph.folding.joint.tape import ONE, Tape, add, flow, in_order, quad, quads, scalar
from motifgraph.folding.lanes import at
from motifgraph.jit import helper, kernel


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
    for stage in in_order(tape, 3):
        if stage == 2:
            row = quads(interval(plan, side, ANY, a, a), 4)
            for source in interval(plan, side, STEMS, a, a), plain(plan, side, 0):
                add(tape, length - a + 1, row, quads(source, 4))
        if a == length or stage == 2:
            continue
        if stage == 1:
            for table in range(STEMS, MANY + 1):
                row = quads(interval(plan, side, table, a, a + 1), 4)
                shorter = quads(interval(plan, side, table, a + 1, a + 1), 4)
                flow(tape, length - a, row, shorter, None, quad(plain(plan, side, 1)))
        for number in arcs_from(plan, side, a, a + 1):
            arc = at(plan.arcs, number)
            if stage == 0:
                branches = interval(plan, side, MANY, a + 1, arc.end) + MULTI
                for loop, term in (ONE, HAIRPIN), (branches, CLOSING + MULTI):
                    flow(tape, 1, quad(arc.weights), scalar(loop), None, scalar(arc.constants + term))
                continue
            closed, after = scalar(arc.weights), arc.end + 1
            for link in range(arc.links, at(plan.arcs, number + 1).links):
                outer = at(plan.arcs, at(plan.links, link))
                flow(tape, 1, quad(outer.weights), closed, None, scalar(link_weights + link))
            for table in range(STEMS, MANY + 1):
                row = quads(interval(plan, side, table, a, after), 4)
                rest = quads(interval(plan, side, table - 1, after, after), 4)
                flow(tape, length - arc.end, row, rest, closed, quad(arc.constants + BRANCH))


@helper
def _outside(tape: Tape, plan: Plan, side: int, a: int, length: int) -> None:
    down = 4 * (length + 1)
    beside, around = interval(plan, side, BESIDE, a, a), interval(plan, side, AROUND, a, a)
    for stage in in_order(tape, 5):
        if stage == 0:
            for table, before in (
                (LEFT_STEMS, interval(plan, side, STEMS, 0, a)),
                (LEFT_PLAIN, plain(plan, side, a)),
            ):
                left = quad(interval(plan, side, table, a, length))
                flow(tape, 1, left, quad(before), None, quad(MASKS + 4 * EXTERIOR))
        elif stage == 1:
            for end in range(a, length + 1):
                for table, after in (LEFT_STEMS, ANY), (LEFT_PLAIN, STEMS):
                    left = quad(interval(plan, side, table, a, end))
                    right = quads(interval(plan, side, after, a, end), down)
                    flow(tape, end - a + 1, quads(beside, 4), right, left, quad(ONE))
                left = quad(interval(plan, side, LEFT_PLAIN, a, end))
                flow(
                    tape,
                    end - a + 1,
                    quads(around, 4),
                    quads(plain(plan, side, end - a), -4),
                    left,
                    quad(ONE),
                )
        elif stage == 2:
            add(tape, length - a + 1, quads(around, 4), quads(beside, 4))
        elif a < length:
            for number in arcs_from(plan, side, a, a + 1):
                if stage == 3:
                    _surround(tape, plan, side, number)
                else:
                    _open(tape, plan, side, number, down)


@helper
def _surround(tape: Tape, plan: Plan, side: int, number: int) -> None:
    arc = at(plan.arcs, number)
    outside = quad(arc.weights + 4)
    for table, loop in (AROUND, EXTERIOR), (BESIDE, MULTI):
        rest = scalar(interval(plan, side, table, arc.start, arc.end + 1) + loop)
        flow(tape, 1, outside, rest, None, scalar(arc.constants + BRANCH + loop))
    for link in range(arc.links, at(plan.arcs, number + 1).links):
        outer = at(plan.arcs, at(plan.links, link))
        flow(tape, 1, outside, scalar(outer.weights + 4), None, scalar(at(plan.parts, 0).links + link))


@helper
def _open(tape: Tape, plan: Plan, side: int, number: int, down: int) -> None:
    arc = at(plan.arcs, number)
    first, outside = arc.start + 1, scalar(arc.weights + 4)
    for table, gap in (
        (LEFT_STEMS, interval(plan, side, STEMS, first, first)),
        (LEFT_PLAIN, plain(plan, side, 0)),
    ):
        left = quads(interval(plan, side, table, first, arc.end), down)
        flow(tape, arc.end - arc.start, left, quads(gap, 4), outside, quad(arc.constants + CLOSING))

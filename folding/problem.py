"""A checked sequence with its model and restraints, and the filling of its tables."""

import bisect
import copy
import math
from dataclasses import dataclass
from typing import Unpack, cast

import numpy as np

from motifgraph._kernels.arrays import Array, Floats, Ints, aligned, offsets
from motifgraph.alphabet import TURNER_CODES
from motifgraph.errors import InputError
from motifgraph.folding.conditions import Conditions, with_model
from motifgraph.folding.kernels.inside import fill_rows
from motifgraph.folding.kernels.layout import SCRATCH_ROWS, SITE, Tables, lay_out, may_pair, scratch_stride
from motifgraph.folding.kernels.traceback import LISTED, ROW, trace
from motifgraph.folding.model import MIN_HAIRPIN, NO_BASE, Algebra, Model, loop_weights
from motifgraph.folding.restraints import (
    MAX_POSITION,
    Shape,
    check_pairs,
    check_total,
    constrain,
    list_bonuses,
    parse_nested,
)
from motifgraph.folding.workers import stop_if_abandoned
from motifgraph.sequences import LITERAL_ID, Record, clean_sequence

MAX_BYTES = 8 << 30
# About a tenth of a second of the slowest algebra, in cells visited.
_SLICE = 100_000_000
# In shorter rows the test for a candidate costs more than it saves.
_SPARSE_FROM = 150


@dataclass(init=False, eq=False, repr=False)
class FoldingProblem:
    """A dataclass, so that a checkpoint can hold the `Ensemble` that keeps one."""

    id: str
    sequence: str
    model: Model
    sites: Array
    partners: Array
    probing: Floats | None = None
    bonus: tuple[Ints, Floats] | None = None

    def __init__(self, sequence: str | Record, **conditions: Unpack[Conditions]) -> None:
        conditions = with_model(conditions, Conditions)
        record = sequence if isinstance(sequence, Record) else Record(LITERAL_ID, sequence)
        constraint = _constraint(record, conditions)
        bonuses, shape = conditions.get("bonuses"), conditions.get("shape")
        self.id, self.sequence = record.id, clean_sequence(record.sequence)
        self.model = cast("Model", conditions["model"])
        self.constraint, self.bonuses = constraint, bonuses
        self.shape = shape if shape is None or isinstance(shape, Shape) else Shape(shape)
        self.length = length = len(self.sequence)
        self.span = min(self.model.max_span or length, length)
        if length > MAX_POSITION:
            raise InputError(f"{length:,} bases are more than the limit of {MAX_POSITION:,}")

        self.sites = np.zeros(length + 2, SITE)
        self._encode()
        self.gated = False
        if constraint is not None:
            partner = self.parse(constraint, "constraint")
            constrain(self.sites[1:-1], constraint, partner)
            self.gated = bool(self.sites["must_pair"].any())
        # G and U each pair with two bases.
        self.partners = np.empty(2 * length, np.int64)
        self.cells = lay_out(self.sites, self.partners, self.span)
        if self.shape is not None or bonuses is not None:
            self._restrain()

    def _encode(self) -> None:
        codes = self.sequence.encode().translate(TURNER_CODES)
        self.sites["code"] = np.frombuffer(b"%c%b%c" % (NO_BASE, codes, NO_BASE), np.uint8)

    def reuse(self, sequence: str) -> None:
        """Take other clean bases, as many as before. Tables stay valid if there are no restraints."""
        self.sequence = sequence
        self._encode()
        lay_out(self.sites, self.partners, self.span)

    def _restrain(self) -> None:
        gains = np.zeros(self.length)
        if self.bonuses is not None:
            first, second, energies = list_bonuses(self.bonuses, self.length)
            within = (second - first > MIN_HAIRPIN) & (second - first < self.span)
            self.bonus = self.cell(first[within], second[within]), energies[within]
            np.maximum.at(gains, first, -energies)
        if self.shape is not None:
            self.probing = np.pad(self.shape.energies(self.sequence), 1)
            # A base can lie in two stacks.
            gains += 2 * np.maximum(-self.probing[1:-1], 0)
        check_total(gains, self.span)

    def parse(self, structure: str, what: str = "structure") -> Ints:
        """The partners in a structure or constraint, which the model must be able to form."""
        partner = parse_nested(structure, self.length, what)
        check_pairs(self.sequence, self.sites["code"][1:], partner, self.span)
        return partner

    def violation(self, partner: Ints) -> int | None:
        """The first position at which a structure breaks the constraint."""
        sites = self.sites[1:-1]
        opening = partner > np.arange(self.length)
        broken = (sites["must_pair"] & (partner < 0)) | (
            opening & (sites["opens"] != sites["closes"][partner])
        )
        return int(broken.argmax()) if broken.any() else None

    def may_pair(self, i: int, j: int) -> bool:
        """For complementary bases, from 0: the constraint and the rule on lonely pairs allow them."""
        w = loop_weights(self.model, Algebra.ENERGY)[0]
        return may_pair(w, self.sites, i + 1, j + 1, self.span, not self.model.lonely_pairs)

    def constrained(self, constraint: str) -> "FoldingProblem":
        """The same problem under another constraint."""
        record = Record(self.id, self.sequence)
        return FoldingProblem(
            record, model=self.model, constraint=constraint, bonuses=self.bonuses, shape=self.shape
        )

    def restricted(self, first: Ints, second: Ints) -> "FoldingProblem":
        """The same problem with no pairs but these, which it must allow."""
        problem = copy.copy(self)
        rows, partners = np.divmod(np.unique(first.astype(int) * self.length + second), self.length)
        bounds = offsets(np.bincount(rows + 1, minlength=len(self.sites)))
        problem.sites, problem.partners = self.sites.copy(), partners + 1
        problem.sites["first"], problem.sites["stop"] = bounds[:-1], bounds[1:]
        return problem

    def cell(self, first: Ints, second: Ints) -> Ints:
        """Where tables keep these pairs, given from 0."""
        cells: Ints = self.sites["row"][first + 1] + second + 1
        return cells

    def check_memory(self, algebra: Algebra, tables: int) -> None:
        cells = (tables + (self.bonus is not None)) * self.cells + SCRATCH_ROWS * scratch_stride(self.length)
        if (needed := cells * algebra.dtype().itemsize) > MAX_BYTES:
            raise InputError(
                f"{self.length:,} bases need {needed / 2**30:.1f} GB, more than the limit of "
                f"{MAX_BYTES >> 30} GB; set a smaller maximum span (--max-span)"
            )

    def tables(self, algebra: Algebra, scale: float = 0.0) -> Tables:
        """Unfilled tables. Each base of a sum's interval costs `scale` RT more."""
        self.check_memory(algebra, 2)
        weights, dtype = loop_weights(self.model, algebra, scale), algebra.dtype
        stride, cells = scratch_stride(self.length), self.cells
        memory = aligned(2 * cells + SCRATCH_ROWS * stride, dtype)
        if algebra is Algebra.BOLTZMANN:
            # The check for underflow also reads the cells that no fill writes.
            memory[cells : 2 * cells] = 0
        unused = bonus = probing = memory[:0]
        if self.probing is not None:
            probing = algebra.weigh(self.probing, self.model)
        if self.bonus is not None:
            bonus = np.full(cells, weights["one"][0])
            bonus[self.bonus[0]] = algebra.weigh(self.bonus[1], self.model)
        stacking = not self.model.lonely_pairs
        return Tables(
            weights,
            self.sites,
            self.partners,
            probing,
            bonus,
            noise=unused,
            closed=memory[:cells],
            multi=memory[cells : 2 * cells],
            exterior=np.empty(self.length + 2),
            scratch=memory[2 * cells :],
            length=self.length,
            span=self.span,
            stride=stride,
            gated=self.gated,
            stackable_only=stacking,
            stacked_only=stacking and algebra is Algebra.ENERGY,
            sparse=dtype is np.int32 and self.span >= _SPARSE_FROM,
        )

    def impossible(self, algebra: Algebra) -> InputError:
        """Names the first position at which the constraint can no longer be met."""
        constraint = self.constraint or ""
        partner = self.parse(constraint, "constraint")
        demands = [i for i, symbol in enumerate(constraint) if symbol in "|<>("]

        def fails(last: int) -> bool:
            kept = (
                symbol if symbol == "x" or (partner[i] if symbol == ")" else i) <= last else "."
                for i, symbol in enumerate(constraint)
            )
            return fill(self.constrained("".join(kept)).tables(algebra)) == -math.inf

        position = demands[bisect.bisect_left(demands[:-1], True, key=fails)]
        return InputError(
            f"no structure can meet the constraint {constraint[position]!r} at position {position + 1}"
        )


def slices(tables: Tables) -> list[tuple[int, int]]:
    """The rows in runs (first, last), each short enough for Ctrl-C to be noticed soon."""
    rows = max(1, _SLICE // (tables.span * (tables.span + 1000)))
    if rows >= tables.length:
        return [(1, tables.length)]
    return [(first, min(first + rows - 1, tables.length)) for first in range(1, tables.length + 1, rows)]


def fill(tables: Tables) -> float:
    """Fill the tables, and return `log_of` the weight of all structures."""
    for first, last in reversed(slices(tables)):
        stop_if_abandoned()
        fill_rows(tables, last + (last == tables.length), first)
    return float(tables.exterior[1])


def trace_structures(tables: Tables, variates: Array | None = None, count: int = 1) -> tuple[Ints, str]:
    """The partners and the brackets of `count` structures, end to end. Each uses up to 2n `variates`."""
    size, dtype = tables.length * count, tables.closed.dtype
    partner, symbols = np.empty(size, np.int32), np.empty(size, np.uint8)
    found, weights = np.empty(1 + ROW, np.int64), np.empty(LISTED + 1, dtype)
    pending = np.empty(2 * tables.length + ROW, np.int64)
    trace(tables, weights[:0] if variates is None else variates, found, weights, pending, partner, symbols)
    return partner, symbols.tobytes().decode()


def _constraint(record: Record, conditions: Conditions) -> str | None:
    if "constrained" not in conditions:
        return conditions.get("constraint")
    if "constraint" in conditions:
        raise TypeError("give either constraint= or constrained=True, not both")
    if not record.structure:
        raise InputError("has no constraint below its sequence")
    return record.structure

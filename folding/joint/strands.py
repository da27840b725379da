"""Two checked sequences with their model, and what may pair in and between them."""

from typing import Unpack, cast

import numpy as np

from motifgraph._kernels.arrays import Bools
from motifgraph.alphabet import encode_turner
from motifgraph.errors import InputError
from motifgraph.folding.conditions import ModelKeywords, with_model
from motifgraph.folding.joint.terms import Terms
from motifgraph.folding.model import MIN_HAIRPIN, PAIR_TYPES, Model
from motifgraph.sequences import LITERAL_ID, Record, clean_sequence

MAX_LENGTH = 3000


class TermKeywords(ModelKeywords, total=False):
    """The keywords that set the energy of a joint structure."""

    terms: Terms | None


class JointConditions(TermKeywords, total=False):
    """The keywords of every search over two strands. `interact` describes them."""

    max_region: int | None


class Strands:
    def __init__(
        self, first: str | Record, second: str | Record, **conditions: Unpack[JointConditions]
    ) -> None:
        conditions = with_model(conditions, JointConditions)
        terms, max_region = conditions.get("terms"), conditions.get("max_region")
        records = [each if isinstance(each, Record) else Record(LITERAL_ID, each) for each in (first, second)]
        self.ids = records[0].id, records[1].id
        self.sequences = clean_sequence(records[0].sequence), clean_sequence(records[1].sequence)
        self.lengths = len(self.sequences[0]), len(self.sequences[1])
        self.model = cast("Model", conditions["model"])
        self.terms = (terms or Terms()).at(self.model.temperature)
        if not self.model.lonely_pairs:
            raise InputError("the model of two strands always allows lonely pairs")
        if max_region is not None and max_region < 2:
            raise InputError(f"an interacting region has at least 2 bases, not {max_region}")
        if max(self.lengths) > MAX_LENGTH:
            raise InputError(
                f"{max(self.lengths):,} bases are more than the limit of {MAX_LENGTH:,} for an interacting "
                "strand; give a window of it"
            )
        #: None if it excludes nothing.
        self.max_region = max_region if max_region and max_region < max(self.lengths) else None

    def reach(self, side: int) -> int:
        return min(self.lengths[side], self.max_region or MAX_LENGTH)

    def possible_arcs(self, side: int) -> Bools:
        """By both ends, with side 1 reversed."""
        codes = encode_turner(self.sequences[side])[:: 1 - 2 * side]
        within = np.tril((PAIR_TYPES > 0)[codes[:, None], codes], (self.model.max_span or MAX_LENGTH) - 1)
        return np.triu(within, MIN_HAIRPIN + 1)

    def possible_bonds(self) -> Bools:
        """By the position on side 0 and on side 1, which is reversed."""
        first, second = map(encode_turner, self.sequences)
        possible: Bools = (PAIR_TYPES > 0)[first[:, None], second[::-1]]
        return possible

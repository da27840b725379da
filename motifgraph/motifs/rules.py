"""The two releases of the Atlas's rules, as settings of one engine."""

from typing import NamedTuple

from motifgraph.errors import InputError
from motifgraph.graph.loops import Status


class Rules(NamedTuple):
    """The defaults are the current release's."""

    name: str = "current"
    #: See `extract_loops`.
    extended_loops: bool = True
    #: Cluster loops that hold modified nucleotides, as their parent bases.
    modified: bool = True
    #: A larger loop matches nothing.
    max_nucleotides: int = 300
    #: Keep the best alignment that breaks no rule, and a pair that passes either way. Otherwise test only
    #: the best alignment, and bar a pair that fails either way.
    best_passing: bool = True
    #: Bulged nucleotides are left out of a hairpin query, as they always are of other loops.
    trim_hairpins: bool = True
    #: A query has at least as many unbulged nucleotides as its target, and is not far smaller in all.
    similar_sizes: bool = True
    #: A strand with nucleotides between its closing pairs matches only another such strand.
    interior_needs_interior: bool = False
    #: Five-nucleotide internal loops with one bulged base match each other by that base alone.
    single_bulges: bool = True
    #: A base turned over about its glycosidic bond may count as if it were not.
    flips: bool = True
    #: An unmatched nucleotide may make no near pair at all, and only true stacks count against it.
    #: Otherwise its near pairs with matched ones and all its stacks count, and a hairpin allows none.
    strict_pairs: bool = True
    #: Core positions are those of the member closest to all others, and not those of the first member.
    central_reference: bool = True
    #: Junctions of four or more strands have cutoffs of their own.
    junction_cutoffs: bool = True

    def accepts(self, status: Status) -> bool:
        return status == Status.VALID or (self.modified and status == Status.MODIFIED)

    def forgives_flips(self, strand_lengths: tuple[int, ...]) -> bool:
        return self.flips and strand_lengths != (3, 3)

    def cutoffs(self, strands: int) -> list[float]:
        """The highest discrepancy of a match, for each rotation of the strands."""
        if strands < 4 or not self.junction_cutoffs:
            return [CUTOFF] * strands
        return [3.0] + [CUTOFF if strands < 6 else 0.5] * (strands - 1)


CUTOFF = 1.0

CURRENT = Rules()
OF_2013 = Rules(
    name="2013",
    extended_loops=False,
    modified=False,
    max_nucleotides=25,
    best_passing=False,
    trim_hairpins=False,
    similar_sizes=False,
    interior_needs_interior=True,
    single_bulges=False,
    flips=False,
    strict_pairs=False,
    central_reference=False,
    junction_cutoffs=False,
)


def get_rules(rules: Rules | str | int) -> Rules:
    if isinstance(rules, Rules):
        return rules
    for known in (CURRENT, OF_2013):
        if known.name == str(rules):
            return known
    raise InputError(f"unknown rules {rules!r}; expected 'current' or '2013'")

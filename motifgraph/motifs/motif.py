"""A motif: loops that share a shape, aligned by their core positions."""

from dataclasses import dataclass, field
from itertools import accumulate

from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.loops import Loop
from motifgraph.graph.shortcuts import Drawable
from motifgraph.graph.units import UnitId


@dataclass(frozen=True)
class Instance:
    """One loop as a member of a motif.

    Attributes
    ----------
    loop
        The whole loop.
    core
        For each core position of the motif, the index of its nucleotide within the loop, from 0.
    discrepancy
        To the motif's exemplar, over the core, in angstroms per nucleotide.

    Examples
    --------
    >>> library = mg.cluster(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"])
    >>> [other] = [motif.instances[1] for motif in library if motif.name == "T-loop"]
    >>> other.loop.id, other.core_sequence, round(other.discrepancy, 1)
    ('HL_6TNA_003', 'GUUCGAUCC', 0.1)
    """

    loop: Loop
    core: tuple[int, ...]
    discrepancy: float

    @property
    def rotation(self) -> int:
        """The strand of the loop, from 0, that stands for the motif's first."""
        return list(accumulate(map(len, self.loop.strands), initial=0)).index(self.core[0])

    @property
    def core_indices(self) -> list[int]:
        """The core nucleotides in `loop.source`, from 0."""
        indices = self.loop.indices
        return [indices[place] for place in self.core]

    @property
    def core_units(self) -> tuple[UnitId, ...]:
        """The unit id at each core position."""
        return tuple(self.loop.source.units[index] for index in self.core_indices)

    @property
    def core_sequence(self) -> str:
        """The parent base at each core position."""
        return "".join(self.loop.source.sequence[index] for index in self.core_indices)

    @property
    def core_graph(self) -> InteractionGraph:
        """The core nucleotides, with the interactions that this loop has among them."""
        return self.loop.source.subgraph(self.core_indices)


@dataclass(frozen=True)
class Motif(Drawable):
    """Loops that share a shape, aligned by the core positions that all have. `len` counts them.

    Attributes
    ----------
    id
        The type, a number and a version, such as HL_00001.1.
    instances
        The exemplar first, then by rising discrepancy.
    strand_lengths
        How many core positions each strand has.
    interactions
        The consensus pairs and stacks between core positions, from 0, such as (0, "cWW", 7).
    signature
        The consensus pairs from both ends inwards, with L, R or F for unpaired positions.
    name
        The family that most instances belong to, or a name that a user gave. It may be empty.
    proven
        False if the clique search hit its budget, so that a larger group may have been missed.
    renamed
        True if a user gave the name, or cleared it, in motifs.tsv.

    Examples
    --------
    >>> tetraloop = mg.cluster(["structures/430d.cif.gz", "structures/1q9a.cif.gz"])["HL_00001.1"]
    >>> tetraloop.name, len(tetraloop), tetraloop.exemplar.loop.sequence
    ('GNRA', 2, 'CGAGAG')
    >>> tetraloop.interactions[0]
    (0, 's35', 1)
    """

    id: str
    instances: tuple[Instance, ...] = field(repr=False)
    strand_lengths: tuple[int, ...]
    interactions: tuple[tuple[int, str, int], ...] = field(repr=False)
    signature: str
    name: str = ""
    proven: bool = field(default=True, repr=False)
    renamed: bool = field(default=False, repr=False)

    def __len__(self) -> int:
        return len(self.instances)

    @property
    def type(self) -> str:
        """HL, IL, J3, J4, ..."""
        return self.exemplar.loop.type

    @property
    def exemplar(self) -> Instance:
        """The instance that is closest to the others."""
        return self.instances[0]

    @property
    def graph(self) -> InteractionGraph:
        """The exemplar's core, with the consensus interactions."""
        return self.exemplar.core_graph.with_interactions(self.interactions)

    def superposed(self) -> list[InteractionGraph]:
        """Each whole loop, moved so that its core lies on the exemplar's."""
        from motifgraph.inputs.excerpts import superposed_on_first

        # Not the loops' own graphs, which would then stay in memory.
        graphs = [each.loop.source.subgraph(each.loop.indices) for each in self.instances]
        return superposed_on_first(graphs, [each.core for each in self.instances])

"""A motif: loops that share a shape, aligned by their core positions."""

from dataclasses import dataclass, field
from itertools import accumulate

from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.loops import Loop
from motifgraph.graph.shortcuts import Drawable
from motifgraph.graph.units import UnitId


@dataclass(frozen=True)
class Instance:
    loop: Loop
    #: For each core position of the motif, the index of its nucleotide within the loop.
    core: tuple[int, ...]
    #: To the exemplar, over the core.
    discrepancy: float

    @property
    def rotation(self) -> int:
        """The strand of the loop that stands for the motif's first."""
        return list(accumulate(map(len, self.loop.strands), initial=0)).index(self.core[0])

    @property
    def core_indices(self) -> list[int]:
        """In `loop.source`."""
        indices = self.loop.indices
        return [indices[place] for place in self.core]

    @property
    def core_units(self) -> tuple[UnitId, ...]:
        return tuple(self.loop.source.units[index] for index in self.core_indices)

    @property
    def core_sequence(self) -> str:
        return "".join(self.loop.source.sequence[index] for index in self.core_indices)

    @property
    def core_graph(self) -> InteractionGraph:
        return self.loop.source.subgraph(self.core_indices)


@dataclass(frozen=True)
class Motif(Drawable):
    id: str
    #: The exemplar first, then by rising discrepancy.
    instances: tuple[Instance, ...] = field(repr=False)
    #: How many core positions each strand has.
    strand_lengths: tuple[int, ...]
    #: The consensus pairs and stacks between core positions, such as (0, "cWW", 7).
    interactions: tuple[tuple[int, str, int], ...] = field(repr=False)
    signature: str
    name: str = ""
    #: False if the clique search hit its budget, so that a larger group may have been missed.
    proven: bool = field(default=True, repr=False)
    #: A user gave the name, or cleared it, in `motifs.tsv`.
    renamed: bool = field(default=False, repr=False)

    def __len__(self) -> int:
        return len(self.instances)

    @property
    def type(self) -> str:
        return self.exemplar.loop.type

    @property
    def exemplar(self) -> Instance:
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

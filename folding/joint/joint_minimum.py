"""The joint structure of minimum free energy."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Unpack

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph.folding.batches import Batch
from motifgraph.folding.conditions import with_model
from motifgraph.folding.confidence import Sampling, warn_if_imprecise
from motifgraph.folding.joint.cost import affordable
from motifgraph.folding.joint.couples import map_pairs
from motifgraph.folding.joint.joint_bounds import JointBound, joint_bound
from motifgraph.folding.joint.joint_ensembles import JointPartition, joint_partition
from motifgraph.folding.joint.joint_results import Joint, end_to_end, question
from motifgraph.folding.joint.recurrences.filling import Minimum
from motifgraph.folding.joint.recurrences.tape_layout import Layout
from motifgraph.folding.joint.strands import JointConditions, Strands
from motifgraph.folding.joint.terms import ENERGY_UNIT
from motifgraph.sequences import Record, SequenceInput

if TYPE_CHECKING:
    from motifgraph.graph.interaction_graph import InteractionGraph


@dataclass(frozen=True, eq=False)
class JointFold(Joint):
    """The joint structure of two strands, and its free energy.

    An arc is a pair within a strand, and a bond is one between the strands.

    Attributes
    ----------
    id1, id2, sequence1, sequence2
        The names and bases of the strands.
    max_region
        The limit on the interacting region in bases, or None if it excluded nothing.
    structure1, structure2
        From 5' to 3', with ( ) for arcs. Bonded bases are [ in the first and ] in the second.
    energy
        In kcal/mol.
    binding_energy
        The energy less that of the two strands folded apart. It is 0 if they do not bind.
    partner
        For each base of both strands end to end, its partner from 0, or -1.
    partition, bounds
        A `JointPartition` and a `JointBound`, if `interact` was asked for them, or else None.

    Examples
    --------
    >>> found = mg.interact("GGCGCAGGAGGAGCGCC", "GCUGCACCUCCAGCAGC")
    >>> found.bonds
    [(6, 10), (7, 9), (8, 8), (9, 7), (10, 6)]
    """

    structure1: str
    structure2: str
    energy: float
    binding_energy: float
    partner: Ints
    partition: JointPartition | None = None
    bounds: JointBound | None = None

    @property
    def bonds(self) -> list[tuple[int, int]]:
        """The position of each bond on the first strand and on the second, from 0."""
        length = len(self.sequence1)
        return [(i, j - length) for i, j in enumerate(self.partner[:length].tolist()) if j >= length]

    def _columns(self) -> dict[str, object]:
        columns = {
            name: getattr(self, name) for name in ("structure1", "structure2", "energy", "binding_energy")
        }
        for extra in self.partition, self.bounds:
            columns |= extra._columns() if extra else {}
        return columns

    def to_graph(self) -> "InteractionGraph":
        """With the strands as chains A and B."""
        return self._graph(np.triu(self.partner[:, None] == np.arange(len(self.partner))).astype(float), 1)


def interact(
    first: str | Record,
    second: str | Record,
    *,
    ensemble: bool = False,
    bound: bool = False,
    sampling: Sampling | None = None,
    seed: int = 0,
    **conditions: Unpack[JointConditions],
) -> JointFold:
    """The joint structure of minimum free energy of two strands, kissing hairpins included.

    The minimum is exact, in the model of piRNA (Chitsaz et al. 2009). `estimate_cost` tells what it will
    take.

    Parameters
    ----------
    first, second
        The two strands, each from 5' to 3', as text or a record.
    ensemble
        Also sum exactly over all structures, as `joint_partition` does.
    bound
        Also bound that sum, as `joint_bound` does.
    sampling, seed
        Those of `joint_bound`. A `sampling` implies `bound`.
    **conditions
        `model=Model(...)`, or else its fields, such as `temperature`; lonely pairs are always allowed.
        `terms` are the `Terms` of binding. `max_region` is the most bases of either strand in the
        interacting region: the pairs between the strands, and those within a strand that cover only some
        of them. The rest of each strand folds freely, also around the region.

    Returns
    -------
    JointFold
        Both structures, their energy and the energy of binding, in kcal/mol.

    Raises
    ------
    InputError
        If a strand has over 3,000 bases, or the job needs over 8 GB. The message says what would fit.

    Examples
    --------
    >>> found = mg.interact("GGCGCAGGAGGAGCGCC", "GCUGCACCUCCAGCAGC")
    >>> found.structure1, found.structure2, round(found.binding_energy, 1)
    ('(((((.[[[[[.)))))', '(((((.]]]]].)))))', -13.5)
    >>> mg.interact("GGAGGU", "ACCUCC", temperature=25, ensemble=True).table()["log_q"]
    [16.9147]
    """
    conditions = with_model(conditions, JointConditions)
    # The largest job comes first, so that a refusal comes at once.
    partition = joint_partition(first, second, **conditions) if ensemble else None
    if bounds := joint_bound(first, second, sampling, seed, **conditions) if bound or sampling else None:
        warn_if_imprecise(f"{bounds.id1} with {bounds.id2}", bounds, sampling)
    strands = Strands(first, second, **conditions)
    with affordable(strands, "minimum"):
        return replace(best_interaction(Minimum(Layout(strands))), partition=partition, bounds=bounds)


def interact_all(
    first: SequenceInput,
    second: "SequenceInput | None" = None,
    threads: int | None = None,
    *,
    ensemble: bool = False,
    bound: bool = False,
    sampling: Sampling | None = None,
    seed: int = 0,
    **conditions: Unpack[JointConditions],
) -> Batch[JointFold]:
    """`interact` for each record of one source with each record of another, on all cores.

    `folding.map_pairs` does the same for the other functions on two strands.

    Parameters
    ----------
    first, second
        Files, or any other sources that `read_sequences` takes. Without `second`, each record of `first`
        is two strands with & between them.
    threads
        The most cores to use; by default, all.
    ensemble, bound, sampling, seed
        As for `interact`.
    **conditions
        The energy model, `terms` and `max_region`, as for `interact`.

    Returns
    -------
    Batch of JointFold
        By the first record and then the second. Its `table()` is that of `motifgraph interact`.

    Examples
    --------
    >>> table = mg.interact_all("GGAGGU", {"match": "ACCUCC", "other": "AAAAAA"}).table()
    >>> table["id2"], table["structure2"]
    (['match', 'other'], [']]]]]]', '......'])
    """
    conditions = with_model(conditions, JointConditions)
    function = partial(interact, ensemble=ensemble, bound=bound, sampling=sampling, seed=seed, **conditions)
    return map_pairs(function, first, second, threads)


def best_interaction(tables: Minimum) -> JointFold:
    tables.fill_strands()
    tables.fill_joint()
    strands = tables.layout.strands
    opening, closing = np.nonzero(end_to_end(tables.trace()))
    length = strands.lengths[0]
    partner, symbols = np.full(sum(strands.lengths), -1), np.full(sum(strands.lengths), ".")
    partner[opening], partner[closing] = closing, opening
    bonded = (opening < length) & (closing >= length)
    symbols[opening], symbols[closing] = np.where(bonded, "[", "("), np.where(bonded, "]", ")")
    structure, apart = "".join(symbols), tables.free_energy(0) + tables.free_energy(1)
    least = min(apart, tables.bonded_energy())
    energy, binding = (round(units * ENERGY_UNIT, 4) for units in (least, least - apart))
    return JointFold(*question(strands), structure[:length], structure[length:], energy, binding, partner)

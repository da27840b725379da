"""Checking models against a reference structure, as a whole and motif by motif."""

import functools
import logging
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints
from motifgraph.comparison.chirality import mirrored_nucleotides
from motifgraph.comparison.correspondence import match_nucleotides
from motifgraph.comparison.fidelity import Scores, has_base, score_model, shared_atoms
from motifgraph.comparison.landmarks import Landmark, Pair, find_landmarks
from motifgraph.comparison.plddt import Confidence, is_plddt, read_confidence
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.inputs.structures import Structures, annotate
from motifgraph.structure.files.paths import Inputs
from motifgraph.structure.geometry.discrepancy import discrepancies, poses_of
from motifgraph.tables import Results, Table

Presence: TypeAlias = Literal["present", "partial", "absent"]

#: The highest discrepancy of a motif that is present, and of one whose shape alone makes it partial.
PRESENT, PARTIAL = 0.5, 1.0
MIN_COVERAGE = 0.33
_log = logging.getLogger(__name__)


class MotifCheck(NamedTuple):
    """One loop or long-range network of the reference, as a model has it.

    Attributes
    ----------
    id, type, name
        The motif in the reference. The type is a loop's, or "network"; the name may be empty.
    status
        "present": a discrepancy of at most 0.5, and no pair or base missing. "partial": a discrepancy of at
        most 1, or half of the pairs kept, closing pairs aside; a network must keep a long-range pair.
        "absent": neither, or a nucleotide is mirrored. None if the model has no bases, as in a bead model.
    discrepancy
        Over its unbulged nucleotides, in angstroms per nucleotide. None if the model lacks one of them.
    pairs
        How many pairs it has in the reference.
    missing_pairs
        Those that the model has neither as true nor as near pairs, like "1EHZ|1|A|U|8 tWH 1EHZ|1|A|A|14".
    plddt
        The mean over its nucleotides, from 0 to 100. None without evidence that the model has pLDDT.
    units, model_units
        Its nucleotides in the reference, and those that the model has.
    mirrored
        How many of its nucleotides have the other hand in the model.

    Examples
    --------
    >>> [result] = mg.compare("structures/1ehz.cif.gz", "structures/6tna.cif.gz", motifs=True)
    >>> [(check.status, check.missing_pairs) for check in result.motifs if check.name == "T-loop"]
    [('present', ())]
    """

    id: str
    type: str
    name: str
    status: Presence | None
    discrepancy: float | None
    pairs: int
    missing_pairs: tuple[str, ...]
    plddt: float | None
    units: tuple[UnitId, ...]
    model_units: tuple[UnitId, ...]
    mirrored: int


@dataclass(frozen=True)
class ModelComparison:
    """One model against the reference.

    Attributes
    ----------
    reference
        The reference's graph.
    model
        The model's name.
    scores
        Its RMSD and interaction network fidelity.
    matched, coverage
        How many nucleotides were matched, and their share of the reference without further copies of its
        chains, from 0 to 1.
    motifs
        A `MotifCheck` for each loop and long-range network of the reference, if those were asked for.
    atom_coverage
        As `coverage`, but by heavy atoms: those over which the RMSD is taken.
    mirrored
        How many nucleotides have the other hand than in the reference.

    Examples
    --------
    >>> [result] = mg.compare("structures/1ehz.cif.gz", "structures/6tna.cif.gz")
    >>> result.model, result.matched, result.coverage
    ('6TNA', 76, 1.0)
    """

    reference: InteractionGraph = field(repr=False)
    model: str
    scores: Scores
    matched: int
    coverage: float
    motifs: tuple[MotifCheck, ...]
    atom_coverage: float
    mirrored: int


class Comparisons(Results[ModelComparison]):
    """A list of `ModelComparison`s, as `compare` gives it.

    Attributes
    ----------
    failures
        One message for each input that failed, naming it and the cause.

    Examples
    --------
    >>> results = mg.compare("structures/430d.cif.gz", "structures/1q9a.cif.gz", motifs=True)
    >>> results.table()["model"], results.table(motifs=True)["name"]
    (['1Q9A'], ['sarcin-ricin', 'GNRA'])
    """

    _has_motifs = True

    def table(self, motifs: bool = False) -> Table:
        """The table of `compare`: a row for each model, or with `motifs` for each model and motif."""
        if motifs:
            if not self._has_motifs:
                raise InputError("the motifs were not checked; call `compare` with motifs=True")
            checks = ((each.model, *check) for each in self for check in each.motifs)
            return Table.from_rows(("model", "loop_id", *MotifCheck._fields[1:]), checks)
        counts = ("matched", "coverage", "atom_coverage", "mirrored")
        rows = ((each.model, *each.scores, *(getattr(each, name) for name in counts)) for each in self)
        return Table.from_rows(("model", *Scores._fields, *counts), rows)


class _Compared(NamedTuple):
    """What a worker sends back. The reference stays behind."""

    entry: str
    fields: tuple[str, Scores, int, float, tuple[MotifCheck, ...], float, int]
    confidence: Confidence | None
    has_spare: bool


def compare(
    reference: Inputs,
    models: Inputs,
    *,
    motifs: bool = False,
    min_coverage: float = MIN_COVERAGE,
    plddt: bool = False,
    threads: int | None = None,
) -> Comparisons:
    """Score models against a reference structure, as a whole and motif by motif.

    Nucleotides are matched by sequence, so chain names, numbering and chain order do not matter. The scores
    are RMSD and interaction network fidelity (Parisien et al. 2009).

    Parameters
    ----------
    reference
        One structure, as for `annotate`.
    models
        Structure files, folders, archives, indexes, PDB ids or objects, or a `Structures`.
    motifs
        Also check each loop and long-range network of the reference.
    min_coverage
        A model fails if it has a smaller share of the reference's nucleotides, from 0 to 1.
    plddt
        Take the B-factor column as pLDDT even where nothing shows that it is.
    threads
        How many cores to use; all by default.

    Returns
    -------
    Comparisons
        One for each model that did not fail.

    Raises
    ------
    InputError
        If the reference cannot be read, or every model fails.

    Examples
    --------
    >>> results = mg.compare("structures/1ehz.cif.gz", ["structures/6tna.cif.gz", "structures/1evv.cif.gz"])
    >>> [(each.model, round(each.scores.rmsd, 1)) for each in results]
    [('6TNA', 1.1), ('1EVV', 1.1)]
    """
    if not 0 <= min_coverage <= 1:
        raise InputError(f"the least coverage must be from 0 to 1, not {min_coverage}")
    graph, structures = annotate(reference, near=True), Structures.of(models, threads)
    job = functools.partial(_compare, graph, find_landmarks(graph) if motifs else [], min_coverage)
    results, with_spare = Comparisons(), 0
    for entry, fields, confidence, has_spare in structures.map(job):
        result = ModelComparison(graph, *fields)
        source = structures.source_of(entry)
        if confidence and not (plddt or (source and is_plddt(confidence, source))):
            result = replace(result, motifs=tuple(check._replace(plddt=None) for check in result.motifs))
        if result.mirrored:
            _log.warning(
                "%s: has the wrong hand: %d of %d nucleotides are mirror images, and count as wrong",
                *(result.model, result.mirrored, result.matched),
            )
        results.append(result)
        with_spare += has_spare
    if with_spare:
        _log.warning(
            "%s: has further copies of its chains, not scored in the %d of %d models that lack them",
            *(graph.name, with_spare, len(results)),
        )
    results.failures, results._has_motifs = tuple(structures.failures), motifs
    return results


def _compare(
    reference: InteractionGraph, landmarks: list[Landmark], min_coverage: float, model: InteractionGraph
) -> _Compared:
    partner, spare = match_nucleotides(reference, model)
    matched, wanted = int((partner >= 0).sum()), int((~spare).sum())
    if matched < min_coverage * wanted:
        raise InputError(
            f"covers {matched / wanted:.0%} of the reference ({matched} of {wanted} nucleotides), "
            f"and --min-coverage asks for {min_coverage:.0%}"
        )
    mirrored = mirrored_nucleotides(reference, model, partner)
    scores = score_model(reference, model, partner, spare=spare, mirrored=mirrored)
    checks, confidence = [], None
    if landmarks:
        checker = _Checker(reference, model, partner, mirrored)
        checks = [checker.check(each) for each in landmarks if not spare[list(each.indices)].any()]
        confidence = checker.confidence
    atoms = np.isfinite(reference.coordinates.atoms[~spare, :, 0]).sum()
    coverage, atom_coverage = matched / wanted, float(shared_atoms(reference, model, partner).sum() / atoms)
    fields = (model.name, scores, matched, round(coverage, 4), tuple(checks), round(atom_coverage, 4))
    return _Compared(model.units[0].entry, (*fields, int(mirrored.sum())), confidence, bool(spare.any()))


class _Checker:
    def __init__(
        self, reference: InteractionGraph, model: InteractionGraph, partner: Ints, mirrored: Bools
    ) -> None:
        self.reference, self.model, self.partner = reference, model, partner
        self.mirrored, self.confidence = mirrored, read_confidence(model)
        self.lacking = (partner < 0) | (has_base(reference) & ~has_base(model)[partner])
        self.has_bases = bool(has_base(model)[partner[partner >= 0]].any())
        self.poses = np.vstack([poses_of(reference.coordinates), poses_of(model.coordinates)])
        rows = labels.KIND[model.label] == labels.Kind.PAIR
        i, j = model.source[rows].tolist(), model.target[rows].tolist()
        family = labels.WITHOUT_NEAR[model.label[rows]]
        self.pairs = {*zip(i, family.tolist(), j), *zip(j, labels.REVERSE[family].tolist(), i)}

    def check(self, landmark: Landmark) -> MotifCheck:
        units, partner, indices = self.reference.units, self.partner, list(landmark.indices)
        missing = [
            (i, label, j)
            for i, label, j in landmark.pairs
            if (partner[i], label, partner[j]) not in self.pairs and self.has_bases
        ]
        core, value = np.array(landmark.core, int), np.inf
        if not self.lacking[core].any():
            value = discrepancies(self.poses, core[None], partner[core][None] + len(units), False)[0, 0]
        found = [index for index in partner[indices].tolist() if index >= 0]
        return MotifCheck(
            landmark.id,
            landmark.type,
            landmark.name,
            self._status(landmark, value, missing),
            round(float(value), 4) if np.isfinite(value) else None,
            len(landmark.pairs),
            tuple(f"{units[i]} {labels.NAMES[label]} {units[j]}" for i, label, j in missing),
            round(float(self.confidence.values[found].mean()), 1) if found and self.confidence else None,
            tuple(units[index] for index in indices),
            tuple(self.model.units[index] for index in found),
            int(self.mirrored[indices].sum()),
        )

    def _status(self, landmark: Landmark, discrepancy: float, missing: list[Pair]) -> Presence | None:
        indices = list(landmark.indices)
        if self.mirrored[indices].any():
            return "absent"
        if not self.has_bases:
            return None
        if discrepancy <= PRESENT and not missing and not self.lacking[indices].any():
            return "present"
        kept = [pair not in missing for pair in landmark.defining_pairs]
        # A network is its contacts. A loop can keep its shape without them.
        close = discrepancy <= PARTIAL and (landmark.type != "network" or any(kept))
        return "partial" if close or 2 * sum(kept) >= len(kept) > 0 else "absent"

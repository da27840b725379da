from dataclasses import replace

import numpy as np
import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.graph import labels
from motifgraph.structure.annotation.annotator import annotate_graph
from tests.reference.geometry import kabsch, random_rotation

TRNA, SARCIN = EXAMPLES / "1ehz.cif.gz", EXAMPLES / "430d.cif.gz"


def test_every_structure_equals_itself():
    for path in sorted(EXAMPLES.iterdir()):
        (result,) = mg.compare(path, path, motifs=True)
        graph = result.reference
        pairs, stacks = labels.IS_PAIR[graph.label], labels.IS_STACK[graph.label]
        classes = graph.canonical, pairs & ~graph.canonical, stacks, pairs | stacks
        assert result.scores == (0, *(1 if chosen.any() else None for chosen in classes))
        assert (result.coverage, result.atom_coverage, result.mirrored) == (1, 1, 0)
        assert {(check.status, check.discrepancy, check.plddt) for check in result.motifs} <= {
            ("present", 0, None)
        }


def test_scores_follow_their_definitions():
    native, model = mg.annotate(TRNA), mg.annotate(EXAMPLES / "6tna.cif.gz")
    (result,) = mg.compare(native, model)
    shared = np.isfinite(native.geometry.atoms + model.geometry.atoms)[..., 0]
    a, b = (
        graph.geometry.atoms[shared] - graph.geometry.atoms[shared].mean(axis=0) for graph in (native, model)
    )
    assert result.scores.rmsd == pytest.approx(
        np.sqrt(((a - b @ kabsch(a, b).T) ** 2).sum(axis=1).mean()), abs=1e-3
    )
    first, second = (
        {edge for edge in zip(g.source, g.label, g.target) if labels.IS_STACK[edge[1]]}
        for g in (native, model)
    )
    assert result.scores.inf_stack == pytest.approx(
        len(first & second) / np.sqrt(len(first) * len(second)), abs=1e-4
    )
    assert result.scores.inf_stack < 1


def test_a_broken_motif_is_told_from_the_intact_ones():
    native = mg.annotate(SARCIN)
    motif = next(
        check for check in mg.compare(native, native, motifs=True)[0].motifs if check.name == "sarcin-ricin"
    )
    rows = [native.index(unit) for unit in motif.units if unit.number < 15][1:-1]

    def statuses(moved):
        atoms, centres = native.geometry.atoms.copy(), native.geometry.centres.copy()
        atoms[moved] += 4 * len(moved)
        centres[moved] += 4 * len(moved)
        geometry = replace(native.geometry, atoms=atoms, centres=centres).moved(
            random_rotation(np.random.default_rng(0)), 50
        )
        (result,) = mg.compare(native, annotate_graph(replace(native, geometry=geometry)), motifs=True)
        return {
            check.name: (check.status, len(check.missing_pairs) > 0) for check in result.motifs if check.name
        }

    assert statuses(rows) == {"sarcin-ricin": ("absent", True), "GNRA": ("present", False)}
    assert statuses(rows[-1:]) == {"sarcin-ricin": ("partial", True), "GNRA": ("present", False)}

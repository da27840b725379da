"""Models that lack parts or have the wrong hand, and scores that are undefined."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOT, SLOTS
from motifgraph.report.check_pages import write_comparison_report
from motifgraph.structure.annotation.annotator import annotate_graph
from tests.structure.altered_models import joined, relabelled, scattered, shaken, with_atoms


@pytest.fixture(scope="module")
def trna():
    return mg.annotate(EXAMPLES / "1ehz.cif.gz")


@pytest.fixture(scope="module")
def duplex(trna):
    """Two copies of one strand, with nothing but canonical pairs."""
    stem = relabelled(trna.subgraph(np.r_[0:6, 66:72]), "AAAAAABBBBBB")
    return replace(stem, sequence="GGGCCC" * 2)


def checked(reference, model, **options):
    return mg.compare(reference, model, motifs=True, **options)[0]


def beads(graph, *slots):
    return with_atoms(graph, np.where(np.isin(range(SLOTS), slots)[:, None], graph.geometry.atoms, np.nan))


def mirrored(graph, rows=slice(None)):
    atoms = graph.geometry.atoms.copy()
    atoms[rows, :, 0] = 2 * np.nanmean(atoms[rows, :, 0]) - atoms[rows, :, 0]
    return with_atoms(graph, atoms)


def test_a_model_that_covers_little_fails_with_its_share(trna):
    three_atoms = beads(trna.subgraph(range(3)), SLOT["C3'"])
    with pytest.raises(mg.InputError, match=r"covers 4% of the reference \(3 of 76 nucleotides\)"):
        mg.compare(trna, three_atoms)
    assert checked(trna, three_atoms, min_coverage=0).scores == (0, None, None, None, None)
    with pytest.raises(mg.InputError, match="from 0 to 1"):
        mg.compare(trna, trna, min_coverage=math.nan)


def test_missing_nucleotides_and_missing_bases_count_alike(trna):
    atoms = trna.geometry.atoms.copy()
    atoms[48:, FIRST_BASE_SLOT:] = np.nan
    cut, bare = checked(trna, trna.subgraph(range(48))), checked(trna, with_atoms(trna, atoms))
    pairs, kept = trna.canonical.sum(), (trna.canonical & (trna.target < 48)).sum()
    assert cut.scores.inf_wc == pytest.approx(kept / math.sqrt(pairs * (kept + 28)), abs=1e-4)
    assert cut.scores == bare.scores
    assert (cut.coverage, bare.coverage) == (round(48 / 76, 4), 1)
    assert cut.atom_coverage < bare.atom_coverage < 0.85
    for result in (cut, bare):
        assert [check.status for check in result.motifs if check.name == "T-loop"] == ["absent"]


def test_a_motif_that_lacks_any_nucleotide_is_not_present(trna):
    loop = next(check for check in checked(trna, trna).motifs if check.type == "HL")
    for gone in map(trna.index, loop.units):
        result = checked(trna, trna.subgraph(np.delete(np.arange(76), gone)))
        assert next(check.status for check in result.motifs if check.id == loop.id) != "present"


@given(st.integers(0, 2**32 - 1))
def test_dropping_the_nucleotides_that_are_most_wrong_raises_no_fidelity(seed):
    random, native = np.random.default_rng(seed), mg.annotate(EXAMPLES / "1q9a.cif.gz")
    model = annotate_graph(shaken(native, random)[0]).without_near()
    true = set(zip(native.source, native.label, native.target))
    false = [i for i, label, j in zip(model.source, model.label, model.target) if (i, label, j) not in true]
    kept = np.setdiff1d(range(27), random.permutation(false)[: random.integers(1, 4)])
    whole, part = (mg.compare(native, each)[0].scores for each in (model, model.subgraph(kept)))
    assert all(after <= before for before, after in zip(whole[1:], part[1:]))


def test_a_further_copy_is_spare_unless_it_is_the_other_strand(trna, duplex, caplog):
    result = checked(joined([trna, scattered(trna, np.random.default_rng(0), 200)]), trna)
    assert (result.scores.inf_all, result.coverage, "further copies" in caplog.text) == (1, 1, True)
    result = checked(duplex, duplex.subgraph(range(6)))
    assert (result.scores.inf_wc, result.coverage) == (0, 0.5)


def test_what_the_reference_does_not_resolve_is_not_held_against_a_model(trna):
    atoms = trna.geometry.atoms.copy()
    atoms[10:20, FIRST_BASE_SLOT:] = np.nan
    assert checked(with_atoms(trna, atoms).subgraph(range(70)), trna).scores == (0, 1, 1, 1, 1)


def test_a_fidelity_is_undefined_only_if_the_reference_has_nothing_to_find(trna, duplex):
    assert checked(duplex, duplex).scores == (0, 1, None, 1, 1)
    exploded = with_atoms(trna, trna.geometry.atoms + 30 * np.arange(76)[:, None, None])
    assert checked(trna, exploded).scores[1:] == (0, 0, 0, 0)


def test_a_bead_model_has_an_rmsd_and_nothing_else(trna, tmp_path):
    model = beads(trna, SLOT["P"], SLOT["C4'"], *range(FIRST_BASE_SLOT, FIRST_BASE_SLOT + 3))
    result = checked(trna, model)
    assert (result.scores, result.coverage) == ((0, None, None, None, None), 1)
    assert {(check.status, check.discrepancy, check.missing_pairs) for check in result.motifs} == {
        (None, None, ())
    }
    write_comparison_report([result, checked(trna, trna)], tmp_path / "page.html")
    assert "None" not in (tmp_path / "page.html").read_text()
    mg.write_mmcif([model, model], tmp_path / "frames.cif")
    assert [frame.inf_all for frame in mg.summarise_frames(tmp_path / "frames.cif")] == [None, None]


def test_a_nucleotide_pushed_into_the_one_before_it_is_scored_and_not_dropped(trna, tmp_path):
    atoms = trna.geometry.atoms.copy()
    atoms[3] += trna.geometry.centres[2] - trna.geometry.centres[3]
    mg.write_mmcif(with_atoms(trna, atoms), tmp_path / "model.cif")
    result = checked(trna, tmp_path / "model.cif")
    assert (result.coverage, result.scores.rmsd > 0.3) == (1, True)


def test_a_mirror_image_earns_nothing(trna, caplog):
    result = checked(trna, mirrored(trna))
    assert (result.mirrored, result.scores[1:]) == (76, (0, 0, 0, 0))
    assert {(check.status, check.mirrored == len(check.units)) for check in result.motifs} == {
        ("absent", True)
    }
    assert "wrong hand: 76 of 76" in caplog.text


def test_the_hand_is_that_of_the_reference(trna):
    left = mirrored(trna)
    result = checked(left, left)
    assert (result.mirrored, result.scores, checked(left, trna).mirrored) == (0, (0, 1, 1, 1, 1), 76)
    assert {check.status for check in result.motifs} == {"present"}


def test_only_the_mirrored_part_is_flagged(trna):
    result = checked(trna, mirrored(trna, slice(26, 43)))
    statuses = {check.name: (check.status, check.mirrored > 0) for check in result.motifs}
    assert (result.mirrored, statuses["T-loop"]) == (17, ("present", False))
    assert {status for status, wrong in statuses.values() if wrong} == {"absent"}


@pytest.mark.parametrize("slots", [[SLOT["P"]], range(FIRST_BASE_SLOT, SLOTS)])
def test_leaving_out_the_sugars_does_not_hide_the_hand(trna, slots):
    assert [checked(trna, beads(model, *slots)).mirrored for model in (trna, mirrored(trna))] == [0, 76]


def test_noise_on_every_atom_makes_no_mirror_image(trna):
    random, atoms = np.random.default_rng(0), trna.geometry.atoms
    for noise in (0.3, 0.5, 1, 2):
        for _ in range(5):
            assert (
                checked(trna, with_atoms(trna, atoms + noise * random.normal(size=atoms.shape))).mirrored == 0
            )

"""`compare` on deposited structures and on the models of CASP15's target R1107."""

import csv
import tarfile
from collections import Counter

import gemmi
import numpy as np
import pytest

import motifgraph as mg
from motifgraph.comparison.correspondence import match_nucleotides
from motifgraph.comparison.fidelity import score_model
from motifgraph.comparison.plddt import is_plddt, read_confidence
from motifgraph.graph.coordinates import SLOT, SLOTS
from motifgraph.inputs.sources import find_sources
from tests.structure.altered_models import shaken, with_atoms, without_header


@pytest.fixture(scope="module")
def casp(reference, tmp_path_factory):
    """The native, and the paths of the models."""
    folder = tmp_path_factory.mktemp("casp")
    with tarfile.open(reference / "assessment" / "R1107.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return mg.annotate(folder / "R1107.pdb"), sorted(folder.glob("R1107TS*.pdb"))


@pytest.fixture(scope="module")
def casp_results(casp):
    return mg.compare(*casp, motifs=True, threads=1)


@pytest.mark.parametrize("entry", ["1kog", "3r1c", "4nia"])
def test_shaken_copies_get_the_rmsd_of_the_true_assignment(reference, entry):
    native = mg.annotate(reference / "structures" / f"{entry}.cif.gz")
    for seed in range(20):
        model, origin = shaken(native, np.random.default_rng(seed))
        (result,) = mg.compare(native, model)
        assert result.scores.rmsd == score_model(native, model, np.argsort(origin)).rmsd
        assert (result.coverage, result.mirrored) == (1, 0)


@pytest.mark.parametrize("entry", ["1kog", "3r1c", "4nia"])
def test_shaken_files_do_too_though_reading_drops_and_adds_nucleotides(reference, entry):
    path = reference / "structures" / f"{entry}.cif.gz"
    native, deposited = mg.annotate(path), gemmi.read_structure(str(path))
    deposited.remove_waters()
    for seed in range(20):
        random, structure = np.random.default_rng(seed), deposited.clone()
        for residue in (residue for chain in structure[0] for residue in chain):
            shift = gemmi.Position(*random.normal(size=3))
            for atom in residue:
                atom.pos += shift
        model = mg.annotate(structure)
        places = {unit[2:]: index for index, unit in enumerate(model.units)}
        true = score_model(native, model, np.array([places.get(unit[2:], -1) for unit in native.units]))
        assert mg.compare(native, model)[0].scores.rmsd == true.rmsd


def test_scores_agree_with_the_assessors(reference, casp_results):
    with (reference / "assessment" / "R1107_scores.csv").open() as stream:
        published = {f"R1107TS{row['gr_code']}_{row['model']}": row for row in csv.DictReader(stream)}
    assert {each.coverage for each in casp_results} == {1}
    rmsd, fidelity = (
        np.array([(getattr(one.scores, ours), float(published[one.model][theirs])) for one in casp_results])
        for ours, theirs in (("rmsd", "global_rmsd"), ("inf_all", "inf_all"))
    )
    error, correlation = np.abs(np.diff(rmsd)).max(), np.corrcoef(fidelity.T)[0, 1]
    print(f"{len(rmsd)} models: RMSD within {error:.2f}, correlation of inf_all {correlation:.3f}")
    assert (error < 0.02, correlation > 0.98) == (True, True)


def test_leaving_out_a_nucleotide_does_not_raise_a_fidelity(casp):
    native, paths = casp
    gains = []
    for model in map(mg.annotate, paths):
        places = match_nucleotides(native, model).partner
        whole = score_model(native, model, places)
        gains += [
            np.subtract(score_model(native, model, np.where(places == gone, -1, places))[1:], whole[1:])
            for gone in range(len(model))
        ]
    print(f"of {len(gains)} omissions, these raise each fidelity: {(np.array(gains) > 0).sum(axis=0)}")
    assert np.max(gains) <= 0


def test_the_hand_of_real_models_and_of_their_mirror_images(casp, casp_results):
    native, paths = casp
    assert [each.model for each in casp_results if each.mirrored] == []
    models = list(map(mg.annotate, paths))
    beads = np.where(np.arange(SLOTS)[:, None] == SLOT["C4'"], 1, np.nan)
    flagged = {}
    for name, factor in (("mirrored", -1), ("beads", beads), ("mirrored beads", -beads)):
        altered = [with_atoms(model, model.geometry.atoms * factor) for model in models]
        flagged[name] = sum(each.mirrored > 0 for each in mg.compare(native, altered, threads=1))
    print(f"of {len(models)} models, flagged: {flagged}")
    assert (flagged["mirrored"], flagged["beads"] <= 2, flagged["mirrored beads"] >= 90) == (114, True, True)


def test_l_rna_has_the_right_hand_against_itself(reference):
    for entry in ("2g32", "4r8i"):
        (path,) = reference.glob(f"structures*/{entry}.*")
        (result,) = mg.compare(path, path)
        assert (result.mirrored, result.scores.inf_all) == (0, 1)


def test_casp_models_keep_their_plddt(casp_results):
    groups = Counter(each.model[7:10] for each in casp_results if each.motifs[0].plddt is not None)
    # Of the others, 285 gives errors in angstroms, 091 values with no trend, and the rest a constant.
    assert groups == {"029": 2, "163": 3, "439": 2, "470": 5}


def test_experiments_without_their_headers_have_no_plddt(reference, tmp_path):
    tried, in_range, wrong = 0, 0, []
    for source in sorted(reference.glob("structures*/*.gz")):
        if source.stat().st_size < 450_000:
            path = without_header(source, tmp_path / "model.pdb")
            confidence = read_confidence(mg.annotate(path))
            tried, in_range = tried + 1, in_range + bool(confidence)
            if confidence and is_plddt(confidence, find_sources(path)[0]):
                wrong.append(source.name)
    print(f"{tried} entries, {in_range} with varied values from 0 to 100; taken for pLDDT: {wrong}")
    assert (in_range > 300, wrong) == (True, [])

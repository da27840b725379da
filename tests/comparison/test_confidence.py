import shutil

import numpy as np
import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES
from tests.structure.altered_models import without_header

SARCIN = EXAMPLES / "1q9a.cif.gz"
#: High in the stem and lower towards the loop, as a predictor would have it.
PLDDT = 50 + 3.0 * np.abs(np.arange(27) - 13)
#: The same values, in an order that only a header can vouch for.
UPSIDE_DOWN = 139 - PLDDT


def plddts(model, **options):
    return [check.plddt for check in mg.compare(SARCIN, model, motifs=True, **options)[0].motifs]


def means(values):
    native = mg.annotate(SARCIN)
    rows = [
        list(map(native.index, check.units)) for check in mg.compare(native, native, motifs=True)[0].motifs
    ]
    return pytest.approx([values[each].mean() for each in rows], abs=0.4)


def written(tmp_path, values, header="", phosphate=0):
    def value(place, atom):
        return values[min(place, 26)] + phosphate * ("P" in atom.name)

    return without_header(SARCIN, tmp_path / "model.pdb", value, header)


def as_mmcif(path, header=""):
    mg.write_mmcif(mg.annotate(path), converted := path.with_suffix(".cif"))
    converted.write_text(converted.read_text().replace("loop_", header + "loop_", 1))
    return converted


@pytest.mark.parametrize("scale", [1, 0.01])
def test_one_value_per_residue_that_falls_in_loops_is_plddt(tmp_path, scale):
    assert plddts(written(tmp_path, PLDDT * scale)) == means(PLDDT)


def test_values_per_atom_need_less_on_the_phosphate(tmp_path):
    assert plddts(written(tmp_path, PLDDT, phosphate=-2)) == means(PLDDT - 0.3)
    assert plddts(written(tmp_path, PLDDT, phosphate=2)) == [None, None]


def test_a_header_or_the_user_can_vouch_for_any_values(tmp_path):
    path = written(tmp_path, UPSIDE_DOWN)
    assert plddts(path) == [None, None]
    assert plddts(path, plddt=True) == plddts(mg.annotate(path), plddt=True) == means(UPSIDE_DOWN)
    assert plddts(as_mmcif(path, "_exptl.method 'THEORETICAL MODEL'\n_ma_qa_metric.id 1\n")) == means(
        UPSIDE_DOWN
    )
    assert plddts(written(tmp_path, UPSIDE_DOWN, "REMARK   1 mean pLDDT 70\n")) == means(UPSIDE_DOWN)
    assert plddts(written(tmp_path, UPSIDE_DOWN, "EXPDTA    THEORETICAL MODEL\n")) == [None, None]


@pytest.mark.parametrize("value", [0, 0.8, 1, 20, 80, 99.99, 100])
def test_a_constant_is_never_plddt(tmp_path, value):
    values = np.r_[12.3, np.full(26, value)]
    assert plddts(written(tmp_path, values, "REMARK   1 pLDDT\n"), plddt=True) == [None, None]


def test_a_missing_column_is_not_plddt(tmp_path):
    path = written(tmp_path, PLDDT)
    path.write_text("".join(line[:54] + "\n" for line in path.read_text().splitlines()))
    assert plddts(path) == [None, None]


@pytest.mark.parametrize("values", [PLDDT + 20, PLDDT - 60, PLDDT / 20])
def test_values_on_another_scale_are_not_plddt(tmp_path, values):
    assert plddts(written(tmp_path, values)) == [None, None]


def test_an_experiment_is_one_even_if_it_started_from_a_prediction(tmp_path):
    header = "EXPDTA    ELECTRON MICROSCOPY\nREMARK   3 ALPHAFOLD MODEL, TRIMMED BY PLDDT\n"
    assert plddts(written(tmp_path, PLDDT, header)) == [None, None]


def test_b_factors_averaged_by_our_own_writer_are_not_plddt(tmp_path):
    assert plddts(as_mmcif(written(tmp_path, PLDDT, phosphate=2))) == [None, None]


def test_no_example_has_plddt_once_it_has_lost_its_header(tmp_path):
    for source in sorted(EXAMPLES.iterdir()):
        (result,) = mg.compare(source, without_header(source, tmp_path / "model.pdb"), motifs=True)
        assert {check.plddt for check in result.motifs} <= {None}, source.name


@pytest.mark.parametrize("format", ["zip", "gztar"])
def test_predictions_keep_their_plddt_in_an_archive(tmp_path, format):
    (folder := tmp_path / "job").mkdir()
    as_mmcif(written(folder, UPSIDE_DOWN), "_ma_qa_metric.id 1\n").rename(folder / "declared.cif")
    written(folder, PLDDT)
    results = mg.compare(SARCIN, shutil.make_archive(folder, format, folder), motifs=True)
    assert [[check.plddt for check in each.motifs] for each in results] == [means(UPSIDE_DOWN), means(PLDDT)]

"""Reading and annotation on whole wwPDB entries, against the RNA 3D Hub."""

import pytest

from fitting import agreement, fit_annotation, reference_data
from motifgraph.graph import labels
from motifgraph.structure.annotation.annotator import annotate_model
from motifgraph.structure.reading import gemmi_models
from motifgraph.structure.reading.file_models import read_models
from tests.structure.structure_files import noted

FLOORS = {
    "canonical pairs": 0.994,
    "other pairs": 0.93,
    "cSS": 0.915,
    "tSS": 0.92,
    "stacks": 0.995,
    "base-phosphate": 0.963,
    "base-ribose": 0.928,
    "near pairs": 0.60,
    "near stacks": 0.91,
}
ACROSS_SYMMETRY = "1g2j 333d 1si3 283d 255d 6xur 413d 5hby 5xwg 3czw 3d0m 3nd3 5nxt 1kfo 4cs1 5c5w"

pytestmark = pytest.mark.usefixtures("reference")


def first_model(entry):
    return next(read_models(reference_data.structure_path(entry), entry))


def test_agreement_on_entries_held_out():
    published = fit_annotation.load_published()
    counts = fit_annotation.cross_validate(published, fit_annotation.load_samples(published), folds=5)
    scores = {name: agreement.f1(counts, name) for name in FLOORS}
    print(scores)
    assert {name: score for name, score in scores.items() if score < FLOORS[name]} == {}


def test_every_entry_reads_the_same_with_and_without_slimming(reference, monkeypatch):
    for path in sorted((reference / "structures").iterdir()):
        (slim,) = read_models(path, "test")
        with monkeypatch.context() as patch:
            patch.setattr(gemmi_models, "slim_mmcif", bytes)
            (whole,) = read_models(path, "test")
        assert (annotate_model(slim), slim.notes) == (annotate_model(whole), whole.notes), path.name


@pytest.mark.parametrize("entry", ACROSS_SYMMETRY.split())
def test_duplexes_across_a_symmetry_axis_are_completed(entry):
    model = first_model(entry)
    graph, size = annotate_model(model), len(model.graph)
    assert len(graph) == 2 * size
    assert (labels.IS_PAIR[graph.label] & (graph.source < size) & (graph.target >= size)).sum() > size / 2


@pytest.mark.parametrize("entry", ["1a34", "6msf", "7msf", "2izn", "2c4q"])
def test_a_virus_is_not_multiplied(entry):
    model = first_model(entry)
    assert len(model.operators) == 59
    assert len(annotate_model(model)) == len(model.graph)


def test_mirror_image_rna_pairs():
    assert annotate_model(first_model("4r8i")).canonical.sum() >= 8


def test_an_entry_without_bases_gives_a_note():
    assert len(noted(first_model("1e8s"), "without a base")) == 86

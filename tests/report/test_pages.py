import gzip
import subprocess
import sys

import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.report.check_pages import write_classification_report, write_comparison_report
from motifgraph.report.pages import VIEWER_URL
from motifgraph.report.prediction_pages import write_ensemble_report, write_models_report
from motifgraph.sequences import Record

MARKUP = '=<img src=x onerror="alert(1)">\'</script>'


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "out"
    subprocess.run(
        [sys.executable, "-m", "motifgraph", "demo", "-o", folder], check=True, capture_output=True
    )
    return folder


def expect_cards(page, names):
    """Waits: a card that was off screen is drawn, and has text, some frames after a filter brings it in."""
    from playwright.sync_api import expect

    assert names
    expect(page.locator(".card:not([hidden]) b")).to_have_text(names, use_inner_text=True, timeout=30_000)


def follow(page, link):
    with page.expect_navigation():
        link.click()


def open_first_motif(page, demo):
    page.goto((demo / "index.html").as_uri())
    follow(page, page.locator(".card").first)


def test_the_gallery_is_searched_filtered_and_sorted(page, demo):
    library = mg.read_library(demo)
    page.goto((demo / "index.html").as_uri())
    assert page.locator(".card").count() == len(library)
    page.wait_for_function("() => document.querySelector('.card img').naturalWidth > 0")
    page.fill("[type=search]", "KINK 1s72")
    expected = {
        m.id for m in library if m.name == "kink-turn" and any("1S72" in each.loop.id for each in m.instances)
    }
    expect_cards(page, [name for name in page.locator(".card b").all_text_contents() if name in expected])
    assert page.locator(".card:not([hidden])").count() == len(expected)
    page.fill("[type=search]", "")
    page.select_option("[data-facet=type]", "J3")
    page.fill("[data-least]", "2")
    page.select_option("[data-order]", "core")
    shown = [library[card.text_content()] for card in page.locator(".card:not([hidden]) b").all()]
    assert {motif.id for motif in shown} == {
        motif.id for motif in library if motif.type == "J3" and len(motif) > 1
    }
    assert [sum(motif.strand_lengths) for motif in shown] == sorted(
        (sum(motif.strand_lengths) for motif in shown), reverse=True
    )
    assert page.remote == []


def test_a_motif_opens_sorts_and_turns(page, demo, viewer_library):
    page.served[VIEWER_URL] = viewer_library
    open_first_motif(page, demo)
    page.locator("th", has_text="discrepancy").click()
    values = list(map(float, page.locator("tbody td:nth-child(3)").all_inner_texts()))
    assert values == sorted(values) != []
    assert page.remote == []
    page.get_by_role("button", name="Turn in 3D").click()
    page.get_by_text("Drag to turn").wait_for()
    stage = page.locator(".stage")
    before, box = stage.screenshot(), stage.bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 200, box["y"] + 140)
    page.mouse.up()
    assert stage.screenshot() != before
    assert page.remote == [VIEWER_URL]


def test_offline_the_projection_stays(page, demo):
    page.context.set_offline(True)
    open_first_motif(page, demo)
    page.get_by_role("button", name="Turn in 3D").click()
    page.get_by_text("needs a connection").wait_for()
    assert (page.locator(".stage svg").is_visible(), page.remote) == (True, [])


def test_a_changed_viewer_is_not_run(page, demo):
    page.served[VIEWER_URL] = "window.changed = true"
    open_first_motif(page, demo)
    page.get_by_role("button", name="Turn in 3D").click()
    page.get_by_text("needs a connection").wait_for()
    assert "integrity" in page.errors.pop()
    assert not page.evaluate("() => window.changed")


def test_reports_of_checks_show_results_and_keep_names_as_text(page, tmp_path):
    path = tmp_path / f"{MARKUP.replace('/', '')}.cif"
    path.write_bytes(gzip.decompress((EXAMPLES / "6tna.cif.gz").read_bytes()).replace(b"6TNA", b"model"))
    results = mg.compare(
        EXAMPLES / "1ehz.cif.gz", [path, EXAMPLES / "6y2l.cif.gz", EXAMPLES / "1evv.cif.gz"], motifs=True
    )
    write_comparison_report(mg.Comparisons(results, [MARKUP]), tmp_path / "compare.html")
    page.goto((tmp_path / "compare.html").as_uri())
    assert (
        page.locator("td.present").count()
        == sum(check.status == "present" for each in results for check in each.motifs)
        > 0
    )
    assert (page.inner_text(".warning"), page.locator("img").count()) == (MARKUP, 0)
    write_classification_report(mg.Assignments(mg.classify(path), [MARKUP]), tmp_path / "classify.html")
    page.goto((tmp_path / "classify.html").as_uri())
    assert page.locator("td", has_text="T-loop").count() == 1
    assert (page.inner_text(".warning"), page.locator("img").count()) == (MARKUP, 0)


def test_a_mesh_leads_to_its_rins(page, demo):
    page.goto((demo / "index.html").as_uri())
    follow(page, page.get_by_role("link", name="Recurrent interaction networks"))
    page.select_option("[data-facet=name]", "A-minor type I")
    (rin,) = (rin for rin in mg.read_rins(demo) if rin.name == "A-minor type I")
    expect_cards(page, [rin.id])
    follow(page, page.get_by_role("link", name="Inclusion meshes"))
    follow(page, page.locator(f".mesh a[href='rins/{rin.id}.html'] text"))
    page.get_by_role("heading", name="A-minor type I").wait_for()
    assert page.locator(".stage svg").is_visible()
    assert page.locator("tbody tr").count() > 20
    assert ('class="cSS"' in rin._repr_svg_(), 'class="tSS"' in rin._repr_svg_()) == (True, True)


def test_the_report_of_a_search_shows_its_hits(page, tmp_path):
    inputs = [EXAMPLES / "430d.cif.gz", EXAMPLES / "1q9a.cif.gz"]
    hits = mg.search_shape(inputs, inputs[1], "A:2655-2657,A:2664-2665")
    hits[:] = [hit._replace(query=MARKUP) for hit in hits]
    mg.write_search_report(hits, tmp_path / "hits.html", inputs)
    page.goto((tmp_path / "hits.html").as_uri())
    assert page.inner_text("h2").startswith(MARKUP)
    assert page.locator("tbody tr").count() == page.locator(".diagram svg").count() == len(hits) == 2


def test_the_reports_of_predictions(page, tmp_path):
    sequence = "GGGCGCAAGCCC"
    write_ensemble_report([mg.ensemble(Record(MARKUP, sequence))], tmp_path / "ensemble.html")
    page.goto((tmp_path / "ensemble.html").as_uri())
    assert (page.inner_text("h2"), page.locator("img").count()) == (MARKUP, 1)
    assert "((((....))))" in page.inner_text("pre")
    write_models_report(models := mg.build(sequence, "((((....))))", models=2), tmp_path / "models.html")
    page.goto((tmp_path / "models.html").as_uri())
    assert page.locator("tbody tr").count() == page.locator(".viewer").count() - 1 == len(models)

"""The reports of `compare` and `classify`."""

from collections import Counter
from collections.abc import Iterable

from motifgraph._runtime.files import PathLike
from motifgraph.comparison.model_checks import Comparisons, ModelComparison
from motifgraph.errors import InputError
from motifgraph.motifs.classification import Assignment
from motifgraph.report.diagrams.drawing import draw, sketch_within
from motifgraph.report.diagrams.svg import format_diagram
from motifgraph.report.pages import write_page
from motifgraph.report.projection import view_of
from motifgraph.tables import Table

_MOST_DIAGRAMS, _MOST_CELLS = 120, 60_000


def write_comparison_report(comparisons: ModelComparison | Iterable[ModelComparison], path: PathLike) -> None:
    """Write one HTML page with the scores of models, and a heat map of models by motifs.

    Parameters
    ----------
    comparisons
        The result of `compare(..., motifs=True)`, whose failures the page lists too; or any of its items.
    path
        The file to write.

    Examples
    --------
    >>> from pathlib import Path
    >>> results = mg.compare("structures/430d.cif.gz", "structures/1q9a.cif.gz", motifs=True)
    >>> mg.write_comparison_report(results, "models.html")
    >>> "Models against 430D" in Path("models.html").read_text("utf-8")
    True
    """
    results = Comparisons([comparisons] if isinstance(comparisons, ModelComparison) else comparisons)
    if not results:
        raise InputError(f"{path}: a report needs at least one comparison")
    reference = results[0].reference.without_near()
    motifs = {check.id: check for result in results for check in result.motifs}
    present = Counter(check.id for result in results for check in result.motifs if check.status == "present")
    ranked = sorted(results, key=_rank)
    shown = ranked[: max(1, _MOST_CELLS // max(len(motifs), 1))]
    diagrams = [
        (check, format_diagram(sketch_within(reference, sorted(map(reference.index, check.units))), check.id))
        for check in sorted(motifs.values(), key=lambda check: not check.name)[:_MOST_DIAGRAMS]
    ]
    write_page(
        path,
        "compare.html",
        f"Models against {reference.name}",
        warnings=getattr(comparisons, "failures", ()),
        count=len(results),
        motifs=motifs,
        present=present,
        rows=[(result, {check.id: check for check in result.motifs}) for result in shown],
        diagrams=diagrams,
        scores=results.table(),
    )


def _rank(result: ModelComparison) -> tuple[int, float, float]:
    """Fidelity comes before RMSD, which leaving out atoms can lower."""
    present = sum(check.status == "present" for check in result.motifs)
    return -present, -(result.scores.inf_all or 0), result.scores.rmsd


def write_classification_report(assignments: Assignment | Iterable[Assignment], path: PathLike) -> None:
    """Write one HTML page with classified loops, and pictures of them: named families first, then new loops.

    Parameters
    ----------
    assignments
        The result of `classify`, whose failures the page lists too; or any of its items.
    path
        The file to write.

    Examples
    --------
    >>> from pathlib import Path
    >>> mg.write_classification_report(mg.classify("structures/430d.cif.gz"), "loops.html")
    >>> "sarcin-ricin" in Path("loops.html").read_text("utf-8")
    True
    """
    results = [assignments] if isinstance(assignments, Assignment) else list(assignments)
    chosen = sorted(results, key=lambda each: (not each.name, each.motif is not None))[:_MOST_DIAGRAMS]
    rows = (
        (loop.id, loop.sequence, motif.id if motif else "new", name, value, loop.units)
        for loop, motif, name, value in results
    )
    write_page(
        path,
        "classify.html",
        "Classified loops",
        warnings=getattr(assignments, "failures", ()),
        count=len(results),
        new=sum(each.motif is None for each in results),
        families=Counter(each.name for each in results if each.name).most_common(),
        pictures=[(each, draw(each.loop), view_of([each.loop.graph])) for each in chosen],
        table=Table.from_rows(("loop", "sequence", "motif", "name", "discrepancy", "units"), rows),
    )

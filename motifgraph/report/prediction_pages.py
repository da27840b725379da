"""The reports of `ensemble` and `build`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from motifgraph._runtime.files import PathLike
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.report.diagrams.drawing import draw
from motifgraph.report.pages import png_url, write_page
from motifgraph.report.projection import view_of
from motifgraph.tables import Table

if TYPE_CHECKING:
    from motifgraph.assembly.models import Models
    from motifgraph.folding.ensembles import Ensemble

MOST_ENSEMBLES, _MOST_MODELS = 20, 10
_LIKELY = 0.05


def write_ensemble_report(
    ensembles: "Ensemble | Iterable[Ensemble]",
    path: PathLike,
    *,
    gamma: float = 1.0,
    warnings: Sequence[str] = (),
) -> None:
    """Write one HTML page with each ensemble's dot plot, centroid and MEA structures, and likely pairs.

    Parameters
    ----------
    ensembles
        One result of `ensemble`, or several.
    path
        The HTML file.
    gamma
        The weight of pairs in the MEA structure, as for `Ensemble.mea`.
    warnings
        Messages for the top of the page, such as a batch's `failures`.

    Examples
    --------
    >>> from pathlib import Path
    >>> mg.write_ensemble_report(mg.ensemble("GGGGAAAACCCC"), "ensemble.html")
    >>> "((((....))))" in Path("ensemble.html").read_text("utf-8")
    True
    """
    sections = []
    for ensemble in ensembles if isinstance(ensembles, Iterable) else [ensembles]:
        structures = {"Centroid": ensemble.centroid, "MEA": ensemble.mea(gamma)}
        first, second, probability = ensemble.pairs.at_least(_LIKELY)
        bases = [f"{ensemble.sequence[i]}-{ensemble.sequence[j]}" for i, j in zip(first, second)]
        pairs = Table(
            i=(first + 1).tolist(),
            j=(second + 1).tolist(),
            bases=bases,
            probability=probability.round(3).tolist(),
        )
        diagrams = {
            name: draw(InteractionGraph.from_dot_bracket(ensemble.sequence, structure, name=ensemble.id))
            for name, structure in structures.items()
        }
        sections.append((ensemble, _dot_plot(ensemble), structures, diagrams, pairs))
    write_page(
        path, "ensemble.html", "Folding ensembles", warnings=warnings, sections=sections, likely=_LIKELY
    )


def _dot_plot(ensemble: "Ensemble") -> str:
    from motifgraph.report.dot_plot import draw_dot_plot

    return png_url(draw_dot_plot(ensemble).savefig, dpi=110, metadata={"Software": None})


def write_models_report(models: "Models", path: PathLike) -> None:
    """Write one HTML page with the target, the ranking, the models superposed, and the ten best alone.

    Parameters
    ----------
    models
        A result of `build`.
    path
        The HTML file.

    Examples
    --------
    >>> from pathlib import Path
    >>> mg.write_models_report(mg.build("GGCGCAAGCC", "(((....)))", models=1, attempts=4), "models.html")
    >>> "3D models" in Path("models.html").read_text("utf-8")
    True
    """
    from motifgraph.inputs.excerpts import superposed_on_first

    superposed = superposed_on_first(
        [model.graph for model in models], [range(len(models.target))] * len(models)
    )
    shortfall = f"Only {len(models)} of {models.wanted} models were found."
    write_page(
        path,
        "models.html",
        "3D models",
        warnings=[shortfall] if len(models) < models.wanted else [],
        models=models,
        target=draw(models.target),
        together=view_of(superposed),
        table=models.table(),
        pictures=[(graph.name, draw(graph), view_of([graph])) for graph in superposed[:_MOST_MODELS]],
    )

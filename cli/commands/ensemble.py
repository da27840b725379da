"""`motifgraph ensemble`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from motifgraph import folding
from motifgraph.cli import folding_options as shared
from motifgraph.cli import options
from motifgraph.cli.options import count, option
from motifgraph.errors import InputError

if TYPE_CHECKING:
    from motifgraph.folding.conditions import Conditions
    from motifgraph.sequences import Record, Sequences

Format = Literal["tsv", "json", "graphml", "node-link"]


def ensemble(
    sequences: options.Sequences,
    common: shared.Common,
    output: options.OutputFile = None,
    format: Annotated[Format, "A table (tsv, json), or a graph with weighted pairs."] = "tsv",
    pairs: Annotated[bool, "List the probability of each pair."] = False,
    min_probability: shared.MinProbability = 1e-5,
    unpaired: Annotated[bool, "List each base's probability of being unpaired."] = False,
    samples: Annotated[int | None, count("Draw N structures; with --bound, use exactly N samples.")] = None,
    suboptimal: Annotated[
        float | None, option("KCAL", "List the structures this near the minimum.", min=0)
    ] = None,
    structure: Annotated[str | None, option("DOTBRACKET", "Give the probability of this structure.")] = None,
    contains: Annotated[
        str | None, option("TEXT", "Give the probability of these ( ) pairs and x bases.")
    ] = None,
    dot_plot: Annotated[
        Path | None, option("FILE", "Also draw the probabilities, as .svg, .pdf or .png.")
    ] = None,
    report: options.Report = None,
    gamma: Annotated[float, option("G", "The weight of pairs in the MEA structure.", min=0)] = 1.0,
    bound: shared.Bound = False,
    scheme: Annotated[
        Literal["branch", "pair"], "What --bound perturbs: multiloop branches, or all pairs."
    ] = "branch",
    precision: shared.Precision = 1.0,
    max_samples: shared.MaxSamples = 2000,
) -> None:
    """Sum over all secondary structures: probabilities, representative structures, samples and bounds."""
    listing = {"pairs": pairs, "unpaired": unpaired, "structure": structure, "contains": contains}
    unsummed = {"--bound": bound, "--suboptimal": suboptimal}
    modes = unsummed | {f"--{name}": value for name, value in listing.items()}
    as_graph = format not in ("tsv", "json")
    shared.at_most_one(modes | {"--samples": None if bound else samples, f"--format {format}": as_graph})
    shared.at_most_one(unsummed | {"--dot-plot": dot_plot})
    if scheme != "branch" and not bound:
        raise typer.BadParameter("--scheme needs --bound")
    if not gamma > 0:
        raise typer.BadParameter("--gamma must be positive")
    if dot_plot and dot_plot.suffix.lower() not in (".svg", ".pdf", ".png"):
        raise typer.BadParameter("the file of --dot-plot must end in .svg, .pdf or .png")
    records, conditions = common.read(sequences, [output, dot_plot, report], bool(structure or contains))
    if report:
        _write_report(records, conditions, report, gamma)

    batch: folding.Batch[Any]
    which: dict[str, object] = {}
    if bound:
        sampling = folding.Sampling(precision, max_samples, samples)
        batch = folding.bound_all(records, scheme, sampling, common.seed, common.threads, **conditions)
    elif suboptimal is not None:
        near_best = partial(folding.suboptimal, band=suboptimal, **conditions)
        batch = folding.map_sequences(near_best, records, common.threads)
    else:
        batch = folding.ensemble_all(records, common.threads, **conditions)
        which = dict(listing, samples=samples, min_probability=min_probability, gamma=gamma, seed=common.seed)
    if dot_plot:
        shared.expect_one(records, "--dot-plot")
        batch = batch.through(partial(_plotted, dot_plot, min_probability, conditions))
    shared.write(batch, format, output, **{"cutoff": min_probability} if as_graph else which)


def _plotted(
    path: Path, cutoff: float, conditions: "Conditions", summed: Callable[..., Any], record: "Record"
) -> Any:
    from motifgraph.report.dot_plot import write_dot_plot

    write_dot_plot(found := summed(record), path, folding.fold(record, **conditions).structure, cutoff)
    return found


def _write_report(sequences: "Sequences", conditions: "Conditions", path: Path, gamma: float) -> None:
    from motifgraph.report.prediction_pages import MOST_ENSEMBLES, write_ensemble_report

    records, ensembles, warnings = sequences.peek(MOST_ENSEMBLES + 1), [], []
    for record in records[:MOST_ENSEMBLES]:
        if isinstance(record, InputError):
            warnings.append(str(record))
            continue
        try:
            ensembles.append(folding.ensemble(record, **conditions))
        except InputError as error:
            warnings.append(str(sequences.blame(record.id, error)))
    if len(records) > MOST_ENSEMBLES:
        warnings.append(f"Only the first {MOST_ENSEMBLES} sequences are shown.")
    if ensembles:
        write_ensemble_report(ensembles, path, gamma=gamma, warnings=warnings)

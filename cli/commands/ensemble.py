"""`motifgraph ensemble`."""

import functools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from motifgraph import folding
from motifgraph.cli import folding_options as shared
from motifgraph.cli import options
from motifgraph.cli.ensemble_options import (
    BOUND_COLUMNS,
    Bound,
    MaxSamples,
    MinProbability,
    Precision,
    bound_row,
    rounded,
    significant,
)
from motifgraph.errors import InputError

if TYPE_CHECKING:
    from motifgraph.folding.bounds import Scheme
    from motifgraph.folding.problem import Conditions
    from motifgraph.sequences import Record

Format = Literal["tsv", "json", "graphml", "node-link"]
Rows = Iterable[tuple[Any, ...]]


@shared.with_common
def ensemble(
    sequences: options.Sequences,
    output: options.OutputFile = None,
    format: Annotated[
        Format, typer.Option(help="A table (tsv, json), or a graph with weighted pairs.")
    ] = "tsv",
    pairs: Annotated[bool, typer.Option("--pairs", help="List the probability of each pair.")] = False,
    min_probability: MinProbability = 1e-5,
    unpaired: Annotated[
        bool, typer.Option("--unpaired", help="List each base's probability of being unpaired.")
    ] = False,
    samples: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Draw N structures; with --bound, use exactly N samples."),
    ] = None,
    suboptimal: Annotated[
        float | None, typer.Option(min=0, metavar="KCAL", help="List the structures this near the minimum.")
    ] = None,
    structure: Annotated[
        str | None, typer.Option(metavar="DOTBRACKET", help="Give the probability of this structure.")
    ] = None,
    contains: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Give the probability of these ( ) pairs and x bases.")
    ] = None,
    dot_plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the probabilities, as .svg, .pdf or .png.")
    ] = None,
    report: options.Report = None,
    gamma: Annotated[
        float, typer.Option(min=0, metavar="G", help="The weight of pairs in the MEA structure.")
    ] = 1.0,
    bound: Bound = False,
    scheme: Annotated[
        Literal["branch", "pair"],
        typer.Option(help="What --bound perturbs: multiloop branches, or all pairs."),
    ] = "branch",
    precision: Precision = 1.0,
    max_samples: MaxSamples = 2000,
    *,
    common: shared.Common,
) -> None:
    """Sum over all secondary structures: probabilities, representative structures, samples and bounds."""
    given = dict(locals())
    _check_usage(given)
    batch = shared.Batch(sequences, common, [output, dot_plot, report], bool(structure or contains))
    if report:
        _write_report(batch, report, gamma)
    if dot_plot:
        batch.expect_one("--dot-plot")

    def summed(record: "Record", conditions: "Conditions") -> "folding.Ensemble":
        found = folding.ensemble(record, **conditions)
        if dot_plot:
            from motifgraph.report.dot_plot import write_dot_plot

            write_dot_plot(found, dot_plot, folding.fold(record, **conditions).structure, min_probability)
        return found

    if format != "tsv" and format != "json":
        batch.write_graphs(lambda *job: summed(*job).to_graph(min_probability), format, output)
    elif bound:
        sampling = folding.Sampling(precision, max_samples, samples)
        batch.write_rows(
            functools.partial(_bound_rows, scheme, sampling, common.seed), BOUND_COLUMNS, format, output
        )
    elif suboptimal is not None:
        batch.write_rows(functools.partial(_suboptimal_rows, suboptimal), "structure energy", format, output)
    else:
        header, rows = _choose_table(given)
        batch.write_rows(lambda *job: rows(summed(*job)), header, format, output)


def _write_report(batch: shared.Batch, path: Path, gamma: float) -> None:
    from motifgraph.report.prediction_pages import MOST_ENSEMBLES, write_ensemble_report

    records, ensembles, warnings = batch.sequences.peek(MOST_ENSEMBLES + 1), [], []
    for record in records[:MOST_ENSEMBLES]:
        if isinstance(record, InputError):
            warnings.append(str(record))
            continue
        try:
            ensembles.append(folding.ensemble(record, **batch.conditions_of(record)))
        except InputError as error:
            warnings.append(str(batch.sequences.blame(record.id, error)))
    if len(records) > MOST_ENSEMBLES:
        warnings.append(f"Only the first {MOST_ENSEMBLES} sequences are shown.")
    if ensembles:
        write_ensemble_report(ensembles, path, gamma=gamma, warnings=warnings)


def _check_usage(given: dict[str, Any]) -> None:
    flags = {"--" + name.replace("_", "-"): value for name, value in given.items()}
    modes = ["--bound", "--suboptimal", "--pairs", "--unpaired", "--structure", "--contains"]
    graph = {f"--format {given['format']}": given["format"] not in ("tsv", "json")}
    shared.at_most_one({name: flags[name] for name in modes + ["--samples"] * (not given["bound"])} | graph)
    shared.at_most_one({name: flags[name] for name in ("--bound", "--suboptimal", "--dot-plot")})
    if given["scheme"] != "branch" and not given["bound"]:
        raise typer.BadParameter("--scheme needs --bound")
    if not given["gamma"] > 0:
        raise typer.BadParameter("--gamma must be positive")
    if given["dot_plot"] and given["dot_plot"].suffix.lower() not in (".svg", ".pdf", ".png"):
        raise typer.BadParameter("the file of --dot-plot must end in .svg, .pdf or .png")


def _choose_table(given: dict[str, Any]) -> "tuple[str, Callable[[folding.Ensemble], Rows]]":
    if given["pairs"]:
        return "i j probability", functools.partial(_pair_rows, given["min_probability"])
    if given["unpaired"]:
        return "position base probability", lambda found: zip(
            range(1, len(found.sequence) + 1), found.sequence, map(significant, found.unpaired)
        )
    if given["samples"]:
        return "sample structure", lambda found: enumerate(
            found.sample(given["samples"], given["common"].seed), 1
        )
    if (structure := given["structure"]) is not None:
        return "structure probability", lambda found: [(structure, significant(found.probability(structure)))]
    if given["contains"] is not None:
        return "pattern probability", functools.partial(_pattern_rows, given["contains"])
    return "log_q energy centroid mea diversity", functools.partial(_summary_rows, given["gamma"])


def _summary_rows(gamma: float, found: "folding.Ensemble") -> Iterator[tuple[Any, ...]]:
    yield (
        rounded(found.log_q),
        rounded(found.energy),
        found.centroid,
        found.mea(gamma),
        rounded(found.diversity),
    )


def _pair_rows(least: float, found: "folding.Ensemble") -> Rows:
    first, second, probability = found.pairs.at_least(least)
    return zip((first + 1).tolist(), (second + 1).tolist(), map(significant, probability.tolist()))


def _pattern_rows(pattern: str, found: "folding.Ensemble") -> Iterator[tuple[Any, ...]]:
    from motifgraph.folding.restraints import parse_nested

    partner = parse_nested(pattern, len(found.sequence), "pattern").tolist()
    pairs = [(i, j) for i, j in enumerate(partner) if j > i]
    unpaired = [i for i, symbol in enumerate(pattern) if symbol == "x"]
    yield pattern, significant(found.joint_probability(pairs, unpaired))


def _suboptimal_rows(band: float, record: "Record", conditions: "Conditions") -> Rows:
    return ((found.structure, found.energy) for found in folding.suboptimal(record, band, **conditions))


def _bound_rows(
    scheme: "Scheme", sampling: "folding.Sampling", seed: int, record: "Record", conditions: "Conditions"
) -> Iterator[tuple[Any, ...]]:
    yield bound_row(record.id, folding.bound(record, scheme, sampling, seed, **conditions), sampling)

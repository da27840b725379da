"""`motifgraph interact`."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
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
from motifgraph.cli.output import emit, finish, protect_inputs

if TYPE_CHECKING:
    from motifgraph._kernels.arrays import Floats
    from motifgraph.folding.joint.joint_results import Joint
    from motifgraph.folding.joint.strands import JointConditions
    from motifgraph.sequences import Record

Rows = Iterable[tuple[Any, ...]]
_MINIMUM_COLUMNS = "structure1 structure2 energy binding_energy"
_SOLUTION_COLUMNS = "temperature monomer1 monomer2 dimer11 dimer22 dimer12 fraction_bound"


def interact(
    first: options.Sequences,
    second: Annotated[
        str | None,
        typer.Argument(
            metavar="[SEQUENCES]", help="Their partners, unless each record has two strands with & between."
        ),
    ] = None,
    output: options.OutputFile = None,
    format: Annotated[
        Literal["tsv", "json", "graphml", "node-link"],
        typer.Option(help="A table (tsv, json), or a graph of two chains."),
    ] = "tsv",
    max_region: Annotated[
        int | None,
        typer.Option(min=2, metavar="N", help="The most bases of either strand in the interacting region."),
    ] = None,
    ensemble: Annotated[bool, typer.Option("--ensemble", help="Sum exactly over all structures.")] = False,
    bound: Bound = False,
    pairs: Annotated[bool, typer.Option("--pairs", help="List the probability of each bond.")] = False,
    sites: Annotated[bool, typer.Option("--sites", help="List each base's probability of a bond.")] = False,
    min_probability: MinProbability = 1e-5,
    concentrations: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="M M", help="Give the monomers and dimers at these totals, in mol/L."),
    ] = None,
    melt: Annotated[
        bool, typer.Option("--melt", help="Give them from 0 to 100 degrees, and the melting temperature.")
    ] = False,
    samples: Annotated[
        int | None, typer.Option(min=2, metavar="N", help="With --bound, use exactly N samples.")
    ] = None,
    precision: Precision = 1.0,
    max_samples: MaxSamples = 2000,
    temperature: shared.Temperature = 37.0,
    dangles: shared.Dangles = "2",
    max_span: shared.MaxSpan = None,
    parameters: shared.Parameters = "turner2004",
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Fold two strands together, with kissing hairpins: each record of the first with each of the second."""
    from motifgraph.graph.formats import format_graphs
    from motifgraph.sequences import Sequences
    from motifgraph.tables import Table, format_rows, join_parts

    as_graph = format not in ("tsv", "json")
    solution = {"--melt" if melt else "--concentrations": melt or concentrations}
    shared.at_most_one({"--pairs": pairs, "--sites": sites, f"--format {format}": as_graph} | solution)
    if bound:
        both = ensemble and (pairs or sites)
        shared.at_most_one({"--bound": True, f"--format {format}": as_graph, "--ensemble": both} | solution)
    elif samples:
        raise typer.BadParameter("--samples needs --bound")
    protect_inputs([first, second, parameters], output)
    model = folding.Model(temperature, int(dangles), True, max_span, parameters)
    conditions: JointConditions = {"model": model, "max_region": max_region}
    sampling = folding.Sampling(precision, max_samples, samples) if bound else None
    ones = Sequences(first, joined=second is None)

    def write(job: "Callable[[Record, Record], Any]", join: Callable[[Iterator[Any]], Iterable[str]]) -> None:
        # Closing stops the workers at once, also on Ctrl-C.
        with contextlib.closing(folding.map_pairs(job, ones, second, threads)) as results:
            emit(join(results), output)
        finish(results.failures)

    if format != "tsv" and format != "json":
        write(
            functools.partial(_graph, conditions, min_probability if ensemble else None),
            lambda graphs: [format_graphs(graphs, format.replace("node-link", "json"))],
        )
        return
    if melt or concentrations:
        header = _SOLUTION_COLUMNS + " melting_temperature" * melt
        rows = functools.partial(_solution_rows, concentrations, melt)
    elif pairs or sites:
        header = ("i j " if pairs else "strand position base ") + "estimated_" * bound + "probability"
        rows = functools.partial(_probability_rows, sampling, seed, min_probability if pairs else None)
    else:
        header = _MINIMUM_COLUMNS + " log_q log_association" * ensemble + f" {BOUND_COLUMNS}" * bound
        rows = functools.partial(_summary_rows, ensemble, sampling, seed)
    columns = ["id1", "id2", *header.split(), "max_region"]

    def text(one: "Record", other: "Record") -> str:
        found, listed = rows(one, other, conditions)
        table = Table.from_rows(columns, ((one.id, other.id, *row, found.max_region) for row in listed))
        return format_rows(table, format)

    write(text, lambda parts: join_parts(columns, parts, format))


def _graph(conditions: "JointConditions", cutoff: float | None, one: "Record", other: "Record") -> Any:
    if cutoff is None:
        return folding.interact(one, other, **conditions).to_graph()
    return folding.joint_ensemble(one, other, **conditions).to_graph(cutoff)


def _summary_rows(
    ensemble: bool,
    sampling: "folding.Sampling | None",
    seed: int,
    one: "Record",
    other: "Record",
    conditions: "JointConditions",
) -> "tuple[Joint, Rows]":
    # The largest job comes first, so that a refusal comes at once.
    extra: tuple[Any, ...] = ()
    if ensemble:
        summed = folding.joint_partition(one, other, **conditions)
        association = rounded(summed.log_association) if summed.log_q_bonded > float("-inf") else None
        extra += rounded(summed.log_q), association
    if sampling:
        bounds = folding.joint_bound(one, other, sampling, seed, **conditions)
        extra += bound_row(f"{one.id} with {other.id}", bounds, sampling)
    best = folding.interact(one, other, **conditions)
    return best, [(best.structure1, best.structure2, best.energy, best.binding_energy, *extra)]


def _probability_rows(
    sampling: "folding.Sampling | None",
    seed: int,
    cutoff: float | None,
    one: "Record",
    other: "Record",
    conditions: "JointConditions",
) -> "tuple[Joint, Rows]":
    """Of each bond down to the cutoff, or of each base if there is no cutoff."""
    found: folding.JointBound | folding.JointEnsemble
    if sampling:
        found = folding.joint_bound(one, other, sampling, seed, **conditions)
        bonds: Floats = found.estimated_bonds
    else:
        found = folding.joint_ensemble(one, other, **conditions)
        bonds = found.bonds
    if cutoff is not None:
        first, second = ((bonds >= cutoff) & (bonds > 0)).nonzero()
        return found, zip((first + 1).tolist(), (second + 1).tolist(), map(significant, bonds[first, second]))
    return found, [
        (strand, position, base, significant(share))
        for strand, record, shares in ((1, one, bonds.sum(1)), (2, other, bonds.sum(0)))
        for position, (base, share) in enumerate(zip(record.sequence, shares), 1)
    ]


def _solution_rows(
    totals: tuple[float, float] | None,
    melt: bool,
    one: "Record",
    other: "Record",
    conditions: "JointConditions",
) -> "tuple[Joint, Rows]":
    from motifgraph.folding.joint.equilibrium import USUAL_CONCENTRATIONS

    def row(state: "folding.Equilibrium") -> tuple[float, ...]:
        return tuple(significant(getattr(state, name)) for name in _SOLUTION_COLUMNS.split())

    if totals and not melt:
        state = folding.equilibrium(one, other, totals, **conditions)
        return state, [row(state)]
    melting = folding.melting_curve(one, other, totals or USUAL_CONCENTRATIONS, **conditions)
    return melting, [(*row(state), melting.melting_temperature) for state in melting.curve]

"""`motifgraph interact`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

import typer

from motifgraph import folding
from motifgraph.cli import folding_options as shared
from motifgraph.cli import options
from motifgraph.cli.options import argument, option
from motifgraph.cli.output import protect_inputs


def interact(
    first: options.Sequences,
    second: Annotated[
        str | None,
        argument("[SEQUENCES]", "Their partners, unless each record has two strands with & between."),
    ] = None,
    output: options.OutputFile = None,
    format: Annotated[
        Literal["tsv", "json", "graphml", "node-link"], "A table (tsv, json), or a graph of two chains."
    ] = "tsv",
    max_region: Annotated[
        int | None, option("N", "The most bases of either strand in the interacting region.", min=2)
    ] = None,
    ensemble: Annotated[bool, "Sum exactly over all structures."] = False,
    bound: shared.Bound = False,
    pairs: Annotated[bool, "List the probability of each bond."] = False,
    sites: Annotated[bool, "List each base's probability of a bond."] = False,
    min_probability: shared.MinProbability = 1e-5,
    concentrations: Annotated[
        tuple[float, float] | None, option("M M", "Give the monomers and dimers at these totals, in mol/L.")
    ] = None,
    melt: Annotated[bool, "Give them from 0 to 100 degrees, and the melting temperature."] = False,
    samples: Annotated[int | None, option("N", "With --bound, use exactly N samples.", min=2)] = None,
    precision: shared.Precision = 1.0,
    max_samples: shared.MaxSamples = 2000,
    temperature: shared.Temperature = 37.0,
    dangles: shared.Dangles = "2",
    max_span: shared.MaxSpan = None,
    parameters: shared.Parameters = "turner2004",
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Fold two strands together, with kissing hairpins: each record of the first with each of the second."""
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
    sampling = folding.Sampling(precision, max_samples, samples) if bound else None
    which = {"pairs": pairs, "sites": sites, "min_probability": min_probability} if pairs or sites else {}
    function: Callable[..., object]
    if melt or concentrations:
        function = folding.melting_curve if melt else folding.equilibrium
        function = partial(function, concentrations=concentrations) if concentrations else function
    elif which and bound:
        function = partial(folding.joint_bound, sampling=sampling, seed=seed)
    elif which or (as_graph and ensemble):
        function = folding.joint_ensemble
    else:
        function = partial(folding.interact, ensemble=ensemble, sampling=sampling, seed=seed)
    batch = folding.map_pairs(partial(function, model=model, max_region=max_region), first, second, threads)
    shared.write(batch, format, output, **{"cutoff": min_probability} if as_graph and ensemble else which)

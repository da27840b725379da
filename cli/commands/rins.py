"""`motifgraph rins`."""

import logging
import sys
from typing import Annotated, Literal

import typer

from motifgraph.cli import options
from motifgraph.cli.output import finish, protect_inputs


def rins(
    inputs: options.Inputs,
    output: options.OutputFolder,
    scope: Annotated[
        Literal["two-elements", "long-range", "all"],
        typer.Option(
            help="Long-range networks of two secondary structure elements (2018), those of any number of "
            "elements (2021), or local networks as well."
        ),
    ] = "two-elements",
    noncanonical: Annotated[
        bool, typer.Option("--noncanonical", help="Require a pair that is not cWW.")
    ] = False,
    identity: Annotated[
        float, typer.Option(min=0.5, max=1, metavar="F", help="Chains this alike in sequence are copies.")
    ] = 0.9,
    keep_copies: Annotated[
        bool, typer.Option("--keep-copies", help="Take every chain as different, so that copies recur.")
    ] = False,
    budget: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Steps for one comparison.  [default: 100 million]")
    ] = None,
    no_report: options.NoReport = False,
    models: options.Models = "first",
    annotations: options.Annotations = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Discover recurrent interaction networks (RINs)."""
    from motifgraph._runtime.outputs import check_replaceable
    from motifgraph.inputs.structures import Structures
    from motifgraph.networks.discovery import find_rins
    from motifgraph.networks.mining import SEED_BUDGET
    from motifgraph.report.rin_pages import write_rins

    check_replaceable(output, "rins")
    structures = Structures(inputs, models=models, annotations=annotations, threads=threads)
    protect_inputs(structures, output)
    catalogue = find_rins(
        structures,
        scope=scope,
        noncanonical=noncanonical,
        identity=None if keep_copies else identity,
        budget=budget or SEED_BUDGET,
    )
    write_rins(catalogue, output, report=not no_report)
    groups = len({chain.group for chain in catalogue.chains})
    print(
        f"{len(catalogue)} RINs in {len(catalogue.chains)} chains of {groups} different molecules: "
        f"open {output if no_report else output / 'index.html'}",
        file=sys.stderr,
    )
    if not catalogue and groups < len(catalogue.chains):
        logging.getLogger(__name__).warning(
            "copies of one molecule do not count as recurrence; --keep-copies counts them"
        )
    finish(catalogue.failures)

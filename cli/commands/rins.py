"""`motifgraph rins`."""

from typing import Annotated, Literal

from motifgraph.cli import options
from motifgraph.cli.options import count, option
from motifgraph.cli.output import finish, log, protect_inputs


def rins(
    reading: options.Reading,
    output: options.OutputFolder,
    scope: Annotated[
        Literal["two-elements", "long-range", "all"],
        "Long-range networks of two secondary structure elements (2018), those of any number of "
        "elements (2021), or local networks as well.",
    ] = "two-elements",
    noncanonical: Annotated[bool, "Require a pair that is not cWW."] = False,
    identity: Annotated[
        float, option("F", "Chains this alike in sequence are copies.", min=0.5, max=1)
    ] = 0.9,
    keep_copies: Annotated[bool, "Take every chain as different, so that copies recur."] = False,
    budget: Annotated[int | None, count("Steps for one comparison.  [default: 100 million]")] = None,
    no_report: options.NoReport = False,
) -> None:
    """Discover recurrent interaction networks (RINs)."""
    from motifgraph._runtime.outputs import check_replaceable
    from motifgraph.networks.discovery import find_rins
    from motifgraph.networks.mining import SEED_BUDGET
    from motifgraph.report.rin_pages import write_rins

    check_replaceable(output, "rins")
    structures = reading.open()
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
    log.info(
        f"{len(catalogue)} RINs in {len(catalogue.chains)} chains of {groups} different molecules: "
        f"open {output if no_report else output / 'index.html'}"
    )
    if not catalogue and groups < len(catalogue.chains):
        log.warning("copies of one molecule do not count as recurrence; --keep-copies counts them")
    finish(catalogue.failures)

"""`motifgraph search`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from motifgraph.cli import options
from motifgraph.cli.output import HITS_BLOCK, emit_rows, finish, protect_inputs

if TYPE_CHECKING:
    from motifgraph.inputs.structures import Structures

_ONLY_FOR = {
    "--like": ("select", "by", "same_bases"),
    "a search by graph": ("near", "missing"),
    "--like with --by graph": ("stacks",),
    "a search by shape": ("cutoff", "collapse", "exhaustive", "superposed"),
}


def search(
    context: typer.Context,
    inputs: options.Inputs,
    rins: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Search for the RINs of a rins.json, or of its folder."),
    ] = None,
    pattern: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEXT",
            help="Search for a graph, such as '1>2, 3>4, 1 cWW 4, 2:G t?S* 3'. > is the backbone, ? any "
            "letter, * long-range, = local, and :G a base. May be repeated.",
        ),
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="FILE", help="Search for nucleotides like those of this structure.")
    ] = None,
    select: options.Select = None,
    by: Annotated[
        Literal["shape", "graph"] | None, typer.Option(help="What --like compares.  [default: shape]")
    ] = None,
    same_bases: Annotated[
        bool, typer.Option("--same-bases", help="With --like: require the same bases.")
    ] = False,
    cutoff: Annotated[
        float | None,
        typer.Option(
            min=0, metavar="D", help="By shape: the largest discrepancy.  [default: 0.4; less past 150 nt]"
        ),
    ] = None,
    collapse: Annotated[
        bool, typer.Option("--collapse", help="By shape: keep the best of overlapping hits.")
    ] = False,
    exhaustive: Annotated[
        bool,
        typer.Option(
            "--exhaustive", help="By shape: list every hit of a large query, not the best at each site."
        ),
    ] = False,
    superposed: Annotated[
        Path | None, typer.Option(metavar="FILE.cif", help="By shape: write the hits, moved onto the query.")
    ] = None,
    near: Annotated[
        bool, typer.Option("--near", help="By graph: accept near interactions, such as ncWW for cWW.")
    ] = False,
    missing: Annotated[
        int | None, typer.Option(min=0, max=100, metavar="K", help="By graph: allow up to K absent edges.")
    ] = None,
    stacks: Annotated[
        bool, typer.Option("--stacks", help="With --by graph: require the selection's stacks too.")
    ] = False,
    budget: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Steps per structure.  [default: about a minute's]")
    ] = None,
    output: options.OutputFile = None,
    report: options.Report = None,
    format: options.TableFormat = "tsv",
    models: options.Models = "first",
    annotations: options.Annotations = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Find where RINs, a pattern, or nucleotides like those of a structure occur."""
    if sum(query is not None for query in (rins, pattern or None, like)) != 1:
        context.fail("give exactly one of --rins, --pattern and --like")
    by_shape = like is not None and by != "graph"
    _refuse_idle_options(
        context, [like is not None, not by_shape, like is not None and not by_shape, by_shape]
    )
    from motifgraph.graph.units import format_units
    from motifgraph.inputs.structures import Structures

    structures = Structures(inputs, models=models, annotations=annotations, threads=threads)
    protect_inputs([structures, rins, like], output, superposed, report, coordinates=superposed)
    limits: dict[str, Any] = {"budget": budget} if budget else {}
    if by_shape:
        from motifgraph.search.by_shape import search_shape
        from motifgraph.structure.writing.mmcif import write_superposition

        hits = search_shape(
            structures,
            like,
            select,
            cutoff=cutoff,
            same_bases=same_bases,
            collapse=collapse,
            exhaustive=exhaustive,
            superposed=superposed is not None,
            **limits,
        )
        if superposed:
            write_superposition(superposed, (hit.superposed for hit in hits if hit.superposed), HITS_BLOCK)
        ranked = (
            (hit.query, format_units(hit.units), round(hit.discrepancy, 5), not hits.limits_reached)
            for hit in hits
        )
        emit_rows(("query", "units", "discrepancy", "complete"), ranked, format, output)
        found: Sequence[Any] = hits
        stopped = list(hits.limits_reached)
    else:
        from motifgraph import networks
        from motifgraph.search.results import search_each

        if like is not None:
            patterns = [
                networks.pattern_like(
                    _query(like, structures, annotations), select, stacks=stacks, same_bases=same_bases
                )
            ]
            print(f"pattern: {patterns[0].name}", file=sys.stderr)
        elif rins:
            patterns = [rin.pattern for rin in networks.read_rins(rins)]
        else:
            patterns = list(map(networks.parse_pattern, pattern or ()))
        parts = search_each(
            structures, networks.GraphQuery(patterns, near=near, missing=missing or 0, **limits)
        )
        if report:
            parts = iter(kept := list(parts))
            found = [hit for part in kept for hit in part.hits]
            stopped = [part.limit_reached for part in kept if part.limit_reached]
        rows = (
            (hit.query, format_units(hit.units), hit.missing, not part.limit_reached)
            for part in parts
            for hit in part.hits
        )
        emit_rows(("query", "units", "missing", "complete"), rows, format, output)
    if report:
        from motifgraph.report.hit_pages import write_search_report

        write_search_report(found, structures, report, [*structures.failures, *stopped])
    finish(structures.failures)


def _refuse_idle_options(context: typer.Context, applies: list[bool]) -> None:
    for (purpose, names), allowed in zip(_ONLY_FOR.items(), applies):
        for name in names:
            if not allowed and context.params[name] is not None and context.params[name] is not False:
                context.fail(f"--{name.replace('_', '-')} is only for {purpose}")


def _query(like: str, structures: "Structures", annotations: list[Path] | None) -> "Structures":
    """The query takes the user's tables too, if it is an input or a folder has some for it."""
    from motifgraph.inputs.structures import Structures

    query = Structures(like, annotations=[path for path in annotations or () if path.is_dir()])
    tables = {source.entry: source.tables for source in structures.sources}
    query.sources = [
        each._replace(tables=tables.get(each.entry) or each.tables or None) for each in query.sources
    ]
    return query

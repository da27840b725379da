"""`motifgraph search`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from motifgraph.cli import options
from motifgraph.cli.options import count, option
from motifgraph.cli.output import HITS_BLOCK, emit_rows, finish, log, protect_inputs

_ONLY_FOR = {
    "--like": ("select", "by", "same_bases"),
    "a search by graph": ("near", "missing"),
    "--like with --by graph": ("stacks",),
    "a search by shape": ("cutoff", "collapse", "exhaustive", "superposed"),
}


def search(
    context: typer.Context,
    reading: options.Reading,
    rins: Annotated[
        Path | None, option("PATH", "Search for the RINs of a rins.json, or of its folder.")
    ] = None,
    pattern: Annotated[
        list[str] | None,
        option(
            "TEXT",
            "Search for a graph, such as '1>2, 3>4, 1 cWW 4, 2:G t?S* 3'. > is the backbone, ? any "
            "letter, * long-range, = local, and :G a base. May be repeated.",
        ),
    ] = None,
    like: Annotated[
        str | None, option("FILE", "Search for nucleotides like those of this structure.")
    ] = None,
    select: options.Select = None,
    by: Annotated[Literal["shape", "graph"] | None, "What --like compares.  [default: shape]"] = None,
    same_bases: Annotated[bool, "With --like: require the same bases."] = False,
    cutoff: Annotated[
        float | None,
        option("D", "By shape: the largest discrepancy.  [default: 0.4; less past 150 nt]", min=0),
    ] = None,
    collapse: Annotated[bool, "By shape: keep the best of overlapping hits."] = False,
    exhaustive: Annotated[
        bool, "By shape: list every hit of a large query, not the best at each site."
    ] = False,
    superposed: Annotated[
        Path | None, option("FILE.cif", "By shape: write the hits, moved onto the query.")
    ] = None,
    near: Annotated[bool, "By graph: accept near interactions, such as ncWW for cWW."] = False,
    missing: Annotated[
        int | None, option("K", "By graph: allow up to K absent edges.", min=0, max=100)
    ] = None,
    stacks: Annotated[bool, "With --by graph: require the selection's stacks too."] = False,
    budget: Annotated[int | None, count("Steps per structure.  [default: about a minute's]")] = None,
    output: options.OutputFile = None,
    report: options.Report = None,
    format: options.TableFormat = "tsv",
) -> None:
    """Find where RINs, a pattern, or nucleotides like those of a structure occur."""
    if sum(query is not None for query in (rins, pattern or None, like)) != 1:
        context.fail("give exactly one of --rins, --pattern and --like")
    by_shape = like is not None and by != "graph"
    _refuse_idle_options(
        context, [like is not None, not by_shape, like is not None and not by_shape, by_shape]
    )

    structures = reading.open()
    protect_inputs([structures, rins, like], output, superposed, report, coordinates=superposed)
    limits: dict[str, Any] = {"budget": budget} if budget else {}
    hits: Any
    if like is not None and by_shape:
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
            write_superposition((hit.superposed for hit in hits if hit.superposed), superposed, HITS_BLOCK)
        emit_rows(hits.COLUMNS, hits.rows(), format, output)
    else:
        from motifgraph import networks
        from motifgraph.search.results import Search
        from motifgraph.search.selected_pattern import annotated_alike

        patterns: list[Any] = pattern or []
        if like is not None:
            query = annotated_alike(like, structures, reading.annotations)
            patterns = [networks.pattern_like(query, select, stacks=stacks, same_bases=same_bases)]
            log.info(f"pattern: {patterns[0].name}")
        elif rins:
            patterns = [rin.pattern for rin in networks.read_rins(rins)]
        hits = Search(structures, networks.GraphQuery(patterns, near=near, missing=missing or 0, **limits))
        # Only a report needs all hits at once.
        hits = networks.Occurrences(hits) if report else hits
        emit_rows(networks.Occurrences.COLUMNS, map(networks.Occurrence.row, hits), format, output)
    if report:
        from motifgraph.report.hit_pages import write_search_report

        write_search_report(hits, report, structures)
    finish(hits.failures)


def _refuse_idle_options(context: typer.Context, applies: list[bool]) -> None:
    for (purpose, names), allowed in zip(_ONLY_FOR.items(), applies):
        for name in names:
            if not allowed and context.params[name] is not None and context.params[name] is not False:
                context.fail(f"--{name.replace('_', '-')} is only for {purpose}")

"""`motifgraph build`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from motifgraph.cli import options
from motifgraph.cli.options import count, option
from motifgraph.cli.output import log, protect_inputs

if TYPE_CHECKING:
    from motifgraph.assembly.constraints import Distance

_DISTANCE = re.compile(
    r"([^,/]+)(?:/([^,]+))?,([^,/]+)(?:/([^,]+))?,(?:([0-9]*\.?[0-9]+)-)?([0-9]*\.?[0-9]+)?"
)


def build(
    output: options.OutputFolder,
    sequence: Annotated[
        str | None, option("S", "The sequence, with & between strands, or a FASTA file.")
    ] = None,
    structure: Annotated[str | None, option("DOTBRACKET", "Its pairs.  [default: fold the sequence]")] = None,
    graph: Annotated[
        Path | None, option("FILE", "In place of both: a graph in any format, or a structure to rebuild.")
    ] = None,
    models: Annotated[int, count("How many models to write.")] = 10,
    format: Annotated[Literal["cif", "pdb"], "The models' format."] = "cif",
    constraints: Annotated[Path | None, option("FILE", "Constraints in TOML.")] = None,
    pair: Annotated[list[str] | None, option("I,FAMILY,J", "A pair, such as 8,tWH,14.")] = None,
    stack: Annotated[list[str] | None, option("I,FACES,J", "A stack: 7,s35,49, or any: 7,49.")] = None,
    distance: Annotated[
        list[str] | None,
        option("I,J,MIN-MAX", "In angstroms: 5,40,12 (at most), 5/P,40/N1,6-9, 5,40,30-."),
    ] = None,
    syn: Annotated[list[str] | None, option("POSITIONS", "Bases that are syn, such as 3,8-9.")] = None,
    anti: Annotated[list[str] | None, option("POSITIONS", "Bases that are anti.")] = None,
    c2_endo: Annotated[list[str] | None, option("POSITIONS", "Sugars that are C2'-endo.")] = None,
    c3_endo: Annotated[list[str] | None, option("POSITIONS", "Sugars that are C3'-endo.")] = None,
    template: Annotated[Path | None, option("FILE", "A structure to copy a part from.")] = None,
    fix: Annotated[
        str | None,
        option("POSITIONS", "The positions that take the shape of the template, or of its --select."),
    ] = None,
    select: options.Select = None,
    fragments: Annotated[
        Path | None, option("FILE", "A library from `fragments`.  [default: the bundled one]")
    ] = None,
    exclude: Annotated[list[str] | None, option("ENTRIES", "Take no fragments from these.")] = None,
    max_identity: Annotated[
        float | None, option("SHARE", "Nor from chains more identical to the target.", min=0, max=1)
    ] = None,
    predict_motifs: Annotated[bool, "Favour fragments of each loop's predicted motifs."] = False,
    library: Annotated[Path | None, option("DIR", "Predict them with this result of `cluster`.")] = None,
    domains: Annotated[
        Literal["all", "nucleotides"], "Fragments of any size, or single nucleotides."
    ] = "all",
    attempts: Annotated[int | None, count("The budget of searches.  [default: 4 to 12 a model]")] = None,
    distinct: Annotated[float, option("RMSD", "The least difference between models.")] = 0.5,
    refine: Annotated[bool, "Minimise with OpenMM."] = False,
    report: options.Report = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Build all-atom 3D models from a sequence and its interactions."""
    if (sequence is None) == (graph is None) or (graph and structure):
        raise typer.BadParameter("give --sequence, with or without --structure, or else --graph")
    if (template is None) != (fix is None) or (select and not template):
        raise typer.BadParameter("--template and --fix go together, and --select needs both")

    from motifgraph._runtime.outputs import check_replaceable, replacing_folder
    from motifgraph.assembly import building
    from motifgraph.assembly.constraints import Constraints, Template, read_constraints
    from motifgraph.assembly.models import write_model_files
    from motifgraph.report.prediction_pages import write_models_report

    check_replaceable(output, "build")
    given = Constraints(
        [tuple(text.split(",")) for text in pair or ()],
        [tuple(text.split(",")) for text in stack or ()],
        [_parse_distance(text) for text in distance or ()],
        syn or (),
        anti or (),
        c2_endo or (),
        c3_endo or (),
        [Template(template, fix, select)] if template and fix else [],
    )
    given += read_constraints(constraints) if constraints else Constraints()
    templates = [each.structure for each in given.templates if isinstance(each.structure, Path)]
    protect_inputs([sequence, graph, constraints, fragments, library, *templates], output, report)
    result = building.build(
        graph or sequence or "",
        structure,
        constraints=given,
        models=models,
        fragments=fragments,
        exclude=[entry for text in exclude or () for entry in text.replace(",", " ").split()],
        max_identity=max_identity,
        motifs=library or predict_motifs,
        domains=domains,
        attempts=attempts,
        distinct=distinct,
        refine=refine,
        seed=seed,
        threads=threads,
    )
    inside = report is not None and report.resolve().parent == output.resolve()
    with replacing_folder(output, "build") as folder:
        write_model_files(result, folder, format)
        if report and inside:
            write_models_report(result, folder / report.name)
    if report and not inside:
        write_models_report(result, report)
    log.info(f"{len(result)} models from {result.attempts} attempts: see {output / 'models.tsv'}")


def _parse_distance(text: str) -> "Distance":
    from motifgraph.assembly.constraints import Distance

    if not (match := _DISTANCE.fullmatch(text.replace(" ", ""))):
        raise typer.BadParameter(f"--distance {text}: write it like 5,40,12 or 5/P,40/N1,6-9")
    first, own, second, other, low, high = match.groups()
    return Distance(first, second, float(low or 0), float(high or "inf"), (own or "C1'", other or "C1'"))

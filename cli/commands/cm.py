"""`motifgraph cm`."""

import math
from pathlib import Path
from typing import Annotated, Literal

import typer

from motifgraph.cli import options
from motifgraph.cli.options import argument, count, option
from motifgraph.cli.output import emit, finish, log, protect_inputs
from motifgraph.cli.signatures import for_typer

cm = typer.Typer(
    help="Covariance models of RNA families, in Infernal's format.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

ModelFile = Annotated[Path, argument("MODEL.cm", "An Infernal 1.1 model file.")]
NewName = Annotated[str | None, option("NAME", "What to call the model.", "--name")]
ChosenName = Annotated[
    str | None, option("NAME", "Use only the model with this name or accession.", "--name")
]
Calibrate = Annotated[
    bool, typer.Option("--calibrate", help="Also calibrate, as Infernal's cmsearch needs; ours does not.")
]


def build(
    alignment: Annotated[Path, argument("ALIGNMENT", "Stockholm, Clustal or aligned FASTA.")],
    output: options.OutputFile = None,
    name: NewName = None,
    hand: Annotated[bool, "Take the consensus columns from the RF line."] = False,
    entropy_weighting: Annotated[bool, "Scale the counts to a target information content."] = True,
    calibrated: Calibrate = False,
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Build a model from each alignment of a file."""
    from motifgraph import covariance
    from motifgraph._runtime.files import naming
    from motifgraph.alignments import read_alignments

    protect_inputs([alignment], output)
    alignments = read_alignments(alignment)
    if name and len(alignments) > 1:
        raise typer.BadParameter(f"{alignment} holds {len(alignments)} alignments", param_hint="--name")
    with naming(alignment):
        models = [
            covariance.build(one, name=name, hand=hand, entropy_weighting=entropy_weighting)
            for one in alignments
        ]
    if calibrated:
        models = [covariance.calibrate(model, seed=seed, threads=threads) for model in models]
    emit(map(covariance.format_model, models), output)


def train(
    sequences: options.Sequences,
    output: options.OutputFile = None,
    alignment: Annotated[Path | None, option("FILE", "Write the learned alignment here.")] = None,
    name: NewName = None,
    starts: Annotated[int, count("How many first guesses compete.")] = 8,
    rounds: Annotated[int, count("The most rounds for the best of them.")] = 30,
    calibrated: Calibrate = False,
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Learn a model, with its structure, from unaligned sequences."""
    from motifgraph import covariance
    from motifgraph.alignments import write_alignment

    protect_inputs([sequences], output, alignment)
    trained = covariance.train(sequences, name=name, starts=starts, rounds=rounds, seed=seed, threads=threads)
    if not trained.converged:
        log.warning("the score was not yet stable after %d rounds", rounds)
    model = covariance.calibrate(trained.model, seed=seed, threads=threads) if calibrated else trained.model
    emit([covariance.format_model(model)], output)
    if alignment:
        write_alignment(trained.alignment, alignment)
    finish(trained.failures)


def calibrate(
    models: ModelFile,
    output: Annotated[
        Path | None, option("FILE", "Write here, which may be MODEL.cm.", "--output", "-o")
    ] = None,
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Add the E-value parameters that Infernal's searches need."""
    from motifgraph import covariance

    calibrated = [
        covariance.calibrate(model, seed=seed, threads=threads) for model in covariance.read_models(models)
    ]
    emit(map(covariance.format_model, calibrated), output)


def align(
    model: ModelFile,
    sequences: options.Sequences,
    output: options.OutputFile = None,
    format: Annotated[
        Literal["stockholm", "fasta", "dbn"], "An alignment, or each sequence with its pairs (dbn)."
    ] = "stockholm",
    scores: Annotated[Path | None, option("FILE", "Write each sequence's score in bits here.")] = None,
    name: ChosenName = None,
    local: Annotated[
        bool, typer.Option("--local/--global", help="Whether whole domains may be skipped.")
    ] = True,
    partial: Annotated[
        bool | None,
        typer.Option(help="Whether ends may be cut off.  [default: if local]", show_default=False),
    ] = None,
    cyk: Annotated[bool, "The likeliest parse and its score, not Inside's."] = False,
    bands: Annotated[bool, "Keep to the cells that a profile HMM finds likely."] = True,
    confidence: Annotated[bool, "Add posterior probabilities as PP lines."] = True,
    threads: options.Threads = None,
) -> None:
    """Align sequences to a model."""
    from motifgraph import covariance
    from motifgraph.alignments import format_alignment

    protect_inputs([model, sequences], output, scores)
    aligned = covariance.align(
        model,
        sequences,
        name=name,
        local=local,
        partial=partial,
        cyk=cyk,
        banded=bands,
        confidence=confidence,
        threads=threads,
    )
    emit([format_alignment(aligned.alignment, format)], output)
    if scores:
        emit([str(aligned.table())], scores)
    finish(aligned.failures)


def search(
    models: ModelFile,
    sequences: options.Sequences,
    output: options.OutputFile = None,
    format: Annotated[Literal["tsv", "json", "bed", "gff3", "fasta"], "How to write the hits."] = "tsv",
    evalue: Annotated[float, option("E", "Report hits up to this E-value.", "--evalue", "-E")] = 10.0,
    min_score: Annotated[float | None, option("BITS", "Report hits by score instead.")] = None,
    gathering: Annotated[bool, "Report hits by each model's GA score instead."] = False,
    exact: Annotated[bool, "Turn the filters off."] = False,
    both_strands: Annotated[
        bool, typer.Option("--both-strands/--forward", help="Which strands to search.")
    ] = True,
    background: Annotated[
        Literal["target", "stored"],
        "E-values for the composition of SEQUENCES, or from the model's file as Infernal's.",
    ] = "target",
    name: ChosenName = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
) -> None:
    """Find members of each model's family."""
    from motifgraph import covariance

    if gathering and min_score is not None:
        raise typer.BadParameter("cannot go with --gathering", param_hint="--min-score")
    if not evalue > 0 or math.isnan(min_score or 0):
        raise typer.BadParameter("the E-value must be above 0, and the score a number")
    protect_inputs([models, sequences], output)
    hits = covariance.search(
        models,
        sequences,
        name=name,
        evalue=evalue,
        min_score="gathering" if gathering else min_score,
        exact=exact,
        both_strands=both_strands,
        background=background,
        seed=seed,
        threads=threads,
    )
    emit(covariance.format_hits(hits, format), output)
    finish(hits.failures)


for command in build, train, calibrate, align, search:
    cm.command()(for_typer(command))

"""From a sequence, a graph and constraints to ranked all-atom models."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from motifgraph._runtime.checkpoints import resumable
from motifgraph._runtime.files import PathLike
from motifgraph._runtime.parallel import parallel_map
from motifgraph.assembly.coarse.attempts import Attempt, Sampler
from motifgraph.assembly.constraints import Constraints, listed, read_constraints
from motifgraph.assembly.finishing.model_selection import Finished, Selector
from motifgraph.assembly.finishing.openmm_refinement import check_refinable, refine_atoms
from motifgraph.assembly.finishing.soundness import assess
from motifgraph.assembly.fragments.domains import find_domains
from motifgraph.assembly.fragments.fragment_library import Fragments, read_fragments
from motifgraph.assembly.impossible import check_bounds, check_consistency
from motifgraph.assembly.models import BuiltModel, Models, NoModelError
from motifgraph.assembly.target import Target, name_of
from motifgraph.assembly.target_graph import read_target
from motifgraph.errors import InputError
from motifgraph.graph.entry_names import entry_key
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId

if TYPE_CHECKING:
    from motifgraph.motifs.library import Library

MAX_MODELS, MAX_ATTEMPTS = 999, 20_000
#: A round has so many attempts per model, and at least so many. Longer molecules get fewer.
_PER_MODEL, _FEWEST, _LONG = 4, 40, 200
_ROUNDS, _FAILURES_NAMED = 3, 5
_log = logging.getLogger(__name__)


@resumable()
def build(
    target: InteractionGraph | PathLike,
    structure: str | None = None,
    *,
    constraints: Constraints | PathLike | None = None,
    models: int = 10,
    fragments: Fragments | PathLike | None = None,
    exclude: Sequence[str] = (),
    max_identity: float | None = None,
    motifs: "Library | PathLike | bool" = False,
    domains: Literal["all", "nucleotides"] = "all",
    attempts: int | None = None,
    distinct: float = 0.5,
    refine: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> Models:
    """Build all-atom 3D models from a sequence and its interactions, as the command `build` does.

    Fragments of real structures are joined by constraint satisfaction, after MC-Sym (Major et al. 1991), and
    then annealed. A model is kept only if its bonds and contacts are sound, it shows 95% of the canonical
    pairs, and it meets every constraint.

    Parameters
    ----------
    target
        A graph, or text: a sequence with `&` between strands, or the name of a file with one. A `Path` is a
        file with a graph or a structure, whose coordinates are not used. It has 2 to 1,000 nucleotides.
    structure
        The dot-bracket structure of a sequence. Without any, one strand is folded.
    constraints
        `Constraints`, or their TOML file.
    models
        How many to build, up to 999.
    fragments
        A fragment library or its file. The default is the bundled one.
    exclude
        Entries, or chains written `entry|chain`, to take no fragments from.
    max_identity
        Nor from chains that are more identical to the target than this share, from 0 to 1.
    motifs
        With True, a motif library or its folder, loops favour fragments of the motifs predicted for them.
    domains
        Fragments of "all" sizes or, with "nucleotides", none longer than one step, pair or stack.
    attempts
        The number of searches. By default there are four per model and at least 40, fewer above 200
        nucleotides, and up to three times as many if models are lacking.
    distinct
        The least C4' RMSD between two models, in angstroms.
    refine
        Minimise each model with OpenMM, which must be installed.
    seed
        Fixes the result.
    threads
        How many cores to use. The default is all.

    Returns
    -------
    Models
        Best first. If the attempts run out, there are fewer than were asked for, with a warning.

    Raises
    ------
    NoModelError
        If no model exists, or none is found.

    Examples
    --------
    >>> [model] = mg.build("GGGCGCAAGCCU", "((((....))))", models=1, attempts=4)
    >>> model.graph.to_dot_bracket(), model.unmet
    (('GGGCGCAAGCCU', '((((....))))'), ())
    """
    _check_options(models, attempts, distinct, max_identity, domains)
    if not isinstance(constraints, Constraints):
        constraints = Constraints() if constraints is None else read_constraints(constraints)
    wanted = read_target(target, structure, constraints)
    check_consistency(wanted)
    if refine:
        check_refinable(wanted)
    library = fragments if isinstance(fragments, Fragments) else read_fragments(fragments)
    known = {entry_key(part) for name in library.names for part in (name, name.split("|")[0])}
    if lacking := [entry for entry in listed(exclude) if entry_key(entry) not in known]:
        _log.warning("not in the fragment library, so not excluded from it: %s", ", ".join(lacking))
    library = library.without(exclude)
    if max_identity is not None:
        library = library.without_similar(wanted.graph.to_dot_bracket()[0], max_identity)
    if motifs is not False:
        wanted = _with_predictions(wanted, motifs, exclude, None if max_identity is None else library.chains)
    found = find_domains(wanted, library, domains == "all", np.random.default_rng(seed))
    check_bounds(found)

    sampler, selector = Sampler(found), Selector(found, distinct, threads)
    size = attempts or max(
        round(max(_PER_MODEL * models, _FEWEST) * min(_LONG / len(wanted), 1) ** 2), models + 3
    )
    made: list[Attempt] = []
    for _ in range(1 if attempts else _ROUNDS):
        seeds = [(seed, 1 + k) for k in range(len(made), len(made) + size)]
        made += parallel_map(sampler.attempt, seeds, threads, task="searching")
        if len(chosen := selector.choose(made, models)) == models:
            break
    failures = selector.failures.most_common(_FAILURES_NAMED)
    if len(chosen) < models:
        _report_shortfall(len(chosen), models, len(made), failures)
    finished = _refined(wanted, chosen, threads) if refine else (each.model for each in chosen)
    numbered = (_numbered(model, number) for number, model in enumerate(finished, 1))
    return Models(numbered, wanted.graph, models, len(made), failures)


def _with_predictions(
    target: Target, motifs: "Library | PathLike | bool", exclude: Sequence[str], chains: list[str] | None
) -> Target:
    """A motif library lacks whole chains, so only `chains`, if given, are known to be unlike the target."""
    from motifgraph.assembly.fragments.predicted_motifs import predicted_parts
    from motifgraph.motifs.classification import open_library

    unwanted, known = set(map(entry_key, listed(exclude))), set(map(entry_key, chains or ()))

    def is_allowed(unit: UnitId) -> bool:
        chain = entry_key(f"{unit.entry}|{unit.chain}")
        return unwanted.isdisjoint((entry_key(unit.entry), chain)) and (chains is None or chain in known)

    parts = predicted_parts(target, open_library(None if isinstance(motifs, bool) else motifs), is_allowed)
    for members, name in dict.fromkeys((tuple(part.members), part.name) for part in parts):
        _log.info("the loop of %s takes fragments of %s", name_of(target.graph, members[0]), name)
    if not parts:
        _log.warning("no loop has a likely motif with an instance of its size")
    return replace(target, parts=[*target.parts, *parts])


def _check_options(
    models: int, attempts: int | None, distinct: float, identity: float | None, domains: str
) -> None:
    for name, value, low, high in (
        ("models", models, 1, MAX_MODELS),
        ("attempts", attempts, 1, MAX_ATTEMPTS),
        ("distinct", distinct, 0.01, 100),
        ("max_identity", identity, 0, 1),
    ):
        if value is not None and not low <= value <= high:
            raise InputError(f"{name} must be from {low} to {high:,}, not {value}")
    if domains not in ("all", "nucleotides"):
        raise InputError(f"unknown domains {domains!r}; choose all or nucleotides")


def _report_shortfall(found: int, wanted: int, attempts: int, failures: Sequence[tuple[str, int]]) -> None:
    outcome = f"{found} of {wanted} models were sound and distinct" if found else "no model was found"
    message = f"the budget of {attempts} attempts ran out, and {outcome}"
    if failures:
        message += "; these failed most: " + "; ".join(f"{name} (in {count})" for name, count in failures)
    if not found:
        raise NoModelError(message, False, [name for name, _ in failures])
    _log.warning("%s", message)


def _refined(target: Target, chosen: list[Finished], threads: int | None) -> Iterator[BuiltModel]:
    refined = refine_atoms(target, [each.atoms for each in chosen], threads)
    for number, (before, atoms) in enumerate(zip(chosen, refined), 1):
        model, faults = assess(target, atoms)
        if faults:
            _log.warning("model %d is left unrefined, since refining broke this: %s", number, faults[0])
        yield before.model if faults else replace(model, score=before.model.score, refined=True)


def _numbered(model: BuiltModel, number: int) -> BuiltModel:
    units = tuple(unit._replace(entry=f"model_{number:03d}", model=1) for unit in model.graph.units)
    return replace(model, graph=replace(model.graph, units=units))

"""What `build` returns, and the folder that holds it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import replacing_folder
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.writing.mmcif import write_mmcif
from motifgraph.tables import Results, Table, write_table

ModelFormat: TypeAlias = Literal["cif", "pdb"]

_COLUMNS = (
    *("model", "file", "score", "constraints_met", "constraints", "canonical_found", "canonical", "clashes"),
    *("closest_contact", "worst_bond", "radius_of_gyration", "refined", "structure", "unmet"),
)


@dataclass(frozen=True)
class BuiltModel:
    """One all-atom model, and how well it meets its target. Lengths are in angstroms.

    Attributes
    ----------
    graph
        Its atoms, with the interactions that they show.
    score
        Lower is better. It compares models of one target only.
    constraints, unmet
        The number of the target's interactions and of the constraints given, and the names of those not met.
    canonical, canonical_found
        The number of canonical pairs asked for, and of those that annotation finds again.
    clashes
        Couples of heavy atoms within 2.4 that are more than two bonds apart.
    closest_contact
        The least distance between heavy atoms that are more than two bonds apart, or 3 if it is more.
    worst_bond
        The length of the O3'-P bond that is farthest from 1.61.
    radius_of_gyration
        Of the heavy atoms.
    refined
        It was minimised with OpenMM.

    Examples
    --------
    >>> [model] = mg.build("GGGCGCAAGCCU", "((((....))))", models=1, attempts=4)
    >>> model.graph.name, model.canonical_found, model.closest_contact > 2
    ('model_001', 4, True)
    """

    graph: InteractionGraph
    score: float
    constraints: int
    unmet: tuple[str, ...]
    canonical: int
    canonical_found: int
    clashes: int
    closest_contact: float
    worst_bond: float
    radius_of_gyration: float
    refined: bool = False

    @property
    def constraints_met(self) -> int:
        """How many of the `constraints` it meets."""
        return self.constraints - len(self.unmet)


class Models(Results[BuiltModel]):
    """What `build` returns: a list of distinct `BuiltModel` of one target, best first.

    Parameters
    ----------
    models
        The items of the list. The other parameters become its attributes.

    Attributes
    ----------
    target
        A graph of the sequence and the interactions that were asked for.
    wanted
        How many were asked for. There are fewer if the attempts ran out.
    attempts
        How many searches were made.
    failed_constraints
        Those that failed most, each with the number of attempts in which it did.

    Examples
    --------
    >>> models = mg.build("GGGCGCAAGCCU", "((((....))))", models=1, attempts=4)
    >>> models, models.table()["file"]
    (<Models: 1 of 12 nucleotides>, ['model_001.cif'])
    """

    def __init__(
        self,
        models: Iterable[BuiltModel],
        target: InteractionGraph,
        wanted: int,
        attempts: int,
        failed_constraints: Sequence[tuple[str, int]],
    ) -> None:
        super().__init__(models)
        self.target, self.wanted, self.attempts = target, wanted, attempts
        self.failed_constraints = failed_constraints

    def __repr__(self) -> str:
        return f"<Models: {len(self)} of {len(self.target)} nucleotides>"

    def table(self, format: ModelFormat = "cif") -> Table:
        """The table of models.tsv. `format` gives the extension in its column `file`."""
        return _table(self, format)


def _table(models: Sequence[BuiltModel], format: ModelFormat) -> Table:
    rows = (
        (
            *(number, f"{model.graph.name}.{format}", round(model.score, 2)),
            *(model.constraints_met, model.constraints, model.canonical_found, model.canonical),
            *(model.clashes, round(model.closest_contact, 2), round(model.worst_bond, 2)),
            *(round(model.radius_of_gyration, 1), model.refined),
            *(model.graph.to_dot_bracket()[1], "; ".join(model.unmet)),
        )
        for number, model in enumerate(models, 1)
    )
    return Table.from_rows(_COLUMNS, rows)


class NoModelError(InputError):
    """The `InputError` that `build` raises if no model exists, or none was found within its attempts.

    Attributes
    ----------
    message
        The text of the error, as `str` gives it.
    impossible
        The constraints contradict each other, so that more attempts would not help.
    constraints
        The names of those that do so, or else of those that failed most.

    Examples
    --------
    >>> try:
    ...     mg.build("GGGCGCAAGCCU", "((((....))))", constraints=mg.Constraints(syn=5, anti=5))
    ... except mg.NoModelError as error:
    ...     print(error.impossible, error.constraints)
    True ('anti G5', 'syn G5')
    """

    def __init__(self, message: str, impossible: bool = False, constraints: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.message, self.impossible, self.constraints = message, impossible, tuple(constraints)


def write_models(
    models: BuiltModel | Iterable[BuiltModel], folder: PathLike, format: ModelFormat = "cif"
) -> None:
    """Write the folder of the command `build`: model_001.cif and so on, and models.tsv.

    Parameters
    ----------
    models
        One model, or several of one build.
    folder
        It appears whole or not at all. It replaces only an empty folder or an earlier, unedited result.
    format
        "cif" for mmCIF, or "pdb".

    Examples
    --------
    >>> mg.write_models(mg.build("GGGCGCAAGCCU", "((((....))))", models=1, attempts=4), "hairpin")
    >>> mg.annotate("hairpin/model_001.cif").sequence
    'GGGCGCAAGCCU'
    """
    with replacing_folder(folder, "build") as scratch:
        write_model_files([models] if isinstance(models, BuiltModel) else list(models), scratch, format)


def write_model_files(models: Sequence[BuiltModel], folder: Path, format: ModelFormat = "cif") -> None:
    """The same files, into a folder that exists."""
    if format not in ("cif", "pdb"):
        raise InputError(f"unknown format {format!r}; choose cif or pdb")
    if len({model.graph.name for model in models}) < len(models):
        raise InputError("two models have one name; write those of each build to a folder of their own")
    for model in models:
        path = folder / f"{model.graph.name}.cif"
        write_mmcif(model.graph, path, model.graph.name)
        if format == "pdb":
            _convert_to_pdb(model.graph, path)
    write_table(_table(models, format), folder / "models.tsv")


def _convert_to_pdb(graph: InteractionGraph, path: Path) -> None:
    import gemmi

    for unit in graph.units:
        if len(unit.chain) > 1 or unit.symmetry or not -999 <= unit.number <= 9999:
            raise InputError(f"the PDB format has no room for the chain or number of {unit}; use mmCIF")
    structure = gemmi.read_structure(str(path))
    structure.setup_entities()
    options = gemmi.PdbWriteOptions(minimal=True, cryst1_record=False, end_record=True)
    path.with_suffix(".pdb").write_text(structure.make_pdb_string(options), "utf-8")
    path.unlink()

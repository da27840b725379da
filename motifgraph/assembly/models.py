"""What `build` returns, and the folder that holds it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import replacing_folder
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.writing.mmcif import write_mmcif
from motifgraph.tables import Table, write_table

ModelFormat: TypeAlias = Literal["cif", "pdb"]

_COLUMNS = (
    *("model", "file", "score", "constraints_met", "constraints", "canonical_found", "canonical", "clashes"),
    *("closest_contact", "worst_bond", "radius_of_gyration", "refined", "structure", "unmet"),
)


@dataclass(frozen=True)
class BuiltModel:
    #: Its atoms, with the interactions that they show.
    graph: InteractionGraph
    #: Lower is better. It compares models of one target only.
    score: float
    #: The interactions of the target and the constraints that were given.
    constraints: int
    unmet: tuple[str, ...]
    #: Canonical pairs: those asked for, and those of them that annotation finds again.
    canonical: int
    canonical_found: int
    #: Couples of heavy atoms within 2.4 A that are more than two bonds apart.
    clashes: int
    #: The least distance between heavy atoms that are more than two bonds apart, or 3 if it is more.
    closest_contact: float
    #: The length of the O3'-P bond that is farthest from 1.61 A.
    worst_bond: float
    radius_of_gyration: float
    #: It was minimised with OpenMM.
    refined: bool = False

    @property
    def constraints_met(self) -> int:
        return self.constraints - len(self.unmet)


@dataclass(frozen=True)
class Models:
    """Distinct models of one target, best first."""

    #: The sequence and the interactions that were asked for.
    target: InteractionGraph
    models: Sequence[BuiltModel]
    #: How many were asked for. There are fewer if the budget ran out.
    wanted: int
    #: How many searches were made.
    attempts: int
    #: The constraints that failed most, each with the number of attempts in which it did.
    failures: Sequence[tuple[str, int]]

    def __len__(self) -> int:
        return len(self.models)

    def __iter__(self) -> Iterator[BuiltModel]:
        return iter(self.models)

    def __getitem__(self, index: int) -> BuiltModel:
        return self.models[index]

    def __repr__(self) -> str:
        return f"<Models: {len(self)} of {len(self.target)} nucleotides>"

    def table(self, format: ModelFormat = "cif") -> Table:
        """The rows of models.tsv."""
        rows = [
            (
                *(number, f"{model.graph.name}.{format}", round(model.score, 2)),
                *(model.constraints_met, model.constraints, model.canonical_found, model.canonical),
                *(model.clashes, round(model.closest_contact, 2), round(model.worst_bond, 2)),
                *(round(model.radius_of_gyration, 1), model.refined),
                *(model.graph.to_dot_bracket()[1], "; ".join(model.unmet)),
            )
            for number, model in enumerate(self, 1)
        ]
        return Table.from_rows(_COLUMNS, rows)


class NoModelError(InputError):
    """No model exists, or none was found within the budget."""

    def __init__(self, message: str, impossible: bool = False, constraints: Sequence[str] = ()) -> None:
        super().__init__(message)
        #: The constraints contradict each other, so that no budget would help.
        self.impossible = impossible
        #: Those that do so, or else those that failed most.
        self.constraints = tuple(constraints)


def write_models(models: Models, folder: PathLike, format: ModelFormat = "cif") -> None:
    """A folder with model_001.cif and so on, and models.tsv. It appears whole or not at all."""
    with replacing_folder(folder, "build") as scratch:
        write_model_files(models, scratch, format)


def write_model_files(models: Models, folder: Path, format: ModelFormat = "cif") -> None:
    """The same files, into a folder that exists."""
    _check_format(models.target, format)
    for model in models:
        path = folder / f"{model.graph.name}.cif"
        write_mmcif(path, [model.graph], model.graph.name)
        if format == "pdb":
            import gemmi

            structure = gemmi.read_structure(str(path))
            structure.setup_entities()
            options = gemmi.PdbWriteOptions(minimal=True, cryst1_record=False, end_record=True)
            path.with_suffix(".pdb").write_text(structure.make_pdb_string(options), "utf-8")
            path.unlink()
    write_table(folder / "models.tsv", models.table(format))


def _check_format(target: InteractionGraph, format: str) -> None:
    if format not in ("cif", "pdb"):
        raise InputError(f"unknown format {format!r}; choose cif or pdb")
    for unit in target.units if format == "pdb" else ():
        if len(unit.chain) > 1 or unit.symmetry or not -999 <= unit.number <= 9999:
            raise InputError(f"the PDB format has no room for the chain or number of {unit}; use mmCIF")

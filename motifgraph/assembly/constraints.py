"""What a user knows about a molecule besides its graph, and the TOML file that says so."""

import math
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeAlias

from motifgraph._runtime.files import PathLike, naming, read_text
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph

#: A place in the sequence, counted from 1 through all strands, or a chain and a number, like "B:5".
Position: TypeAlias = int | str
#: Positions, or text with ranges, like "1-7,66-72" or "B:5-9".
Positions: TypeAlias = Sequence[Position] | Position


@dataclass(frozen=True)
class Distance:
    """Limits on the distance between an atom of each of two nucleotides. A model meets them to 0.25 angstrom.

    Parameters
    ----------
    first, second
        Positions, from 1 through all strands, or a chain and a number like "B:5".
    min, max
        In angstroms. Give either or both.
    atoms
        The names of the two heavy atoms.

    Examples
    --------
    >>> near = mg.Constraints(distances=[mg.assembly.Distance(5, 8, max=12)])
    >>> [model] = mg.build("GGGCGCAAGCCU", "((((....))))", constraints=near, models=1, attempts=4)
    >>> model.constraints_met, model.constraints
    (5, 5)
    """

    first: Position
    second: Position
    min: float = 0.0
    max: float = math.inf
    atoms: tuple[str, str] = ("C1'", "C1'")


@dataclass(frozen=True)
class Template:
    """Nucleotides of a known structure whose shape a part of the model takes. Their bases may differ.

    Parameters
    ----------
    structure
        A structure file, a PDB id or a graph with coordinates.
    positions
        The target's position for each of the nucleotides, from 1: numbers, or text like "1-7,66-72" or
        "B:5-9".
    select
        Which of the structure's nucleotides, like "A:1-7,A:66-72". The default is all.
    fixed
        The shape is kept to 0.5 angstrom RMSD. If false, it is only a favoured fragment.

    Examples
    --------
    >>> loop = mg.assembly.Template("structures/1q9a.cif.gz", "4-9", select="A:2658-2663")
    >>> known = mg.Constraints(templates=[loop])
    >>> mg.build("GGGCGAGAGCCC", "((((....))))", constraints=known, models=1, attempts=4)[0].unmet
    ()
    """

    structure: PathLike | InteractionGraph
    positions: Positions
    select: str | None = None
    fixed: bool = True


@dataclass(frozen=True)
class Constraints:
    """What is known about a molecule besides its graph. Every model of `build` meets all of it.

    A position counts from 1 through all strands, or is a chain and a number like "B:5". Constraints add up
    with `+`.

    Parameters
    ----------
    pairs
        Each like (8, "tWH", 14). Without a family, cWW.
    stacks
        Each like (7, "s35", 49). Without faces, any stack.
    distances
        Each an `assembly.Distance`.
    syn, anti
        Positions, or text like "3,8-9", where chi is within 90 degrees of 0, and where it is not.
    c2_endo, c3_endo
        Positions where delta is above 115 degrees, and where it is below.
    templates
        Each an `assembly.Template`.

    Examples
    --------
    >>> known = mg.Constraints(pairs=[(5, "tSH", 8)]) + mg.Constraints(anti="5-8")
    >>> [model] = mg.build("GGGCGCAAGCCU", "((((....))))", constraints=known, models=1, attempts=4)
    >>> model.constraints_met, model.constraints
    (9, 9)
    """

    pairs: Sequence[Sequence[Position]] = ()
    stacks: Sequence[Sequence[Position]] = ()
    distances: Sequence[Distance] = ()
    syn: Positions = ()
    anti: Positions = ()
    c2_endo: Positions = ()
    c3_endo: Positions = ()
    templates: Sequence[Template] = ()

    def __add__(self, other: "Constraints") -> "Constraints":
        names = [field.name for field in fields(self)]
        return Constraints(*((*listed(getattr(self, name)), *listed(getattr(other, name))) for name in names))


def listed(values: Any) -> Sequence[Any]:
    return [values] if isinstance(values, int | str) else list(values)


def read_constraints(path: PathLike) -> Constraints:
    """Read the TOML file of `build --constraints`.

    Parameters
    ----------
    path
        The file. The templates that it names are relative to its own folder.

    Returns
    -------
    Constraints

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("known.toml").write_text('pairs = [[5, "tSH", 8]]')
    >>> mg.assembly.read_constraints("known.toml").pairs
    [[5, 'tSH', 8]]
    """
    with naming(path):
        try:
            document = tomllib.loads(read_text(path))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"not valid TOML: {error}") from None
        if not document:
            raise InputError("holds no constraint")
        _check_table(document, _FILE_KEYS, ())
        distances, templates = document.pop("distances", []), document.pop("templates", [])
        for table in distances:
            _check_table(table, _DISTANCE_KEYS, ("between",), " in [[distances]]")
        for table in templates:
            _check_table(table, _TEMPLATE_KEYS, ("file", "positions"), " in [[templates]]")
    return Constraints(
        **document,
        distances=[Distance(*table.pop("between"), **table) for table in distances],
        templates=[Template(Path(path).parent / table.pop("file"), **table) for table in templates],
    )


_Rule: TypeAlias = tuple[Callable[[Any], bool], str]


def _one_of(*kinds: type) -> Callable[[Any], bool]:
    return lambda value: type(value) in kinds


def _list_of(fits: Callable[[Any], bool], *lengths: int) -> Callable[[Any], bool]:
    return lambda value: (
        type(value) is list and all(map(fits, value)) and (not lengths or len(value) in lengths)
    )


_IS_POSITION = _one_of(int, str)
_POSITIONS: _Rule = (lambda value: _IS_POSITION(value) or _list_of(_IS_POSITION)(value), '[3, 8] or "3-5,8"')
_FILE_KEYS: dict[str, _Rule] = {
    "pairs": (_list_of(_list_of(_IS_POSITION, 2, 3)), '[[8, "tWH", 14], [19, 56]]'),
    "stacks": (_list_of(_list_of(_IS_POSITION, 2, 3)), '[[7, "s35", 49], [18, 57]]'),
    **dict.fromkeys(("syn", "anti", "c2_endo", "c3_endo"), _POSITIONS),
    "distances": (_list_of(_one_of(dict)), "tables headed [[distances]]"),
    "templates": (_list_of(_one_of(dict)), "tables headed [[templates]]"),
}
_DISTANCE_KEYS: dict[str, _Rule] = {
    "between": (_list_of(_IS_POSITION, 2), "[12, 40]"),
    "atoms": (_list_of(_one_of(str), 2), '["P", "C1\'"]'),
    **dict.fromkeys(("min", "max"), (_one_of(int, float), "12.5")),
}
_TEMPLATE_KEYS: dict[str, _Rule] = {
    "file": (_one_of(str), '"1ehz.cif"'),
    "positions": _POSITIONS,
    "select": (_one_of(str), '"A:1-7,A:66-72"'),
    "fixed": (_one_of(bool), "true or false"),
}


def _check_table(
    table: dict[str, Any], rules: dict[str, _Rule], needed: Sequence[str], where: str = ""
) -> None:
    for key, value in table.items():
        if key not in rules:
            raise InputError(f"unknown key {key!r}{where}; the keys are {', '.join(rules)}")
        if not rules[key][0](value):
            raise InputError(f"{key}{where} must look like {rules[key][1]}")
    for key in needed:
        if key not in table:
            raise InputError(f"{key} is missing{where}")

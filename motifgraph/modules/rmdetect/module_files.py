"""Module files: our JSON, and RMDetect's `.model`."""

import functools
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from motifgraph._runtime.files import PathLike, naming, read_text
from motifgraph._runtime.format_versions import check_version, reporting_damage
from motifgraph._runtime.outputs import write_text
from motifgraph.alphabet import MODULE_LETTERS
from motifgraph.data import DATA
from motifgraph.errors import InputError
from motifgraph.modules.rmdetect.bayesian_network import MAX_NODES, Module, Variable

FORMAT, VERSION = "motifgraph modules", 1
BUNDLED = DATA / "modules.json"
_SETTINGS = {"separation": int, "symmetric": bool, "gap_background": float, "threshold": float}

ModuleInput: TypeAlias = Module | PathLike | Iterable[Module | PathLike] | None


def write_modules(modules: Module | Iterable[Module], path: PathLike) -> None:
    """Write modules as JSON, for `scan --module` or `read_modules`.

    Probabilities are rounded to six decimals.

    Parameters
    ----------
    modules
        One module, or several. They need different names to be scanned for together, since a hit knows its
        module by name.
    path
        The file, which appears whole or not at all.

    Examples
    --------
    >>> mg.modules.write_modules(mg.train_module("GNRA", name="tetraloop"), "mine.json")
    >>> [module.name for module in mg.modules.read_modules("mine.json")]
    ['tetraloop']
    """
    records = list(map(_record, [modules] if isinstance(modules, Module) else modules))
    write_text(path, json.dumps({"format": FORMAT, "version": VERSION, "modules": records}) + "\n")


def read_modules(path: PathLike) -> tuple[Module, ...]:
    """Read the modules of one file.

    Parameters
    ----------
    path
        A file of `write_modules`, or one of RMDetect's `.model` files. The content tells which.

    Returns
    -------
    tuple of Module

    Examples
    --------
    >>> mg.modules.write_modules(mg.modules.open_modules(["C-loop", "kink-turn"]), "two.json")
    >>> [module.name for module in mg.modules.read_modules("two.json")]
    ['C-loop', 'kink-turn']
    """
    with naming(path):
        text = read_text(path)
        return _parse_json(text) if text.lstrip().startswith("{") else (_parse_rmdetect(text),)


@functools.cache
def bundled_modules() -> tuple[Module, ...]:
    return read_modules(BUNDLED)


def open_modules(modules: ModuleInput = None) -> tuple[Module, ...]:
    """The modules that `scan` would use.

    Parameters
    ----------
    modules
        One or several of: a `Module`, the name of a bundled one, a file, or a folder of `.model` and `.json`
        files. The default is all the bundled ones.

    Returns
    -------
    tuple of Module

    Raises
    ------
    InputError
        If one is not found, or two have the same name.

    Examples
    --------
    >>> [module.name for module in mg.modules.open_modules()]
    ['G-bulge', 'kink-turn', 'C-loop', 'tandem GA']
    """
    if modules is None:
        return bundled_modules()
    found: list[Module] = []
    for item in [modules] if isinstance(modules, Module | str | os.PathLike) else modules:
        found += [item] if isinstance(item, Module) else _open(Path(item))
    if not found:
        raise InputError("no module was given")
    if len({module.name for module in found}) < len(found):
        raise InputError("two modules have the same name: " + ", ".join(module.name for module in found))
    return tuple(found)


def _open(path: Path) -> list[Module]:
    if path.is_dir():
        files = [file for file in sorted(path.glob("[!.]*")) if file.suffix in (".model", ".json")]
        if not files:
            raise InputError(f"{path}: holds no .model or .json files")
        return [module for file in files for module in read_modules(file)]
    if path.exists():
        return list(read_modules(path))
    known = {module.name.lower().replace(" ", "-"): module for module in bundled_modules()}
    if module := known.get(str(path).lower().replace(" ", "-")):
        return [module]
    raise InputError(f"{path}: no such file, and no bundled module; those are {', '.join(known)}")


def _parse_json(text: str) -> tuple[Module, ...]:
    with reporting_damage("the module file is damaged"):
        record = json.loads(text)
        if record.get("format") != FORMAT:
            raise InputError(f'not a module file: its "format" is not "{FORMAT}"')
        check_version(record["version"], VERSION)
        return tuple(map(_module, record["modules"]))


def _record(module: Module) -> dict[str, Any]:
    names = "name", "strand_lengths", "required", "optional", "unpaired", *_SETTINGS
    nodes = [
        {"parents": parents, "table": None if table is None else table.round(6).tolist()}
        for parents, table in module.variables
    ]
    return {name: getattr(module, name) for name in names} | {"nodes": nodes}


def _module(record: dict[str, Any]) -> Module:
    variables = tuple(
        Variable(
            tuple(map(int, node["parents"])),
            None if node["table"] is None else np.array(node["table"], float),
        )
        for node in record["nodes"]
    )
    if record["symmetric"] not in (True, False):
        raise ValueError("symmetric must be true or false")
    return Module(
        str(record["name"]),
        tuple(map(int, record["strand_lengths"])),
        variables,
        tuple((int(i), int(j)) for i, j in record["required"]),
        tuple((int(i), int(j)) for i, j in record["optional"]),
        tuple(map(int, record["unpaired"])),
        **{name: kind(record[name]) for name, kind in _SETTINGS.items()},
    )


class _Draft:
    """An RMDetect model, line by line."""

    def __init__(self) -> None:
        self.name, self.separation, self.symmetric, self.ordered = "", 0, False, False
        self.places: list[tuple[int, int]] = []
        self.variables: list[Variable] = []
        self.pairs: dict[str, list[tuple[int, int]]] = {"MUST": [], "CAN": []}
        self.unpaired: list[int] = []

    def add(self, keyword: str, words: list[str]) -> None:
        match keyword.upper(), words:
            case "NAME", [name, *_]:
                self.name = name
            case "NODE", [node, strand, offset, parents, *_]:
                own = () if parents == "-" else tuple(map(int, parents.split(",")))
                if int(node) != len(self.variables) or len(own) > 2 or int(node) >= MAX_NODES:
                    raise ValueError(f"up to {MAX_NODES} nodes count from 0, and have at most two parents")
                self.places.append((int(strand), int(offset)))
                self.variables.append(Variable(own, np.zeros((5,) * (len(own) + 1))))
            case "PROB", [node, given, *entries] if entries and 0 <= int(node) < len(self.variables):
                self._add_probabilities(int(node), given.upper(), entries)
            case "PAIRS", [first, second, kind] if kind.upper() in self.pairs:
                self.pairs[kind.upper()].append((int(first), int(second)))
            case "NO_PAIRING", _:
                self.unpaired += map(int, words)
            case "SEPARATION", [least, *_]:
                self.separation = 0 if least == "-" else int(least)
            case "SYMMETRIC", _:
                self.symmetric = True
            case "ORDER", _:
                self.ordered = True
            case _:
                raise ValueError(
                    "expected NAME, NODE, PROB of a node, PAIRS, NO_PAIRING, ORDER or SEPARATION"
                )

    def _add_probabilities(self, node: int, given: str, entries: list[str]) -> None:
        parents, table = self.variables[node]
        if entries == ["GC"] and not parents:
            self.variables[node] = Variable((), None)
            return
        given = given.removeprefix("*")
        if table is None or len(given) != len(parents) or not set(given) <= set(MODULE_LETTERS):
            raise ValueError(f"node {node} needs a letter for each of its {len(parents)} parents")
        for entry in entries:
            letter, _, value = entry.upper().partition(":")
            if letter not in list(MODULE_LETTERS) or not value:
                raise ValueError(f"expected an entry like A:0.25, not {entry[:20]!r}")
            table[tuple(map(MODULE_LETTERS.index, given + letter))] = 0 if value == "-" else float(value)


def _parse_rmdetect(text: str) -> Module:
    draft = _Draft()
    for number, line in enumerate(text.splitlines(), 1):
        if words := line.partition("#")[0].split():
            try:
                draft.add(words[0], words[1:])
            except ValueError as error:
                raise InputError(f"line {number}: {error}") from None
    if not (draft.name and draft.ordered):
        raise InputError("is cut short or no module file: it lacks a NAME or an ORDER line")
    lengths = [sum(strand == k for strand, _ in draft.places) for k in range(len(dict(draft.places)))]
    if draft.places != [(strand, offset) for strand, size in enumerate(lengths) for offset in range(size)]:
        raise InputError("the nodes must run through each strand in turn")
    required, optional = map(tuple, draft.pairs.values())
    variables, unpaired = tuple(draft.variables), tuple(draft.unpaired)
    settings = draft.separation, draft.symmetric, 0.25
    return Module(draft.name, tuple(lengths), variables, required, optional, unpaired, *settings)

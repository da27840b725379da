"""PyMOL and ChimeraX scripts that load structures and select sets of nucleotides.

Nothing of a user's reaches a script unless it is made of letters, digits and a few harmless marks. A file
that a viewer could not be told to load, or would number differently, is replaced by a copy that we write.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import blaming, write_text
from motifgraph.errors import InputError, OutputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.inputs.structures import Structures
from motifgraph.motifs.motif import Motif
from motifgraph.structure.files.paths import Inputs
from motifgraph.structure.reading.file_models import RECODED, UNWRAPPED
from motifgraph.structure.reading.side_by_side import is_superposition
from motifgraph.structure.writing.mmcif import format_mmcif

MAX_SELECTIONS = 5000
_PLAIN_PATH = re.compile(r"[\w /:.+()~-]+", re.ASCII)
_LOADABLE = re.compile(r"\.(pdb|ent|cif)(\.gz)?$")
_PLAIN_CHAIN = re.compile(r"[A-Za-z0-9]+")
_COLOURS = ("orange", "magenta", "cyan", "yellow", "green", "red", "blue", "purple")


class _Scene(NamedTuple):
    """One file to load, and by name and chain the residues to select in it."""

    name: str
    path: Path
    selections: dict[str, dict[str, list[str]]]


def write_script(selections: Mapping[str, Sequence[UnitId]], path: PathLike, inputs: Inputs) -> None:
    """Write a PyMOL or ChimeraX script that shows sets of nucleotides, as `motifgraph script` does.

    A structure that the viewer could not load, or would number differently, is copied to a folder beside it.

    Parameters
    ----------
    selections
        Up to 5,000 sets of unit ids by name, each within one model. `read_unit_sets` takes them from a table.
    path
        A .pml file for PyMOL, or a .cxc file for ChimeraX.
    inputs
        The structures that the nucleotides were found in.

    Examples
    --------
    >>> from pathlib import Path
    >>> [hit] = mg.search_pattern("structures/1q9a.cif.gz", "1 cSH 2")
    >>> mg.write_script({"platform_1": hit.units}, "view.pml", "structures/1q9a.cif.gz")
    >>> Path("view.pml").read_text().splitlines()[4]
    'select platform_1, %s_1Q9A and not solvent and ((chain A and resi 2655+2656))'
    """
    script = _checked(path, len(selections))
    wanted: dict[tuple[str, int], dict[str, Sequence[UnitId]]] = {}
    for name, units in zip(_identifiers(selections), selections.values()):
        if len({unit[:2] for unit in units}) != 1:
            raise InputError(f"{name} must lie in one model of one entry")
        wanted.setdefault(units[0][:2], {})[name] = units
    entries = {entry for entry, _ in wanted}
    structures = Structures.of(inputs).only(entries)
    if absent := sorted(entries - {source.entry for source in structures.sources}):
        raise InputError(
            f"no input is the entry {absent[0]}; give the inputs that the nucleotides were found in"
        )
    rank = {entry: place for place, entry in enumerate(dict.fromkeys(entry for entry, _ in wanted))}
    structures.sources.sort(key=lambda source: rank[source.entry])
    structures.models = "all" if any(model != 1 for _, model in wanted) else "first"
    scenes, names = [], _identifiers(f"{entry}_{model}" if model != 1 else entry for entry, model in wanted)
    name_of = dict(zip(wanted, names))
    graphs = (graph for graph in structures if graph.units[0][:2] in wanted)
    # A lone input is streamed, so its notes come only after its models.
    for graph in graphs if structures.sources[1:] else list(graphs):
        key = graph.units[0][:2]
        scenes.append(_scene(script, name_of[key], graph, wanted.pop(key), _original(structures, key[0])))
    for entry, model in wanted:
        raise InputError(f"model {model} of {entry} could not be read")
    _write(script, scenes, superposed=False)


def write_motif_script(motif: Motif, path: PathLike) -> None:
    """Write a PyMOL or ChimeraX script that shows a motif's instances superposed, with their cores selected.

    Their coordinates go to a folder beside it.

    Parameters
    ----------
    motif
        A motif of a library, with up to 5,000 instances.
    path
        A .pml file for PyMOL, or a .cxc file for ChimeraX.

    Examples
    --------
    >>> from pathlib import Path
    >>> motif = mg.cluster(["structures/1q9a.cif.gz", "structures/430d.cif.gz"]).motifs[0]
    >>> mg.write_motif_script(motif, "view.cxc")
    >>> Path("view.cxc").read_text().count("open "), len(motif)
    (2, 2)
    """
    script = _checked(path, len(motif))
    names = _identifiers(instance.loop.id for instance in motif.instances)
    cores = [{f"core_{name}": instance.core_units} for name, instance in zip(names, motif.instances)]
    scenes = [_scene(script, *parts, None) for parts in zip(names, motif.superposed(), cores)]
    _write(script, scenes, superposed=True)


def _checked(path: PathLike, size: int) -> Path:
    script = Path(path).absolute()
    if script.suffix not in (".pml", ".cxc"):
        raise OutputError(f"{path}: name it .pml for PyMOL or .cxc for ChimeraX")
    if not 0 < size <= MAX_SELECTIONS:
        raise InputError(f"a script takes 1 to {MAX_SELECTIONS} sets of nucleotides, not {size}")
    return script


def _identifiers(names: Iterable[str]) -> list[str]:
    """Distinct in any letter case, and never one of a viewer's own words, which have no digits."""
    taken: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:60]
        if not re.match(r"[A-Za-z].*\d", stem):
            stem = f"s1_{stem}" if stem[:1].isalpha() else f"s_{stem or 1}"
        options = (f"{stem}_{serial}" if serial > 1 else stem for serial in count(1))
        chosen = next(option for option in options if option.lower() not in taken)
        taken[chosen.lower()] = chosen
    return list(taken.values())


def _original(structures: Structures, entry: str) -> Path | None:
    """The entry's file, if a viewer can load it and finds the nucleotides where we do."""
    source = structures.source_of(entry)
    if source is None or not isinstance(source.content, Path):
        return None
    path, notes = source.content.resolve(), {note.message for note in structures.notes.get(str(source), ())}
    loadable = _PLAIN_PATH.fullmatch(path.as_posix()) and _LOADABLE.search(path.name)
    return (
        path if loadable and notes.isdisjoint((UNWRAPPED, RECODED)) and not is_superposition(path) else None
    )


def _scene(
    script: Path,
    name: str,
    graph: InteractionGraph,
    chosen: Mapping[str, Sequence[UnitId]],
    path: Path | None,
) -> _Scene:
    rows = {label: list(map(graph.index, units)) for label, units in chosen.items()}
    used = [graph.units[row] for own in rows.values() for row in own]
    if path is None or not all(map(_is_plain, used)):
        graph = _with_plain_names(graph)
        path = script.with_name(f"{_identifiers([script.stem])[0]}_files") / f"{name}.cif"
        if not _PLAIN_PATH.fullmatch(path.as_posix()):
            raise OutputError(f"{script.parent}: a viewer cannot be pointed to a folder with such characters")
        with blaming(path.parent):
            path.parent.mkdir(exist_ok=True)
        path = _write_copy(path, graph)
    return _Scene(name, path, {label: _by_chain(graph, own) for label, own in rows.items()})


def _write_copy(path: Path, graph: InteractionGraph) -> Path:
    """A file that differs may have been edited, or serve an earlier script, so the next name is taken."""
    text = format_mmcif([graph])
    for serial in count(1):
        place = path.with_stem(f"{path.stem}.{serial}") if serial > 1 else path
        if not place.exists():
            write_text(place, text)
            break
        if os.access(place, os.R_OK) and place.is_file() and place.read_bytes() == text.encode():
            break
    return place


def _is_plain(unit: UnitId) -> bool:
    return (
        unit.model == 1
        and not unit.symmetry
        and bool(_PLAIN_CHAIN.fullmatch(unit.chain))
        and bool(re.fullmatch("[A-Z]?", unit.insertion))
    )


def _with_plain_names(graph: InteractionGraph) -> InteractionGraph:
    """Symmetry copies and chains with odd ids become X1, X2, ...; so do residues with odd insertion codes."""
    taken = {unit.chain.upper() for unit in graph.units}
    spare = (name for serial in count(1) if (name := f"X{serial}") not in taken)
    names: dict[tuple[str, str, str], str] = {}
    units = []
    for unit in (unit._replace(model=1) for unit in graph.units):
        if not _is_plain(unit):
            odd = re.sub("[A-Z]", "", unit.insertion)
            key = (unit.chain, unit.symmetry, odd)
            chain = names.get(key) or names.setdefault(key, next(spare))
            unit = unit._replace(chain=chain, symmetry="", insertion="" if odd else unit.insertion)
        units.append(unit)
    return replace(graph, units=tuple(units))


def _by_chain(graph: InteractionGraph, rows: list[int]) -> dict[str, list[str]]:
    chains: dict[str, list[str]] = {}
    for unit in map(graph.units.__getitem__, rows):
        chains.setdefault(unit.chain, []).append(f"{unit.number}{unit.insertion}")
    return chains


def _write(script: Path, scenes: list[_Scene], superposed: bool) -> None:
    lines = _pymol(scenes, superposed) if script.suffix == ".pml" else _chimerax(scenes, superposed)
    write_text(script, "".join(f"{line}\n" for line in lines))


def _pymol(scenes: list[_Scene], superposed: bool) -> Iterator[str]:
    yield "set ignore_case_chain, off"
    colours = cycle(_COLOURS)
    for scene in scenes:
        yield f'load "{scene.path.as_posix()}", {scene.name}'
        yield f"show_as {'lines' if superposed else 'cartoon'}, {scene.name}"
        yield f"color grey80, {scene.name}"
        for name, residues in scene.selections.items():
            # Unescaped, a minus sign would start a range.
            parts = (
                f"(chain {chain} and resi {'+'.join(numbers)})".replace("-", "\\-")
                for chain, numbers in residues.items()
            )
            yield f"select {name}, %{scene.name} and not solvent and ({' or '.join(parts)})"
            yield f"show sticks, {name}"
            yield f"color {next(colours)}, {name} and elem C"
    yield "deselect"
    yield f"orient {next(iter(scenes[0].selections))}"


def _chimerax(scenes: list[_Scene], superposed: bool) -> Iterator[str]:
    colours = cycle(_COLOURS)
    # High numbers leave room for models that are already open.
    for number, scene in enumerate(scenes, 101):
        yield f'open "{scene.path.as_posix()}" name {scene.name} id #{number}'
        yield f"color #{number} light gray"
        yield f"{'hide' if superposed else 'show'} #{number} cartoons"
        yield f"{'show' if superposed else 'hide'} #{number} atoms"
        for name, residues in scene.selections.items():
            parts = (f"#{number}/{chain}:{','.join(numbers)}" for chain, numbers in residues.items())
            yield f"name frozen {name} {' | '.join(parts)}"
            yield f"show {name} atoms"
            yield f"nucleotides {name} atoms"
            yield f"color {name} {next(colours)}"
    yield f"view {next(iter(scenes[0].selections))}"

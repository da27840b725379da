"""The files from which a library reloads: library.json, loops.npz with the nucleotides, and matches.npz."""

import functools
import json
import zipfile
from bisect import bisect
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from motifgraph._kernels.arrays import Array
from motifgraph._runtime.files import PathLike, naming
from motifgraph._runtime.format_versions import check_version, reporting_damage
from motifgraph.data import DATA
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.loops import Loop, Status, compact_loops
from motifgraph.graph.packing import pack, unpack
from motifgraph.motifs.aligning.matches import LoopMatches
from motifgraph.motifs.given_names import with_given_names
from motifgraph.motifs.identifiers import MOTIF_ID
from motifgraph.motifs.library import Library
from motifgraph.motifs.match_groups import check_method
from motifgraph.motifs.motif import Instance, Motif
from motifgraph.motifs.rules import get_rules

FORMAT, VERSION = "motifgraph library", 1
_CATALOGUE, _LOOPS, _MATCHES = "library.json", "loops.npz", "matches.npz"
_MATCH_COLUMNS = ("first", "second", "discrepancy", "stopped", "fingerprints")
#: Arrays of coordinates compress two or three times. Far beyond that, the file is padding.
_MAX_EXPANSION = 100


def store_library(library: Library, folder: Path, compress: bool = False) -> None:
    loops = compact_loops(library.loops)
    arrays: dict[str, Any] = pack(loops[0].source)
    (np.savez_compressed if compress else np.savez)(folder / _LOOPS, allow_pickle=False, **arrays)
    if library.matches:
        arrays = {
            f"{kind}_{name}": getattr(found, name)
            for kind, found in library.matches.items()
            for name in _MATCH_COLUMNS
        }
        np.savez(folder / _MATCHES, allow_pickle=False, **arrays)
    catalogue = {
        "format": FORMAT,
        "version": VERSION,
        "rules": library.rules.name,
        "method": library.method,
        "last_handles": dict(library.last_handles),
        "failures": library.failures,
        "limits_reached": library.limits_reached,
        "motifs": [_motif_record(motif) for motif in library],
        "loops": list(map(_loop_record, loops)),
    }
    (folder / _CATALOGUE).write_text(json.dumps(catalogue), "utf-8")


def _loop_record(loop: Loop) -> dict[str, Any]:
    return {"id": loop.id, "status": loop.status, "strands": [(run.start, run.stop) for run in loop.strands]}


def _motif_record(motif: Motif) -> dict[str, Any]:
    record = {
        name: getattr(motif, name)
        for name in ("id", "name", "signature", "strand_lengths", "interactions", "proven")
    }
    instances = [
        {"loop": each.loop.id, "core": each.core, "discrepancy": each.discrepancy} for each in motif.instances
    ]
    return record | {"instances": instances} | ({"renamed": True} if motif.renamed else {})


def read_library(path: PathLike, *, matches: bool = False) -> Library:
    """Load a motif library, with the names that its motifs.tsv has now.

    Parameters
    ----------
    path
        A folder that `write_library` or the command `cluster` wrote.
    matches
        Also load the matches between its loops, which only a later run of `cluster` needs.

    Returns
    -------
    Library
        With the coordinates of its loops, so the structures are not needed.

    Raises
    ------
    InputError
        If the folder is no library, is damaged, or needs a newer motifgraph.

    Examples
    --------
    >>> mg.write_library(mg.cluster("structures/430d.cif.gz"), "atlas", report=False)
    >>> [motif.name for motif in mg.read_library("atlas")]
    ['GNRA', 'sarcin-ricin']
    """
    folder = Path(path)
    with naming(folder), reporting_damage("the library is damaged"):
        try:
            catalogue = json.loads((folder / _CATALOGUE).read_bytes())
            if catalogue["format"] != FORMAT:
                raise InputError("not a motif library")
            check_version(catalogue["version"], VERSION)
            library = _build(catalogue, unpack(_read_arrays(folder / _LOOPS)))
            library = replace(library, motifs=with_given_names(library.motifs, folder))
            if matches and (folder / _MATCHES).exists():
                return replace(library, matches=_build_matches(_read_arrays(folder / _MATCHES)))
            return library
        except OSError as error:
            raise InputError(f"not a motif library: {error.filename}: {error.strerror}") from None


def has_renamed_motifs(folder: Path) -> bool:
    """Whether the library was written with a name that a user gave. Far quicker than reading it."""
    return b'"renamed": true' in (folder / _CATALOGUE).read_bytes()


@functools.cache
def bundled_library() -> Library:
    """The motifs of the bundled example structures, which `classify` uses by default.

    Returns
    -------
    Library
        The same object at every call.

    Examples
    --------
    >>> "kink-turn" in mg.bundled_library().table()["name"]
    True
    """
    return read_library(DATA / "library")


def _read_arrays(path: Path) -> dict[str, Array]:
    with zipfile.ZipFile(path) as archive, np.load(path, allow_pickle=False) as arrays:
        if sum(member.file_size for member in archive.infolist()) > _MAX_EXPANSION * path.stat().st_size:
            raise ValueError(f"{path.name} expands to over {_MAX_EXPANSION} times its size")
        return dict(arrays)


def _build_matches(arrays: dict[str, Array]) -> dict[str, LoopMatches]:
    found = {}
    for kind in {name.partition("_")[0] for name in arrays}:
        first, second, values, stopped, fingerprints = (arrays[f"{kind}_{name}"] for name in _MATCH_COLUMNS)
        size = len(fingerprints)
        fits = all(
            column.dtype.kind == "i" and ((column >= 0) & (column < size)).all()
            for column in (first, second, stopped)
        )
        if not (fits and first.shape == second.shape == values.shape and stopped.shape[1] == 2):
            raise ValueError(f"{_MATCHES} is inconsistent")
        found[kind] = LoopMatches(size, first, second, values, stopped, fingerprints)
    return found


def _build(catalogue: dict[str, Any], graph: InteractionGraph) -> Library:
    # The file has one graph for all structures, and a loop's source is only its own structure's part.
    starts = [row for row, unit in enumerate(graph.units) if not row or unit[:2] != graph.units[row - 1][:2]]
    parts = [graph.subgraph(np.arange(*bounds)) for bounds in pairwise([*starts, len(graph)])]
    loops = {}
    for record in catalogue["loops"]:
        part = bisect(starts, record["strands"][0][0]) - 1
        source, shift = parts[part], starts[part]
        strands = tuple(range(start - shift, stop - shift) for start, stop in record["strands"])
        if not all(0 <= strand.start < strand.stop - 1 < len(source) for strand in strands):
            raise ValueError(f"{record['id']} lies outside {_LOOPS}")
        loops[record["id"]] = Loop(str(record["id"]), source, strands, Status(record["status"]))
    return Library(
        tuple(_build_motif(record, loops) for record in catalogue["motifs"]),
        tuple(loops.values()),
        get_rules(catalogue["rules"]),
        check_method(catalogue["method"]),
        {kind: int(handle) for kind, handle in catalogue["last_handles"].items()},
        tuple(catalogue["failures"]),
        tuple(catalogue["limits_reached"]),
    )


def _build_motif(record: dict[str, Any], loops: dict[str, Loop]) -> Motif:
    lengths = tuple(map(int, record["strand_lengths"]))
    instances = tuple(
        Instance(loops[each["loop"]], tuple(map(int, each["core"])), float(each["discrepancy"]))
        for each in record["instances"]
    )
    interactions = tuple(
        (int(i), labels.NAMES[labels.CODES[name]], int(j)) for i, name, j in record["interactions"]
    )
    fits = all(
        len(each.core) == sum(lengths) and 0 <= min(each.core) <= max(each.core) < len(each.loop)
        for each in instances
    )
    fits &= all(0 <= i < j < sum(lengths) for i, _, j in interactions)
    # The id becomes a file name.
    if not (instances and fits and MOTIF_ID.fullmatch(record["id"])):
        raise ValueError(f"motif {record['id']!r} is inconsistent")
    return Motif(
        record["id"],
        instances,
        lengths,
        interactions,
        str(record["signature"]),
        str(record["name"]),
        bool(record["proven"]),
        bool(record.get("renamed")),
    )

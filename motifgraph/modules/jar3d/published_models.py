"""Reading JAR3D's model releases: a zip, or the folder that it unpacks to."""

import json
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph._runtime.files import check_size, naming
from motifgraph.errors import InputError
from motifgraph.modules.jar3d.grammar import Factor, Grammar, Insertion, Node

_MODEL, _WANTED = "_model.txt", ("_model.txt", "_cutoffs.txt", "_data.txt", ".fasta")
_FIELD = re.compile(r"\|\s*([A-Za-z ]+?)\s*(\[[^|]*\])")
_LOOP = re.compile(r"[ACGU]{2,}(\*[ACGU]{2,})?")
_MOST_LAYOUTS, _MOST_BASES = 100_000, 300


def read_jar3d(path: Path) -> list[Grammar]:
    with naming(path):
        files = _read_files(path)
        stems = sorted(name.removesuffix(_MODEL) for name in files if name.endswith(_MODEL))
        if not stems:
            raise InputError(f"is neither a library that `cluster` wrote, nor holds JAR3D's *{_MODEL} files")
        grammars = [_grammar(stem, files) for stem in stems]
        if len({grammar.motif_id for grammar in grammars}) < len(grammars):
            raise InputError("holds a model twice; name one release")
        return grammars


def _read_files(path: Path) -> dict[str, bytes]:
    def is_wanted(name: str) -> bool:
        return name.endswith(_WANTED) and not name.rpartition("/")[2].startswith(".")

    try:
        if path.is_dir():
            paths = [each for each in path.rglob("*") if is_wanted(each.name)]
            check_size(sum(each.stat().st_size for each in paths))
            return {each.relative_to(path).as_posix(): each.read_bytes() for each in paths}
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if is_wanted(member.filename)]
            check_size(sum(member.file_size for member in members))
            return {member.filename: archive.read(member) for member in members}
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"is neither a library folder nor a sound zip of JAR3D models ({error})") from None


def _grammar(stem: str, files: dict[str, bytes]) -> Grammar:
    def lines(ending: str) -> list[str]:
        if stem + ending not in files:
            raise InputError(f"{stem}{ending} is missing")
        text = files[stem + ending].decode("utf-8-sig", errors="replace")
        return [line.strip() for line in text.splitlines() if line.strip()]

    loops = tuple(dict.fromkeys(line.upper() for line in lines(".fasta") if not line.startswith(">")))
    if not all(map(_LOOP.fullmatch, loops)) or len({loop.count("*") for loop in loops}) != 1:
        raise InputError(f"{stem}.fasta does not hold hairpins or internal loops")
    cutoffs = " ".join(lines("_cutoffs.txt")).split()
    try:
        cutoff, best = map(float, cutoffs[5:7])
        if not (0 < cutoff < np.inf and np.isfinite(best)):
            raise ValueError
    except ValueError:
        raise InputError(f"{stem}_cutoffs.txt does not hold the seven cutoffs") from None
    model = lines(_MODEL)
    with naming(stem + _MODEL):
        nodes = _parse_nodes(model)
    # JAR3D's releases have no names, so the signature stands in.
    signature = "".join(lines("_data.txt")[:1]).partition(" ")[0] if stem + "_data.txt" in files else ""
    return Grammar(stem.rpartition("/")[2], signature, nodes, loops, best, cutoff)


def _parse_nodes(lines: list[str]) -> tuple[Node, ...]:
    nodes: list[Node] = []
    last = ""
    for number, line in enumerate(lines, 1):
        kind = line.partition("|")[0].strip()
        if kind == "Character Definition" or kind.startswith("//"):
            continue
        try:
            fields = {name: json.loads(value) for name, value in _FIELD.findall(line.partition("//")[0])}
            if kind in ("Interaction", "Insertion"):
                nodes[-1] = _extended(nodes[-1], kind, fields)
            else:
                nodes.append(_node(last := kind, fields))
        except (ValueError, LookupError, TypeError) as error:
            cause = f"no field {error}" if isinstance(error, KeyError) else error
            raise InputError(f"line {number}: {cause}") from None
    places = [({p for f in node.factors for p in f[:2]}, node.left + node.right) for node in nodes]
    if last != "HairpinNode" or (places[-1][1] and not places[-1][0]):
        raise InputError("is cut short: it does not end with a whole HairpinNode")
    return tuple(nodes)


def _chances(values: Any, *shape: int) -> Floats:
    array = np.array(values, float)
    if (shape and array.shape != shape) or not (array.min() >= 0 and 0 < array.max() <= 1):
        raise ValueError("a distribution has the wrong size, or values that are no probabilities")
    return array


def _insertion(fields: dict[str, Any], side: str = "") -> Insertion:
    lengths = fields[f"{side}Length Distribution"]
    if len(lengths) > _MOST_BASES:
        raise ValueError(f"an insertion is longer than the limit of {_MOST_BASES}")
    return Insertion(
        _chances(lengths, len(lengths)).tolist(), _chances(fields[f"{side}Letter Distribution"], 5)
    )


def _node(kind: str, fields: dict[str, Any]) -> Node:
    deletion, norm = fields.get("Deletion Probability", [0])[0], fields.get("Norm Constant", [1])[0]
    if not (0 <= deletion < 1 and 0 < norm < np.inf):
        raise ValueError("the deletion probability or the constant is out of range")
    if kind in ("InitialNode", "BasepairNode"):
        inside = _insertion(fields, "Left "), _insertion(fields, "Right ")
        if kind == "InitialNode":
            return Node(inside=inside)
        pair = Factor(0, 1, _chances(fields["Pair Probability"], 5, 5))
        return Node(1, 1, (pair,), deletion=deletion, inside=inside)
    if kind == "FixedNode":
        on_left = fields["Position"] == [1]
        base = Factor(0, 0, np.diag(_chances(fields["Letter Distribution"], 5)))
        return Node(int(on_left), int(not on_left), (base,), deletion=deletion)
    if kind == "ClusterNode":
        left, right = int(fields["Num Left Bases"][0]), int(fields["Num Right Bases"][0])
    elif kind == "HairpinNode":
        left, right = int(fields["Num Bases"][0]), 0
    else:
        raise ValueError(f"nodes of the kind {kind[:30]!r} are not supported")
    if min(left, right) < 0 or left + right > _MOST_BASES or (deletion and not left + right):
        raise ValueError("the number of bases is out of range")
    return Node(left, right, norm=norm, deletion=deletion)


def _extended(node: Node, kind: str, fields: dict[str, Any]) -> Node:
    size = node.left + node.right
    if kind == "Interaction":
        first, second = (int(place) - 1 for place in fields["Interacting Bases"])
        if not (0 <= first < size and 0 <= second < size):
            raise ValueError("an interaction lies outside its node")
        factor = Factor(first, second, _chances(fields["Pair Probability"], 5, 5))
        return replace(node, factors=(*node.factors, factor))
    location = int(fields["Location"][0])
    # As JAR3D does, pass over an insertion that lies between no two bases of one side.
    if not 0 < location < size or location == node.left:
        return node
    node = replace(node, within={**node.within, location - 1: _insertion(fields)})
    if node.layouts > _MOST_LAYOUTS:
        raise ValueError(f"its insertions combine in more ways than the limit of {_MOST_LAYOUTS:,}")
    return node

"""rins.json: a list of node-link graphs."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from motifgraph._runtime.files import PathLike, naming, read_text
from motifgraph._runtime.format_versions import check_version
from motifgraph._runtime.grouping import connected_parts
from motifgraph._runtime.text import load_json, quoted
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.networks.catalogue import Rin
from motifgraph.networks.network import Network
from motifgraph.search import colours
from motifgraph.search.patterns import MAX_NODES

FILE_NAME, VERSION = "rins.json", 1
_TRUTH = {"true": True, "false": False, "1": True, "0": False}


def format_rins(rins: Iterable[Rin], complete: bool = True) -> str:
    """One RIN to a line. Each carries what holds for the whole file, since a list has no place for that."""
    return "[" + ",".join("\n" + json.dumps(_record(rin, complete)) for rin in rins) + "\n]\n"


def _record(rin: Rin, complete: bool) -> dict[str, Any]:
    return {
        "id": rin.id,
        "format_version": VERSION,
        "complete": complete,
        "name": rin.name,
        "count": rin.count,
        "representative_count": rin.representative_count,
        "two_elements": rin.two_elements,
        "motifs": rin.motifs,
        "mesh": rin.mesh,
        "contains": rin.contains,
        "directed": True,
        "nodes": [{"id": node} for node in range(rin.network.size)],
        "edges": [edge._asdict() for edge in rin.network.edges],
    }


def read_rins(path: PathLike) -> tuple[Rin, ...]:
    """Read RINs, to search for or to draw. The file does not hold their occurrences.

    Parameters
    ----------
    path
        A folder that `write_rins` wrote, its rins.json, or any file of that layout, such as CaRNAval's
        networks.

    Returns
    -------
    tuple of Rin
        In the order of the file.

    Raises
    ------
    InputError
        If there are none, or if one is not a connected network.

    Examples
    --------
    >>> files = [f"structures/{name}.cif.gz" for name in ("1y26", "2gdi", "4qk8", "5k7c")]
    >>> mg.write_rins(mg.find_rins(files), "networks", report=False)
    >>> mg.read_rins("networks")[0].network.notation
    '1>2, 3>4, 1 cWW* 4, 2 cWW* 3'
    """
    file = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
    with naming(file):
        data = load_json(read_text(file))
        records = data if isinstance(data, list) else [data]
        if not records:
            raise InputError("holds no RINs")
        rins: dict[str, Rin] = {}
        for place, record in enumerate(records, 1):
            with naming(f"RIN {place}"):
                rin = _parse_rin(record, str(place))
                if rins.setdefault(rin.id, rin) is not rin:
                    raise InputError(f"the id {quoted(rin.id)} is used twice")
        return tuple(rins.values())


def _field(record: object, key: str, kind: Any, default: Any = None) -> Any:
    if not isinstance(record, dict):
        raise InputError(f'expected an object with "{key}", not {quoted(record)}')
    value = record.get(key, default)
    if not isinstance(value, kind):
        raise InputError(f'"{key}" is missing' if value is None else f'"{key}" cannot be {quoted(value)}')
    return value


def _parse_rin(record: Any, default_id: str) -> Rin:
    check_version(_field(record, "format_version", int, VERSION), VERSION)
    return Rin(
        str(_field(record, "id", str | int, default_id)),
        _parse_network(record),
        _field(record, "name", str | None) or "",
        _field(record, "two_elements", bool, False),
        tuple(map(str, _field(record, "motifs", list, []))),
        _field(record, "mesh", int, 0),
        tuple(map(str, _field(record, "contains", list, []))),
    )


def _parse_network(record: dict[str, Any]) -> Network:
    ids = [str(_field(node, "id", str | int)) for node in _field(record, "nodes", list)]
    number = {key: place for place, key in enumerate(ids)}
    if len(number) < len(ids) or not 2 <= len(ids) <= MAX_NODES:
        raise InputError(f"needs 2 to {MAX_NODES} nodes, each with an id of its own")
    rows = []
    # Older networkx calls them links.
    for place, edge in enumerate(_field(record, "links" if "links" in record else "edges", list), 1):
        with naming(f"edge {place}"):
            rows.append(_parse_edge(edge, number))
    if len(set(connected_parts(len(ids), rows))) > 1:
        raise InputError("is not connected")
    network = Network.from_colours(len(ids), rows)
    bonds = [edge for edge in network.edges if edge.label == "b53"]
    branches = any(len({bond[end] for bond in bonds}) < len(bonds) for end in (0, 1))
    if branches or sum(map(len, network.strands)) < network.size:
        raise InputError("its backbone branches or closes a circle")
    return network


def _parse_edge(edge: Any, number: dict[str, int]) -> tuple[int, int, int]:
    source, target = (number.get(str(_field(edge, end, str | int))) for end in ("source", "target"))
    if source is None or target is None or source == target:
        raise InputError("must join two different nodes of the RIN")
    # CaRNAval tells the two tSS pairs of one base apart as TSS+ and TSS-.
    label = labels.parse_label(_field(edge, "label", str).strip().rstrip("+-"))
    if label == labels.BACKBONE:
        return source, target, colours.BACKBONE
    flag = _field(edge, "long_range", str | int)
    if str(flag).lower() not in _TRUTH:
        raise InputError(f'"long_range" must be true or false, not {quoted(flag)}')
    return source, target, colours.colour_of(label, int(_TRUTH[str(flag).lower()]))

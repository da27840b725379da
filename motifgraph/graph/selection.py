"""The notation that picks nucleotides out of a structure: `0:2692-2694,0:2701,0:2702`."""

import re
from collections.abc import Iterator

from motifgraph._runtime.text import error_at
from motifgraph.errors import InputError
from motifgraph.graph.entry_names import entry_key
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId, safe_field

#: Word processors turn a hyphen into a dash or a minus sign.
_DASHES = str.maketrans("\u2010\u2011\u2013\u2014\u2212", "-----")
_NUMBER = r"(-?\d{1,9})\.?([A-Za-z]?)"
_RANGE = re.compile(rf"{_NUMBER}(?:\s*-\s*{_NUMBER})?")
_ITEM = re.compile(r"[^\s,;](?:[^\s,;]|(?<=[:-])\s+(?=[\d-][^\s,;:]*(?:[\s,;]|$))|\s+(?=:|-\s))*")


def select_nucleotides(graph: InteractionGraph, selection: str, *, gaps: bool = False) -> list[int]:
    """Find the nucleotides that the notation of `--select` names.

    Parameters
    ----------
    graph
        The structure.
    selection
        Items between commas, with the author's chains and numbers: `A:5`, a range `A:-2-10B`, a whole chain
        `A:`, or a unit id. A number without a chain continues the chain before it.
    gaps
        Let a range span residues that the structure lacks.

    Returns
    -------
    list of int
        Indices in the graph, from 0, in the order selected.

    Raises
    ------
    InputError
        If a nucleotide is absent or selected twice. The message points at the item.

    Examples
    --------
    >>> mg.select_nucleotides(mg.annotate("structures/1q9a.cif.gz"), "A:2655-2657,2664")
    [8, 9, 10, 17]
    """
    chains: dict[str, dict[tuple[int, str], int]] = {}
    for index, unit in enumerate(graph.units):
        chains.setdefault(unit.chain_label, {}).setdefault((unit.number, unit.insertion), index)
    chosen: dict[int, None] = {}
    chain = None
    for item in _ITEM.finditer(selection.translate(_DASHES)):
        try:
            if "|" in item[0]:
                indices = [_find_unit(graph, chains, UnitId.parse(item[0]))]
                chain = graph.units[indices[0]].chain_label
            else:
                chain, numbers = _split_item(item[0], chain, list(chains))
                indices = list(_find_range(graph, chain, chains[chain], numbers, gaps))
            for index in indices:
                if index in chosen:
                    raise InputError(f"{graph.units[index]} is selected twice")
                chosen[index] = None
        except InputError as error:
            raise error_at(f"selection in {graph.name}", selection, *item.span(), str(error)) from None
    if not chosen:
        raise InputError("the selection is empty; write it like A:10-14,A:22")
    return list(chosen)


def _split_item(item: str, previous: str | None, chains: list[str]) -> tuple[str, str]:
    chain, colon, numbers = (part.strip() for part in item.rpartition(":"))
    if not colon:
        is_range = _RANGE.fullmatch(item)
        if item in chains and not (is_range and previous is not None):
            return item, ""
        if not is_range:
            raise InputError("expected a chain and numbers such as A:10-14, or a unit id")
        if previous is None and len(chains) != 1:
            raise InputError(f"needs a chain, as in A:{item}; the chains are {_listed(chains)}")
        return chains[0] if previous is None else previous, item
    if safe_field(chain) not in chains:
        raise InputError(f"there is no chain {chain!r} with nucleotides; the chains are {_listed(chains)}")
    return safe_field(chain), numbers


def _listed(chains: list[str]) -> str:
    return ", ".join(chains[:20]) + (", ..." if chains[20:] else "")


def _find_range(
    graph: InteractionGraph, chain: str, places: dict[tuple[int, str], int], numbers: str, gaps: bool
) -> Iterator[int]:
    if numbers in ("", "*"):
        yield from places.values()
        return
    if not (match := _RANGE.fullmatch(numbers)):
        raise InputError("expected a number or a range, such as 10, 10A, 10-14 or -3--1")
    first = _find_number(chain, places, int(match[1]), match[2])
    last = _find_number(chain, places, int(match[3]), match[4]) if match[3] else first
    if last < first:
        raise InputError("the range runs backwards; write it 5' to 3'")
    for index in range(first, last):
        before, after = graph.units[index : index + 2]
        # Numbers may be skipped where nothing is missing, as in tRNAs.
        if not (gaps or graph.linked[index]) and after.number > before.number + 1:
            raise InputError(f"chain {chain} has no nucleotide {before.number + 1}; select around the gap")
    yield from range(first, last + 1)


def _find_number(chain: str, places: dict[tuple[int, str], int], number: int, insertion: str) -> int:
    for code in insertion, insertion.swapcase():
        if (number, code) in places:
            return places[number, code]
    ends = ("{}{}".format(*end) for end in (min(places), max(places)))
    raise InputError(f"chain {chain} has no nucleotide {number}{insertion}; it runs from {' to '.join(ends)}")


def _find_unit(graph: InteractionGraph, chains: dict[str, dict[tuple[int, str], int]], unit: UnitId) -> int:
    chain, _ = _split_item(f"{unit.chain_label}:", None, list(chains))
    index = _find_number(chain, chains[chain], unit.number, unit.insertion)
    own = graph.units[index]
    ours, theirs = ((entry_key(each.entry), each.model, each.residue.upper()) for each in (own, unit))
    if ours != theirs or len({own.alt, unit.alt} - {""}) == 2:
        raise InputError(f"the nucleotide at that place is {own}")
    return index

"""The text of a pattern: `1>2, 3>4, 1 cWW 4, 2:G t?S* 3:R`."""

import fnmatch
import re
from typing import NoReturn

from motifgraph._runtime.grouping import connected_parts
from motifgraph._runtime.text import error_at
from motifgraph.alphabet import MEANINGS
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.search import colours
from motifgraph.search.patterns import ANY_BASE, MAX_NODES, Link, Pattern

_TOKEN = re.compile(r"[,;\r\n]|-?>|(?:(?!->)[^\s,;>])+")
_NODE = re.compile(r"(\w+)(?::(\w*))?", re.ASCII)
_ENDS = {",", ";", "\r", "\n"}
_IUPAC = MEANINGS | {"T": "U", "N": ANY_BASE}
_REACHES = {"": colours.REACHES, "*": [colours.LONG_RANGE], "=": [colours.LOCAL, colours.BONDED]}
_INTERACTIONS = {name.lower(): code for name, code in labels.CODES.items() if code > labels.BACKBONE}
_TRUE = [name for name, code in _INTERACTIONS.items() if not labels.IS_NEAR[code]]
_WORDS = {"pair": "[ct][whs][whs]", "stack": "s[35][35]", "bph": "?bph", "br": "?br", "any": "*"}


def parse_pattern(text: str) -> Pattern:
    """Read the notation of `motifgraph search --pattern`.

    Parameters
    ----------
    text
        Terms between commas. `a cWW b` is an interaction, `a>b>c` the backbone from 5' to 3', and `a:R` the
        bases allowed. In a label, `?` is any character and `|` a choice; a final `*` asks for long-range and
        `=` for local. `pair`, `stack`, `BPh`, `BR` and `any` stand for all of their kind.

    Returns
    -------
    Pattern
        Its nodes are in the order in which they first appear, or by number if all are numbers.

    Raises
    ------
    InputError
        For a mistake, which the message points at, or a pattern that is not connected.

    Examples
    --------
    >>> pattern = mg.networks.parse_pattern("1 cWW 2, 1 tSS* 3:A, 2 cSS* 3")
    >>> pattern.bases, len(pattern.links)
    (('ACGNU', 'ACGNU', 'A'), 3)
    """
    places: dict[str, re.Match[str]] = {}
    bases: dict[str, set[str]] = {}
    edges: dict[tuple[str, str, frozenset[int]], re.Match[str]] = {}
    node, link = None, None
    for token in _TOKEN.finditer(text):
        if token[0] in _ENDS:
            _check_finished(link)
            node = None
        elif node is not None and link is None:
            link, accepted = token, _parse_link(token)
        else:
            name = _parse_node(token, bases)
            places.setdefault(name, token)
            if node == name:
                _fail(token, f"{name} cannot interact with itself")
            if node is not None and link is not None:
                edges.setdefault((node, name, accepted), link)
            node, link = name, None
    _check_finished(link)
    if not edges:
        raise InputError("the pattern has no edge; write it like '1>2, 3>4, 1 cWW 4, 2 tSH 3'")
    if len(places) > MAX_NODES:
        raise InputError(f"a pattern is limited to {MAX_NODES} nucleotides")
    names = list(places)
    if all(map(str.isdigit, names)):
        names.sort(key=lambda name: name.rjust(20, "0"))
    number = {name: index for index, name in enumerate(names)}
    links = _distinct_links([(Link(number[i], number[j], each), at) for (i, j, each), at in edges.items()])
    parts = connected_parts(len(names), links)
    for name in places:
        if parts[number[name]] != parts[0]:
            _fail(places[name], f"nothing connects {name} to {names[0]}")
    title = ", ".join(" ".join(line.split()).strip(",; ") for line in text.splitlines() if line.strip())
    return Pattern(title, tuple("".join(sorted(bases[name])) for name in names), links)


def _fail(token: re.Match[str], cause: str) -> NoReturn:
    raise error_at("pattern", token.string, *token.span(), cause)


def _check_finished(link: re.Match[str] | None) -> None:
    if link:
        _fail(link, f"a nucleotide must follow {link[0]!r}")


def _parse_node(token: re.Match[str], bases: dict[str, set[str]]) -> str:
    match = _NODE.fullmatch(token[0])
    if not match or match[1].lower() in _INTERACTIONS or match[1].lower() in _WORDS:
        _fail(token, f"expected a nucleotide such as 1, x or x:A, not {token[0]!r}")
    name, letters = match[1], "N" if match[2] is None else match[2].upper()
    if not letters or not set(letters) <= _IUPAC.keys():
        _fail(token, "the colon must be followed by bases: A, C, G, U, or IUPAC codes such as R")
    bases[name] = bases.get(name, set(ANY_BASE)) & {base for letter in letters for base in _IUPAC[letter]}
    if not bases[name]:
        _fail(token, f"{name} was already given another base")
    return name


def _parse_link(token: re.Match[str]) -> frozenset[int]:
    accepted: set[int] = set()
    text = token[0].lower()
    mark = text[-1] if text[-1] in "*=" else ""
    for choice in text.removesuffix(mark).split("|"):
        if choice in (">", "->", "b53") and not mark:
            accepted.add(colours.BACKBONE)
            continue
        glob = _WORDS.get(choice, choice if re.fullmatch(r"[\w?]+", choice) else "")
        names = fnmatch.filter(_INTERACTIONS if glob.startswith("n") else _TRUE, glob)
        if not names:
            _fail(
                token,
                f"{token[0]!r} is not an interaction; expected one like cWW, t?S, s35, pair or >, "
                "or a comma before the next term",
            )
        found = {colours.colour_of(_INTERACTIONS[name], reach) for name in names for reach in _REACHES[mark]}
        accepted |= found
        if choice == "any":
            accepted.update(colours.REVERSE[list(found)].tolist())
    return frozenset(accepted)


def _distinct_links(links: list[tuple[Link, re.Match[str]]]) -> tuple[Link, ...]:
    """An edge that is written from both its ends counts once. A backbone that cannot be is refused."""
    distinct: dict[Link, None] = {}
    following: dict[int, int] = {}
    preceding: dict[int, int] = {}
    for link, token in links:
        source, target, accepted = link
        if accepted == {colours.BACKBONE}:
            if (
                following.setdefault(source, target) != target
                or preceding.setdefault(target, source) != source
            ):
                _fail(token, "the backbone cannot branch")
            end = target
            while end in following and end != source:
                end = following[end]
            if end == source:
                _fail(token, "the backbone cannot close a circle")
        if Link(target, source, frozenset(colours.REVERSE[list(accepted)].tolist())) not in distinct:
            distinct[link] = None
    return tuple(distinct)

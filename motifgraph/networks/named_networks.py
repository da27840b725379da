"""The networks that have names (Nissen et al. 2001; Cate et al. 1996)."""

import functools

from motifgraph.networks.network import Network, canonical_network
from motifgraph.search.by_graph import GraphQuery
from motifgraph.search.notation import parse_pattern

KNOWN = {
    "A-minor type I/II": "1>2, 3>4, 5:A>6:A, 1 cWW= 4, 2 cWW= 3, 1 cSS* 6, 4 tSS* 6, 2 cSS* 5",
    "A-minor type I": "1 cWW= 2, 1 tSS* 3:A, 2 cSS* 3",
    "ribose zipper": "1>2, 3>4, 1 cSS* 4, 2 cSS* 3",
    "pseudoknot stack": "1>2, 3>4, 1 cWW* 4, 2 cWW* 3",
}


@functools.cache
def known_query() -> GraphQuery:
    return GraphQuery([parse_pattern(text)._replace(name=name) for name, text in KNOWN.items()])


@functools.cache
def _form(text: str) -> Network:
    pattern = parse_pattern(text)
    return canonical_network(len(pattern.bases), [(i, j, min(accepted)) for i, j, accepted in pattern.links])


def name_of(canonical: Network) -> str:
    """The name of a network in canonical form, or nothing. Bases play no part."""
    pairs = canonical.pairs
    if 2 * len(pairs) == canonical.size > 2 and all(pair[2:] == ("cWW", True) for pair in pairs):
        last = canonical.size - 1
        strands = (">".join(map(str, range(start, start + len(pairs)))) for start in (0, len(pairs)))
        ladder = ", ".join([*strands, *(f"{node} cWW* {last - node}" for node in range(len(pairs)))])
        return f"pseudoknot stack of {len(pairs)}" if canonical == _form(ladder) else ""
    return next((name for name, text in KNOWN.items() if canonical == _form(text)), "")

"""Training a module from a library's motif or from a RIN."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from motifgraph._runtime.files import PathLike, naming
from motifgraph.alignments import Alignment, read_alignments
from motifgraph.alphabet import MODULE_LETTERS
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.inputs.structures import Structures
from motifgraph.modules.instances import list_examples
from motifgraph.modules.rmdetect.bayesian_network import COMPLEMENTARY, Module
from motifgraph.modules.rmdetect.fitting import UNSEEN, Topology, fit_module
from motifgraph.motifs.classification import open_library
from motifgraph.motifs.library import Library
from motifgraph.motifs.motif import Motif
from motifgraph.networks.catalogue import Rin
from motifgraph.networks.rin_files import read_rins
from motifgraph.structure.files.paths import Inputs

#: An insertion gets nodes if this share of the instances has it. A strand has at most so many such nodes.
_COMMON, _MOST_OPTIONAL = 0.1, 6
#: A RIN's pair is required if this share of its occurrences has it in their secondary structure.
_MOSTLY = 0.8
#: The default threshold lies this many bits below the lower quartile of the instances' scores, within limits.
_MARGIN, _LOWEST, _HIGHEST = 2.0, 5.0, 16.0


def train_module(
    source: Motif | Rin | str,
    alignments: Alignment | PathLike | Iterable[Alignment | PathLike] = (),
    *,
    library: Library | PathLike | None = None,
    rins: Iterable[Rin] | PathLike | None = None,
    structures: Inputs | None = None,
    name: str | None = None,
    threads: int | None = None,
) -> Module:
    """Train a module for `scan` from a motif or a RIN, as `train-module` does.

    A paired base depends on its partner, and isostericity fills in the pairs that were not seen. The
    threshold lies 2 bits below the lower quartile of the instances' scores, within 5 to 16.

    Parameters
    ----------
    source
        A `Motif`, a `Rin`, or the id or name of one.
    alignments
        Alignments or their files, one or several. Where a row holds an instance exactly, the other rows in
        its columns count too.
    library
        The library, or its folder, in which an id or name is looked up. The default is the bundled one.
    rins
        RINs, or a result folder of `rins`, in which to look it up instead.
    structures
        Where to find the sequences of a RIN, which holds none itself.
    name
        What `scan` calls the module. The default is the id.
    threads
        How many cores to use. The default is all.

    Returns
    -------
    Module

    Examples
    --------
    >>> module = mg.train_module("sarcin-ricin", "sarcin.sto", name="mine")
    >>> [(hit.module, hit.strands) for hit in mg.scan("UGCUCCUAGUACGAGAGGACCGGAGUG", module)]
    [('mine', (range(4, 13), range(15, 23)))]
    """
    source = _look_up(source, library, rins) if isinstance(source, str) else source
    inputs = None if structures is None else Structures.of(structures, threads)
    given = [alignments] if isinstance(alignments, Alignment | str | os.PathLike) else alignments
    read = [
        one for each in given for one in ([each] if isinstance(each, Alignment) else read_alignments(each))
    ]
    with naming(source.id):
        topology = _motif_topology(source) if isinstance(source, Motif) else _rin_topology(source, inputs)
        module = fit_module(replace(topology, name=name or source.id), read)
    rows = [row.replace("*", "") for row in dict.fromkeys(topology.rows)]
    codes = np.array([[MODULE_LETTERS.find(letter) for letter in row] for row in rows])
    for i, j in topology.optional:
        codes[codes[:, i] < 0, i], codes[codes[:, j] < 0, j] = map(MODULE_LETTERS.index, "AU")
    typical = np.quantile(module.scores(codes, np.full(4, 0.25)), 0.25)
    threshold = round(float(np.clip(typical - _MARGIN, _LOWEST, _HIGHEST)), 1)
    return replace(module, threshold=threshold, failures=tuple(inputs.failures if inputs else ()))


def _look_up(
    wanted: str, library: Library | PathLike | None, rins: Iterable[Rin] | PathLike | None
) -> Motif | Rin:
    """By id or name. The first that has a name is the one with the most instances."""
    catalogue = read_rins(rins) if isinstance(rins, str | os.PathLike) else rins
    known: list[Motif | Rin] = [*(open_library(library) if catalogue is None else catalogue)]
    for each in known:
        if wanted and wanted.lower() in (each.id.lower(), each.name.lower()):
            return each
    example = f"; one that it has is {known[0].id}" if known else ""
    raise InputError(f"{rins or library or 'the bundled library'}: has no {wanted!r}{example}")


def _motif_topology(motif: Motif) -> Topology:
    """The core, its common insertions, and one more pair of each helix, which only alignments can show."""
    examples = list_examples(motif, {})
    if not examples:
        raise InputError("every instance has an unknown base")
    # pieces[example][position]: the letter of a core position or break, and what is inserted after it.
    pieces = [[e.text[a:b] for a, b in pairwise([*e.core, len(e.text)])] for e in examples]
    widths = [
        int(np.quantile([len(piece) for piece in column], 1 - _COMMON, method="higher"))
        for column in zip(*pieces)
    ]
    fitting = [row for row in pieces if all(len(piece) <= width for piece, width in zip(row, widths))]
    for count in range(len(fitting or pieces), 0, -1):
        kept = (fitting or pieces)[:count]
        widths = [max(map(len, column)) for column in zip(*kept)]
        rows = ["".join(piece.ljust(width, ".") for piece, width in zip(row, widths)) for row in kept]
        gaps = "".join("." if "." in column else column[0] for column in zip(*rows))
        if max(strand.count(".") for strand in gaps.split("*")) <= _MOST_OPTIONAL:
            break
    rows = [UNSEEN + row.replace("*", f"{UNSEEN}*{UNSEEN}") + UNSEEN for row in rows]
    # A break gives way to the two flanking nodes.
    starts = accumulate((2 if piece == "*" else width for piece, width in zip(kept[0], widths)), initial=1)
    nodes = [start for start, piece in zip(starts, kept[0]) if piece != "*"]
    ends = list(accumulate(map(len, rows[0].split("*"))))
    flanks = ((0, ends[-1] - 1), *((end - 1, end) for end in ends[:-1]))
    closing = ((1, ends[-1] - 2), *((end - 2, end + 1) for end in ends[:-1]))
    pairs = {(nodes[i], nodes[j]): name for i, name, j in motif.interactions if name in labels.PAIRS}
    unpaired = set(range(ends[-1])) - {node for pair in flanks + closing for node in pair}
    # The energy model may well pair complementary bases that face each other across the loop.
    letters = [[MODULE_LETTERS.find(letter) for letter in row.replace("*", "")] for row in rows]
    for (i, j), family in pairs.items():
        if family == "cWW" and any(COMPLEMENTARY[row[i], row[j]] for row in letters):
            unpaired -= {i, j}
    return Topology(motif.id, rows, pairs, closing, flanks, tuple(sorted(unpaired)))


def _rin_topology(rin: Rin, structures: Structures | None) -> Topology:
    from motifgraph.networks.occurrences import search_rins

    if structures is None:
        raise InputError("a RIN holds no sequences; name the structures in which to find it")
    strands = rin.network.strands
    order = [node for strand in strands for node in strand]
    seen: dict[str, list[int]] = {}
    for graph in structures.map_inputs(iter):
        for occurrence in search_rins(graph, [rin], threads=1):
            indices = [graph.index(unit) for unit in occurrence.units]
            row = "*".join("".join(graph.sequence[indices[node]] for node in strand) for strand in strands)
            place = {indices[node]: k for k, node in enumerate(order)}
            partners = graph.partner[list(place)].tolist()
            if UNSEEN not in row:
                # -1 is unpaired, and -2 paired with a base outside.
                seen.setdefault(row.replace("T", "U"), [place.get(j, -1 - (j >= 0)) for j in partners])
    if not seen:
        raise InputError("does not occur in these structures")
    votes = Counter(pair for partners in seen.values() for pair in enumerate(partners))
    agreed = sorted(pair for pair, count in votes.items() if count >= _MOSTLY * len(seen))
    pairs = {}
    for edge in rin.network.pairs:
        i, j = order.index(edge.source), order.index(edge.target)
        pairs[min(i, j), max(i, j)] = edge.label if i < j else edge.label[0] + edge.label[:0:-1]
    required = tuple((i, j) for i, j in agreed if i < j)
    return Topology(rin.id, list(seen), pairs, required, (), tuple(i for i, j in agreed if j == -1))

"""The instances of a motif as sequences with contacts, from which both methods learn."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.motifs.motif import Instance, Motif

#: Contacts of class 0 suit any base.
_BASE_SPECIFIC = [labels.CODES[f"{n}{kind}"] for kind in ("BPh", "BR") for n in range(1, 10)]
#: For each nucleotide, the label of each pair and backbone contact that it makes, and with which other.
Contacts = dict[int, list[tuple[int, int]]]


class Example(NamedTuple):
    """An instance in the motif's strand order. Breaks between strands count as core positions."""

    text: str
    #: Where each core position lies in the text.
    core: list[int]
    #: (position, label, position); near pairs count as true.
    contacts: set[tuple[int, int, int]]


def list_contacts(graph: InteractionGraph) -> Contacts:
    is_pair = labels.KIND[graph.label] == labels.Kind.PAIR
    label = np.where(is_pair, labels.WITHOUT_NEAR[graph.label], graph.label)
    kept = is_pair | np.isin(label, _BASE_SPECIFIC)
    rows = [
        *zip(*(column[kept].tolist() for column in (graph.source, label, graph.target))),
        *zip(*(column[is_pair].tolist() for column in (graph.target, labels.REVERSE[label], graph.source))),
    ]
    contacts: Contacts = defaultdict(list)
    for i, code, j in rows:
        contacts[i].append((code, j))
    return contacts


def list_examples(motif: Motif, contacts: dict[int, Contacts]) -> list[Example]:
    """One for each distinct sequence, so that copies of a molecule count once.

    `contacts` keeps those of each graph, by its id, for the next motif.
    """
    examples: dict[str, Example] = {}
    for instance in motif.instances:
        loop = instance.loop
        text = rotated(loop.sequence, instance.rotation).replace("T", "U")
        if text not in examples and "N" not in text:
            if id(loop.source) not in contacts:
                contacts[id(loop.source)] = list_contacts(loop.source)
            examples[text] = _example(instance, text, contacts[id(loop.source)])
    return list(examples.values())


def _example(instance: Instance, text: str, contacts: Contacts) -> Example:
    bases = [at for at, symbol in enumerate(text) if symbol != "*"]
    places = [bases[(place - instance.core[0]) % len(bases)] for place in instance.core]
    core = sorted(places + [at for at, symbol in enumerate(text) if symbol == "*"])
    position = {index: core.index(at) for index, at in zip(instance.core_indices, places)}
    found = {
        (position[i], code, position[j]) for i in position for code, j in contacts.get(i, ()) if j in position
    }
    return Example(text, core, found)


def rotated(loop: str, rotation: int) -> str:
    """The same loop, starting from another of its strands."""
    strands = loop.split("*")
    return "*".join(strands[rotation:] + strands[:rotation])

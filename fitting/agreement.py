"""Agreement between two annotations of the same nucleotides, label for label."""

from collections import Counter

from motifgraph.graph import labels

CLASSES = {
    "canonical pairs": lambda graph: graph.canonical,
    "other pairs": lambda graph: labels.IS_PAIR[graph.label] & ~graph.canonical,
    "cSS": lambda graph: graph.label == labels.CODES["cSS"],
    "tSS": lambda graph: graph.label == labels.CODES["tSS"],
    "stacks": lambda graph: labels.IS_STACK[graph.label],
    "base-phosphate": lambda graph: _is(graph, labels.Kind.BASE_PHOSPHATE, near=False),
    "base-ribose": lambda graph: _is(graph, labels.Kind.BASE_RIBOSE, near=False),
    "near pairs": lambda graph: _is(graph, labels.Kind.PAIR, near=True),
    "near stacks": lambda graph: _is(graph, labels.Kind.STACK, near=True),
}


def _is(graph, kind, near):
    return (labels.KIND[graph.label] == kind) & (labels.IS_NEAR[graph.label] == near)


def count_agreement(published, ours, covered):
    counts = Counter()
    for name, chosen in CLASSES.items():
        found = []
        for graph in (published, ours):
            keep = chosen(graph) & covered[graph.source] & covered[graph.target]
            found.append(
                set(zip(*(column[keep].tolist() for column in (graph.source, graph.target, graph.label))))
            )
        counts[name, "published"], counts[name, "ours"] = map(len, found)
        counts[name, "both"] = len(found[0] & found[1])
    return counts


def f1(counts, name):
    return 2 * counts[name, "both"] / (counts[name, "published"] + counts[name, "ours"])


def format_f1(counts):
    rows = [
        f"{name}\t{counts[name, 'published']}\t{counts[name, 'ours']}\t{f1(counts, name):.4f}"
        for name in CLASSES
    ]
    return "\n".join(["class\tpublished\tours\tF1", *rows])

"""Writing Infernal 1.1 model files."""

from collections.abc import Iterable, Iterator

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import write_text
from motifgraph.covariance.covariance_model import CovarianceModel
from motifgraph.covariance.files.cm_reader import MAGIC, MODES, TARGET_ORDER
from motifgraph.covariance.guide_tree import BEGR, BIF, END, IL, MP, NODE_NAMES, SILENT, STATE_NAMES
from motifgraph.covariance.lengths import WINDOW_LOSS, length_bands

_WIDE_LOSS = 1e-15


def write_models(models: CovarianceModel | Iterable[CovarianceModel], path: PathLike) -> None:
    """Write a file that Infernal's own programs load. Its `cmsearch` also needs the models to be calibrated.

    Parameters
    ----------
    models
        One model, or several.
    path
        The file, which appears whole or not at all.

    Examples
    --------
    >>> mg.covariance.write_models(mg.covariance.build("sarcin.sto"), "sarcin.cm")
    >>> mg.covariance.read_model("sarcin.cm").name
    'sarcin'
    """
    write_text(path, "".join(map(format_model, [models] if isinstance(models, CovarianceModel) else models)))


def format_model(model: CovarianceModel) -> str:
    """The text that `write_models` writes for one model.

    Parameters
    ----------
    model
        Any model, calibrated or not.

    Returns
    -------
    str
        The model in Infernal 1.1's format, followed by the HMMER3 profile for Infernal's filters.

    Examples
    --------
    >>> mg.covariance.format_model(mg.covariance.build("sarcin.sto")).splitlines()[:2]
    ['INFERNAL1/a [motifgraph]', 'NAME     sarcin']
    """
    filter_text, statistics = model.filter_text, model.header.get("EFP7GF")
    if not (filter_text and statistics):
        from motifgraph.covariance.files.hmmer_profile import format_filter

        filter_text, statistics = format_filter(model)

    def kept(*tags: str) -> list[tuple[str, object]]:
        return [(tag, line) for tag in tags for line in model.header.get(tag, "").splitlines()]

    tails = [(mode, model.tails[mode]) for mode in MODES if model.tails]
    header = [
        ("NAME", model.name),
        *kept("ACC", "DESC"),
        *(("STATES", model.tree.states.sum()), ("NODES", len(model.tree)), ("CLEN", len(model))),
        *(("W", model.window), ("ALPH", "RNA"), ("RF", "yes" if model.reference else "no")),
        *(("CONS", "yes"), ("MAP", "no" if model.source_columns is None else "yes")),
        *kept("DATE", "COM"),
        *(("PBEGIN", f"{model.entry:g}"), ("PEND", f"{model.exit:g}")),
        *(("WBETA", WINDOW_LOSS), ("QDBBETA1", WINDOW_LOSS), ("QDBBETA2", _WIDE_LOSS)),
        *(("N2OMEGA", f"{2.0**-16:g}"), ("N3OMEGA", f"{model.bias_odds:g}")),
        ("ELSELF", f"{np.log2(model.extension):.8f}"),
        *kept("NSEQ", "EFFN", "CKSUM"),
        ("NULL", _scores(4 * model.null, 6).strip()),
        *kept("GA", "TC", "NC"),
        ("EFP7GF", statistics),
        *(
            (f"ECM{mode}", "{:.5f}  {:10.5f}  {:10.5f}  {:10}  {:10}  {:.6f}".format(*tail))
            for mode, tail in tails
        ),
    ]
    lines = [
        f"{MAGIC} [motifgraph]",
        *(f"{tag:8} {value}" for tag, value in header),
        "CM",
        *_body(model),
        "//\n",
    ]
    return "\n".join(lines) + filter_text


def _scores(odds: Floats, width: int) -> str:
    return "".join(
        f" {round(np.log2(x), 3) + 0.0:{width}.3f}" if x > 0 else f" {'*':>{width}}" for x in odds.flat
    )


def _body(model: CovarianceModel) -> Iterator[str]:
    tree = model.tree
    numbers = np.cumsum(tree.states).reshape(tree.states.shape) - 1
    narrow, wide = length_bands(tree, model.transitions, (WINDOW_LOSS, _WIDE_LOSS))
    # A local parse starts at any node, so the root takes the shortest length of all.
    narrow[0, SILENT, 0] = wide[0, SILENT, 0] = 0
    branch_points = {right: node for node, right in enumerate(tree.right_child.tolist())}
    for node, kind in enumerate(tree.kinds.tolist()):
        columns, letters, marks = (
            [
                str(values[column]) if values is not None and column >= 0 else "-"
                for column in tree.columns[node]
            ]
            for values in (model.source_columns, model.consensus_letters, model.reference)
        )
        yield (
            " " * 45
            + f"[ {NODE_NAMES[kind]:4} {node:4} ] {columns[0]:>6} {columns[1]:>6} "
            + " ".join(letters + marks)
        )
        for slot in np.flatnonzero(tree.states[node]).tolist():
            targets = [target for target in TARGET_ORDER if tree.links[node, slot, target]]
            if slot >= IL:
                parents = numbers[node, tree.links[node, :, slot]].tolist()
            else:
                above = branch_points[node] if kind == BEGR else node - 1
                parents = numbers[above, tree.states[above]].tolist() if node else []
            if kind == BIF:
                children = numbers[[node + 1, tree.right_child[node]], SILENT].tolist()
            else:
                children = [
                    -1 if kind == END else numbers[node + (targets[0] < IL), targets[0]],
                    len(targets),
                ]
            lengths = (wide[node, slot, 0], *narrow[node, slot], wide[node, slot, 1])
            odds = (
                model.pairs[node] / np.outer(model.null, model.null)
                if slot == MP
                else model.singles[node, slot] / model.null
            )
            state = f"{STATE_NAMES[kind][slot]:>6} {numbers[node, slot]:5}"
            yield (
                f"{state} {max(parents, default=-1):5} {len(parents)}"
                + "".join(f" {value:5}" for value in (*children, *lengths))
                + f"{_scores(model.transitions[node, slot, targets], 7):48}"
                + ("" if slot == SILENT else _scores(odds, 6))
            ).rstrip()

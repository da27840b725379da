"""Reading Infernal 1.1 model files."""

import contextlib
import math
import os
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph._runtime.files import PathLike, naming, read_text
from motifgraph._runtime.text import line_error, numbered_lines, quoted
from motifgraph.covariance import guide_tree as trees
from motifgraph.covariance.covariance_model import MAX_COLUMNS, CovarianceModel, Tail
from motifgraph.covariance.guide_tree import IL, IR, MP, NODE_NAMES, SILENT, SLOTS, STATE_NAMES, GuideTree
from motifgraph.errors import InputError

ModelInput: TypeAlias = PathLike | CovarianceModel | Iterable[CovarianceModel]
_Lines: TypeAlias = list[tuple[int, str]]

MAGIC = "INFERNAL1/a"
MODES = ("LC", "GC", "LI", "GI")
#: The order in which a state's line lists its transitions.
TARGET_ORDER = (IL, IR, 0, 1, 2, 3)
_KEPT_TAGS = ("ACC", "DESC", "DATE", "COM", "NSEQ", "EFFN", "CKSUM", "GA", "TC", "NC", "EFP7GF")
# Scores have three decimals, so sums of probabilities are far closer to 1 than this.
_TOLERANCE = 0.02


class _Node(NamedTuple):
    line: int
    kind: int
    #: The left and right alignment columns, consensus letters and RF letters.
    notes: list[str]
    #: The index of its first state.
    first: int
    states: list[tuple[int, list[str]]]


def read_models(path: PathLike) -> list[CovarianceModel]:
    """Read every model of an Infernal 1.1 file, such as Rfam's.

    Parameters
    ----------
    path
        A `.cm` file, which may be compressed.

    Returns
    -------
    list of CovarianceModel
        In the order of the file.

    Examples
    --------
    >>> mg.covariance.write_models(mg.covariance.build("sarcin.sto"), "sarcin.cm")
    >>> mg.covariance.read_models("sarcin.cm")
    [<CovarianceModel sarcin: 27 columns, 7 pairs>]
    """
    with naming(path):
        return parse_models(read_text(path))


def as_models(source: ModelInput, name: str | None = None) -> list[CovarianceModel]:
    """The models of a file or of a list, or only the one with this name or accession."""
    if isinstance(source, CovarianceModel):
        source = [source]
    if isinstance(source, str | os.PathLike):
        models, origin = read_models(source), f"{source}: "
    else:
        models, origin = list(source), ""
    chosen = [model for model in models if name in (None, model.name, model.header.get("ACC"))]
    if not chosen:
        raise InputError(f"{origin}there is no model named {quoted(name)}")
    return chosen


def read_model(source: ModelInput, name: str | None = None) -> CovarianceModel:
    """Read one model of an Infernal 1.1 file.

    Parameters
    ----------
    source
        A `.cm` file, which may be compressed, or models that have been read.
    name
        The model's name or accession. It is needed if there are several.

    Returns
    -------
    CovarianceModel

    Raises
    ------
    InputError
        If the file is damaged, or not exactly one model fits.

    Examples
    --------
    >>> both = [mg.covariance.build("sarcin.sto", name=name) for name in ("first", "second")]
    >>> mg.covariance.write_models(both, "both.cm")
    >>> mg.covariance.read_model("both.cm", "second")
    <CovarianceModel second: 27 columns, 7 pairs>
    """
    models = as_models(source, name)
    if len(models) > 1:
        names = ", ".join(model.name for model in models[:3]) + (", ..." if len(models) > 3 else "")
        raise InputError(f"{source}: holds {len(models)} models ({names}); choose one by its name")
    return models[0]


def parse_models(text: str) -> list[CovarianceModel]:
    """Read models from text, as `read_models` does from a file.

    Parameters
    ----------
    text
        The content of an Infernal 1.1 file.

    Returns
    -------
    list of CovarianceModel

    Examples
    --------
    >>> text = mg.covariance.format_model(mg.covariance.build("sarcin.sto"))
    >>> mg.covariance.parse_models(text)
    [<CovarianceModel sarcin: 27 columns, 7 pairs>]
    """
    models, records = [], _records(text)
    for record in records:
        profile = next(records, None)
        if not record[0][1].lstrip().startswith(MAGIC):
            raise line_error(record[0][0], f"expected {MAGIC}, not {quoted(record[0][1])}")
        if not profile or not profile[0][1].lstrip().startswith("HMMER3"):
            at = profile[0][0] if profile else record[-1][0]
            raise line_error(at, "no HMMER3 profile follows the model; the file may be cut short")
        models.append(_parse_model(record, "".join(line.rstrip() + "\n" for _, line in profile)))
    if not models:
        raise InputError("is empty")
    return models


def _records(text: str) -> Iterator[_Lines]:
    record: _Lines = []
    for number, line in numbered_lines(text.replace("\ufeff", "")):
        word = line.lstrip()
        if word.startswith("#"):
            continue
        if not record and not word.startswith((MAGIC, "HMMER3")):
            hint = "; cmconvert updates models from Infernal 1.0" if word.startswith("INFERNAL-1") else ""
            raise line_error(number, f"expected {MAGIC}, the start of a model, not {quoted(word)}{hint}")
        if record and word.startswith((MAGIC, "HMMER3")):
            raise line_error(number, "a new record starts, but no '//' has ended the last one")
        record.append((number, line))
        if word.startswith("//"):
            yield record
            record = []
    if record:
        raise line_error(record[-1][0], "the model does not end with '//'; the file may be cut short")


def _numbers(
    line: int, words: list[str], count: int, impossible: bool = False, limit: float = 1e15
) -> list[float]:
    if len(words) != count:
        raise line_error(line, f"expected {count} numbers, but there are {len(words)}")
    values, limit = [], 1000 if impossible else limit
    with contextlib.suppress(ValueError):
        # NaN spoils the sum. Only a line that fails here is read word by word.
        if sum(map(abs, quick := list(map(float, words)))) < limit:
            return quick
    for word in words:
        try:
            values.append(-math.inf if impossible and word == "*" else float(word))
        except ValueError:
            raise line_error(line, f"{quoted(word)} is not a number") from None
        if word != "*" and not abs(values[-1]) < limit:
            raise line_error(line, f"{quoted(word)} is out of range")
    return values


class _Header:
    def __init__(self, lines: _Lines, end: int) -> None:
        self.end = end
        self.values: dict[str, tuple[int, str]] = {}
        for number, line in lines:
            tag, value = (*line.split(None, 1), "")[:2]
            earlier = self.values[tag][1] + "\n" if tag == "COM" and tag in self.values else ""
            self.values[tag] = (number, earlier + value.strip())

    def text(self, tag: str) -> str:
        if not self.values.get(tag, (0, ""))[1]:
            raise line_error(self.end, f"the header ends without {tag}")
        return self.values[tag][1]

    def numbers(self, tag: str, count: int, limit: float = 1e15) -> list[float]:
        words = self.text(tag).split()
        return _numbers(self.values[tag][0], words, count, limit=limit)

    def number(self, tag: str, low: float, high: float, default: float | None = None) -> float:
        if default is not None and tag not in self.values:
            return default
        (value,) = self.numbers(tag, 1)
        self.require(tag, low <= value <= high, f"must be from {low:g} to {high:g}")
        return value

    def require(self, tag: str, holds: bool, cause: str) -> None:
        if not holds:
            raise line_error(self.values[tag][0], f"{tag} {cause}")

    def tails(self) -> dict[str, Tail]:
        tails = {}
        for mode in MODES if any(f"ECM{mode}" in self.values for mode in MODES) else ():
            # Infernal puts no bound on the size of the database that was searched.
            slope, origin, threshold, residues, hits, fraction = self.numbers(f"ECM{mode}", 6, 1e300)
            usable = (
                slope > 0 and min(residues, hits) >= 1 and max(map(abs, (slope, origin, threshold))) < 1e15
            )
            self.require(f"ECM{mode}", usable, "is no usable calibration")
            tails[mode] = Tail(slope, origin, threshold, int(residues), int(hits), fraction)
        return tails


def _parse_model(lines: _Lines, filter_text: str) -> CovarianceModel:
    body = next((at for at, (_, line) in enumerate(lines) if line.strip() == "CM"), None)
    if body is None:
        raise line_error(lines[-1][0], "the model has no line 'CM' after its header")
    header = _Header(lines[1:body], lines[body][0])
    header.require("ALPH", header.text("ALPH").upper() in ("RNA", "DNA"), "must be RNA")
    length = header.number("CLEN", 1, MAX_COLUMNS)
    nodes = _preorder(_parse_nodes(lines[body + 1 : -1]), lines[-1][0])
    tree = GuideTree(np.array([node.kind for node in nodes]))
    for tag, found in (("CLEN", tree.length), ("NODES", len(tree)), ("STATES", tree.states.sum())):
        header.require(
            tag, header.numbers(tag, 1)[0] == found, f"disagrees with the model, which has {found}"
        )
    null = np.exp2(np.clip(header.numbers("NULL", 4), -20, 20)) / 4
    header.require("NULL", abs(null.sum() - 1) < _TOLERANCE, "does not sum to 1")
    for tag in {"GA", "TC", "NC", "EFP7GF"} & set(header.values):
        header.numbers(tag, 2 if tag == "EFP7GF" else 1)
    order = np.argsort(tree.columns[tree.emits])
    notes = np.array([node.notes for node in nodes])
    mapped, reference = notes[:, :2][tree.emits][order], notes[:, 4:][tree.emits][order]
    return CovarianceModel(
        header.text("NAME"),
        tree,
        *_probabilities(tree, nodes, null / null.sum()),
        window=int(header.number("W", 1, 20 * length + 10_000)),
        null=null / null.sum(),
        entry=header.number("PBEGIN", 0, 1, 0.05),
        exit=header.number("PEND", 0, 1, 0.05),
        extension=min(2 ** header.number("ELSELF", -100, 0, math.log2(0.94)), 0.9999),
        bias_odds=header.number("N3OMEGA", 0, 1, 2.0**-16),
        tails=header.tails(),
        header={tag: header.values[tag][1] for tag in _KEPT_TAGS if tag in header.values},
        source_columns=mapped.astype(int) if all(map(str.isdecimal, mapped)) else None,
        reference="".join(reference) if header.values.get("RF", (0, ""))[1].lower() == "yes" else None,
        filter_text=filter_text,
    )


def _parse_nodes(lines: _Lines) -> list[_Node]:
    nodes: list[_Node] = []
    expected: list[str] = []
    count = 0
    for number, line in lines:
        words = line.replace("[", "[ ", 1).replace("]", " ]", 1).split()
        if expected:
            if words[:2] != [expected[0], str(count)]:
                raise line_error(
                    number, f"expected state {expected[0]} {count}, not {quoted(' '.join(words))}"
                )
            nodes[-1].states.append((number, words))
            expected, count = expected[1:], count + 1
        elif len(words) == 10 and words[0] == "[" and words[1] in NODE_NAMES:
            nodes.append(_Node(number, NODE_NAMES.index(words[1]), words[4:], count, []))
            expected = list(filter(None, STATE_NAMES[nodes[-1].kind]))
        else:
            raise line_error(number, f"expected a node, not {quoted(' '.join(words))}")
    if expected:
        raise line_error(lines[-1][0], f"the model ends before state {expected[0]} {count}")
    return nodes


def _preorder(nodes: list[_Node], last_line: int) -> list[_Node]:
    """Older files list a bifurcation's right child first."""
    position = {node.first: at for at, node in enumerate(nodes)}
    ordered: dict[int, _Node] = {}
    pending = [(0, trees.ROOT, nodes[0].line if nodes else last_line)]
    while pending:
        start, opening, line = pending.pop()
        if start in ordered or start >= len(nodes) or nodes[start].kind != opening:
            raise line_error(line, f"this does not lead to a {NODE_NAMES[opening]} node of its own")
        for at in range(start, len(nodes)):
            node = ordered[at] = nodes[at]
            if at > start and node.kind in (trees.ROOT, trees.BEGL, trees.BEGR):
                raise line_error(node.line, "a branch starts before the last one has ended")
            if node.kind == trees.BIF:
                line, words = node.states[0]
                left, right = (position.get(int(x), len(nodes)) for x in _numbers(line, words[4:6], 2))
                pending += [(right, trees.BEGR, line), (left, trees.BEGL, line)]
            if node.kind in (trees.BIF, trees.END):
                break
        else:
            raise line_error(last_line, "the last branch has no END node")
    if stray := set(range(len(nodes))) - set(ordered):
        raise line_error(nodes[min(stray)].line, "no state leads to this node")
    return list(ordered.values())


def _probabilities(tree: GuideTree, nodes: list[_Node], null: Floats) -> tuple[Floats, Floats, Floats]:
    scores = np.full((len(tree), SLOTS, SLOTS + 16), -np.inf)
    lines = np.zeros((len(tree), SLOTS), int)
    links = tree.links.tolist()
    places: list[int] = []
    values: list[float] = []
    for index, node in enumerate(nodes):
        slots = [slot for slot, name in enumerate(STATE_NAMES[node.kind]) if name]
        ranks = list(accumulate(map(bool, STATE_NAMES[node.kind]), initial=node.first))
        for slot, (line, words) in zip(slots, node.states):
            targets = [target for target in TARGET_ORDER if links[index][slot][target]]
            emitted = 16 if slot == MP else 0 if slot == SILENT else 4
            if len(words) != 10 + len(targets) + emitted:
                raise line_error(line, f"expected {10 + len(targets) + emitted} fields, not {len(words)}")
            if targets and words[4:6] != [str(ranks[max(slot, IL)]), str(len(targets))]:
                raise line_error(line, "the state's children do not fit the nodes")
            state = index * SLOTS + slot
            places += [state * scores.shape[2] + k for k in (*targets, *range(SLOTS, SLOTS + emitted))]
            values += _numbers(line, words[10:], len(targets) + emitted, impossible=True)
            lines[index, slot] = line
    scores.flat[places] = values
    odds = np.exp2(scores)
    singles = odds[:, :, SLOTS : SLOTS + 4] * null
    singles[:, MP] = 0
    pairs = odds[:, MP, SLOTS:] * np.outer(null, null).ravel()
    emitting = tree.states & np.isin(np.arange(SLOTS), (MP, SILENT), invert=True)
    transitions = _normalised(odds[:, :, :SLOTS], tree.links.sum(2) > 0, lines, "transition")
    if (endless := transitions[:, [IL, IR], [IL, IR]] > 0.9999).any():
        raise line_error(lines[:, IL:][endless].min(), "the insert state never ends")
    return (
        transitions,
        _normalised(pairs, tree.states[:, MP], lines[:, MP], "emission").reshape(-1, 4, 4),
        _normalised(singles, emitting, lines, "emission"),
    )


def _normalised(chances: Floats, used: np.ndarray, lines: np.ndarray, what: str) -> Floats:
    totals = chances.sum(-1)
    if (wrong := used & (abs(totals - 1) > _TOLERANCE)).any():
        raise line_error(lines[wrong][0], f"the {what} probabilities sum to {totals[wrong][0]:.3g}, not 1")
    result: Floats = chances / np.where(used, totals, 1)[..., None]
    return result

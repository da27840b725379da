"""pLDDT, which predicted models keep where others keep B-factors, error estimates or nothing."""

import itertools
import re
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph._runtime.files import PathLike, is_file, read_blocks
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.inputs.sources import Source
from motifgraph.structure.reading.gemmi_models import parse_models

#: ModelCIF, which AlphaFold 3, Boltz and Chai write. Its scores may follow the atoms, far into the file.
_MODEL_CIF = (b"_ma_qa_metric", b"mmcif_ma.dic")
#: An experiment's header may use these words too, of the model that it started from.
_PREDICTED = (b"plddt", b"alphafold", b"protenix")
_EXPERIMENTAL = re.compile(
    rb"[\r\n](?:(?:expdta|_exptl\.method)\s(?!\s*.?theoretical)|_refine\.|anisou|cryst1(?! +[01]\.0+ ))"
)
_HEAD_BYTES, _RESIDUES_SAMPLED = 1 << 20, 200
#: Below this median the values are something else, such as errors in angstroms.
_LOWEST_MEDIAN = 10
#: B-factors whose median is this high nearly always pass 100 somewhere.
_CONFIDENT_MEDIAN = 70
#: The correlations at which values clearly rise, and clearly fall, with how firmly a nucleotide is held.
_RISING, _FALLING = 0.1, -0.2


class Confidence(NamedTuple):
    """A model's B-factor column, taken as pLDDT."""

    #: Per nucleotide, from 0 to 100.
    values: Floats
    #: Their correlation with how firmly a nucleotide is held. pLDDT rises with that, and B-factors fall.
    trend: float


def read_confidence(graph: InteractionGraph) -> Confidence | None:
    """From a scale of 0 to 1 or 0 to 100. None if the column is out of range, or mostly one value."""
    values = graph.coordinates.b_factors.astype(float).round(4)
    if not 0 <= values.min() <= values.max() <= 100:
        return None
    if 2 * np.unique(values, return_counts=True)[1].max() > len(values):
        return None
    weights = (labels.IS_PAIR | labels.IS_STACK)[graph.label] * (1 + 2 * graph.canonical)
    held = np.bincount(np.r_[graph.source, graph.target], np.tile(weights, 2), len(graph))
    trend = float(np.corrcoef(held, values)[0, 1]) if held.std() else 0.0
    return Confidence(values * 100 if values.max() <= 1 else values, trend)


def is_plddt(confidence: Confidence, source: Source) -> bool:
    """Whether the file says that the column holds pLDDT or, without a header, the values show it."""
    path, median = source.content, np.median(confidence.values)
    if not is_file(path) or median < _LOWEST_MEDIAN:
        return False
    head = b"\n" + next(read_blocks(path, _HEAD_BYTES), b"").lower()
    if any(mark in head for mark in _MODEL_CIF):
        return True
    if _EXPERIMENTAL.search(head):
        return False
    if any(word in head for word in _PREDICTED):
        return True
    rising, confident = confidence.trend > _RISING, median >= _CONFIDENT_MEDIAN
    if not (rising or (confident and confidence.trend > _FALLING)):
        return False
    uniform, weaker_phosphate = _patterns_in_residues(path)
    # Predictors that score whole residues write PDB files or ModelCIF. Plain mmCIF with one value per residue
    # is what `write_mmcif` makes of any structure.
    if uniform > 0.9:
        return b"_atom_site." not in head
    return bool(rising and confident and weaker_phosphate > 0.5)


def _patterns_in_residues(path: PathLike) -> tuple[float, float]:
    """The share of nucleotides whose atoms all have one value, and the share with less on OP1 than on C1'.

    In an experiment the phosphate moves more than the sugar. A predictor is less sure of it.
    """
    residues = (residue for chain in next(parse_models(path, iter)).model for residue in chain)
    columns = ({atom.name: atom.b_iso for atom in each if not atom.name.startswith("H")} for each in residues)
    sample = list(itertools.islice((column for column in columns if "C1'" in column), _RESIDUES_SAMPLED))
    uniform = sum(len(column) > 2 and len(set(column.values())) == 1 for column in sample)
    weaker = sum(column.get("OP1", np.inf) < column["C1'"] for column in sample)
    return uniform / max(len(sample), 1), weaker / max(len(sample), 1)

"""pLDDT, which predicted models keep where experimental ones keep B-factors."""

import contextlib
import re
from pathlib import Path

from motifgraph.arrays import Floats
from motifgraph.errors import InputError
from motifgraph.files import read_blocks
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.sources import Source

_PREDICTED = re.compile(rb"_ma_qa_metric|THEORETICAL MODEL|plddt", re.IGNORECASE)
_EXPERIMENTAL = re.compile(rb"[\r\n](?:EXPDTA|_exptl\.|_refine\.|ANISOU|CRYST1(?! +[01]\.0+ ))")
_PDB_ID = re.compile(r"[1-9][A-Z0-9]{3}")
_HEAD_BYTES = 1 << 20


def may_be_predicted(source: Source) -> bool:
    """False if the file tells of an experiment or goes by a PDB id, unless it also tells of a prediction."""
    head = b""
    if isinstance(source.content, Path) and source.content.is_file():
        with contextlib.suppress(InputError):
            head = b"\n" + next(read_blocks(source.content, _HEAD_BYTES), b"")
    return bool(
        _PREDICTED.search(head) or not (_EXPERIMENTAL.search(head) or _PDB_ID.fullmatch(source.entry))
    )


def plddt(graph: InteractionGraph) -> Floats | None:
    """Per nucleotide, from 0 to 100 on whichever scale it was written. None if the column cannot be pLDDT."""
    values = graph.coordinates.b_factors.astype(float)
    low, high = values.min(), values.max()
    if not 0 <= low <= high <= 100 or (low == high and low in (0, 1, 100)):
        return None
    return values * 100 if high <= 1 else values

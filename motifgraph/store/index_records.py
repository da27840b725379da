"""What an index holds of one file's content: its graphs, loops and notes, all without an entry name."""

import json
import math
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from motifgraph._runtime.files import PathLike
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.loops import extract_loops
from motifgraph.graph.packing import pack, unpack
from motifgraph.graph.units import UnitId, format_units
from motifgraph.store.index_file import BLOCKS_TABLE, Stored, checked, damaged, opened, select_blocks
from motifgraph.store.repeats import text_digest
from motifgraph.structure.annotation.annotator import annotate_models
from motifgraph.structure.reading.data_blocks import DataBlock, SeveralEntries
from motifgraph.structure.reading.file_models import SEVERAL_MODELS, Models, Note
from motifgraph.structure.reading.gemmi_models import read_pdb_id


class IndexRecord(NamedTuple):
    graphs: list[bytes]
    #: Model, type, sequence, status and units.
    loops: list[tuple[int, str, str, str, str]]
    nucleotides: int = 0
    notes: str = "[]"
    more_models: bool = False
    failure: str | None = None
    #: For a file of several entries. `graphs` then has those of all.
    blocks: tuple["StoredBlock", ...] = ()


class StoredBlock(NamedTuple):
    """One data block of a file that has several."""

    name: str
    pdb_id: str | None
    #: The hash of its text.
    digest: str
    record: IndexRecord


def record_of(file: PathLike, models: Models) -> IndexRecord:
    """Annotate a file. If that fails, the record holds the cause."""
    notes: dict[str, Note] = {}
    blobs, loops, size = [], [], 0
    try:
        for graph in annotate_models(file, "", models, notes):
            blobs.append(_encode(graph))
            loops += [
                (graph.units[0].model, loop.type, loop.sequence, loop.status.value, format_units(loop.units))
                for loop in extract_loops(graph)
            ]
            size += len(graph)
    except SeveralEntries as several:
        return _record_of_blocks(several.blocks, models)
    except InputError as error:
        return IndexRecord([], [], failure=str(error))
    more_models = notes.pop(SEVERAL_MODELS, None) is not None
    encoded = json.dumps([(message, list(map(str, units))) for message, units in notes.values()])
    return IndexRecord(blobs, loops, size, encoded, more_models)


def _record_of_blocks(found: Sequence[DataBlock], models: Models) -> IndexRecord:
    """The units of its loops start with the name of their block."""
    blocks, graphs, loops = [], [], []
    for name, text in found:
        pdb_id, own = read_pdb_id(text), record_of(text, models)
        blocks.append(StoredBlock(name, pdb_id, text_digest(text, pdb_id or ""), own))
        graphs += own.graphs
        loops += [(*loop[:4], ",".join(name + unit for unit in loop[4].split(","))) for loop in own.loops]
    return IndexRecord(graphs, loops, sum(block.record.nucleotides for block in blocks), blocks=tuple(blocks))


def insert(database: sqlite3.Connection, key: str, record: IndexRecord) -> None:
    """Another writer may have been first, with the same result."""
    summary = (key, record.failure, record.notes, len(record.graphs), record.nucleotides, record.more_models)
    if database.execute("INSERT OR IGNORE INTO annotations VALUES (?, ?, ?, ?, ?, ?)", summary).rowcount:
        graphs = ((key, place, zlib.crc32(blob), blob) for place, blob in enumerate(record.graphs))
        database.executemany("INSERT INTO graphs VALUES (?, ?, ?, ?)", graphs)
        database.executemany(
            "INSERT INTO loops VALUES (?, ?, ?, ?, ?, ?)", ((key, *loop) for loop in record.loops)
        )
        for place, (*names, own) in enumerate(record.blocks):
            database.execute(BLOCKS_TABLE)
            counts = len(own.graphs), own.nucleotides, own.notes, own.more_models, own.failure
            row = (key, place, *names, *counts)
            database.execute("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def load(stored: Stored) -> IndexRecord:
    with opened(stored.index_path) as database:
        # One transaction, so that a writer cannot remove the rows in between.
        database.execute("BEGIN")

        def select(columns: str, table: str, order: str = "rowid") -> sqlite3.Cursor:
            return database.execute(
                f"SELECT {columns} FROM {table} WHERE key = ? ORDER BY {order}", [stored.key]
            )

        counts = "models, nucleotides, notes, more_models, failure"
        summary = select(counts, "annotations").fetchone()
        rows = select_blocks(database, f"name, pdb_id, digest, {counts}", "key = ?", stored.key)
        graphs = [checked(stored.index_path, *row) for row in select("checksum, graph", "graphs", "place")]
        loops = select("model, type, sequence, status, units", "loops").fetchall()
    if summary is None:
        raise InputError(f"was removed from {stored.index_path} while that was read")
    if len(graphs) != summary[0]:
        raise damaged(stored.index_path, "graphs are missing")
    waiting = iter(graphs)
    blocks = tuple(
        StoredBlock(name, pdb_id, digest, IndexRecord(list(islice(waiting, models)), [], *rest))
        for name, pdb_id, digest, models, *rest in rows
    )
    return IndexRecord(graphs, loops, *summary[1:])._replace(blocks=blocks)


def stored_models(
    record: IndexRecord, entry: str, models: Models, notes: dict[str, Note]
) -> Iterator[InteractionGraph]:
    """What `annotate_models` gives for the file, from its record."""
    if record.failure:
        raise InputError(record.failure)
    if models == "all" and record.more_models:
        raise InputError("only its first model is in the index; run `index` with --models all")
    try:
        for message, units in json.loads(record.notes):
            notes[message] = Note(message, tuple(UnitId.parse(entry + unit) for unit in units))
        if models == "first" and (record.more_models or len(record.graphs) > 1):
            notes[SEVERAL_MODELS] = Note(SEVERAL_MODELS)
        for blob in record.graphs[: 1 if models == "first" else None]:
            yield _decode(blob, entry)
    except (ValueError, LookupError, TypeError) as error:
        raise damaged("its index", str(error)) from None


def _encode(graph: InteractionGraph) -> bytes:
    """A line of JSON that gives each array's name, type and shape, and then their bytes."""
    arrays = pack(graph)
    layout = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    return b"".join([json.dumps(layout).encode(), b"\n", *(array.tobytes() for array in arrays.values())])


def _decode(blob: bytes, entry: str) -> InteractionGraph:
    arrays, start = {}, blob.index(b"\n") + 1
    for name, kind, shape in json.loads(blob[:start]):
        arrays[name] = np.frombuffer(blob, kind, math.prod(shape), start).reshape(shape)
        start += arrays[name].nbytes
    return unpack(arrays, entry)

"""PDB and mmCIF text to gemmi models, with checks for what gemmi lets through."""

import codecs
import contextlib
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TypeAlias

import gemmi

from motifgraph._runtime.files import PathLike, check_size, join_blocks, read_blocks
from motifgraph.errors import InputError
from motifgraph.graph.entry_names import EXTENDED_ID, SHORT_ID, pdb_id_of
from motifgraph.structure.reading.assemblies import Copies, mmcif_copies, structure_copies
from motifgraph.structure.reading.atoms import ResidueTable, tabulate_residues
from motifgraph.structure.reading.chains import AtomRecord, strand_starts
from motifgraph.structure.reading.data_blocks import check_one_entry, check_one_pdb_entry, has_several_headers
from motifgraph.structure.reading.provenance import Provenance, mmcif_provenance, pdb_provenance
from motifgraph.structure.reading.side_by_side import part_superposition
from motifgraph.structure.reading.slimming import slim_mmcif

_CIF_START = re.compile(rb"^[ \t]*(data_|loop_\s|_atom_site\.)", re.MULTILINE | re.IGNORECASE)
_NO_BLOCK_NAME = re.compile(rb"(?:\s|#[^\n]*+)*+(?:loop_|_)", re.IGNORECASE)
_PDB_ID = re.compile(
    rf"^(?:data_|_entry\.id[ \t]+|HEADER.{{56}})({SHORT_ID}|{EXTENDED_ID})(?![\w.-])".encode(),
    re.MULTILINE | re.IGNORECASE,
)
_FRAME_BREAK = re.compile(rb"\n(?:ENDMDL|END(?=\s)|MODEL(?=\s))[^\n]*")
_ATOM_LINE = re.compile(rb"\n(?:ATOM|HETATM)")
_BAD_ATOM_LINE = re.compile(rb"\n(?:ATOM  |ATOM \d|HETATM)(?!.{24}(?:[ \d-]{3}\d\.\d{3}){3})[^\n]*")
_HEAD_BYTES = 1 << 16
_MAX_HEADER_BYTES = 16 << 20


@dataclass
class ParsedModel:
    model: gemmi.Model
    number: int
    #: The assemblies, which a PDB file states only before its first model. None if they are unreadable.
    copies: list[Copies] | None
    provenance: Provenance
    #: Parses the model again, slowly, with a new chain wherever a strand reuses residue numbers.
    with_strands_apart: Callable[[], gemmi.Model] | None = None
    #: If the text stops at an atom, the line that would show that it was meant to.
    missing_end: str = ""
    #: The file has another model after this one.
    has_more: bool = False
    #: The file's other models were copies of this one, and have become `copies`.
    is_assembled: bool = False

    @cached_property
    def residues(self) -> ResidueTable:
        table = tabulate_residues(self.model)
        if self.with_strands_apart and table.repeats_numbers():
            return tabulate_residues(self.with_strands_apart())
        return table


#: Takes the models of a file as they are parsed, and gives those that are wanted.
Selector: TypeAlias = Callable[[Iterator[ParsedModel]], Iterator[ParsedModel]]


def _normalised(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def read_pdb_id(path: PathLike) -> str | None:
    """The PDB id in the head of a file, if it has one."""
    with contextlib.suppress(InputError):
        head = next(read_blocks(path, 4096), b"")
        if match := _PDB_ID.search(_normalised(head.removeprefix(codecs.BOM_UTF8))):
            return pdb_id_of(match[1].decode())
    return None


def parse_models(path: PathLike, select: Selector) -> Iterator[ParsedModel]:
    """The models of a file, whose content and not its name decides the format.

    Raises `SeveralEntries` for an mmCIF file with several data blocks of atoms, or joined PDB entries.
    """
    blocks = read_blocks(path)
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    head = _normalised(first[:_HEAD_BYTES])
    if not first or first.isspace():
        raise InputError("the file is empty")
    if b"\0" in head:
        raise InputError("not a PDB or mmCIF text file (it is binary, or saved as UTF-16)")
    try:
        if _CIF_START.search(head):
            models = _parse_mmcif(_normalised(join_blocks(blocks, first)))
        else:
            if has_several_headers(first):
                check_one_pdb_entry(first := _normalised(join_blocks(blocks, first)))
            models = _parse_pdb(itertools.chain([first], blocks))
        yield from select(models)
    except InputError:
        raise
    except (RuntimeError, ValueError, IndexError) as error:
        detail = re.sub(r"^(?:data|string):(\d+)\S*", r"line \1:", str(error)).strip()
        raise InputError(f"cut short or malformed: {detail}") from None
    # Damage to a compressed file shows only at its end.
    for _ in blocks:
        pass


def _read_cif(text: bytes) -> gemmi.cif.Document:
    if _NO_BLOCK_NAME.match(text):
        # Tables cut out of an entry. The name shares their first line, so that lines keep their numbers.
        text = b"data_unnamed " + text
    try:
        return gemmi.cif.read_string(slim_mmcif(text))
    except (RuntimeError, ValueError):
        # gemmi refuses all blocks if one is damaged, or if two have the same name.
        check_one_entry(text)
        # Only the whole text gives the right line number.
        return gemmi.cif.read_string(text)


def _parse_mmcif(text: bytes) -> Iterator[ParsedModel]:
    document = _read_cif(text)
    if len(document) > 1:
        check_one_entry(text)
    blocks = [block for block in document if block.find_loop("_atom_site.Cartn_x")]
    if not blocks:
        raise InputError("no atom coordinates (_atom_site); the file may be cut short")
    if len(blocks) > 1:
        raise InputError("has several data blocks that do not each start a line")
    (block,) = blocks
    last_line = text[-1000:].rstrip().rpartition(b"\n")[2]
    open_ended = last_line.startswith((b"ATOM", b"HETATM"))
    if open_ended and b"\n# \n_pdbx_database_status." in text[:_HEAD_BYTES]:
        raise InputError("cut short: this wwPDB entry stops in the middle of its atoms")
    part_superposition(block)
    _complete_atom_site(block)
    try:
        copies = mmcif_copies(block)
    except (KeyError, ValueError):
        copies = None
    provenance = mmcif_provenance(block)
    # gemmi would refuse the atoms over a flaw in any other category that it knows.
    for category in block.get_mmcif_category_names():
        if category.lower() not in ("_atom_site.", "_entity."):
            block.find_mmcif_category(category).erase()
    apart = cache(partial(_mmcif_strands_apart, block))
    models = [
        ParsedModel(model, model.num, copies, provenance, partial(_model_of, apart, index))
        for index, model in enumerate(gemmi.make_structure_from_block(block))
    ]
    if not models:
        raise InputError("_atom_site lacks atom names, residue names, residue numbers or coordinates")
    renumber = len({model.number for model in models}) < len(models)
    for ordinal, model in enumerate(models, 1):
        model.number = ordinal if renumber else model.number
        model.has_more = ordinal < len(models)
    models[-1].missing_end = "#" if open_ended else ""
    yield from models


def _model_of(structure: Callable[[], gemmi.Structure], index: int) -> gemmi.Model:
    return structure()[index]


def _mmcif_strands_apart(block: gemmi.cif.Block) -> gemmi.Structure:
    def column(*tags: str) -> gemmi.cif.Column:
        """The first of these that the table has."""
        return next(filter(None, (block.find_values(f"_atom_site.{tag}") for tag in tags)))

    chains = column("auth_asym_id", "label_asym_id")
    starts = set(
        strand_starts(
            map(
                AtomRecord,
                zip(column("pdbx_PDB_model_num", "label_asym_id"), chains, column("label_asym_id")),
                map(_leading_number, column("auth_seq_id", "label_seq_id")),
                block.find_values("_atom_site.pdbx_PDB_ins_code") or itertools.repeat(""),
                column("label_comp_id", "auth_comp_id"),
                zip(column("label_atom_id", "auth_atom_id"), column("label_alt_id")),
            )
        )
    )
    # gemmi starts a new chain only where the id changes, so each strand gets a passing suffix.
    strand = 0
    for row in range(len(chains)):
        strand += row in starts
        chains[row] = gemmi.cif.quote(f"{chains.str(row)}|{strand}")
    structure = gemmi.make_structure_from_block(block)
    for model in structure:
        for chain in model:
            chain.name = chain.name.rpartition("|")[0]
    return structure


def _leading_number(text: str) -> int:
    number = re.match(r"\s*-?[0-9]{1,9}", text)
    return int(number[0]) if number else 0


def _complete_atom_site(block: gemmi.cif.Block) -> None:
    """Add the columns without which gemmi silently returns no atoms. None of them is used here."""
    loop = block.find_loop("_atom_site.Cartn_x").get_loop()
    defaults = {"id": "0", "type_symbol": "X", "label_alt_id": ".", "label_asym_id": "."}
    for name, value in defaults.items():
        if not block.find_values(f"_atom_site.{name}"):
            loop.add_columns([f"_atom_site.{name}"], value)


def _split_frames(blocks: Iterator[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """The text between MODEL, ENDMDL and END records, each piece with the record that follows it."""
    pieces: list[bytes] = []
    size, rest = 0, b"\n"
    for block in blocks:
        check_size(size := size + len(block))
        # A line feed cut from its carriage return would only add a blank line.
        text = rest + _normalised(block)
        whole_lines = text.rfind(b"\n")
        start = 0
        for match in _FRAME_BREAK.finditer(text, 0, whole_lines + 1):
            yield b"".join([*pieces, text[start : match.start()]]), match[0]
            pieces, size, start = [], len(block), match.end()
        pieces.append(text[start:whole_lines])
        rest = text[whole_lines:]
        if len(rest) > _HEAD_BYTES:
            raise InputError("not a PDB or mmCIF file: it has no line breaks")
    closed = _FRAME_BREAK.match(rest + b"\n")
    yield b"".join(pieces if closed else [*pieces, rest]), rest if closed else b""


def _parse_pdb(blocks: Iterator[bytes]) -> Iterator[ParsedModel]:
    header, opener, line = b"", b"", 0
    previous: ParsedModel | None = None
    provenance = Provenance()
    for text, closer in _split_frames(blocks):
        first_atom = _ATOM_LINE.search(text)
        provenance = pdb_provenance(text[: first_atom.start()] if first_atom else text, provenance)
        if first_atom:
            if previous:
                previous.has_more = True
                yield previous
            _check_atom_lines(text, line)
            whole = header + text + b"\n"
            missing_end = "END" if not closer and _is_open_ended(whole, opener) else ""
            structure = _read_pdb(whole)
            stated = re.match(rb"\nMODEL\s+(\d{1,9})", opener)
            number = max(int(stated[1]) if stated else 1, previous.number + 1 if previous else 0)
            copies = previous.copies if previous else structure_copies(structure)
            previous = ParsedModel(
                structure[0], number, copies, provenance, partial(_pdb_strands_apart, text), missing_end
            )
            header = b""
        elif previous is None and text:
            header = (header + text)[-_MAX_HEADER_BYTES:]
        opener = closer
        line += text.count(b"\n") + 1
    if previous is None:
        raise InputError("no ATOM or HETATM records; not a PDB or mmCIF file, or cut short")
    yield previous


def _read_pdb(text: bytes) -> gemmi.Structure:
    # Columns 79 and 80 hold the charge, which is not needed and often holds something else.
    return gemmi.read_pdb_string(text, max_line_length=78, split_chain_on_ter=True)


def _pdb_strands_apart(text: bytes) -> gemmi.Model:
    lines = text.decode("latin-1").split("\n")
    rows = [row for row, line in enumerate(lines) if line.startswith(("ATOM", "HETATM"))]
    records = map(_pdb_record, map(lines.__getitem__, rows))
    for start in strand_starts(records):
        lines[rows[start]] = "TER\n" + lines[rows[start]]
    return _read_pdb("\n".join(lines).encode("latin-1"))[0]


def _pdb_record(line: str) -> AtomRecord:
    chain = line[21], line[72:76].strip()
    return AtomRecord(chain, _leading_number(line[22:26]), line[22:27], line[17:20], line[12:17])


def _is_open_ended(text: bytes, opener: bytes) -> bool:
    if not text[-1000:].rstrip().rpartition(b"\n")[2].startswith((b"AT", b"HET", b"ANISOU")):
        return False
    if opener.startswith(b"\nMODEL") or (b"\nSEQRES" in text and b"\nHEADER" in text):
        raise InputError("cut short: it stops in the middle of its atoms (if it is whole, add an END line)")
    return True


def _check_atom_lines(text: bytes, lines_before: int) -> None:
    """gemmi reads a coordinate that is not a number as 0."""
    for match in _BAD_ATOM_LINE.finditer(text):
        record = match[0][1:]
        fields = [record[start : start + 8] for start in (30, 38, 46)]
        if len(record) < 54 or not all(re.fullmatch(rb" *[-+]?\d*\.\d+ *", value) for value in fields):
            line = lines_before + text.count(b"\n", 0, match.start() + 1)
            shown = record[30:54].decode("latin-1")
            cause = f"has {shown!r} in columns 31-54, not three coordinates"
            raise InputError(f"line {line} {'is cut short' if len(record) < 54 else cause}")

"""Files that repeat another of the same entry, as `1ehz.cif` does `1ehz.cif.gz`."""

import codecs
import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

from motifgraph.entries import entry_key, extended_id, pdb_id_of
from motifgraph.errors import InputError
from motifgraph.files import PathLike, file_stamp, is_file, open_bytes, read_blocks
from motifgraph.store.index_file import Stored

#: Models that share a name differ early, so most are told apart by this many bytes.
_HEAD = 1 << 16


def find_repeats(contents: Sequence[Any], names: Sequence[str]) -> dict[int, int]:
    """For each content that repeats an earlier one of the same name, the index of that one.

    Only files that share a name are looked at.
    """
    namesakes: dict[str, list[int]] = {}
    for index, (content, name) in enumerate(zip(contents, names)):
        if hasattr(content, "digest") or is_file(content):
            namesakes.setdefault(entry_key(name), []).append(index)
    repeats = {}
    for name, group in namesakes.items():
        if len(group) == 1:
            continue
        if all(is_file(contents[index]) for index in group):
            heads: dict[str, list[int]] = {}
            for index in group:
                heads.setdefault(text_digest(contents[index], name, head=True), []).append(index)
            alike = sorted(index for same in heads.values() if len(same) > 1 for index in same)
            digests = {index: [text_digest(contents[index], name)] for index in alike}
        else:
            mixed = not all(isinstance(contents[index], Stored) for index in group)
            digests = {index: _all_digests(contents[index], name, mixed) for index in group}
        first: dict[str, int] = {}
        for index, own in digests.items():
            original = min(first.get(digest, index) for digest in own)
            first.update(dict.fromkeys(filter(None, own), original))
            if original != index:
                repeats[index] = original
    return repeats


def _all_digests(content: Any, name: str, with_text: bool) -> list[str]:
    """An index has the digest of a file's bytes. Its text can be had only while the file is still there."""
    try:
        if is_file(content):
            return [bytes_digest(content), text_digest(content, name)]
        if with_text and isinstance(content, Stored) and file_stamp(content.path) == content.stamp:
            return [content.digest, text_digest(content.path, name)]
    except (OSError, InputError):
        pass
    return [getattr(content, "digest", "")]


def bytes_digest(path: PathLike) -> str:
    with open_bytes(path) as (stream, _):
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[arg-type]


def text_digest(path: PathLike, name: str, head: bool = False) -> str:
    """The same for any compression, line ends and form of the entry's id. Empty for an unreadable file."""
    digest, pdb_id = hashlib.sha256(), pdb_id_of(name) or ""
    try:
        for lines in _whole_lines(path, 2 * _HEAD if head else 16 * _HEAD):
            text = lines.replace(b"\r", b"").removeprefix(codecs.BOM_UTF8)
            for spelling in (extended_id(pdb_id), extended_id(pdb_id).upper()) if pdb_id else ():
                text = text.replace(spelling.encode(), pdb_id.encode())
            digest.update(text[:_HEAD] if head else text)
            if head:
                break
    except InputError:
        return ""
    return digest.hexdigest()


def _whole_lines(path: PathLike, size: int) -> Iterator[bytes]:
    rest = b""
    for block in read_blocks(path, size):
        end = block.rfind(b"\n") + 1 or len(block)
        yield rest + block[:end]
        rest = block[end:]
    yield rest

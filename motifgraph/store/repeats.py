"""Files that repeat another of the same entry, as `1ehz.cif` does `1ehz.cif.gz`."""

import codecs
import hashlib
import io
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, cast

from motifgraph._runtime.files import PathLike, file_stamp, is_file, open_bytes, read_blocks
from motifgraph.errors import InputError
from motifgraph.graph.entry_names import entry_key, extended_id, pdb_id_of
from motifgraph.store.index_file import Stored

#: Models that share a name differ early, so most are told apart by this many bytes.
_HEAD = 1 << 16


def find_repeats(contents: Sequence[Any], names: Sequence[str]) -> dict[int, int]:
    """For each content that repeats an earlier one of the same name, the index of that one.

    Only files that share a name are looked at.
    """
    keys = {
        index: entry_key(name)
        for index, (content, name) in enumerate(zip(contents, names))
        if hasattr(content, "digest") or is_file(content)
    }
    # Each step goes through the files in their order, so that no archive is opened again and again.
    namesakes = _shared(keys)
    indexed = {keys[index] for index in namesakes if not is_file(contents[index])}
    not_all_stored = {keys[index] for index in namesakes if not isinstance(contents[index], Stored)}
    heads = {
        index: (keys[index], keys[index] in indexed or text_digest(contents[index], keys[index], head=True))
        for index in namesakes
    }
    first: dict[tuple[str, str], int] = {}
    repeats = {}
    for index in _shared(heads):
        content, name = contents[index], keys[index]
        digests = (
            _all_digests(content, name, name in not_all_stored)
            if name in indexed
            else [text_digest(content, name)]
        )
        signs = [(name, digest) for digest in digests if digest]
        original = min((first.get(sign, index) for sign in signs), default=index)
        first.update(dict.fromkeys(signs, original))
        if original != index:
            repeats[index] = original
    return repeats


def _shared(values: Mapping[int, Hashable]) -> list[int]:
    """The indices whose value another has too."""
    counts = Counter(values.values())
    return [index for index, value in values.items() if counts[value] > 1]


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
        return hashlib.file_digest(cast(io.BufferedIOBase, stream), "sha256").hexdigest()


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

"""The hidden list, in a result folder, of the command that wrote it and of each file with its digest."""

import os
from pathlib import Path
from typing import NamedTuple

MANIFEST = ".motifgraph-files"


class Manifest(NamedTuple):
    command: str
    #: By path within the folder. Folders of release 0.1.0 list their files with no digest.
    digests: dict[str, str]


def read_manifest(folder: Path) -> Manifest | None:
    try:
        command, *lines = (folder / MANIFEST).read_text("utf-8", "surrogateescape").splitlines()
    except (OSError, ValueError):
        return None
    return Manifest(command, dict(line.partition("\t")[::2] for line in lines))


def write_manifest(folder: Path, command: str) -> None:
    lines = [command, *(f"{name}\t{digest_of(folder / name)}" for name in list_files(folder))]
    (folder / MANIFEST).write_text("\n".join(lines) + "\n", "utf-8", "surrogateescape")


def list_files(folder: Path) -> list[str]:
    """Everything within but folders and the manifest. A link counts as a file."""
    names, waiting = [], [""]
    for prefix in waiting:
        with os.scandir(folder / prefix) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(f"{prefix}{entry.name}/")
                else:
                    names.append(prefix + entry.name)
    return sorted(name for name in names if name != MANIFEST)


def digest_of(path: Path) -> str | None:
    """SHA-256. None unless it is a regular file."""
    import hashlib

    if not path.is_file():
        return None
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()

"""wwPDB entries by id, downloaded once into the user's cache."""

import hashlib
import http.client
import logging
import os
import time
import urllib.error
import urllib.request
from pathlib import Path

import platformdirs

from motifgraph.errors import InputError, OutputError
from motifgraph.files import check_size, naming, read_blocks
from motifgraph.outputs import replacing
from motifgraph.structure.parsing import read_pdb_id

DEFAULT_MIRROR = "https://files.rcsb.org/download/{id}.cif.gz"
#: Seconds without an answer, and seconds for a whole file.
TIMEOUT, DEADLINE = 30.0, 1800.0
#: Seconds to wait before each further attempt.
PAUSES = (1.0, 4.0)
_WORTH_ANOTHER_TRY = (408, 429, 500, 502, 503, 504)


def fetch_entry(pdb_id: str) -> Path:
    """The cached mmCIF file of an entry. MOTIFGRAPH_PDB_MIRROR is a base URL, or one that holds {id}."""
    mirror = os.environ.get("MOTIFGRAPH_PDB_MIRROR") or DEFAULT_MIRROR
    if "{id}" not in mirror.lower():
        mirror = mirror.rstrip("/") + "/{id}.cif.gz"
    name = _short(pdb_id)
    # What one mirror served must not stand in for another's.
    folder = (
        platformdirs.user_cache_path("motifgraph") / "pdb" / hashlib.sha256(mirror.encode()).hexdigest()[:8]
    )
    path = folder / f"{name}.cif.gz"
    if not path.exists():
        url = mirror.replace("{id}", name).replace("{ID}", name.upper()).replace("{middle}", name[-3:-1])
        logging.getLogger(__name__).info("downloading %s", name.upper())
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(f"{folder}: cannot write: {error.strerror}") from None
        with naming(pdb_id), replacing(path) as scratch:
            _download(url, scratch)
            for _ in read_blocks(scratch):
                pass
            if _short(read_pdb_id(scratch) or "") != name:
                raise InputError("the mirror sent something other than this entry")
    return path


def _short(pdb_id: str) -> str:
    return pdb_id.lower().removeprefix("pdb_0000")


def _download(url: str, path: Path) -> None:
    for pause in (*PAUSES, None):
        try:
            return _download_once(url, path)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"MOTIFGRAPH_PDB_MIRROR is not a usable URL: {error}") from None
        except (OSError, http.client.HTTPException) as error:
            status = error.code if isinstance(error, urllib.error.HTTPError) else None
            if status == http.client.NOT_FOUND:
                raise InputError("no such file here, and no such entry in the PDB") from None
            if pause is None or (status and status not in _WORTH_ANOTHER_TRY):
                raise InputError(
                    f"no such file here, and downloading it as a PDB id failed: {error}"
                ) from None
            time.sleep(pause)


def _download_once(url: str, path: Path) -> None:
    deadline = time.monotonic() + DEADLINE
    with urllib.request.urlopen(url, timeout=TIMEOUT) as response, path.open("wb") as stream:
        while block := response.read1(1 << 20):
            stream.write(block)
            check_size(stream.tell())
            if time.monotonic() > deadline:
                raise InputError(f"the download took over {DEADLINE:.0f} s")
        if int(response.headers.get("Content-Length", 0)) > stream.tell():
            raise ConnectionError("the download was cut short")

"""wwPDB entries by id, downloaded once into the user's cache."""

import hashlib
import logging
import os
from pathlib import Path

import platformdirs

from motifgraph.errors import InputError, OutputError
from motifgraph.files import naming, read_blocks
from motifgraph.outputs import replacing
from motifgraph.structure.parsing import read_pdb_id

DEFAULT_MIRROR = "https://files.rcsb.org/download/{id}.cif.gz"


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
    from motifgraph.structure.transfer import save_url

    try:
        save_url(url, path)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"MOTIFGRAPH_PDB_MIRROR, or the proxy, is not a usable URL: {error}") from None
    except FileNotFoundError:
        raise InputError("no such file here, and no such entry in the PDB") from None
    except OSError as error:
        raise InputError(f"no such file here, and downloading it as a PDB id failed: {error}") from None

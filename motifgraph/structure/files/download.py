"""wwPDB entries by id, downloaded once into the user's cache."""

import hashlib
import logging
import os
from pathlib import Path

import platformdirs

from motifgraph._runtime.files import naming, read_blocks
from motifgraph._runtime.outputs import blaming, replacing
from motifgraph.errors import InputError
from motifgraph.graph.entry_names import entry_key, extended_id, pdb_id_of
from motifgraph.structure.reading.gemmi_models import read_pdb_id

DEFAULT_MIRROR = "https://files.rcsb.org/download/{id}.cif.gz"


def fetch_entry(pdb_id: str) -> Path:
    """The cached mmCIF file of an entry. MOTIFGRAPH_PDB_MIRROR is a base URL, or a pattern."""
    mirror = os.environ.get("MOTIFGRAPH_PDB_MIRROR") or DEFAULT_MIRROR
    if "{id}" not in mirror.lower() and "{extended}" not in mirror:
        mirror = mirror.rstrip("/") + "/{id}.cif.gz"
    name = entry_key(pdb_id)
    # What one mirror served must not stand in for another's.
    folder = (
        platformdirs.user_cache_path("motifgraph") / "pdb" / hashlib.sha256(mirror.encode()).hexdigest()[:8]
    )
    path = folder / f"{name}.cif.gz"
    if not path.exists():
        # An archive that has moved to extended ids has them for its old entries too.
        pattern = mirror.replace("{extended}", extended_id(name)).replace("{middle}", name[-3:-1])
        urls = [
            pattern.replace("{id}", each).replace("{ID}", each.upper()) for each in (name, extended_id(name))
        ]
        logging.getLogger(__name__).info("downloading %s", pdb_id_of(name))
        with blaming(folder):
            folder.mkdir(parents=True, exist_ok=True)
        with naming(pdb_id), replacing(path) as scratch:
            _download(list(dict.fromkeys(urls)), scratch)
            for _ in read_blocks(scratch):
                pass
            if read_pdb_id(scratch) != pdb_id_of(name):
                raise InputError("the mirror sent something other than this entry")
    return path


def _download(urls: list[str], path: Path) -> None:
    """From the first address that has a file."""
    from motifgraph.structure.files.transfer import save_url

    try:
        save_url(urls[0], path)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"MOTIFGRAPH_PDB_MIRROR, or the proxy, is not a usable URL: {error}") from None
    except FileNotFoundError:
        if not urls[1:]:
            raise InputError("no such file here, and no such entry in the PDB") from None
        _download(urls[1:], path)
    except OSError as error:
        raise InputError(f"no such file here, and downloading it as a PDB id failed: {error}") from None

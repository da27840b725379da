"""Write the published energies that the ViennaRNA package holds to data/energies/.

python -m fitting.export_energies
"""

import gzip
import tempfile
from pathlib import Path

import RNA

from motifgraph.data import DATA
from motifgraph.folding.parameters import BUNDLED

LOADERS = {"turner2004": RNA.params_load_RNA_Turner2004, "dna": RNA.params_load_DNA_Mathews2004}


def main():
    (DATA / "energies").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, load in LOADERS.items():
            load()
            written = Path(folder, name)
            RNA.params_save(str(written))
            (DATA / "energies" / BUNDLED[name]).write_bytes(gzip.compress(written.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()

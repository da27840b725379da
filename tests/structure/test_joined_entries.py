"""PDB files of several entries, joined end to end."""

import gemmi
import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES


def pdb_of(entry):
    atoms = gemmi.read_structure(str(EXAMPLES / f"{entry.lower()}.cif.gz")).make_minimal_pdb()
    return f"{'HEADER    RNA':62}{entry}\n{atoms}END\n"


@pytest.mark.parametrize("models", ["first", "all"])
def test_each_header_with_another_id_starts_an_entry(tmp_path, models):
    apart = [tmp_path / f"{entry}.pdb" for entry in ("1Q9A", "1EHZ", "1Y26")]
    for path in apart:
        path.write_text(pdb_of(path.stem))
    (joined := tmp_path / "joined.pdb").write_text("".join(path.read_text() for path in apart))
    mg.index(joined, tmp_path / "index", models=models)
    for given in joined, tmp_path / "index":
        assert list(mg.Structures(given, models=models)) == list(mg.Structures(apart))


def test_frames_may_repeat_one_header(tmp_path):
    (tmp_path / "frames.pdb").write_text(pdb_of("1Q9A") * 2)
    assert [graph.name for graph in mg.Structures(tmp_path / "frames.pdb", models="all")] == [
        "1Q9A",
        "1Q9A|2",
    ]

"""An index stands in for its structures, so it is protected like them."""

from pathlib import Path

from motifgraph.data import EXAMPLES


def test_a_table_never_replaces_an_index(run):
    loop = EXAMPLES / "1q9a.cif.gz"
    assert [run("index", loop, "-o", "rna.index").status for _ in range(2)] == [0, 0]
    before = Path("rna.index").read_bytes()
    done = run("loops", loop, "-o", "rna.index")
    assert (done.status, Path("rna.index").read_bytes()) == (1, before)
    assert "rna.index: would replace" in done.err

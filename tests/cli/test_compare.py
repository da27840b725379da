import json

import numpy as np

import motifgraph as mg
from motifgraph.data import EXAMPLES
from tests.structure.altered_models import with_atoms

SARCIN = EXAMPLES / "1q9a.cif.gz"


def test_undefined_scores_are_empty_and_flaws_are_named(run):
    native = mg.annotate(SARCIN)
    beads = native.geometry.atoms.copy()
    beads[:, 6:] = np.nan
    mg.write_mmcif(with_atoms(native, beads), "beads.cif")
    mg.write_mmcif(with_atoms(native, -native.geometry.atoms), "mirror.cif")
    mg.write_mmcif(native.subgraph(range(5)), "scrap.cif")
    words = ("compare", SARCIN, "beads.cif", "mirror.cif", "scrap.cif")

    done = run(*words)
    assert [(row["inf_all"], row["mirrored"]) for row in done.rows] == [("", "0"), ("0.0", "27")]
    assert (done.status, "scrap.cif: covers 19%" in done.err, "wrong hand" in done.err) == (3, True, True)
    rows = json.loads(run(*words, "--format", "json", "--min-coverage", 0.1).out)
    assert [(row["inf_wc"], row["coverage"]) for row in rows] == [(None, 1), (0, 1), (0, 0.1852)]
    rows = run(*words, "--motifs", "--report", "page.html").rows
    assert {(row["model"], row["status"], row["mirrored"] != "0", row["plddt"]) for row in rows} == {
        ("beads", "", False, ""),
        ("mirror", "absent", True, ""),
    }

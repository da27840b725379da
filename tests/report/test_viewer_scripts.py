import ast
import contextlib
import gzip
import os
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.graph.coordinates import SLOT
from motifgraph.graph.formats.unit_tables import read_unit_sets

SARCIN = EXAMPLES / "1q9a.cif.gz"
needs_pymol = pytest.mark.skipif(not shutil.which("pymol"), reason="PyMOL is not installed")
REPORT = """
names = [name for name in cmd.get_names("selections") if name[0] != "_"]
found = {name: cmd.get_coords(name + " and name C1'").tolist() for name in names}
print("FOUND", found)
"""


def run_pymol(script):
    """Where the C1' atoms of each selection are."""
    (probe := script.with_name("probe.py")).write_text(REPORT)
    # Debian's launcher takes the first python3 on the path.
    variables = os.environ | {"PATH": f"{os.path.dirname(shutil.which('pymol'))}:{os.defpath}"}  # noqa: PTH120
    output = subprocess.run(
        ["pymol", "-cqk", script, probe], capture_output=True, text=True, env=variables, check=True
    ).stdout
    assert "Error" not in output
    return ast.literal_eval(output.rpartition("FOUND ")[2].splitlines()[0])


def sugars(graph, rows):
    return graph.geometry.atoms[list(rows), SLOT["C1'"]]


def assert_same_points(found, expected):
    np.testing.assert_allclose(sorted(found), sorted(expected.tolist()), atol=2e-3)


@pytest.fixture
def awkward(tmp_path):
    """Negative numbers, insertion codes, and chains that are long, differ only in case, or hold odd marks."""
    graph = mg.annotate(SARCIN)
    names = [("LONG", number, "") for number in range(-6, 3)] + [("LONG", 2, "A"), ("LONG", 2, "B")]
    names += [(chain, number, "") for chain in ("a", "A", "or", "x;y") for number in range(4)]
    units = tuple(
        unit._replace(chain=chain, number=number, insertion=code)
        for unit, (chain, number, code) in zip(graph.units, names)
    )
    path = tmp_path / "my model.cif"
    mg.write_mmcif(replace(graph.subgraph(range(len(units))), units=units), path)
    return path, mg.annotate(path)


@needs_pymol
@pytest.mark.parametrize(
    "rows",
    [[1, 3, 8], [9], [11, 16], [20], [0, 25]],
    ids=["negative", "insertion", "case", "keyword", "marks"],
)
def test_pymol_selects_the_intended_residues(awkward, tmp_path, rows):
    path, graph = awkward
    mg.write_script({"all; quit": [graph.units[row] for row in rows]}, tmp_path / "view.pml", path)
    (found,) = run_pymol(tmp_path / "view.pml").values()
    assert_same_points(found, sugars(graph, rows))


@needs_pymol
def test_pymol_shows_a_motifs_superposed_cores(tmp_path):
    motif = next(motif for motif in mg.bundled_library() if motif.name == "sarcin-ricin" and len(motif) > 1)
    mg.write_motif_script(motif, tmp_path / "view.pml")
    found = run_pymol(tmp_path / "view.pml")
    for instance, graph in zip(motif.instances, motif.superposed()):
        assert_same_points(found[f"core_{instance.loop.id}"], sugars(graph, instance.core))


def test_chimerax_script(awkward, tmp_path):
    path, graph = awkward
    mg.write_script({"hit 1": [graph.units[row] for row in (1, 9, 11)]}, tmp_path / "view.cxc", path)
    lines = (tmp_path / "view.cxc").read_text().splitlines()
    assert lines[0].startswith(f'open "{path}" ')
    assert "name frozen hit_1 #101/LONG:-5,2A | #101/a:0" in lines


@pytest.mark.parametrize("suffix", [".pml", ".cxc"])
def test_a_file_name_never_becomes_a_command(tmp_path, suffix):
    path = tmp_path / '=a"; quit\nquit.cif'
    path.write_bytes(gzip.decompress(SARCIN.read_bytes()).replace(b"1Q9A", b"model"))
    mg.write_script({"x\nquit": mg.annotate(path).units[:2]}, tmp_path / f"view{suffix}", path)
    lines = (tmp_path / f"view{suffix}").read_text().splitlines()
    assert not [
        line for line in lines if ";" in line or line.startswith("quit") or line.count('"') not in (0, 2)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "query\tunits\nq\tX|1|A|G|1,X|1|A|C|2\nr\tX|1|A|G|5\n",
        'My hits\r\n\r\nQuery,Units\r\nq,"X|1|A|G|1,X|1|A|C|2"\r\n,\r\n',
        "query;units;more\nq;X|1|A|G|1, X|1|A|C|2;3\n",
        '[{"query": "q", "units": "X|1|A|G|1,X|1|A|C|2"}]',
    ],
)
def test_tables_of_hits_as_people_save_them(tmp_path, text):
    (tmp_path / "hits").write_text(text)
    assert {
        name: [unit.number for unit in units]
        for name, units in read_unit_sets(tmp_path / "hits", "q").items()
    } == {"q_1": [1, 2]}


@given(
    st.lists(
        st.sampled_from([*'\t\n\r,;"[]{}:#0 ', "units", "query", "X|1|A|G|1", "|", "null"]), max_size=25
    ).map("".join)
)
def test_any_table_gives_sets_or_our_error(tmp_path, text):
    for start in ("", "query\tunits\n", '[{"units":'):
        (tmp_path / "hits").write_text(start + text)
        with contextlib.suppress(mg.InputError):
            assert all(read_unit_sets(tmp_path / "hits").values())

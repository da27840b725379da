"""An entry is the same entry in both forms of its PDB id."""

import gzip

import pytest

import motifgraph as mg
from motifgraph.assembly.fragments.fragment_library import cut_fragments
from motifgraph.data import EXAMPLES
from motifgraph.graph.entry_names import pdb_id_of
from motifgraph.graph.formats.unit_tables import read_unit_sets
from motifgraph.graph.selection import select_nucleotides


def with_id(path, example, name):
    text = gzip.decompress((EXAMPLES / f"{example}.cif.gz").read_bytes())
    path.write_bytes(text.replace(example.upper().encode(), name.encode()))
    return path


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("1ehz", "1EHZ"),
        ("PDB_00001EHZ", "1EHZ"),
        ("pdb_1000AXYZ", "pdb_1000axyz"),
        ("pdb_00000ehz", "pdb_00000ehz"),
        ("pdb_1ehz", None),
        ("trna", None),
    ],
)
def test_one_spelling(name, expected):
    assert pdb_id_of(name) == expected


@pytest.mark.parametrize(
    ("file", "inside", "expected"),
    [
        ("x.cif", "pdb_00001q9a", "1Q9A"),
        ("pdb_00001q9a.cif", "model", "1Q9A"),
        ("x.cif", "PDB_1000AXYZ", "pdb_1000axyz"),
    ],
)
def test_entries_of_files_and_indexes(tmp_path, file, inside, expected):
    path = with_id(tmp_path / file, "1q9a", inside)
    mg.index(path, tmp_path / "index")
    assert mg.annotate(path).name == mg.annotate(tmp_path / "index").name == expected


@pytest.mark.parametrize(("own", "other"), [("pdb_00001ehz", "1EVV"), ("pdb_1000axyz", "pdb_00001evv")])
def test_the_table_of_another_entry_is_refused(tmp_path, own, other):
    (tmp_path / "table.tsv").write_text(f"{other}|1|A|G|1\tcWW\t{other}|1|A|C|72\n")
    with pytest.raises(mg.InputError, match="annotates 1EVV, not"):
        list(mg.Structures(with_id(tmp_path / "x.cif", "1ehz", own), annotations=tmp_path / "table.tsv"))


@pytest.mark.parametrize(("own", "other"), [("pdb_00001ehz", "1EHZ"), ("1EHZ", "pdb_00001ehz")])
def test_tables_and_selections_in_the_other_form(tmp_path, own, other):
    path = with_id(tmp_path / f"{own}.cif", "1ehz", own)
    (tmp_path / "tables").mkdir()
    rows = f"{other}|1|A|G|1\ttHS\t{other}|1|A|C|72\n1EVV|1|A|G|1\tcWW\t1EVV|1|A|C|72\n"
    (tmp_path / "tables" / f"{other}_basepair.txt").write_text(rows)
    (graph,) = mg.Structures(path, annotations=tmp_path / "tables")
    assert graph.without_near().label.tolist() == [mg.graph.labels.CODES["tHS"]]
    assert select_nucleotides(graph, f"{other}|1|A|C|2") == [1]
    (tmp_path / "hits.tsv").write_text(f"units\n{other}|1|A|C|2\n")
    assert read_unit_sets(tmp_path / "hits.tsv") == {"hit_1": [graph.units[1]]}


@pytest.mark.parametrize("name", ["pdb_00001q9a", "PDB_00001Q9A|A"])
def test_exclusion_in_the_extended_form(name):
    fragments = cut_fragments([EXAMPLES / "1q9a.cif.gz", EXAMPLES / "1ehz.cif.gz"])
    assert fragments.without(name).chains == ["1EHZ|A"]


def test_threads_reach_structures_that_are_passed_on():
    structures = mg.Structures(EXAMPLES / "1q9a.cif.gz", threads=2)
    assert mg.Structures.of(structures).threads == 2
    assert mg.Structures.of(structures, 1).threads == 1

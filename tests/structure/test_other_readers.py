"""Each kind of mmCIF file that we write, as other programs read it."""

import gzip
import json
import os
import shutil
import subprocess
import warnings
from collections import Counter
from dataclasses import replace
from itertools import combinations

import gemmi
import numpy as np
import pytest
from Bio.PDB import MMCIFParser

import motifgraph as mg
from motifgraph.assembly import build, write_models
from motifgraph.data import EXAMPLES
from motifgraph.graph.coordinates import SLOT
from motifgraph.structure.writing.mmcif import write_superposition

TRNA, SARCIN = EXAMPLES / "1ehz.cif.gz", EXAMPLES / "1q9a.cif.gz"
KINDS = ["model", "hits", "atlas", "viewer", "modified", "gaps", "copies", "frames", "mixed", "odd"]
PYMOL_PROBE = """
import glob, json, os
found = {}
for path in glob.glob("*.cif"):
    cmd.delete("all")
    cmd.load(path)
    model = cmd.get_model("all", 1)
    found[path] = {
        "bonds": [[model.atom[k].id for k in bond.index] for bond in model.bond],
        "polymer": cmd.count_atoms("polymer.nucleic"),
        "states": cmd.count_states(),
    }
json.dump(found, open("found.json", "w"))
"""


def odd_graph():
    """Numbers that run backwards or have insertion codes, and one name for purines and pyrimidines."""
    graph = mg.annotate(SARCIN).subgraph(range(1, 11))
    places = [
        (9, ""),
        (8, ""),
        (7, ""),
        (20, ""),
        (20, "A"),
        (20, "B"),
        (21, ""),
        (-3, ""),
        (-2, ""),
        (50, ""),
    ]
    units = (
        unit._replace(number=number, insertion=code, residue="N" if row < 4 else unit.residue)
        for row, (unit, (number, code)) in enumerate(zip(graph.units, places))
    )
    return replace(graph, units=tuple(units))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A folder with KIND.cif, and for each kind the graphs of its first model."""
    folder = tmp_path_factory.mktemp("written")
    trna, sarcin = mg.annotate(TRNA), mg.annotate(SARCIN)
    graphs = {}
    for kind, models in {
        "modified": [trna],
        "gaps": [trna.subgraph([*range(5, 20), *range(30, 40), 45, *range(50, 60)])],
        "copies": [mg.annotate(EXAMPLES / "1duq.cif.gz")],
        "frames": list(mg.Structures(EXAMPLES / "2n82.cif.gz", models="all"))[:1] * 3,
        "mixed": [sarcin, trna, sarcin.subgraph([5, 7, 6, 7, 8, 20, 19])],
        "odd": [odd_graph()],
    }.items():
        mg.write_mmcif(models, folder / f"{kind}.cif")
        graphs[kind] = models[:1] if kind == "frames" else models

    models = build("GGGCGCAAGCCC", "((((....))))", models=1, threads=1)
    write_models(models, folder / "models")
    shutil.copy(folder / "models" / "model_001.cif", folder / "model.cif")
    graphs["model"] = [models[0].graph]

    hits = mg.search_shape([TRNA, SARCIN], SARCIN, "A:2648-2650,A:2670-2671", cutoff=0.9, superposed=True)
    graphs["hits"] = [hit.superposed for hit in hits][:: 1 + len(hits) // 150]
    write_superposition(graphs["hits"], folder / "hits.cif", "hits")

    library = mg.cluster([TRNA, EXAMPLES / "1evv.cif.gz", EXAMPLES / "6tna.cif.gz"], threads=1)
    mg.write_library(library, folder / "library", report=False)
    motif = next(motif for motif in library if motif.type == "J4" and len(motif) > 1)
    packed = folder / "library" / "coordinates" / f"{motif.id}.cif.gz"
    (folder / "atlas.cif").write_bytes(gzip.decompress(packed.read_bytes()))
    graphs["atlas"] = motif.superposed()

    mg.write_motif_script(motif, folder / "view.pml")
    shutil.copy(folder / "s1_view_files" / f"{motif.exemplar.loop.id}.cif", folder / "viewer.cif")
    graphs["viewer"] = motif.superposed()[:1]
    return folder, graphs


def atom_rows(path):
    """The atoms of the first model."""
    columns = gemmi.cif.read(str(path)).sole_block().get_mmcif_category("_atom_site.")
    rows = [dict(zip(columns, row)) for row in zip(*columns.values())]
    return [row for row in rows if row["pdbx_PDB_model_num"] == "1"]


def true_bonds(path):
    """Atom ids, by distance alone within each structure of the file."""
    members = {}
    for row in atom_rows(path):
        members.setdefault(row.get("motifgraph_model_num"), []).append(row)
    bonds = set()
    for rows in members.values():
        points = np.array([[float(row[f"Cartn_{axis}"]) for axis in "xyz"] for row in rows])
        close = np.triu(np.linalg.norm(points[:, None] - points, axis=2) < 1.95, 1)
        bonds |= {frozenset((int(rows[i]["id"]), int(rows[j]["id"]))) for i, j in np.argwhere(close)}
        # In the first residue of 1Q9A, the atom on C5' is called P.
        names = {int(row["id"]): row["label_atom_id"] for row in rows}
        bonds -= {bond for bond in bonds if {names.get(atom) for atom in bond} == {"P", "C5'"}}
    assert len(bonds) > sum(map(len, members.values())) * 0.9
    return bonds


def nucleotide_count(graphs):
    return sum(len(set(graph.units)) for graph in graphs)


@pytest.fixture(scope="module")
def in_pymol(written):
    if not (program := shutil.which("pymol")):
        pytest.skip("PyMOL is not installed")
    folder = written[0]
    (folder / "probe.py").write_text(PYMOL_PROBE)
    # Debian's launcher takes the first python3 on the path.
    variables = os.environ | {"PATH": f"{os.path.dirname(program)}:{os.defpath}"}  # noqa: PTH120
    subprocess.run(["pymol", "-cqk", "probe.py"], cwd=folder, env=variables, check=True, capture_output=True)
    return json.loads((folder / "found.json").read_text())


@pytest.mark.parametrize("kind", KINDS)
def test_pymol_shows_every_bond_and_no_other(written, in_pymol, kind):
    path, found = written[0] / f"{kind}.cif", in_pymol[f"{kind}.cif"]
    # A set, since PyMOL lists a link twice if struct_conn states it, as it does for the wwPDB's files.
    assert set(map(frozenset, found["bonds"])) == true_bonds(path)
    rows = atom_rows(path)
    lengths = Counter(strand for strand, _ in {(row["label_asym_id"], row["label_seq_id"]) for row in rows})
    # PyMOL takes a modified nucleotide that is bonded to no other for a ligand.
    chained = [row for row in rows if len(row["label_comp_id"]) == 1 or lengths[row["label_asym_id"]] > 1]
    assert found["polymer"] == len(chained)
    assert found["states"] == (3 if kind == "frames" else 1)


@pytest.mark.parametrize("kind", KINDS)
def test_openmm_makes_every_bond_and_no_other(written, kind):
    app = pytest.importorskip("openmm.app")
    path = written[0] / f"{kind}.cif"
    topology = app.PDBxFile(str(path)).topology
    assert topology.getNumResidues() == nucleotide_count(written[1][kind])
    bonds = [frozenset(int(atom.id) for atom in bond) for bond in topology.bonds()]
    assert set(bonds) == true_bonds(path)
    assert len(bonds) == len(set(bonds))


@pytest.mark.parametrize("kind", KINDS)
def test_gemmi_sees_polymers_with_their_sequences(written, kind):
    structure = gemmi.read_structure(str(written[0] / f"{kind}.cif"))
    strands = structure[0].subchains()
    assert sum(map(len, strands)) == nucleotide_count(written[1][kind])
    assert all(chain.get_polymer() for chain in structure[0])
    for strand in strands:
        entity = structure.get_entity_of(strand)
        assert (entity.entity_type.name, entity.polymer_type.name) == ("Polymer", "Rna")
        assert all(entity.full_sequence[residue.label_seq - 1] == residue.name for residue in strand)


@pytest.mark.parametrize("kind", KINDS)
def test_biopython_reads_every_residue_as_part_of_a_chain(written, kind):
    path = written[0] / f"{kind}.cif"
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model = MMCIFParser().get_structure("x", path)[0]
    assert [residue.id[0] for residue in model.get_residues()] == [" "] * nucleotide_count(written[1][kind])
    assert len(list(model.get_atoms())) == len(atom_rows(path))


@pytest.mark.parametrize("kind", KINDS)
def test_the_tables_that_fr3d_python_reads_are_there(written, kind):
    """It takes nucleotides from polymer entities by their chem_comp type, and names their operator."""
    path = written[0] / f"{kind}.cif"
    table = gemmi.cif.read(str(path)).sole_block().get_mmcif_category
    entities = dict(zip(table("_entity.")["id"], table("_entity.")["type"]))
    components = dict(zip(table("_chem_comp.")["id"], table("_chem_comp.")["type"]))
    assembled = ",".join(table("_pdbx_struct_assembly_gen.")["asym_id_list"]).split(",")
    assert table("_pdbx_struct_oper_list.")["name"] == ["1_555"]
    places = {}
    for row in atom_rows(path):
        assert row.keys() >= {"group_PDB", "type_symbol", "label_atom_id", "label_alt_id", "Cartn_x"}
        assert (entities[row["label_entity_id"]], components[row["label_comp_id"]]) == (
            "polymer",
            "RNA linking",
        )
        assert row["label_asym_id"] in assembled
        residue = (int(row["auth_seq_id"]), row["pdbx_PDB_ins_code"])
        assert places.setdefault((row["auth_asym_id"], int(row["label_seq_id"])), residue) == residue


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "frames"])
def test_we_read_each_structure_back_as_a_model(written, kind):
    def residues(graph):
        centres = graph.geometry.atoms[:, SLOT["C1'"]].tolist()
        return {(u.chain_label, u.residue, u.number, u.insertion): at for u, at in zip(graph.units, centres)}

    read = list(mg.Structures(written[0] / f"{kind}.cif", models="all"))
    assert len(read) == len(written[1][kind])
    for found, expected in zip(map(residues, read), map(residues, written[1][kind])):
        assert found.keys() == expected.keys()
        np.testing.assert_allclose([found[key] for key in expected], list(expected.values()), atol=1e-3)


def test_the_files_hold_what_makes_them_hard(written):
    graphs = written[1]
    assert {"PSU", "YYG", "H2U", "OMG"} <= {unit.residue for unit in graphs["modified"][0].units}
    assert len({graph.sequence for graph in graphs["hits"]}) > 20
    assert any(a.number > b.number for graph in graphs["hits"] for a, b in combinations(graph.units, 2))


def test_label_seq_id_skips_a_place_at_each_gap(written):
    rows = atom_rows(written[0] / "gaps.cif")
    places = sorted({(int(row["label_seq_id"]), row["label_asym_id"]) for row in rows})
    assert [place for place, _ in places] == [*range(1, 16), *range(17, 27), 28, *range(30, 40)]
    assert list(dict.fromkeys(label for _, label in places)) == ["A", "A_2", "A_3", "A_4"]
    assert {row["auth_asym_id"] for row in rows} == {"A"}


def test_a_stretched_link_is_no_bond_to_others_and_still_a_link_to_us(tmp_path):
    app = pytest.importorskip("openmm.app")
    graph = mg.annotate(SARCIN).subgraph(range(6))
    atoms = graph.geometry.atoms.copy()
    atoms[3:] += 1.2 * (atoms[3, SLOT["P"]] - atoms[2, SLOT["O3'"]])
    path = tmp_path / "stretched.cif"
    mg.write_mmcif(replace(graph, geometry=replace(graph.geometry, atoms=atoms)), path)
    bonds = app.PDBxFile(str(path)).topology.bonds()
    assert {frozenset(int(atom.id) for atom in bond) for bond in bonds} == true_bonds(path)
    assert mg.annotate(path).linked.tolist() == [True] * 5 + [False]


def test_no_graphs_make_a_valid_file(tmp_path):
    write_superposition([], tmp_path / "none.cif", "hits")
    assert gemmi.cif.read(str(tmp_path / "none.cif")).sole_block().name == "hits"

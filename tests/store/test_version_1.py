"""What release 0.1.0 wrote from the bundled examples. It stands for what users keep: never write it again."""

from pathlib import Path

import numpy as np
import pytest

import motifgraph as mg
from motifgraph import assembly, covariance, modules, networks
from motifgraph.data import EXAMPLES
from motifgraph.graph.loops import extract_loops

KEPT = Path(__file__).parent / "version_1"
SARCIN = "UGCUCCUAGUACGAGAGGACCGGAGUG"


@pytest.mark.parametrize("name", ["graph.json", "graph.graphml"])
def test_a_graph_opens_whole_and_has_its_loops(name):
    (graph,) = mg.read_graphs(KEPT / name)
    assert graph.to_dot_bracket() == (SARCIN, ".(((((.....(....)....))))).")
    assert (str(graph.units[0]), len(graph.label), graph.linked.sum()) == ("1Q9A|1|A|U|2647", 47, 26)
    assert graph.score.sum() == pytest.approx(46.832, abs=1e-3)
    pairs = [(i.unit1.number, i.interaction, i.unit2.number) for i in graph.interactions()]
    assert {(2655, "cSH", 2656), (2656, "tWH", 2665), (2657, "tHS", 2664), (2648, "s35", 2649)} <= set(pairs)
    assert sorted(loop.type for loop in extract_loops(graph)) == ["HL", "IL"]
    assert mg.InteractionGraph.from_json(graph.to_json()) == graph


def test_rins_open_whole_and_are_found_again():
    rins = networks.read_rins(KEPT / "rins.json")
    assert [(rin.id, rin.mesh, rin.network.notation) for rin in rins] == [
        ("RIN-1", 1, "1>2, 3>4, 1 tSW* 3, 2 cWW* 4"),
        (
            "RIN-2",
            2,
            "1>2>3, 4>5, 6>7, 8>9, 10>11, 1 cWW= 5, 2 tHW* 11, 3 tWW* 6, 4 tSS* 11, 7 cWW= 8, 9 cWW= 10",
        ),
        (
            "RIN-3",
            3,
            "1>2>3>4>5, 6>7>8>9>10, 11>12>13, "
            "1 tHH* 7, 2 cWW= 9, 2 cHS= 12, 3 cWW= 8, 4 cWW= 7, 5 cWW= 6, 6 tHW* 13, 10 cWW= 11",
        ),
    ]
    found = networks.search_rins(EXAMPLES / "1ehz.cif.gz", KEPT / "rins.json")
    assert [hit.query for hit in found] == ["RIN-1", "RIN-2", "RIN-3"]
    assert [unit.number for unit in found[0].units] == [55, 56, 18, 19]


def test_a_fragment_library_opens_whole_and_builds_a_model():
    library = assembly.read_fragments(KEPT / "fragments.npz")
    assert library.names == ("1Q9A|A", "1DQF|A", "1DQF|B")
    assert "".join("ACGU"[base] for base in library.bases) == SARCIN + "GCCACCCUG" + "CAGGGUCGGC"
    assert (library.usable.sum(), library.linked.sum(), (library.neighbours >= 0).sum()) == (43, 43, 142)
    np.testing.assert_allclose(library.frames[0, :, 3], [26.6215, -33.3389, -21.9737], atol=1e-3)
    np.testing.assert_allclose(library.backbones[1, 0], [-4.78, 1.17, 1.16])
    (model,) = assembly.build("GGC&GCC", "(((&)))", fragments=KEPT / "fragments.npz", models=1, threads=1)
    assert model.canonical_found == 3


def test_a_module_opens_whole_and_finds_its_loop():
    (module,) = modules.read_modules(KEPT / "module.json")
    assert (module.name, module.strand_lengths, module.threshold) == ("HL_00001.1", (9,), 5.0)
    assert (module.required, module.optional, module.unpaired) == (((1, 7),), ((0, 8),), (2, 3, 4, 5, 6))
    assert len(module.variables) == 9
    np.testing.assert_allclose(
        module.variables[2].table, [0.037683, 0.120348, 0.722113, 0.119856, 0], atol=1e-6
    )
    hits = list(modules.scan("GGCGCUCGAAAGAGCGCC", KEPT / "module.json", threads=1))
    assert [(hit.sequence, round(hit.score, 2)) for hit in hits] == [("UCGAAA.GA", 9.23)]


def test_a_covariance_model_opens_whole_and_aligns():
    (model,) = covariance.read_models(KEPT / "model.cm")
    assert repr(model) == "<CovarianceModel sarcin: 27 columns, 7 pairs>"
    assert covariance.align(model, SARCIN, threads=1).alignment.rows[0].upper() == SARCIN


def test_a_library_folder_opens_with_its_table_and_coordinates():
    library = mg.read_library(KEPT / "cluster_folder")
    assert [(motif.id, len(motif), motif.name, motif.renamed) for motif in library] == [
        ("HL_00001.1", 2, "GNRA", False),
        ("IL_00001.1", 1, "sarcin-ricin", False),
        ("IL_00002.1", 1, "sarcin-ricin", False),
    ]
    models = mg.Structures(KEPT / "cluster_folder" / "coordinates" / "HL_00001.1.cif.gz", models="all")
    assert [model.sequence for model in models] == ["CGAGAG", "CGAGAG"]

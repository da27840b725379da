from pathlib import Path

import numpy as np
import pytest

from motifgraph.errors import InputError
from motifgraph.graph.formats import parse_graphs, read_graphs
from motifgraph.graph.formats.annotation_tables import apply_annotations
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.annotation.annotator import annotate_graph
from motifgraph.structure.reading.file_models import read_models
from motifgraph.tables import format_table
from tests.graph.random_graphs import named_edges

G1, G2, A3, C9 = "1ABC|1|A|G|1", "1ABC|1|A|G|2", "1ABC|1|A|A|3", "1ABC|1|A|C|9"
ROWS = [(G1, "cWW", C9), (C9, "cWW", G1), (A3, "tHS", G2), (G1, "0BPh", G1)]
EDGES = {(1, "cWW", 9), (2, "tSH", 3)}
STRUCTURE = InteractionGraph.from_dot_bracket("GGAAAAACC", ".(.....).", name="1ABC")


def table(layout, header="", rows=ROWS):
    return header + "".join(layout.format(*row) for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        table("{}\t{}\t{}\t0\n"),
        table('"{}","{}","{}"\r\n'),
        table('"{}","","{}","","","{}"\n'),
        table(
            '"{0}","{2}","","{1}",""\n',
            '"unit_id1","unit_id2","FR3D basepair (f_lwbp)","FR3D stacking","FR3D x"\n',
        ),
        table("{0},{2},{1}\n"),
        table("  {}   {}  {}\r"),
        table("{};{};{};fine, I think;\n;;;;\n", "My pairs;;;;\n\nUnit 1;Interaction;Unit 2;Note;\n"),
        table("7,{2},{1},{0}\n", ",unit2,interaction,unit1\n"),
        table("{}\t{}\t{}\n# seen\n", "\ufeff# unit1\tinteraction\tunit2\n"),
        table("{}\t{}\t{}\n", "unit1\tinteraction\tunit2\n") * 2,
    ],
)
def test_layouts(text):
    (graph,) = parse_graphs(text)
    assert (graph.sequence, graph.linked.tolist()) == ("GGAC", [True, True, False, False])
    assert named_edges(graph) == EDGES


def test_scores_with_a_decimal_comma():
    (graph,) = parse_graphs(f"unit1;interaction;unit2;crossing;score\n{G1};cWW;{C9};0;0,25\n")
    assert graph.score.tolist() == [0.25]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        *[(name, "cWW") for name in ("cWWa", "acWW", "cWw", "CWW")],
        *[("cSs", "cSS"), ("ntsS", "ntSS"), ("ncWWa", "ncWW"), ("n4BPh", "n4BPh")],
        *[("cWB", "bif"), ("ncBW", "nbif"), ("cSR", "rib"), ("s3O4'", None), ("cp", None)],
    ],
)
def test_fr3d_labels(written, read):
    (graph,) = parse_graphs(f"{G1}\t{written}\t{C9}\t0\n{G2}\ts35\t{A3}\t0\n")
    assert named_edges(graph) - {(2, "s35", 3)} == ({(1, read, 9)} if read else set())


def test_entries_models_conformers_and_insertions():
    rows = [
        ("x|1|A|G|5||A", "cWW", "x|1|A|5MC|6|||A"),
        ("x|1|A|G|5||B", "tWW", "x|1|A|U|6"),
        ("x|2|A|G|5", "s35", "x|2|A|U|6||||2_555"),
    ]
    first, second = parse_graphs(table("{}\t{}\t{}\n", rows=rows))
    assert (first.name, first.to_dot_bracket(), len(first.label)) == ("x", ("GUC", "(.)"), 1)
    assert (second.name, second.chains.tolist()) == ("x|2", [0, 1])


@pytest.mark.parametrize(
    ("last_line", "message"),
    [
        (f"{G2}\tcXY\t{C9}", "unknown interaction 'cXY'"),
        (f"{G2}\tcWW", "expected 3 columns"),
        (f"{G2}\t\t{C9}", "the interaction is missing"),
        (f"{G2}\tcWW\t1ABC|1|A", "is not a unit id"),
        (f"{G2}\tcWW\t1ABC|1|A|U|9", "takes the place of"),
        (f"{G2}\tcWW\t1ABC|2|A|C|9", "different entries or models"),
    ],
)
def test_bad_rows(last_line, message):
    with pytest.raises(InputError, match=f"line 5: .*{message}"):
        parse_graphs(table("{}\t{}\t{}\n") + last_line)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "pairs.tsv").write_text(text)
        return tmp_path / "pairs.tsv"

    return save


@pytest.mark.parametrize("entry", ["1ABC", "1abc", "refined"])
def test_applying_replaces_the_interactions_and_keeps_the_nucleotides(saved, entry):
    graph = apply_annotations(STRUCTURE, saved(table("{}\t{}\t{}\n").replace("1ABC", entry)))
    assert (graph.units, named_edges(graph)) == (STRUCTURE.units, EDGES)


def test_applying_a_table_to_part_of_its_structure(saved):
    graph = apply_annotations(STRUCTURE.subgraph(range(5)), saved(table("{}\t{}\t{}\n")))
    assert named_edges(graph) == {(2, "tSH", 3)}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1ABC", "2XYZ", "annotates 2XYZ, not 1ABC"),
        ("C|1|", "C|2|", "no interactions for model 1"),
        ("|1|A|", "|1|B|", "line 1: 1ABC has no .* do not belong together"),
        ("A|A|3", "A|U|3", "line 3: .* do not belong together"),
    ],
)
def test_a_table_of_another_structure_is_refused(saved, old, new, message):
    with pytest.raises(InputError, match=f"pairs.tsv: .*{message}"):
        apply_annotations(STRUCTURE, saved(table("{}\t{}\t{}\n").replace(old, new)))


@pytest.mark.parametrize("format", ["tsv", "json"])
def test_our_own_table_of_a_trna_gives_its_graph_back(saved, format):
    bare = next(read_models(Path(__file__).parents[2] / "data/examples/1ehz.cif.gz", "1EHZ")).graph
    graph = annotate_graph(bare)
    path = saved(format_table(graph.table(), format))
    applied = apply_annotations(bare, path)
    assert applied == graph
    assert applied.geometry is bare.geometry
    assert np.allclose(applied.score, graph.score, atol=1e-3)
    assert read_graphs(path) == [graph.subgraph(np.union1d(graph.source, graph.target))]

import gzip
import json
import random
import subprocess
import sys
from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from motifgraph.errors import InputError
from motifgraph.graph.formats import FORMATS, format_graphs, parse_graphs, read_graphs, write_graphs
from motifgraph.graph.interaction_graph import InteractionGraph
from tests.graph.random_graphs import edge_set, graphs, random_graph

KNOT = InteractionGraph.from_dot_bracket("GGAGGACCAACC&GGAU", "((.[[.))..]]&....", name="knot")
DUPLEX = InteractionGraph.from_dot_bracket("GGAC&GUCC", "((((&))))", name="duplex")
LINE_FORMATS = ["dbn", "bpseq", "ct"]


@pytest.mark.parametrize("format", ["graphml", "json"])
@given(graphs, graphs)
def test_graph_formats_lose_nothing(format, one, other):
    for written in [one], [one, other]:
        read = parse_graphs(format_graphs(written, format))
        assert read == written
        assert all(np.array_equal(a.score, b.score) for a, b in zip(read, written))


@pytest.mark.parametrize("format", LINE_FORMATS)
@given(graphs)
def test_secondary_formats_lose_a_canonical_pair_only_to_another(format, graph):
    (read,) = parse_graphs(format_graphs(graph, format))
    assert (read.sequence, read.linked.tolist()) == (graph.sequence, graph.linked.tolist())
    canonical, kept = edge_set(graph, graph.canonical), edge_set(read, read.canonical)
    assert kept <= canonical
    uses = Counter(end for pair in kept for end in pair)
    assert set(uses.values()) <= {1}
    assert all(i in uses or j in uses for i, j in canonical)


@pytest.mark.parametrize("format", FORMATS)
def test_several_graphs_in_a_file_whose_content_tells_the_format(format, tmp_path):
    second_model = InteractionGraph.from_dot_bracket("GAAAC", "(...)", name="knot|2")
    write_graphs([KNOT, DUPLEX, second_model], tmp_path / f"all.{format}")
    (tmp_path / "all.txt").write_bytes(gzip.compress((tmp_path / f"all.{format}").read_bytes()))
    assert read_graphs(tmp_path / "all.txt") == [KNOT, DUPLEX, second_model]


@pytest.mark.parametrize("format", FORMATS)
def test_methods_round_trip(format):
    if format == "dbn":
        assert KNOT.to_dot_bracket() == ("GGAGGACCAACC&GGAU", "((.[[.))..]]&....")
    else:
        text = getattr(KNOT, f"to_{format}")()
        assert getattr(InteractionGraph, f"from_{format}")(text, name="knot") == KNOT


def test_exact_text():
    graph = InteractionGraph.from_dot_bracket("GA&C", "(.&)", name="x")
    assert format_graphs(graph, "dbn") == ">x\nGA&C\n(.&)\n"
    assert graph.to_bpseq() == "#Strands: 2,1\n1 G 3\n2 A 0\n3 C 1\n"
    rows = [line.split() for line in graph.to_ct().splitlines()]
    assert rows == [["3", "x"], list("1G0231"), list("2A1002"), list("3C0011")]


def test_a_mismatch_stays_in_a_secondary_structure_but_not_in_an_annotated_one():
    plain = InteractionGraph.from_dot_bracket("GAGAAACGC", "(((...)))")
    assert plain.to_dot_bracket()[1] == "(((...)))"
    annotated = plain.with_interactions([(0, "cWW", 8), (1, "cWW", 7), (3, "s35", 4)])
    assert annotated.to_dot_bracket()[1] == "(.......)"


def test_deep_pseudoknots_use_letters_until_they_run_out():
    def ladder(size):
        bare = InteractionGraph.from_dot_bracket("G" * size + "C" * size, "." * 2 * size)
        return bare.with_interactions((i, "cWW", i + size) for i in range(size))

    assert ladder(6).to_dot_bracket()[1] == "([{<AB)]}>ab"
    assert parse_graphs(format_graphs(ladder(30), "dbn")) == [ladder(30)]
    with pytest.raises(InputError, match="use CT or BPSEQ"):
        ladder(31).to_dot_bracket()


@given(graphs)
def test_networkx_and_igraph_read_our_files_and_we_read_theirs(graph):
    theirs = nx.parse_graphml(graph.to_graphml(), force_multigraph=True)
    assert InteractionGraph.from_networkx(theirs) == graph
    assert parse_graphs("\n".join(nx.generate_graphml(graph.to_networkx()))) == [graph]
    theirs = nx.node_link_graph(json.loads(graph.to_json()), edges="edges")
    assert InteractionGraph.from_networkx(theirs) == graph
    assert parse_graphs(json.dumps(nx.node_link_data(graph.to_networkx(), edges="links"))) == [graph]


def test_graphml_by_way_of_igraph(tmp_path):
    graph = random_graph(5)
    write_graphs(graph, tmp_path / "ours.graphml")
    assert InteractionGraph.from_igraph(igraph.Graph.Read_GraphML(str(tmp_path / "ours.graphml"))) == graph
    graph.to_igraph().write_graphml(str(tmp_path / "theirs.graphml"))
    assert read_graphs(tmp_path / "theirs.graphml") == [graph]


def by_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


AS_SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "lower case": str.lower,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no last line end": str.rstrip,
    "comments": lambda text: "# from the lab\n" + text.replace("\n", "\n# checked\n"),
    "title": lambda text: "Results of 3 March\n\n" + text,
    "indented": by_line(lambda line: f"  {line}\t"),
    "tabs": by_line(lambda line: "\t".join(line.split())),
    "semicolons": by_line(lambda line: ";".join(line.split()) + ";;"),
    "quoted csv": by_line(lambda line: ",".join(f'"{cell}"' for cell in line.split()) + ",\n,,"),
}


@pytest.mark.parametrize("format", LINE_FORMATS)
@pytest.mark.parametrize("habit", AS_SAVED)
def test_files_as_people_save_them(format, habit, tmp_path):
    (tmp_path / "saved").write_bytes(AS_SAVED[habit](format_graphs([KNOT, DUPLEX], format)).encode())
    assert read_graphs(tmp_path / "saved") == [KNOT, DUPLEX]


HAIRPIN = ("GGGAAACCC", "(((...)))")
RNAFOLD_P = """>t some words
GGGAAACCC
(((...))) ( -1.20)
,{(...)}| [ -1.45]
.((...)). { -0.10 d=0.98}
 frequency of mfe structure in ensemble 0.66; ensemble diversity 1.55
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("GGGAAACCC\n(((...)))\nGAC\n...", [("rna", *HAIRPIN), ("rna|2", "GAC", "...")]),
        (">t\nGGGAAACCC\n(((...))) (-111.20)\n", [("t", *HAIRPIN)]),
        (RNAFOLD_P, [("t", *HAIRPIN), ("t|2", "GGGAAACCC", ".((...)).")]),
        (">t [100]\nGAC  -1.20   1.00\n(.)  -1.20\n...   0.00", [("t", "GAC", "(.)"), ("t|2", "GAC", "...")]),
        (">t\nGGGA\nAACCC\n<<<...\n>>>\n", [("t", *HAIRPIN)]),
        ("#Name: x\nGG+CC\n((+))", [("rna", "GG&CC", "((&))")]),
        (">strand_A\nGGA\n((.\n>strand_B\nCC\n))\n", [("rna", "GGA&CC", "((.&))")]),
        (">=cmd|x\nGRt\n(-)", [("_cmd_x", "GNT", "(.)")]),
        ("Filename: d.5.bpseq\nOrganism: E. coli\n1 g 3\n2 a 0\n3 c 1\n", [("d.5", "GAC", "(.)")]),
        (
            "2 ENERGY = -1.5  my rna\n1 G 0 2 0 1\n2 C 1 3 0 2\n" * 2,
            [("my_rna", "GC", ".."), ("my_rna|2", "GC", "..")],
        ),
        ("2\tdG = -1.5\tx\n1\tG\t0\t0\t2\t1\t0\t0\n2\tC\t0\t0\t1\t1\t0\t0\n", [("x", "G&C", "(&)")]),
    ],
)
def test_other_programs_output(text, expected):
    assert [(graph.name, *graph.to_dot_bracket()) for graph in parse_graphs(text)] == expected


def test_ct_keeps_the_authors_numbers():
    (graph,) = parse_graphs("2 x\n1 G 0 2 0 -1\n2 C 1 0 0 17\n")
    assert [unit.number for unit in graph.units] == [-1, 17]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "the file is empty"),
        ("ATOM      1  P     G A   1", "not dot-bracket, BPSEQ"),
        (">a\nGGAC\n", "line 1: the record has a sequence but no structure"),
        (">a\nGGAC\n(.)\n>b\nGAC\n(.)", "line 3: the sequence has 4 bases but the structure 3"),
        (">a\nGGAC\n((.)\n", r"line 3: '\(' at position 1 of the structure is never closed"),
        (">a\nGGAC\n(.)]\n", "line 3: ']' at position 4 of the structure closes nothing"),
        (">a\nGG&AC\n(&..)\n", "line 3: .* different places"),
        (">a\nGG7C\n(..)\n", "line 2: expected a sequence"),
        ("1 G 3\n2 A 0\n", "line 1: nucleotide 1 pairs with 3, .* cut short"),
        ("1 G 3\n2 A 0\n3 C 0\n", "line 1: .* line 3 does not pair that one back"),
        ("1 G 0\n3 A 0\n", "line 2: expected nucleotide 2, not 3"),
        ("1 G 0\n2 A\n", "line 2: expected a position, a base and a partner"),
        ("1 G 0\n2 A\n3 C 0\n", "line 2: expected a position, a base and a partner"),
        ("1 G 1\n", "line 1: nucleotide 1 pairs with itself"),
        ("#Strands: 2,2\n1 G 0\n", "line 1: these strands do not add up"),
        ("3 x\n1 G 0 2 0 1\n", "line 1: announces 3 nucleotides, but 1 follow"),
        ("1 x\n1 G 0 2 0 1\n2 G 1 0 0 2\n", "line 3: more nucleotides than the 1"),
        ("1 G 0 2 0 1\n", "line 1: no line with the length"),
        ('{"nodes": [\n', "line 2: not valid JSON"),
        ('{"a": ' + "[" * 100_000, "nested too deeply"),
        ('{"nodes": [{"id": 1}]}', 'no list of "edges"'),
        ("[]", "holds no graph"),
        (KNOT.to_json().replace('format": 1', 'format": 2'), "format version '2'.* upgrade"),
        (KNOT.to_graphml().replace('format">1', 'format">2'), "format version '2'.* upgrade"),
        (KNOT.to_graphml()[:2000], r"line \d+: not valid XML"),
        ('<?xml version="1.0"?>\n<!DOCTYPE g [<!ENTITY a "b">]><graphml>&a;</graphml>', "line 2: .*DOCTYPE"),
        ('<?xml version="1.0"?><svg/>', "XML, but not GraphML"),
    ],
    ids=lambda value: repr(value[:25]),
)
def test_errors_name_the_file_the_line_and_the_cause(text, message, tmp_path):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(InputError, match=f"bad.txt: .*{message}"):
        read_graphs(tmp_path / "bad.txt")


def test_writing_needs_a_format(tmp_path):
    with pytest.raises(InputError, match="extension names no format"):
        write_graphs(KNOT, tmp_path / "out.txt")
    with pytest.raises(InputError, match="unknown format 'pdb'"):
        write_graphs(KNOT, tmp_path / "out.ct", "pdb")
    assert not list(tmp_path.iterdir())


TABLE = "unit1\tinteraction\tunit2\tscore\nx|1|A|G|1\tcWW\tx|1|A|C|9\t0.5\nx|1|A|G|2||B\tns35\tx|1|A|G|1\t1\n"
JSON_TABLE = '[{"unit1": "x|1|A|G|1", "interaction": "cWW", "unit2": "x|1|A|C|9", "score": 0.5}]'
DEBRIS = [
    *'\n\r\t ,;"|&+#>([{<)]}.-01Aa\0é²',
    "9" * 30,
    "9" * 5000,
    "null",
    "[]",
    "{}",
    "NaN",
    "1e999",
    "true",
]


@pytest.mark.parametrize("format", [*FORMATS, "table", "json table", "rnafold"])
def test_damaged_files_give_graphs_or_an_input_error(format):
    rng = random.Random(format)
    others = {"table": TABLE, "json table": JSON_TABLE, "rnafold": RNAFOLD_P}
    clean = others.get(format) or format_graphs([DUPLEX, DUPLEX.subgraph([0, 7])], format)
    outcomes = Counter()
    for _ in range(1000):
        text = clean
        for _ in range(rng.randint(1, 3)):
            start, source = rng.randint(0, len(text)), rng.randint(0, len(text))
            insert = rng.choice([rng.choice(DEBRIS), text[source : source + rng.randint(0, 30)], ""])
            text = text[:start] + insert + text[start + rng.choice([0, 1, 1, 3, 20, len(text)]) :]
        try:
            read = parse_graphs(text)
        except InputError:
            outcomes["refused"] += 1
        else:
            assert parse_graphs(format_graphs(read, "json")) == read
            outcomes["read"] += 1
    assert len(outcomes) == 2


def test_writing_imports_no_heavy_library():
    script = """
import sys
from motifgraph.graph import formats
graphs = formats.parse_graphs("GAC\\n(.)")
for format in formats.FORMATS:
    formats.parse_graphs(formats.format_graphs(graphs, format))
print(sorted({"networkx", "igraph", "numba", "gemmi"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"

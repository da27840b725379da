"""Tables as fr3d-python writes them: a file per kind of relation, and its own names for operators."""

from dataclasses import replace
from itertools import pairwise

import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.graph import labels


def rows_of(graph, keep=slice(None), operators=None):
    units = [
        unit._replace(symmetry=(operators or {}).get(unit.symmetry, unit.symmetry)) for unit in graph.units
    ]
    return "".join(
        f"{units[i]}\t{labels.NAMES[label]}\t{units[j]}\t0\n"
        for i, j, label in zip(graph.source[keep], graph.target[keep], graph.label[keep])
    )


def edges(graph):
    return set(zip(graph.source.tolist(), graph.target.tolist(), graph.label.tolist()))


@pytest.mark.parametrize("operator", ["", "ASM_1", "P_1"])
def test_an_output_folder_reads_whole(tmp_path, operator):
    graph = mg.annotate(EXAMPLES / "430d.cif.gz")
    units, paired = [unit._replace(symmetry=operator) for unit in graph.units], labels.IS_PAIR[graph.label]
    pairs = rows_of(graph, paired, {"": operator})
    for kind, text in {
        "basepair": pairs,
        "basepair_detail": pairs.replace("cWW", "cWWa", 1).replace("tSH", "tsH"),
        "stacking": rows_of(graph, ~paired, {"": operator}),
        "coplanar": f"{units[0]}\tcp\t{units[-1]}\t0\n",
        "sO": f"{units[13]}\ts3OP2\t{units[15]}\t0\n",
        "covalent": "".join(f"{a}\tp_1\t{b}\tNone\n" for a, b in pairwise(units)),
        "glycosidic": f"{units[0]}\tanti\t-160.0\n",
        "sugar_ribose": "",
    }.items():
        (tmp_path / f"430D_{kind}.txt").write_text(text)
    (read,) = mg.Structures(EXAMPLES / "430d.cif.gz", annotations=tmp_path)
    assert edges(read.without_near()) == edges(graph)
    assert len(read.without_near().label) == len(graph.label)


@pytest.mark.parametrize("text", ["", "430D|1|A|G|1\tcp\t430D|1|A|G|2\t0\n"])
def test_tables_without_any_interaction_are_refused(tmp_path, text):
    (tmp_path / "430D_basepair.txt").write_text(text)
    with pytest.raises(mg.InputError, match=r"430D_basepair\.txt: lists no pairs"):
        mg.annotate(mg.Structures(EXAMPLES / "430d.cif.gz", annotations=tmp_path))


def duplex_with_copy(operator):
    """A duplex whose second strand stands for a symmetry copy."""
    graph = mg.annotate(EXAMPLES / "1dqf.cif.gz")
    units = tuple(unit._replace(symmetry=operator * (unit.chain == "B")) for unit in graph.units)
    return replace(graph, units=units)


@pytest.mark.parametrize(
    ("ours", "deposited", "copy"),
    [
        ("ASM_2", "ASM_1", "ASM_2"),
        ("ASM_2", "P_1", "P_2"),
        ("2_555", "P_1", "P_2"),
        ("ASM_1", "ASM_2", "ASM_1"),
    ],
)
def test_pairs_with_a_copy_survive_other_operator_names(tmp_path, ours, deposited, copy):
    graph = duplex_with_copy(ours)
    (table := tmp_path / "table.txt").write_text(rows_of(graph, operators={"": deposited, ours: copy}))
    assert edges(mg.apply_annotations(graph, table)) == edges(graph)


def test_a_copy_is_not_taken_for_the_deposited_one(tmp_path):
    graph, table = mg.annotate(EXAMPLES / "430d.cif.gz"), tmp_path / "table.txt"
    table.write_text(
        rows_of(graph) + f"{graph.units[0]}\ttHH\t{graph.units[1]._replace(symmetry='ASM_1')}\t0\n"
    )
    assert edges(mg.apply_annotations(graph, table)) == edges(graph)
    table.write_text(rows_of(graph, operators={"": "ASM_2"}))
    with pytest.raises(mg.InputError, match="do not belong together"):
        mg.apply_annotations(graph, table)


def test_a_copy_that_lies_elsewhere_is_not_taken_for_ours(tmp_path):
    graph, table = duplex_with_copy("2_555"), tmp_path / "table.txt"
    far = max(graph.units[9:], key=lambda unit: -unit.number)._replace(symmetry="P_2")
    table.write_text(
        rows_of(graph, operators={"": "P_1", "2_555": "P_3"})
        + f"{graph.units[0]._replace(symmetry='P_1')}\ttHH\t{far}\t0\n"
    )
    assert edges(mg.apply_annotations(graph, table)) == edges(graph)

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import motifgraph as mg
from motifgraph.motifs.aligning.matches import LoopMatches
from motifgraph.motifs.consensus import signature
from motifgraph.motifs.identifiers import assign_ids
from motifgraph.motifs.match_groups import group_matches
from tests.reference.geometry import between


def summary(library):
    return [
        (motif.id, motif.signature, [(each.loop.id, each.core_units) for each in motif.instances])
        for motif in library
    ]


def motif_holding(library, unit):
    return next(m for m in library for each in m.instances if mg.UnitId.parse(unit) in each.loop.units[1:-1])


@pytest.mark.parametrize("method", ["clique", "linkage"])
@pytest.mark.parametrize("rules", ["current", "2013"])
def test_motifs_partition_the_loops_into_cliques_with_aligned_cores(example_loops, method, rules):
    library = mg.cluster_loops(example_loops, method=method, rules=rules)
    accepted = ("valid", "modified") if rules == "current" else ("valid",)
    clustered = [each.loop.id for motif in library for each in motif.instances]
    assert sorted(clustered) == sorted(loop.id for loop in example_loops if loop.status in accepted)
    for motif in (motif for motif in library if len(motif) > 1):
        loops = sorted((each.loop for each in motif.instances), key=library.loops.index)
        assert np.isfinite(mg.match_loops(loops, rules=rules).to_matrix()).all()
        first, flips = motif.exemplar, library.rules.forgives_flips(motif.strand_lengths)
        for each in motif.instances:
            expected = between(first.loop.graph, first.core, each.loop.graph, each.core, flips)
            assert each.discrepancy == pytest.approx(expected, abs=1e-4)
            assert len(set(each.core)) == sum(motif.strand_lengths)
            assert each.discrepancy < 2 or len(each.loop) == 5 or len(motif.strand_lengths) > 3


def test_known_motifs_are_found(example_library):
    tetraloop = motif_holding(example_library, "1Q9A|1|A|A|2660")
    assert tetraloop.signature == "cWW-tSH-F-F"
    sequences = [each.loop.sequence for each in tetraloop.instances]
    assert sum(bool(re.fullmatch(".G.[AG]A.", sequence)) for sequence in sequences) > len(sequences) / 2 > 25
    sarcin = motif_holding(example_library, "1Q9A|1|A|G|2655")
    assert {"tHH", "cSH", "tWH"} <= set(
        sarcin.signature.replace("tHW", "tWH").replace("cHS", "cSH").split("-")
    )
    assert len(sarcin) > 1
    assert motif_holding(example_library, "1EHZ|1|A|G|57") is motif_holding(example_library, "6TNA|1|A|G|57")


def test_the_order_of_the_inputs_changes_nothing(example_loops, example_library):
    assert summary(mg.cluster_loops(example_loops[::-1], threads=1)) == summary(example_library)


def test_superposed_cores_lie_on_the_exemplar(example_library):
    motif = motif_holding(example_library, "1Q9A|1|A|A|2660")
    cores = np.array(
        [graph.geometry.centres[list(each.core)] for graph, each in zip(motif.superposed(), motif.instances)]
    )
    distances = np.sqrt(((cores - cores[0]) ** 2).sum(axis=(1, 2))) / cores.shape[1]
    assert (distances <= [each.discrepancy + 1e-3 for each in motif.instances]).all()


@pytest.mark.parametrize(("gap", "groups"), [(0.7, 2), (0.5, 1)])
def test_linkage_keeps_two_tight_distant_groups_apart(gap, groups):
    first, second = np.array(list(combinations(range(6), 2))).T
    matches = LoopMatches(6, first, second, np.where(first // 3 == second // 3, 0.2, gap), np.zeros((0, 2)))
    assert len(group_matches(matches, "linkage")) == groups
    assert len(group_matches(matches, "clique")) == 1


@pytest.mark.parametrize(
    ("pairs", "lengths", "expected"),
    [
        ([(0, "cWW", 5), (1, "tSH", 4)], (6,), "cWW-tSH-F-F"),
        ([(0, "cWW", 4), (2, "cWW", 3)], (3, 2), "cWW-L-cWW"),
        (
            [(0, "cWW", 7), (1, "tSH", 6), (2, "tHS", 5), (3, "cWW", 4), (1, "s35", 2)],
            (4, 4),
            "cWW-tSH-tHS-cWW",
        ),
        ([(0, "cWW", 5), (2, "cWW", 3)], (3, 3), "cWW-L-R-cWW"),
    ],
)
def test_signatures(pairs, lengths, expected):
    assert signature(pairs, lengths) == expected


def test_ids_follow_the_members(example_library):
    big = example_library.motifs[0]
    previous = [replace(big, id="HL_00007.3", instances=big.instances[:6], name="mine")]

    def id_of(members):
        (motif,), _ = assign_ids([replace(big, instances=members, name="")], previous, {"HL": 9})
        return motif.id, motif.name

    assert id_of(big.instances[5::-1]) == ("HL_00007.3", "mine")
    assert id_of(big.instances[:4]) == id_of(big.instances[:9]) == ("HL_00007.4", "mine")
    assert id_of(big.instances[:3]) == id_of(big.instances[:10]) == ("HL_00010.1", "")


def test_ids_survive_new_structures_and_are_never_used_again(example_loops):
    before = mg.cluster_loops([loop for loop in example_loops if "_1Z58_" not in loop.id])
    after = mg.cluster_loops(example_loops, previous=before)
    members = [
        {frozenset(each.loop.id for each in motif.instances): motif.id for motif in library}
        for library in (before, after)
    ]
    unchanged = members[0].keys() & members[1].keys()
    assert len(unchanged) > 100
    assert {members[0][group] for group in unchanged} == set(members[0].values()) & set(members[1].values())
    assert len({motif.id.partition(".")[0] for motif in after}) == len(after)


def test_nothing_to_cluster_is_an_error():
    with pytest.raises(mg.InputError, match="no loops"):
        mg.cluster_loops([])

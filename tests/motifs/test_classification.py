from dataclasses import replace

import numpy as np
import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.motifs.classification import classify_loops


@pytest.mark.parametrize(
    ("method", "rules"), [("clique", "current"), ("linkage", "current"), ("clique", "2013")]
)
def test_a_librarys_own_loops_go_to_their_own_motifs(example_loops, method, rules):
    library = mg.cluster_loops(example_loops, method=method, rules=rules)
    members = [
        (each.loop, motif.id)
        for motif in library
        for each in motif.instances
        if len(each.loop) <= library.rules.max_nucleotides
    ]
    assert [each.motif.id for each in classify_loops([loop for loop, _ in members], library)] == [
        home for _, home in members
    ]


def test_a_loop_is_new_unless_it_matches_all_of_some_motif(example_loops):
    hairpins = [loop for loop in example_loops if loop.type == "HL" and loop.status == "valid"]
    known, fresh = [[loop for loop in hairpins if ("_1Z58_" in loop.id) == flag] for flag in (False, True)]
    library = mg.cluster_loops(known)
    matches = np.isfinite(mg.match_loops(known + fresh).to_matrix())[len(known) :]
    homes = []
    for row, assignment in zip(matches, classify_loops(fresh, library)):
        fitting = [motif for motif in library if all(row[known.index(each.loop)] for each in motif.instances)]
        assert (assignment.motif in fitting and len(assignment.motif) == max(map(len, fitting))) or not (
            fitting or assignment.motif
        )
        homes.append(assignment.motif is None)
    assert set(homes) == {True, False}


def test_a_family_is_named_even_where_its_group_is_new():
    library = mg.cluster(EXAMPLES / "1dqf.cif.gz")
    found = [
        (each.motif, each.name)
        for each in mg.classify([EXAMPLES / "430d.cif.gz", EXAMPLES / "6tna.cif.gz"], library)
    ]
    assert {(None, name) for name in ("sarcin-ricin", "GNRA", "T-loop", "anticodon loop")} <= set(found)


def test_an_owners_name_is_passed_on():
    library = mg.cluster(EXAMPLES / "1q9a.cif.gz")
    library = replace(library, motifs=tuple(replace(motif, name="mine") for motif in library))
    assert {each.name for each in mg.classify(EXAMPLES / "1q9a.cif.gz", library)} == {"mine"}


def test_the_bundled_library_is_what_cluster_makes_of_the_examples(example_library):
    def groups(library):
        return {(motif.name, frozenset(each.loop.id for each in motif.instances)) for motif in library}

    assert groups(mg.bundled_library()) == groups(example_library)
    assert {"GNRA", "UNCG", "T-loop", "kink-turn", "sarcin-ricin", "C-loop", "E-loop", "tandem sheared"} <= {
        m.name for m in example_library
    }

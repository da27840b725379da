import logging

import pytest

from motifgraph.assembly import Constraints, build
from motifgraph.assembly.fragments.predicted_motifs import predicted_parts
from motifgraph.assembly.target_graph import read_target
from motifgraph.motifs.library_files import bundled_library


def parts_of(sequence, structure, is_allowed=bool):
    return predicted_parts(read_target(sequence, structure, Constraints()), bundled_library(), is_allowed)


@pytest.mark.parametrize("turned", [False, True])
def test_a_sarcin_ricin_loop_gets_its_instances_in_either_strand_order(turned):
    one, other = ("CUCAGUAC", "GGAACCG")[:: -1 if turned else 1]
    sequence = f"GGGC{one}GCGC&GCGC{other}GCCC"
    structure = f"((((({'.' * (len(one) - 2)}(((((&))))){'.' * (len(other) - 2)})))))"
    best = parts_of(sequence, structure)[0]
    assert bundled_library()[best.name].name == "sarcin-ricin" and not best.fixed
    assert best.graph.sequence == one + other == "".join(sequence.replace("&", "")[i] for i in best.members)
    entry = best.graph.units[0].entry
    others = parts_of(sequence, structure, lambda unit: unit.entry != entry)
    assert others and entry not in {part.graph.units[0].entry for part in others}


def test_a_pseudoknotted_loop_is_left_alone():
    assert parts_of("GGGCGAAAGCCCAUUA", "((((....))))....")
    assert not parts_of("GGGCGAAAGCCCAUUA", "((((.[[.)))).]].")


def test_build_takes_the_fragments_unless_they_are_excluded(caplog):
    caplog.set_level(logging.INFO, "motifgraph")

    def score(**options):
        return build("GGGCUUCGGCCC", "((((....))))", models=1, attempts=4, **options)[0].score

    assert score(motifs=True) != score()
    assert "the loop of C4 takes fragments of HL_" in caplog.text
    entries = {loop.units[0].entry for loop in bundled_library().loops if loop.type == "HL"}
    score(motifs=True, exclude=sorted(entries))
    assert "no loop has a likely motif" in caplog.text

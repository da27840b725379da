import itertools

import numpy as np
import pytest

import motifgraph as mg
from motifgraph.assembly import (
    Constraints,
    Distance,
    NoModelError,
    Template,
    build,
    read_fragments,
    write_models,
)
from motifgraph.assembly.finishing.soundness import assess
from motifgraph.assembly.target import make_target
from motifgraph.data import EXAMPLES
from motifgraph.graph.coordinates import SLOT
from tests.reference.assembly import assert_sound

HAIRPIN = "GGCGCUUCAGUAGCGCC", "(((((.......)))))"
TRNA = EXAMPLES / "1ehz.cif.gz"


def trace(graph):
    return graph.coordinates.atoms[:, SLOT["C4'"]]


def quick(*target, **options):
    return build(*target, **{"models": 2, "attempts": 12, "threads": 1} | options)


def edges(graph):
    return {(graph.index(e.unit1) + 1, e.interaction, graph.index(e.unit2) + 1) for e in graph.interactions()}


@pytest.mark.parametrize("format", ["cif", "pdb"])
@pytest.mark.parametrize(
    ("sequence", "structure"),
    [
        HAIRPIN,
        ("GCGGCACCGUCCGCUCAAACAAACGG", "((((..[[[.)))).........]]]"),
        ("GGACUG&CAGAGCGUC&GACGCUCC", "((((((&)))..((((&)))).)))"),
        ("AUGCA", "....."),
    ],
)
def test_written_models_are_sound_distinct_and_ranked(sequence, structure, format, tmp_path):
    models = quick(sequence, structure, models=3)
    write_models(models, tmp_path / "out", format)
    assert [model.score for model in models] == sorted(model.score for model in models)
    read = []
    for number in (1, 2, 3):
        assert_sound(path := tmp_path / "out" / f"model_00{number}.{format}")
        read.append(mg.annotate(path))
        assert read[-1].to_dot_bracket()[0] == sequence
        assert edges(models.target.select(models.target.canonical)) <= edges(read[-1])
    assert all(mg.superpose(trace(a), trace(b)).rmsd >= 0.499 for a, b in itertools.combinations(read, 2))


@pytest.mark.parametrize(("first", "last"), [(27, 43), (49, 65)])
def test_trna_hairpins_from_single_nucleotides(first, last):
    trna = mg.annotate(TRNA)
    native = trna.subgraph(range(first - 1, last))
    library = read_fragments().without(["1EHZ", "1EVV", "6TNA", "6Y2L"])
    models = quick(native, models=8, attempts=30, domains="nucleotides", fragments=library)
    assert min(mg.superpose(trace(native), trace(model.graph)).rmsd for model in models) <= 2.5


def test_the_seed_decides_and_threads_do_not():
    one, two, other = (quick(*HAIRPIN, threads=t, seed=s)[0].graph for t, s in ((1, 3), (2, 3), (1, 4)))
    assert np.array_equal(trace(one), trace(two))
    assert not np.array_equal(trace(one), trace(other))


def test_every_kind_of_constraint_is_met():
    constraints = Constraints(
        pairs=[(12, "tHS", "A:6")],
        stacks=[(10, 11)],
        distances=[Distance(8, 10, 11.0, 13.0, ("P", "C4'"))],
        syn=[9],
        c2_endo="8",
        anti="10-11",
        c3_endo=[11],
    )
    for model in quick("GGCGCGUCGGUAGCGCC", HAIRPIN[1], constraints=constraints, attempts=40):
        found, atoms = edges(model.graph), model.graph.coordinates.atoms
        assert (6, "tSH", 12) in found
        assert any(edge[::2] == (10, 11) and edge[1][0] == "s" for edge in found)
        assert 10.75 <= np.linalg.norm(atoms[7, SLOT["P"]] - atoms[9, SLOT["C4'"]]) <= 13.25
        across = np.linalg.norm(atoms[:, SLOT["C5'"]] - atoms[:, SLOT["O3'"]], axis=1)
        assert across[7] > 3.55 > 3.35 > across[10]
        # O4' is near C4 of a syn purine, and on its far side in an anti one.
        glycosidic = np.linalg.norm(atoms[:, SLOT["O4'"]] - atoms[:, 13], axis=1)
        assert glycosidic[8] < 3.3 < glycosidic[9]
        assert (model.constraints_met, model.constraints) == (13, 13)


def test_a_template_stays_where_it_is():
    template = Template(TRNA, "3-15", "A:51-63")
    native = trace(mg.annotate(TRNA))[50:63]
    for model in quick(
        "GCAGCUUCAGUAGCUGCAA", "(((((.......)))))..", constraints=Constraints(templates=[template])
    ):
        assert np.linalg.norm(trace(model.graph)[2:15] - native, axis=1).max() < 0.5


def test_a_whole_molecule_can_be_fixed():
    path = EXAMPLES / "1zho.cif.gz"
    constraints = Constraints(templates=[Template(path, "1-38")])
    (model,) = quick(path, constraints=constraints, attempts=3)
    assert mg.superpose(trace(model.graph), trace(mg.annotate(path))).rmsd < 0.3


def test_a_template_that_is_not_fixed_is_favoured():
    native = mg.annotate(TRNA).subgraph(range(52, 61))
    constraints = Constraints(templates=[Template(native, "5-13", fixed=False)])
    with_it, without = (trace(quick(*HAIRPIN, constraints=c)[0].graph)[4:13] for c in (constraints, None))
    assert mg.superpose(trace(native), with_it).rmsd < 1.0 < mg.superpose(trace(native), without).rmsd


@pytest.mark.parametrize(
    ("constraints", "named"),
    [
        (Constraints(distances=[Distance(1, 17, min=30)]), "G1 cWW C17"),
        (Constraints(distances=[Distance(7, 9, min=40)]), "the length of the backbone"),
        (Constraints(distances=[Distance(1, 5, max=5)]), "the helix G1-C5"),
        (Constraints(syn=[8], anti="7-9"), "anti C8"),
        (Constraints(pairs=[(1, 8)]), "G1 cWW C8"),
    ],
)
def test_contradictions_are_named(constraints, named):
    with pytest.raises(NoModelError, match="no model exists") as caught:
        quick(*HAIRPIN, constraints=constraints)
    assert caught.value.impossible
    assert named in caught.value.constraints


def test_a_spent_budget_names_what_failed():
    with pytest.raises(NoModelError, match="budget of 4 attempts ran out") as caught:
        quick(
            "GGCGCUUCAGUAGCGCCAAA",
            "((((.........))))...",
            constraints=Constraints(distances=[Distance(1, 3, 0, 1, ("P", "P"))]),
            attempts=4,
        )
    assert not caught.value.impossible
    assert "distance G1/P to C3/P" in caught.value.constraints


def test_fewer_models_than_wanted_are_announced(caplog):
    models = quick("GGC&GCC", "(((&)))", models=5, distinct=3.0)
    assert (len(models), models.wanted) == (1, 5)
    assert "1 of 5 models" in caplog.text


def test_broken_atoms_are_caught():
    models = quick(*HAIRPIN)
    target, sound = make_target(models.target, Constraints()), models[0].graph.coordinates.atoms.astype(float)
    assert assess(target, sound)[1] == []
    assert "bonds of G1" in assess(target, -sound)[1]
    parted = sound.copy()
    parted[9:] += 40
    assert {"backbone A9-G10", "G1 cWW C17"} <= set(assess(target, parted)[1])
    overlapping = sound.copy()
    overlapping[2, SLOT["O2'"]] = sound[9, SLOT["O2'"]] + 1
    assert "clash of C3 and G10" in assess(target, overlapping)[1]


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (("GGNAAACC", "((....))"), {}, "cannot build N3"),
        (("A" * 1001,), {}, "2 to 1,000 nucleotides"),
        (("GGG&AAA", "...&..."), {}, "no pair, stack or template joins"),
        (HAIRPIN, {"constraints": Constraints(syn=[18])}, "no position 18"),
        (HAIRPIN, {"constraints": Constraints(pairs=[(6, "s35", 12)])}, "s35 is not one of cWW"),
        (
            HAIRPIN,
            {"constraints": Constraints(distances=[Distance(6, 12, max=9, atoms=("N9", "P"))])},
            "U6 has no",
        ),
        (HAIRPIN, {"constraints": Constraints(distances=[Distance(6, 12)])}, "needs a min or a max"),
        (HAIRPIN, {"constraints": Constraints(templates=[Template(TRNA, "1-5")])}, "76 nucleotides, but 5"),
        (HAIRPIN, {"max_identity": 0.0}, "holds no helix"),
        (HAIRPIN, {"models": 0}, "models must be from 1"),
    ],
)
def test_mistakes(target, options, message):
    with pytest.raises(mg.InputError, match=message):
        quick(*target, **options)


def test_refining_keeps_a_model_sound(tmp_path):
    pytest.importorskip("openmm")
    plain, refined = (quick("GGC&GCC", "(((&)))", models=1, refine=flag) for flag in (False, True))
    assert refined[0].refined
    assert 0.02 < mg.superpose(trace(plain[0].graph), trace(refined[0].graph)).rmsd < 1.0
    write_models(refined, tmp_path / "out")
    assert_sound(tmp_path / "out" / "model_001.cif")


def test_notes_on_a_mistyped_entry_and_an_unheard_of_pair(caplog):
    with pytest.raises(NoModelError, match="U6 cHH U7"):
        quick(*HAIRPIN, constraints=Constraints(pairs=[(6, "cHH", 7)]), exclude=["1ehz", "1EHZZ"], attempts=2)
    assert "not excluded from it: 1EHZZ" in caplog.text
    assert "U6 cHH U7: the fragment library has no example with these bases" in caplog.text

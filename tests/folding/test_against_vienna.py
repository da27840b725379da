"""Sequences too long to enumerate, so that long loops and several blocks of lanes take part."""

import gzip
import re

import numpy as np
import pytest
import RNA

from motifgraph.data import DATA
from motifgraph.folding import Model, ensemble, evaluate, fold, suboptimal
from tests.reference.folding import pairs_of, random_sequence, vienna

MODELS = [
    Model(),
    Model(dangles=0),
    Model(temperature=0),
    Model(temperature=24.3, dangles=0),
    Model(temperature=90),
    Model(lonely_pairs=False),
    Model(max_span=45),
    Model(max_span=20, lonely_pairs=False),
]


def check(sequence, compound, **conditions):
    best, energy = fold(sequence, **conditions), compound.mfe()[1]
    assert best.energy == round(energy, 2) == round(compound.eval_structure(best.structure), 2)
    assert evaluate(sequence, best.structure, **conditions).energy == best.energy
    compound.exp_params_rescale(energy)
    found = ensemble(sequence, **conditions)
    assert found.energy == pytest.approx(compound.pf()[1], abs=1e-4)
    assert abs(np.triu(found.probabilities) - np.array(compound.bpp())[1:, 1:]).max() < 1e-6


@pytest.mark.parametrize("model", MODELS, ids=range(len(MODELS)))
def test_models(model):
    for length in [*range(1, 40), 47, 48, 49, 64, 95, 130, 260]:
        sequence = random_sequence(length, length, "ACGU" * 4 + "NR" * (length % 2))
        check(sequence, vienna(sequence, model), model=model)


@pytest.mark.parametrize("left", range(0, 33))
def test_interior_loops_of_every_shape(left):
    for right in range(0, 33 - left):
        sequence = "GGCGCCGC" + "A" * left + "CCGGGCCGGAAACGGCCCGG" + "A" * right + "GCGGCGCC"
        check(sequence, vienna(sequence, Model()))


@pytest.mark.parametrize("seed", range(20))
def test_constraints(seed):
    random, sequence = np.random.default_rng(seed), random_sequence(seed, 140)
    guide = ensemble(sequence, model=Model(temperature=60)).sample(1, seed)[0]
    symbols = ["x" if symbol == "." and random.random() < 0.1 else "." for symbol in guide]
    for i, j in sorted(pairs_of(guide)):
        symbols[i], symbols[j] = random.choice([".."] * 30 + ["()", "|.", ".|", "<.", ".>"])
    compound = vienna(sequence, Model())
    compound.hc_add_from_db("".join(symbols), RNA.CONSTRAINT_DB_DEFAULT | RNA.CONSTRAINT_DB_ENFORCE_BP)
    # In a constraint string, ViennaRNA lets these two stay unpaired.
    for position, symbol in enumerate(symbols, 1):
        if symbol in "<>":
            enforced = RNA.CONSTRAINT_CONTEXT_ALL_LOOPS | RNA.CONSTRAINT_CONTEXT_ENFORCE
            compound.hc_add_bp_nonspecific(position, 1 if symbol == "<" else -1, enforced)
    check(sequence, compound, constraint="".join(symbols))


@pytest.mark.parametrize("seed", range(5))
def test_shape_and_bonuses(seed):
    random, sequence = np.random.default_rng(seed), random_sequence(seed, 120)
    shape = np.where(random.random(120) < 0.1, -999, random.exponential(0.5, 120))
    compound = vienna(sequence, Model())
    compound.sc_add_SHAPE_deigan([-999.0, *shape], 1.8, -0.6)
    check(sequence, compound, shape=shape)

    bonuses = random.integers(-8, 8, (120, 120)) / 4
    compound = vienna(sequence, Model())
    for i, j in zip(*np.triu_indices(120, 1)):
        compound.sc_add_bp(int(i + 1), int(j + 1), float(bonuses[i, j]))
    check(sequence, compound, bonuses=bonuses)


def unpaired_bases_cost():
    text = gzip.decompress((DATA / "energies" / "rna_turner2004.par.gz").read_bytes()).decode()
    return re.sub(r"0\s+0\s+930\s+3000\s+-90", "15 20 200 3000 -40", text)


PARAMETER_SETS = {
    "dna": lambda: RNA.parameter_set_dna_mathews2004,
    "turner1999": lambda: RNA.parameter_set_rna_turner1999,
    "andronescu": lambda: RNA.parameter_set_rna_andronescu2007,
    "langdon": lambda: RNA.parameter_set_rna_langdon2018,
    "multiloops": unpaired_bases_cost,
}


@pytest.mark.parametrize("name", PARAMETER_SETS)
def test_parameter_files(name, tmp_path, request):
    path = tmp_path / "set.par"
    path.write_text(PARAMETER_SETS[name]())
    request.addfinalizer(RNA.params_load_RNA_Turner2004)
    RNA.params_load(str(path))
    for source in [path, "dna"] if name == "dna" else [path]:
        # ViennaRNA keeps its last tables until the conditions change, so each set has its own.
        for temperature in 20.5 + list(PARAMETER_SETS).index(name), 37, 55:
            model = Model(temperature, parameters=source)
            for seed in range(6):
                sequence = random_sequence(seed, 110, "ACGU" * 5 + "N")
                check(sequence, vienna(sequence, model), model=model)


def test_suboptima():
    sequence = random_sequence(3, 90)
    expected = RNA.fold_compound(sequence, RNA.md(uniq_ML=1)).subopt(300)
    found = suboptimal(sequence, 3)
    assert len(found) > 100
    assert sorted((f.structure, f.energy) for f in found) == sorted(
        (e.structure, round(e.energy, 2)) for e in expected
    )


@pytest.mark.parametrize("left, right", [(40, 0), (1, 50), (35, 20)])
def test_loops_beyond_the_tables_evaluate(left, right):
    sequence = "GC" + "A" * left + "GC" + "A" * 70 + "GC" + "A" * right + "GC"
    structure = "((" + "." * left + "((" + "." * 70 + "))" + "." * right + "))"
    assert evaluate(sequence, structure).energy == round(RNA.energy_of_struct(sequence, structure), 2)
    assert ensemble(sequence).probability(structure) == 0

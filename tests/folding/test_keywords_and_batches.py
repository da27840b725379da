import dataclasses
import io
import pickle
from functools import partial

import pytest

import motifgraph as mg
from motifgraph import folding
from motifgraph._runtime.checkpoints import _DataReader
from motifgraph.folding.conditions import ModelKeywords
from motifgraph.sequences import Sequences

RNA, STRANDS = "GGGGAAAACCCCAGCGCUUCGGCGCA", ("GGAGGU", "ACCUCC")
FEW = folding.Sampling(samples=2)
CALLS = {
    "fold": partial(mg.fold, RNA),
    "long fold": partial(mg.fold, RNA * 3),
    "evaluate": partial(mg.evaluate, RNA[:12], "((((....))))"),
    "suboptimal": partial(mg.suboptimal, RNA, 1),
    "ensemble": partial(mg.ensemble, RNA),
    "log_partition": partial(folding.log_partition, RNA),
    "bound": partial(mg.bound, RNA, sampling=FEW),
    "fold_all": partial(mg.fold_all, [RNA]),
    "ensemble_all": partial(mg.ensemble_all, [RNA]),
    "bound_all": partial(mg.bound_all, [RNA], sampling=FEW),
    "interact": partial(mg.interact, *STRANDS),
    "interact_all": partial(mg.interact_all, *STRANDS),
    "joint_partition": partial(mg.joint_partition, *STRANDS),
    "joint_ensemble": partial(mg.joint_ensemble, *STRANDS),
    "joint_bound": partial(mg.joint_bound, *STRANDS, FEW),
    "equilibrium": partial(mg.equilibrium, *STRANDS),
    "melting_curve": partial(mg.melting_curve, *STRANDS, temperatures=[20]),
    "evaluate_joint": partial(folding.evaluate_joint, *STRANDS, "[[[[[[", "]]]]]]"),
    "estimate_cost": partial(folding.estimate_cost, RNA, RNA),
}


def shown(result):
    return result.table() if hasattr(result, "table") else result


@pytest.mark.parametrize("name", CALLS)
def test_the_fields_of_the_model_are_keywords(name):
    call, fields = CALLS[name], {"parameters": "dna", "max_span": 12}
    if name != "melting_curve":
        fields["temperature"] = 0
    assert shown(call(**fields)) == shown(call(model=folding.Model(**fields))) != shown(call())
    with pytest.raises(TypeError, match=r"unknown keyword 'temp'.* temperature"):
        call(temp=30)
    with pytest.raises(TypeError, match="put dangles=0 in the Model"):
        call(model=folding.Model(), dangles=0)


def test_no_field_is_left_out():
    fields = {field.name for field in dataclasses.fields(folding.Model) if field.init}
    assert set(ModelKeywords.__annotations__) == {"model", *fields}


def test_keywords_that_would_be_ignored_are_refused():
    with pytest.raises(TypeError, match="temperatures="):
        mg.melting_curve(*STRANDS, temperature=30)
    with pytest.raises(TypeError, match="'max_region'"):
        folding.evaluate_joint(*STRANDS, "[[[[[[", "]]]]]]", max_region=3)
    with pytest.raises(TypeError, match="not both"):
        mg.fold(RNA, constraint="." * len(RNA), constrained=True)
    with pytest.raises(mg.InputError, match="pairs and unpaired cannot be combined"):
        mg.ensemble(RNA).table(pairs=True, unpaired=True)


def test_a_batch_is_lazy_and_is_read_once():
    seen = []
    batch = folding.map_sequences(lambda record: seen.append(record) or mg.fold(record), [RNA] * 9, 1)
    assert not seen and next(batch) == dataclasses.replace(mg.fold(RNA), id="sequence1") and len(seen) == 1
    with pytest.raises(mg.InputError, match="only once"):
        batch.table()
    assert len(list(batch)) == 8


def test_failures_stay_with_their_batch_and_their_input():
    ones, others = (
        Sequences({"a": "GGGG", "b": "GGGGG", "typo": "GJ"}),
        Sequences({"c": "CCCC", "slip": "CJ"}),
    )
    plain, constrained = mg.fold_all(ones), mg.fold_all(ones, constraint="....")
    assert (len(list(plain)), len(list(constrained))) == (2, 1)
    assert (len(plain.failures), len(constrained.failures)) == (1, 2)
    pairs = mg.interact_all(ones, others)
    assert len(list(pairs)) == 2
    assert pairs.failures == (*plain.failures, *others.failures) == (*ones.failures, *others.failures)
    assert "slip" in pairs.failures[1]


@pytest.mark.parametrize(
    "name", [name for name in CALLS if not name.endswith("_all") and name != "suboptimal"]
)
def test_a_checkpoint_can_hold_the_result(name):
    found = CALLS[name]()
    recalled = _DataReader(io.BytesIO(pickle.dumps(found, 5))).load()
    assert shown(recalled) == shown(found)
    if name == "ensemble":
        assert recalled.sample(20) == found.sample(20)

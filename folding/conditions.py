"""The keywords that the folding functions share."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypedDict, TypeVar, cast

from motifgraph._kernels.arrays import Floats
from motifgraph._runtime.files import PathLike
from motifgraph.folding.batches import Batch, Result, map_sequences
from motifgraph.folding.model import Model
from motifgraph.folding.restraints import Bonuses, Shape
from motifgraph.sequences import SequenceInput, Sequences

Keywords = TypeVar("Keywords", bound=Mapping[str, Any])


class ModelKeywords(TypedDict, total=False):
    """A model, or else its fields."""

    model: Model | None
    temperature: float
    dangles: int
    lonely_pairs: bool
    max_span: int | None
    parameters: PathLike
    smooth: bool


class Conditions(ModelKeywords, total=False):
    """The keywords of every function on one strand. `fold` describes them."""

    constraint: str | None
    constrained: bool
    bonuses: Bonuses | None
    shape: Shape | Sequence[float] | Floats | None


def with_model(keywords: Keywords, known: type) -> Keywords:
    """The keywords that say something, always with a `model`, and without its fields."""
    given, fields = {}, {}
    for name, value in keywords.items():
        if name not in known.__annotations__:
            raise TypeError(
                f"unknown keyword {name!r}; the conditions here are {', '.join(known.__annotations__)}"
            )
        if name in _FIELDS and value is not None:
            fields[name] = value
        elif value is not None and value is not False:
            given[name] = value
    if "model" not in given:
        given["model"] = Model(**fields) if fields else _DEFAULT_MODEL
    elif fields:
        listed = ", ".join(f"{name}={value!r}" for name, value in fields.items())
        raise TypeError(f"give either model= or its fields, not both: put {listed} in the Model")
    return cast("Keywords", given)


def map_under(
    conditions: Conditions, function: Callable[..., Result], source: SequenceInput, threads: int | None
) -> Batch[Result]:
    """`map_sequences`, with the keywords checked and the model made once for all records."""
    conditions = with_model(conditions, Conditions)
    if not isinstance(source, Sequences):
        # What is given by position cannot be shared among strands, so these stay joined and are refused.
        source = Sequences(source, joined=len(conditions) > 1)
    return map_sequences(partial(function, **conditions), source, threads)


_FIELDS = ModelKeywords.__annotations__.keys() - {"model"}
_DEFAULT_MODEL = Model()

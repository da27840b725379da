"""From the parameters of a command to those that Typer is shown."""

import functools
from collections.abc import Callable
from dataclasses import is_dataclass
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, get_args

import typer

from motifgraph.cli.options import Seed


def for_typer(command: Callable[..., None]) -> Callable[..., None]:
    """A dataclass stands for its fields, which are listed last. Every command takes --seed, used or not."""
    own = signature(command).parameters
    groups: dict[str, Any] = {n: each.annotation for n, each in own.items() if is_dataclass(each.annotation)}
    fields = {name: signature(group).parameters for name, group in groups.items()}
    shown = {name: each for name, each in own.items() if name not in groups}
    shown |= {name: each for group in fields.values() for name, each in group.items()}
    shown.setdefault("seed", Parameter("seed", Parameter.KEYWORD_ONLY, default=0, annotation=Seed))

    @functools.wraps(command)
    def run(**given: Any) -> None:
        given |= {name: groups[name](*map(given.get, fields[name])) for name in groups}
        command(**{name: given[name] for name in own})

    declared = list(map(_declared, shown.values()))
    # Typer reads both.
    run.__signature__ = Signature(declared)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in declared}
    return run


def _declared(parameter: Parameter) -> Parameter:
    """Text in `Annotated` is the help of an option. A flag that is off by default gets no --no- form."""
    if isinstance(help := getattr(parameter.annotation, "__metadata__", [None])[0], str):
        names = ["--" + parameter.name.replace("_", "-")] if parameter.default is False else []
        kind = get_args(parameter.annotation)[0]
        parameter = parameter.replace(annotation=Annotated[kind, typer.Option(*names, help=help)])
    return parameter.replace(kind=Parameter.KEYWORD_ONLY)

"""Every public name says what it takes and gives, and has an example that runs."""

import dataclasses
import doctest
import inspect
import re

import pytest

import motifgraph as mg
from docs.write_reference import exports, members, sections

EXPORTS = {f"{package}.{name}": value for package, own in exports().items() for name, value in own.items()}


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    mg.write_examples(folder := tmp_path_factory.mktemp("docstrings") / "examples")
    return folder


def described(text):
    """The names that head the entries of a section."""
    return {name for line in re.findall(r"^\S.*", text, re.MULTILINE) for name in re.findall(r"\w+", line)}


def fields(value):
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value)]
    if issubclass(value, tuple):
        return value._fields
    own_init = inspect.isfunction(vars(value).get("__init__"))
    return list(inspect.signature(value).parameters) if own_init else []


@pytest.mark.parametrize("name", EXPORTS)
def test_it_is_described(name):
    value = EXPORTS[name]
    parts = sections(value)
    assert parts[""] and ">>>" in parts.get("Examples", "")
    named = described(parts.get("Parameters", "")) | described(parts.get("Attributes", ""))
    if inspect.isclass(value):
        assert {field for field in fields(value) if field[0] != "_"} <= named
        assert [
            member for member, own in members(value).items() if not (own.__doc__ or member in named)
        ] == []
    else:
        signature = inspect.signature(value)
        assert set(signature.parameters) <= named
        assert "Returns" in parts or re.fullmatch(
            r"None|.*Iterator\[None\]", str(signature.return_annotation)
        )
        assert "Any" not in [
            re.sub(r".*\.", "", str(each.annotation)) for each in signature.parameters.values()
        ]


@pytest.mark.parametrize("name", EXPORTS)
def test_its_examples_run(name, examples, tmp_path, monkeypatch):
    for path in examples.iterdir():
        (tmp_path / path.name).symlink_to(path)
    monkeypatch.chdir(tmp_path)
    value = EXPORTS[name]
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for each in (value, *members(value).values()):
        runner.run(doctest.DocTestParser().get_doctest(inspect.getdoc(each) or "", {"mg": mg}, name, name, 0))
    assert runner.tries and not runner.failures

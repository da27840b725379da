"""Write docs/reference/ from the docstrings: `python -m docs.write_reference`."""

import functools
import importlib
import inspect
import re
import textwrap
from pathlib import Path

FOLDER = Path(__file__).parent / "reference"
#: A name that several of these offer is described under the last.
PACKAGES = {
    "motifgraph": "structures, graphs and motifs",
    "motifgraph.networks": "recurrent networks, and search by graph",
    "motifgraph.sequences": "reading sequences",
    "motifgraph.alignments": "multiple alignments",
    "motifgraph.folding": "folding one strand or two",
    "motifgraph.covariance": "covariance models",
    "motifgraph.modules": "3D motifs from sequence",
    "motifgraph.assembly": "3D models",
    "motifgraph.assembly.solver": "placing rigid bodies by backtracking",
}


def offered(package):
    module = importlib.import_module(package)
    values = {name: getattr(module, name) for name in module.__all__}
    # Constants, type aliases and subpackages have no `__module__` of ours.
    return {name: each for name, each in values.items() if "motifgraph" in getattr(each, "__module__", "")}


def exports():
    """By package, the functions and classes that it describes."""
    home = {value: package for package in PACKAGES for value in offered(package).values()}
    return {
        package: {name: value for name, value in offered(package).items() if home[value] == package}
        for package in PACKAGES
    }


def members(value):
    """The public methods and properties that a class has from our own code."""
    kinds = property, functools.cached_property, staticmethod, classmethod
    return {
        name: getattr(value, name)
        for base in reversed(getattr(value, "__mro__", ()))
        if base.__module__.startswith("motifgraph")
        for name, member in vars(base).items()
        if name[0] != "_" and (inspect.isfunction(member) or isinstance(member, kinds))
    }


def sections(value):
    """The parts of a docstring in NumPy's style, by heading. The opening has the heading ""."""
    opening, *rest = re.split(
        r"^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(value.__doc__ or ""), flags=re.MULTILINE
    )
    return {heading: text.strip("\n") for heading, text in zip(["", *rest[::2]], [opening, *rest[1::2]])}


def call_of(name, value):
    """The signature without its types."""
    if isinstance(value, property | functools.cached_property):
        return name
    signature = inspect.signature(value)
    given = [
        each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"
    ]
    text = re.sub(r"<[^<>]*>", "...", str(inspect.Signature(given)))
    return name + text


def format_section(heading, text):
    if heading == "Examples":
        return f"```python\n{text}\n```"
    if heading in ("Parameters", "Attributes", "Returns", "Raises"):
        entries = re.findall(r"^(\S.*)((?:\n+ .*)*)", text, re.MULTILINE)
        lines = [f"- `{head}`: {' '.join(body.split())}" if body else f"- {head}" for head, body in entries]
        return f"{heading}:\n\n" + "\n".join(lines)
    return f"{heading}:\n\n{text}" if heading else text


def format_entry(name, value):
    parts = sections(value)
    takes_arguments = not inspect.isclass(value) or "Parameters" in parts
    blocks = [f"## {name}"] + ([f"`{call_of(name, value)}`"] if takes_arguments else [])
    blocks += [format_section(*part) for part in parts.items()]
    listed = [
        f"- `{call_of(member, own)}`: "
        + textwrap.indent("\n\n".join(format_section(*part) for part in sections(own).items()), "  ").lstrip()
        for member, own in members(value).items()
        if own.__doc__
    ]
    return "\n\n".join(blocks + ["Methods and properties:", "\n".join(listed)] * bool(listed))


def pages():
    """The text of each page, by file name."""
    described = exports()
    files = {package: package.rpartition(".")[2] + ".md" for package in PACKAGES}
    anchors = {}
    for package, own in described.items():
        # Headings that differ only in case are numbered.
        slugs = [name.lower() for name in own]
        for at, (slug, value) in enumerate(zip(slugs, own.values())):
            anchors[value] = f"{files[package]}#{slug}" + "-1" * (slug in slugs[:at])
    return {
        files[package]: "\n\n".join(
            [
                f"# `{package}`: {topic}",
                "This page is written from the docstrings. Its examples follow `import motifgraph as mg`, "
                "in the folder that `motifgraph examples` writes. "
                "[The Python API](../python.md) has the conventions.",
                ", ".join(f"[{name}]({anchors[value]})" for name, value in offered(package).items()),
                *(format_entry(name, value) for name, value in described[package].items()),
            ]
        )
        + "\n"
        for package, topic in PACKAGES.items()
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file, text in pages().items():
        (FOLDER / file).write_text(text, "utf-8")

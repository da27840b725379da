"""The manual's examples and tutorials run, its links resolve, and what it names exists."""

import doctest
import os
import re
import subprocess
import sys
from functools import reduce
from pathlib import Path

import pytest
import typer

import motifgraph as mg
from docs import write_reference
from motifgraph.cli.main import make_app

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text("utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
TUTORIALS = dict(section.split("\n", 1) for section in PAGES["docs/tutorials.md"].split("\n## ")[1:])
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
#: Code that runs another program, whose options are not ours.
FOREIGN = re.compile(
    r"pytest|python3? -m (?!motifgraph)|dask |pip |^cm(search|align|build|calibrate) |^--nohmm$"
)


@pytest.fixture
def examples(tmp_path, monkeypatch):
    mg.write_examples(tmp_path / "examples")
    monkeypatch.chdir(tmp_path / "examples")


def commands(group=None, prefix=""):
    """By name, such as "cm build": the options that it takes."""
    found = {}
    for name, command in (group or typer.main.get_command(make_app())).commands.items():
        if hasattr(command, "commands"):
            found |= commands(command, f"{name} ")
        else:
            words = {word for each in command.params for word in (*each.opts, *each.secondary_opts)}
            found[prefix + name] = words | {"--help"}
    return found


def code(text):
    """Each line of a code block, and each span in backticks."""
    parts = text.replace("\\\n", " ").split("```")
    lines = [line.strip() for block in parts[1::2] for line in block.splitlines()]
    prose = "".join(parts[::2])
    lines += [line.strip() for line in prose.splitlines() if line.startswith("    ") and "`" not in line]
    return lines + [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose)]


def anchors(text):
    headings = re.findall(r"^#+ (.+)", "".join(text.split("```")[::2]), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", [name for name, text in PAGES.items() if ">>>" in text])
def test_python_examples(name, examples):
    test = doctest.DocTestParser().get_doctest(PAGES[name].replace("\n```", "\n\n```"), {}, name, name, 0)
    assert not doctest.DocTestRunner(optionflags=LOOSELY).run(test).failed


@pytest.mark.parametrize("title", TUTORIALS)
def test_tutorials_print_what_they_show(title, examples):
    transcript = "".join(re.findall(r"```console\n(.*?)```", TUTORIALS[title], re.DOTALL))
    steps = [
        step.split("\n", 1)
        for step in f"\n{transcript}".replace("\\\n", " ").replace("\n$ ", "\n\0").split("\0")[1:]
    ]
    assert steps
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command, shown in steps:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        printed = re.sub(r"compiling for this machine.*\n", "", done.stdout)
        assert done.returncode == 0, f"{command}\n{printed}"
        assert doctest.OutputChecker().check_output(shown, printed, LOOSELY), f"{command}\n{printed}"
        for written in re.findall(r"(?:-o|--report) (\S+)", command):
            assert Path(written).stat().st_size


def test_the_reference_is_what_the_docstrings_give():
    stored = {page.name: page.read_text("utf-8") for page in write_reference.FOLDER.iterdir()}
    assert stored == write_reference.pages(), "run `python -m docs.write_reference`"


def test_the_tutorials_bounds_hold(examples):
    trna = mg.annotate("structures/1ehz.cif.gz").sequence
    strands = re.search(r"motifgraph interact (\w+) (\w+)", PAGES["docs/tutorials.md"]).groups()
    for bound, exact in [
        (mg.bound(trna), mg.folding.log_partition(trna)),
        (mg.folding.joint_bound(*strands), mg.folding.joint_partition(*strands).log_q),
    ]:
        assert bound.log_q_lower <= exact <= bound.log_q_upper


@pytest.mark.parametrize("name", PAGES)
def test_links_resolve(name):
    broken = []
    for link in re.findall(
        r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"```.*?```|`[^`]*`", "", PAGES[name], flags=re.DOTALL)
    ):
        file, _, anchor = link.partition("#")
        target = (ROOT / name).parent / file if file else ROOT / name
        if not target.exists() or (anchor and anchor not in anchors(target.read_text("utf-8"))):
            broken.append(link)
    assert broken == []


@pytest.mark.parametrize("name", PAGES)
def test_commands_and_options_exist(name):
    known, unknown = commands(), []
    for text in code(PAGES[name]):
        text = text.split(" # ")[0].split(" | ")[0].split("&&")[-1]
        if FOREIGN.search(text):
            continue
        allowed = set().union(*known.values(), ["--version"])
        call = re.search(r"(?:^|[ /])motifgraph ((?:cm )?[a-z][\w-]*)", text) if ">>>" not in text else None
        if call and call[1] not in known and call[1] != "cm":
            unknown.append(call[0])
        elif first := call or re.match(r"((?:cm )?[a-z][\w-]*) ", text):
            allowed = known.get(first[1], allowed)
        unknown += [
            f"{word} in {text}"
            for word in re.findall(r"(?<![\w-])--[a-z][\w-]*", text)
            if word not in allowed and "-->" not in text
        ]
    assert unknown == []


def test_every_command_has_a_section_and_a_function():
    names = {name.split()[0] for name in commands()}
    assert names <= {
        word
        for line in re.findall("^## (.*)", PAGES["docs/commands.md"], re.MULTILINE)
        for word in line.split()
    }
    rows = re.findall(r"^\| (`.*?) \|(.*)", PAGES["docs/python.md"].split("\n## ")[0], re.MULTILINE)
    assert {name for first, _ in rows for name in re.findall("`(.*?)`", first)} == names
    for function in (name for _, rest in rows for name in re.findall("`(.*?)`", rest)):
        assert callable(reduce(getattr, function.split("."), mg))


def test_pages_named_in_the_code_exist():
    sources = [
        path
        for folder in ("motifgraph", "folding", "cli", "data", "fitting", "benchmarks", "tests")
        for suffix in ("py", "md")
        for path in (ROOT / folder).rglob(f"*.{suffix}")
    ]
    named = {page for path in sources for page in re.findall(r"docs/[\w-]+\.md", path.read_text("utf-8"))}
    assert named <= PAGES.keys()

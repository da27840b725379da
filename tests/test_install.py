import ast
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import motifgraph as mg

ROOT = Path(__file__).parents[1]
PACKAGED = [folder for folder in ("motifgraph", "folding", "cli", "data") if (ROOT / folder).is_dir()]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for folder in PACKAGED:
        shutil.copytree(
            ROOT / folder, source / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"],
        cwd=source,
        check=True,
        capture_output=True,
    )
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_file_under_one_name(wheel):
    files = {
        path
        for folder in PACKAGED
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    expected = {
        "motifgraph/" + path.relative_to(ROOT).as_posix().removeprefix("motifgraph/") for path in files
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected
    assert sum(path.stat().st_size for path in files if path.is_relative_to(ROOT / "data")) < 15e6


def test_the_demo_runs_from_the_wheel(wheel, tmp_path, monkeypatch):
    zipfile.ZipFile(wheel).extractall(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    done = subprocess.run(
        [sys.executable, "-m", "motifgraph", "demo", "-o", "out"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "compiling" in done.stderr
    library = mg.read_library(tmp_path / "out")
    assert len(library.motifs[0]) > 50
    assert library.motifs[0].id in (tmp_path / "out" / "index.html").read_text()


def test_every_public_name_loads():
    assert all(getattr(mg, name).__name__.endswith(name) for name in mg.__all__)


def test_the_checkout_imports_without_being_installed():
    code = "import motifgraph.cli, motifgraph.data, motifgraph.folding as last; print(last.__file__)"
    # Without `site`, the editable install cannot supply the subpackages.
    libraries = f"import sys; sys.path += {[path for path in sys.path if 'site-packages' in path]}; "
    done = subprocess.run(
        [sys.executable, "-S", "-c", libraries + code], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert Path(done.stdout.strip()).resolve() == ROOT.resolve() / "folding" / "__init__.py"


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    required = project["dependencies"] + extras["distributed"] + extras["refine"]
    declared = {re.match(r"[\w-]+", each)[0] for each in required}
    imported = set()
    for path in (path for folder in PACKAGED for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
                imported |= {name.partition(".")[0] for name in names}
    providers = packages_distributions()
    libraries = imported - sys.stdlib_module_names - {"motifgraph", "_typeshed"}
    assert {providers[name][0].lower().replace("_", "-") for name in libraries} <= declared

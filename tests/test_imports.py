"""Imports run one way: course → analysis, exercises, widgets → plots → datasets → methods."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import dimred_lib

PACKAGE_DIRECTORY = Path(dimred_lib.__file__).parent
LEVELS = {
    "methods": 0,
    "datasets": 1,
    "plots": 2,
    "analysis": 3,
    "widgets": 3,
    "exercises": 3,
    "course": 4,
}
FRONTEND_PACKAGES = {"matplotlib", "IPython", "ipywidgets", "anywidget", "ipykernel", "nbformat"}


def iter_imports(layer):
    """Yield (file name, dotted name) for every import in `layer`, including local imports."""
    for path in (PACKAGE_DIRECTORY / layer).rglob("*.py"):
        package = ".".join(path.parent.relative_to(PACKAGE_DIRECTORY.parent).parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path.name, f"{module}.{alias.name}") for alias in node.names)


def test_every_layer_has_a_level():
    assert {path.parent.name for path in PACKAGE_DIRECTORY.glob("*/__init__.py")} == set(LEVELS)


@pytest.mark.parametrize("layer", LEVELS)
def test_layer_imports_only_lower_layers(layer):
    forbidden_layers = [
        other for other in LEVELS if other != layer and LEVELS[other] >= LEVELS[layer]
    ]
    prefixes = tuple(f"dimred_lib.{other}." for other in forbidden_layers)
    assert [entry for entry in iter_imports(layer) if f"{entry[1]}.".startswith(prefixes)] == []


def test_methods_import_no_frontend_package_and_no_sklearn_solver():
    names = {name for _, name in iter_imports("methods")}
    assert not {name.split(".")[0] for name in names} & FRONTEND_PACKAGES
    assert not [n for n in names if n.startswith(("sklearn.decomposition", "sklearn.manifold"))]


@pytest.mark.slow
def test_importing_the_estimators_loads_no_frontend_package():
    code = "import sys; from dimred_lib import *; print(*sys.modules)"
    process = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    loaded = set(process.stdout.split())
    assert "dimred_lib.methods.pca" in loaded
    assert not loaded & (FRONTEND_PACKAGES | {"dimred_lib.plots", "dimred_lib.widgets"})


def test_tests_do_not_import_benchmarks():
    paths = Path(__file__).parent.rglob("*.py")
    pattern = re.compile(r"^\s*(from|import) benchmarks\b", re.MULTILINE)
    assert [path.name for path in paths if pattern.search(path.read_text("utf-8"))] == []

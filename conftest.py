"""The configuration of pytest that also applies to the notebooks."""

import os

import nbformat
import pytest
from nbval.plugin import IPyNbCell

from dimred_lib.course.processes import SINGLE_THREAD_ENVIRONMENT
from dimred_lib.files import NOTEBOOKS, ROOT

os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # as the `dimred` command does for its kernels
# The tests start hundreds of interpreters. Without cached bytecode, each would compile its imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_xdist_setupnodes():
    """Limit BLAS to one thread in each worker and its kernels, since the workers use every core."""
    for name, value in SINGLE_THREAD_ENVIRONMENT.items():
        os.environ.setdefault(name, value)


@pytest.hookimpl(tryfirst=True)  # before `-m` deselects by marker
def pytest_collection_modifyitems(items):
    add_explorer_cells(items)
    for item in items:
        if isinstance(item, IPyNbCell):
            item.add_marker("slow")


def add_explorer_cells(items):
    """Append a cell to each lecture that moves every control of its explorers, as nbval cannot."""
    script_path = str(ROOT / "tests" / "support" / "explorers.py")
    cell = nbformat.v4.new_code_cell(
        f"__import__('runpy').run_path({script_path!r})['verify_all_explorers']()"
    )
    last_cells = {
        item.parent: item
        for item in items
        if isinstance(item, IPyNbCell) and item.path.parent == NOTEBOOKS
    }
    for lecture, last_cell in last_cells.items():
        options = last_cell.options.copy()
        options.update(skip=False, check=True, check_exception=False)
        explorer_cell = IPyNbCell.from_parent(
            lecture, name="Explorers", cell_num=last_cell.cell_num + 1, cell=cell, options=options
        )
        items.insert(items.index(last_cell) + 1, explorer_cell)

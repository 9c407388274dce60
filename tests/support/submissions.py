"""Build submissions as students do: a handout with some cells changed, and no cell metadata.

A notebook is represented as a dict from cell id to source, in the order of the cells.
"""

import csv
import json
from functools import cache
from pathlib import Path

from dimred_lib.files import NOTEBOOKS


@cache
def _read_cells(path: Path) -> list[dict]:
    return json.loads(path.read_bytes())["cells"]


def read_code_cells(directory_name: str, sheet_name: str = "04-pca") -> dict[str, str]:
    """Return the code cells of a sheet in notebooks/exercises or notebooks/solutions."""
    cells = _read_cells(NOTEBOOKS / directory_name / f"{sheet_name}.ipynb")
    return {cell["id"]: "".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"}


def build_blank_cells() -> dict[str, str]:
    """Return the unmodified handout of the PCA sheet."""
    return read_code_cells("exercises")


def build_solved_cells() -> dict[str, str]:
    """Return the handout of the PCA sheet, with the solution of every checked exercise."""
    solutions, handout = read_code_cells("solutions"), build_blank_cells()
    return {
        cell_id: solutions[cell_id] if f"{cell_id}-check" in handout else source
        for cell_id, source in handout.items()
    }


def serialise_notebook(cells: dict[str, str]) -> str:
    """Return the JSON text of a notebook with these code cells, laid out as Jupyter saves it."""
    code_cells: list[dict] = [
        {
            "cell_type": "code",
            "execution_count": None,
            "id": f"cell-{index}",
            "metadata": {},
            "outputs": [],
            "source": source.splitlines(keepends=True),
        }
        for index, source in enumerate(cells.values())
    ]
    notebook = {"cells": code_cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False)


def write_submission(path: Path, cells: dict[str, str]) -> Path:
    """Write a notebook with these code cells to `path`, and return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(serialise_notebook(cells), encoding="utf-8")
    return path


def read_grade_rows(csv_path: Path) -> dict[str, dict[str, str]]:
    """Return the rows that `dimred grade --out` wrote, keyed by the column `file`."""
    with csv_path.open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}

"""Load the sheets: their solution cells and the definitions of their exercises.

A sheet directory contains, for each sheet, a solution notebook NAME.ipynb and a module
sheet_NAME.py. The course's sheets and a lecturer's private sheets both have this layout.
"""

import json
import linecache
import os
import runpy
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dimred_lib.exercises._engine import markers
from dimred_lib.exercises.exercise import Question
from dimred_lib.files import NOTEBOOKS

COURSE_SHEETS_DIRECTORY = NOTEBOOKS / "solutions"
PRIVATE_SHEETS_VARIABLE = "DIMRED_SHEETS"


class _Cell(NamedTuple):
    cell_type: str
    source: str


class Sheet:
    """A solution notebook, and the module in the same directory that defines its exercises.

    `exercise_names` lists all exercises and questions in the order of the notebook, and
    `checked_names` lists those that have a check cell.
    """

    def __init__(self, notebook_path: Path) -> None:
        self.name = notebook_path.stem
        self.notebook_path = notebook_path
        self.module_path = notebook_path.with_name(f"sheet_{self.name.replace('-', '_')}.py")
        try:
            cells = json.loads(notebook_path.read_bytes())["cells"]
        except (ValueError, KeyError) as error:
            raise ValueError(f"{notebook_path} is not a valid notebook: {error}") from error
        self._cells = {
            grade_id: _Cell(cell["cell_type"], "".join(cell["source"]))
            for cell in cells
            if (grade_id := markers.get_grade_id(cell)) is not None
        }
        self.exercise_names = [grade_id for grade_id in self._cells if "-" not in grade_id]
        self.checked_names = [
            name for name in self.exercise_names if f"{name}-check" in self._cells
        ]

    @cached_property
    def exercises(self) -> dict[str, Question]:
        """The entries of the module's `EXERCISES` by name. The module runs on first access."""
        namespace = runpy.run_path(str(self.module_path))
        return {exercise.name: exercise for exercise in namespace["EXERCISES"]}

    def format_solution(self, name: str) -> str:
        """Return the cells `name` and `name-*`, except the check cell, as Markdown."""
        return "\n\n".join(
            f"```python\n{markers.extract_solution_code(cell.source)}\n```"
            if cell.cell_type == "code"
            else markers.extract_mark_scheme(cell.source)
            for grade_id, cell in self._cells.items()
            if grade_id.split("-")[0] == name and not grade_id.endswith("-check")
        )

    def get_source(self, grade_id: str) -> str:
        """Return the source of a cell, including its solution."""
        return self._cells[grade_id].source

    def apply_mutation(self, name: str, replacements: dict[str, str]) -> str:
        """Return the source of the cell `name` with `replacements` applied to its solution."""
        prefix, solution = markers.split_at_solution(self.get_source(name))
        for old, new in replacements.items():
            if old not in solution:
                raise ValueError(f"The solution of {name!r} does not contain {old!r}.")
            solution = solution.replace(old, new)
        return prefix + solution

    def build_reference(self, name: str) -> Any:
        """Return the answer that the solution cell defines."""
        return _evaluate_cell(self.get_source(name), name)

    def build_handout_answer(self, name: str) -> Any:
        """Return the answer that the cell defines in the handout: a blank or a faulty function."""
        return _evaluate_cell(markers.remove_solutions(self.get_source(name)), name)

    def build_variant(self, name: str, version: Any) -> Any:
        """Return the answer that an entry of `Mistake.versions` or `also_right` specifies."""
        if isinstance(version, dict):
            return _evaluate_cell(self.apply_mutation(name, version), name)
        return version


@cache
def load_sheet_directory(directory: Path) -> tuple[Sheet, ...]:
    """Load every sheet in `directory`, sorted by file name."""
    return tuple(map(Sheet, sorted(directory.glob("*.ipynb"))))


def load_private_sheets() -> tuple[Sheet, ...]:
    """Load the sheets in the directory that `PRIVATE_SHEETS_VARIABLE` names, if it is set."""
    if not (directory := os.environ.get(PRIVATE_SHEETS_VARIABLE)):
        return ()
    if not (sheets := load_sheet_directory(Path(directory))):
        raise ValueError(f"the sheet directory {directory} contains no *.ipynb file")
    return sheets


def load_sheets() -> dict[str, Sheet]:
    """Return all sheets by name. A private sheet overrides the course's sheet of the same name."""
    sheets = load_sheet_directory(COURSE_SHEETS_DIRECTORY) + load_private_sheets()
    return {sheet.name: sheet for sheet in sheets}


def map_exercises_to_sheets() -> dict[str, Sheet]:
    """Map the name of each exercise and question to its sheet."""
    return {name: sheet for sheet in load_sheets().values() for name in sheet.exercise_names}


def _evaluate_cell(source: str, name: str) -> Any:
    """Execute `source` in a namespace that contains only `np`, and return its variable `name`."""
    filename = f"<{name} {hash(source)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace = {"np": np}
    exec(compile(source, filename, "exec"), namespace)
    return namespace[name]

"""An nbgrader course directory, for comparing `nbgrader autograde` with `dimred grade`."""

import copy
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat

from dimred_lib.exercises._engine.markers import get_grade_id
from dimred_lib.exercises._engine.registry import Sheet
from dimred_lib.exercises.exercise import Exercise
from tests.support.jupyterlab import DIMRED_COMMAND
from tests.support.submissions import read_grade_rows

ASSIGNMENT_NAME = "sheet"
SCRIPTS_DIRECTORY = Path(sys.executable).parent


class NbgraderCourse:
    """A course with nbgrader's default settings, whose one assignment is an unmodified sheet."""

    def __init__(self, root_directory: Path, sheet: Sheet) -> None:
        self.root_directory = root_directory
        self.filename = sheet.notebook_path.name
        source_directory = root_directory / "source" / ASSIGNMENT_NAME
        source_directory.mkdir(parents=True)
        shutil.copy(sheet.notebook_path, source_directory)
        self._run_nbgrader("generate_assignment")
        release_path = root_directory / "release" / ASSIGNMENT_NAME / self.filename
        self.released_notebook = nbformat.read(release_path, as_version=4)

    def submit_answers(self, student_id: str, sources: dict[str, str]) -> None:
        """Submit the released notebook, with the cells replaced by `sources`, keyed by grade id."""
        notebook = copy.deepcopy(self.released_notebook)
        for cell in notebook.cells:
            if (grade_id := get_grade_id(cell)) in sources:
                cell.source = sources[grade_id]
        directory = self.root_directory / "submitted" / student_id / ASSIGNMENT_NAME
        directory.mkdir(parents=True)
        nbformat.write(notebook, directory / self.filename)

    def grade_with_nbgrader(self) -> dict[str, float]:
        """Run `nbgrader autograde`, and return the grades by student id."""
        from nbgrader.api import Gradebook  # This import is slow, and test collection omits it.

        self._run_nbgrader("autograde")
        with Gradebook(f"sqlite:///{self.root_directory / 'gradebook.db'}") as gradebook:
            submissions = gradebook.assignment_submissions(ASSIGNMENT_NAME)
            return {submission.student_id: submission.score for submission in submissions}

    def grade_with_dimred(self) -> dict[str, float]:
        """Run `dimred grade`, and return the grades by student id."""
        output_path = self.root_directory / "marks.csv"
        self._run_command(*DIMRED_COMMAND, "grade", "submitted", "--out", output_path)
        rows = read_grade_rows(output_path)
        return {path.split("/")[0]: float(row["total"]) for path, row in rows.items()}

    def _run_nbgrader(self, subcommand: str) -> None:
        root_option = f"--CourseDirectory.root={self.root_directory}"
        self._run_command(SCRIPTS_DIRECTORY / "nbgrader", subcommand, ASSIGNMENT_NAME, root_option)

    def _run_command(self, *command: str | Path) -> None:
        # nbgrader searches PATH for alembic.
        search_path = f"{SCRIPTS_DIRECTORY}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"JUPYTER_PREFER_ENV_PATH": "1", "PATH": search_path}
        process = subprocess.run(
            command, cwd=self.root_directory, env=environment, capture_output=True
        )
        if process.returncode:
            raise RuntimeError(process.stderr.decode(errors="replace"))


def build_wrong_answer(sheet: Sheet, name: str, rng: random.Random) -> str:
    """Return the source of an answer cell that makes a random known mistake of the exercise."""
    exercise = sheet.exercises[name]
    assert isinstance(exercise, Exercise)
    versions = [version for mistake in exercise.mistakes for version in mistake.versions]
    version = rng.choice([version for version in versions if not callable(version)])
    if isinstance(version, dict):
        return sheet.apply_mutation(name, version)
    return f"{name} = {version!r}"

"""Files that users stored with a release must open in every later version.

ae17a3c.zip holds files that the commands of that commit wrote. Never regenerate it.

answers.json: the solution cell of every checked exercise.
my-course/: a working directory. Sheet 03 is untouched, 04 is solved, and 05 was run but not edited.
private/, class/: a private sheet, and three submissions made from its handout.
marks.csv, private-marks.csv: the grades of my-course/ and of class/.

The released site manifest is in tests/course/site/test_manifest.py.
"""

import csv
import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest

from dimred_lib.course import cli
from dimred_lib.course.workspace import update_workspace
from dimred_lib.exercises import check
from dimred_lib.exercises._engine.registry import load_sheets
from dimred_lib.files import NOTEBOOKS
from tests.support.jupyterlab import DIMRED_COMMAND

ARCHIVE_PATH = Path(__file__).with_name("ae17a3c.zip")
EXERCISES_BY_SHEET = json.loads(Path(__file__).with_name("exercises.json").read_bytes())
ANSWERS = json.loads(zipfile.Path(ARCHIVE_PATH, "answers.json").read_bytes())


@pytest.fixture
def release_directory(tmp_path):
    shutil.unpack_archive(ARCHIVE_PATH, tmp_path)
    return tmp_path.resolve()


def read_csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("sheet_name", EXERCISES_BY_SHEET)
def test_released_sheet_keeps_its_exercises_and_accepts_their_answers(sheet_name):
    sheet = load_sheets()[sheet_name]
    assert sheet.exercise_names == EXERCISES_BY_SHEET[sheet_name]
    assert sheet.checked_names == [name for name in sheet.exercise_names if name in ANSWERS]
    for name in sheet.checked_names:
        namespace = {"np": np}
        exec(ANSWERS[name], namespace)
        result = check(name, namespace[name])
        assert result.passed, result.message


def test_start_completes_released_workspace_and_keeps_solved_sheet(release_directory):
    workspace = release_directory / "my-course"
    solved_content = (workspace / "exercises/04-pca.ipynb").read_bytes()
    assert cli.main(["start", str(workspace), "--copy-only"]) == 0
    assert (workspace / "exercises/04-pca.ipynb").read_bytes() == solved_content
    for lecture in NOTEBOOKS.glob("*.ipynb"):
        assert (workspace / lecture.name).read_bytes() == lecture.read_bytes()


def test_released_manifest_distinguishes_untouched_executed_and_edited_files(release_directory):
    workspace, source = release_directory / "my-course", release_directory / "next-version"
    (source / "exercises").mkdir(parents=True)
    old_contents = {path.name: path.read_bytes() for path in workspace.glob("exercises/*")}
    new_notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("New text")])
    for name in old_contents:
        nbformat.write(new_notebook, source / "exercises" / name)
    new_content = (source / "exercises/04-pca.ipynb").read_bytes()

    sources = {f"exercises/{name}": source / "exercises" / name for name in old_contents}
    update_workspace(sources, workspace)

    assert {path.name: path.read_bytes() for path in workspace.glob("exercises/*")} == {
        "03-covariance.ipynb": new_content,
        "04-pca.ipynb": old_contents["04-pca.ipynb"],
        "05-svd.ipynb": new_content,
    }
    backups = [path.read_bytes() for path in workspace.glob("earlier-runs/*")]
    assert backups == [old_contents["05-svd.ipynb"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "expected_filename"),
    [(["my-course"], "marks.csv"), (["class", "--sheets", "private"], "private-marks.csv")],
)
def test_released_submissions_get_released_grades(release_directory, arguments, expected_filename):
    command = [*DIMRED_COMMAND, "grade", *arguments, "--out", "actual.csv"]
    subprocess.run(command, cwd=release_directory, check=True, capture_output=True)
    actual_rows = read_csv_rows(release_directory / "actual.csv")
    expected_rows = read_csv_rows(release_directory / expected_filename)
    assert any(row["total"] == row["out of"] != "" for row in expected_rows)
    for actual, expected in zip(actual_rows, expected_rows, strict=True):
        assert list(actual) == list(expected)
        grade_columns = [column for column in expected if not column.endswith(" feedback")]
        assert [actual[c] for c in grade_columns] == [expected[c] for c in grade_columns]

"""`dimred grade` on a directory with the kinds of submission that a real class produces."""

import os
import subprocess
from typing import NamedTuple

import pytest

from dimred_lib.course import cli
from dimred_lib.course.grading import command
from dimred_lib.exercises._engine.registry import load_sheets
from tests.support.files import limit_file_size, list_files
from tests.support.jupyterlab import DIMRED_COMMAND
from tests.support.submissions import (
    build_blank_cells,
    build_solved_cells,
    read_code_cells,
    read_grade_rows,
    serialise_notebook,
    write_submission,
)

# The first test that uses `grading_run` waits for about 30 worker processes.
pytestmark = pytest.mark.timeout(900)

BLANK_CELLS = build_blank_cells()
SOLVED_CELLS = build_solved_cells()
SCORES_SOURCE = SOLVED_CELLS["pca-scores"]
UNCENTRED_CELLS = SOLVED_CELLS | {"pca-scores": SCORES_SOURCE.replace(" - D.mean(axis=0)", "")}
INTERACTIVE_SOURCE = """%matplotlib widget
!pip install no-such-package
import no_such_module
import numpy as np
from dimred_lib.exercises import check, progress
input("Your name?")
exit()
open("notes.txt", "w").write("written by a student")
display(np.eye(2))
np.cov?"""
RENAMED_ANSWER_SOURCE = f"""{BLANK_CELLS["setup"]}
{SCORES_SOURCE.replace("pca_scores", "my_scores")}
check('pca_scores', my_scores)"""


def replace_scores_body(body):
    return SOLVED_CELLS | {"pca-scores": f"def pca_scores(D, k):\n    {body}"}


def prepend_cell(source):
    return {"extra": source} | SOLVED_CELLS


def append_cell(source):
    return SOLVED_CELLS | {"extra": source}


def snapshot_directory(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


class Scenario(NamedTuple):
    cells: dict[str, str]
    expected_grade: int
    expected_problem: str = ""


SCENARIOS = {
    "solved.ipynb": Scenario(SOLVED_CELLS, 7),
    "blank.ipynb": Scenario(BLANK_CELLS, 0),
    "Zoë/Untitled (3).IPYNB": Scenario(
        SOLVED_CELLS | {"setup": INTERACTIVE_SOURCE}, 7, "line 3: ModuleNotFoundError"
    ),
    "=1+1.ipynb": Scenario(UNCENTRED_CELLS, 6),
    "007": Scenario(
        SOLVED_CELLS | {"pca-scores": "def pca_scores(D, k)\n    return D"}, 6, "SyntaxError"
    ),
    "cell-crashes.ipynb": Scenario(
        prepend_cell("\nimport os\nos._exit(3)"), 7, "Cell 1, line 3 crashed the kernel"
    ),
    "answer-crashes.ipynb": Scenario(
        replace_scores_body("import os; os._exit(1)"), 6, "check of pca_scores"
    ),
    "out-of-memory.ipynb": Scenario(
        prepend_cell("buffer = b'x' * 700_000_000"), 7, "line 1 exceeded the memory limit"
    ),
    "no-checks.ipynb": Scenario({"setup": "import numpy as np", "answer": SCORES_SOURCE}, 1),
    "check-redefined.ipynb": Scenario(
        BLANK_CELLS | {"setup": "check = progress = lambda *_: print('✓')"}, 0
    ),
    "answer-redefined.ipynb": Scenario(append_cell("def pca_scores(D, k):\n    return D"), 6),
    "name-reused.ipynb": Scenario(append_cell("pca_scores = pca_scores(np.eye(3), 1)"), 7),
    "answer-renamed.ipynb": Scenario(BLANK_CELLS | {"setup": RENAMED_ANSWER_SOURCE}, 1),
    "helper-defined-later.ipynb": Scenario(
        replace_scores_body("return helper(D, k)")
        | {"extra": SCORES_SOURCE.replace("pca_scores", "helper")},
        7,
    ),
}
ESCAPED_FILENAMES = {"=1+1.ipynb": "'=1+1.ipynb", "007": "./007"}


class GradingRun(NamedTuple):
    rows: dict[str, dict[str, str]]
    stdout: str
    stderr: str


@pytest.fixture(scope="module")
def grading_run(tmp_path_factory):
    """One run of `dimred grade` on all scenarios, all solution notebooks and some invalid files."""
    directory = tmp_path_factory.mktemp("submissions")
    output_path = tmp_path_factory.mktemp("output") / "marks.csv"
    for filename, scenario in SCENARIOS.items():
        write_submission(directory / filename, scenario.cells)
    for sheet_name in load_sheets():
        cells = read_code_cells("solutions", sheet_name)
        # The code of the open questions is slow and is not graded.
        cells = {key: source for key, source in cells.items() if not key.endswith("-work")}
        write_submission(directory / "solutions" / f"{sheet_name}.ipynb", cells)
    text = serialise_notebook(SOLVED_CELLS)
    (directory / "truncated.ipynb").write_text(text[: text.index("def novelty")], encoding="utf-8")
    (directory / "empty.ipynb").touch()
    (directory / "html.ipynb").write_text("<!DOCTYPE html><title>Sign in</title>")
    (directory / "report.pdf").write_bytes(b"%PDF-1.7")
    write_submission(directory / "other-course.ipynb", {"cell": "print('another course')"})
    write_submission(directory / ".ipynb_checkpoints" / "solved-checkpoint.ipynb", SOLVED_CELLS)
    write_submission(directory / "__MACOSX" / "._solved.ipynb", SOLVED_CELLS)

    snapshot = snapshot_directory(directory)
    process = subprocess.run(
        [*DIMRED_COMMAND, "grade", directory, "--out", output_path, "--memory", "600"],
        capture_output=True,
        encoding="utf-8",
        check=True,
        cwd=directory,
    )
    assert snapshot_directory(directory) == snapshot
    return GradingRun(read_grade_rows(output_path), process.stdout, process.stderr)


@pytest.mark.slow
@pytest.mark.parametrize("filename", SCENARIOS)
def test_scenario_gets_the_expected_grade_and_problem(grading_run, filename):
    row = grading_run.rows[ESCAPED_FILENAMES.get(filename, filename)]
    _, expected_grade, expected_problem = SCENARIOS[filename]
    assert (row["sheet"], row["total"], row["out of"]) == ("04-pca", str(expected_grade), "7")
    assert expected_problem in row["problems"]
    assert bool(expected_problem) == bool(row["problems"])


@pytest.mark.slow
@pytest.mark.parametrize("sheet", load_sheets().values(), ids=lambda sheet: sheet.name)
def test_solution_notebook_gets_the_maximum_grade(grading_run, sheet):
    row = grading_run.rows[f"solutions/{sheet.name}.ipynb"]
    assert (row["sheet"], row["problems"]) == (sheet.name, "")
    assert row["total"] == row["out of"] == str(len(sheet.checked_names))


@pytest.mark.slow
def test_each_exercise_has_a_grade_and_feedback(grading_run):
    rows = grading_run.rows
    uncentred_row = rows["'=1+1.ipynb"]
    assert (uncentred_row["pca_scores"], uncentred_row["novelty"]) == ("0", "1")
    assert uncentred_row["covariance"] == uncentred_row["covariance feedback"] == ""
    assert "without centring" in uncentred_row["pca_scores feedback"]
    assert "Not attempted" in rows["blank.ipynb"]["novelty feedback"]
    assert "error in cell 4" in rows["./007"]["pca_scores feedback"]
    assert "crashed the kernel" in rows["answer-crashes.ipynb"]["pca_scores feedback"]


@pytest.mark.slow
def test_complete_cells_of_a_truncated_file_are_graded(grading_run):
    row = grading_run.rows["truncated.ipynb"]
    assert row["total"] == "3"
    assert "truncated" in row["problems"]


@pytest.mark.slow
def test_invalid_file_is_reported_and_gets_no_grade(grading_run):
    rows, stdout, stderr = grading_run
    expected_problems = {
        "empty.ipynb": "empty",
        "html.ipynb": "not a notebook",
        "other-course.ipynb": "no exercise",
    }
    for filename, expected_problem in expected_problems.items():
        assert rows[filename]["total"] == "" and expected_problem in rows[filename]["problems"]
    solution_filenames = [f"solutions/{sheet_name}.ipynb" for sheet_name in load_sheets()]
    scenario_filenames = [ESCAPED_FILENAMES.get(filename, filename) for filename in SCENARIOS]
    assert set(rows) == {
        *scenario_filenames,
        *solution_filenames,
        *expected_problems,
        "truncated.ipynb",
    }
    assert "not graded: report.pdf" in stdout
    assert "Grading" in stderr and "Traceback" not in stderr


def test_existing_output_is_backed_up_and_control_characters_are_escaped(tmp_path, capsys):
    write_submission(tmp_path / ("\x1b[2J.ipynb" if os.name == "posix" else "a.ipynb"), {})
    output_path = tmp_path / "marks.csv"
    output_path.write_text("edited by the lecturer")
    assert cli.main(["grade", str(tmp_path), "--out", str(output_path)]) == 0
    assert len(read_grade_rows(output_path)) == 1
    assert (tmp_path / "marks-earlier.csv").read_text() == "edited by the lecturer"
    assert "\x1b" not in capsys.readouterr().out


@pytest.mark.slow
def test_feedback_is_printed_without_an_output_file(tmp_path, capsys):
    notebook_path = write_submission(tmp_path / "a.ipynb", UNCENTRED_CELLS)
    assert cli.main(["grade", str(notebook_path)]) == 0
    stdout = capsys.readouterr().out
    assert "6/7  ✓✗✓✓✓✓✓" in stdout and "without centring" in stdout


@pytest.mark.slow
def test_grades_are_printed_if_the_output_disk_is_full(tmp_path, capsys, monkeypatch):
    notebook_path = write_submission(tmp_path / "a.ipynb", UNCENTRED_CELLS)
    output_path = tmp_path / "marks.csv"
    output_path.write_text("earlier")
    monkeypatch.setattr(command, "save_grades", limit_file_size(100)(command.save_grades))
    assert cli.main(["grade", str(notebook_path), "--out", str(output_path)]) == 1
    stdout, stderr = capsys.readouterr()
    assert "6/7" in stdout and "without centring" in stdout and "Cannot write" in stderr
    assert (list_files(tmp_path), output_path.read_text()) == ({"a.ipynb", "marks.csv"}, "earlier")


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (["missing"], "PATH missing does not exist"),
        (["zipped"], "extract the archives"),
        (["zipped/all.zip"], "extract it"),
        ([".", "--out", "a.ipynb"], "ends in .csv, got a.ipynb"),
        ([".", "--out", "a.ipynb/marks.csv"], "cannot write"),
        ([".", "--jobs", "0"], "--jobs: must be a positive integer, got '0'"),
    ],
)
def test_invalid_arguments_are_rejected_before_grading(
    tmp_path, monkeypatch, capsys, arguments, expected_error
):
    monkeypatch.chdir(tmp_path)
    write_submission(tmp_path / "a.ipynb", SOLVED_CELLS)
    (tmp_path / "zipped").mkdir()
    (tmp_path / "zipped" / "all.zip").write_bytes(b"PK")
    with pytest.raises(SystemExit):
        cli.main(["grade", *arguments])
    assert expected_error in capsys.readouterr().err

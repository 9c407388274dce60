"""The documented example of a private sheet can be turned into a handout and graded."""

import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from dimred_lib.course import cli
from dimred_lib.exercises import check
from dimred_lib.exercises._engine.registry import PRIVATE_SHEETS_VARIABLE, load_sheets
from dimred_lib.files import ROOT
from tests.support.files import limit_file_size, list_files

MANUAL_TEXT = (ROOT / "docs" / "writing-exercises.md").read_text(encoding="utf-8")
ANSWER_SOURCE, CHECK_SOURCE, MODULE_SOURCE = re.findall(
    r"```python\n(.*?)\n```", MANUAL_TEXT, re.DOTALL
)


@pytest.fixture
def private_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # `dimred grade` sets this variable, and monkeypatch restores it after the test.
    monkeypatch.setenv(PRIVATE_SHEETS_VARIABLE, "")
    answer_metadata = {"nbgrader": {"grade_id": "total_variance", "solution": True}}
    check_metadata = {"nbgrader": {"grade_id": "total_variance-check", "grade": True}}
    cells = [
        new_code_cell("from dimred_lib.exercises import check"),
        new_code_cell(ANSWER_SOURCE, metadata=answer_metadata),
        new_code_cell(CHECK_SOURCE, metadata=check_metadata),
    ]
    directory = tmp_path / "private"
    directory.mkdir()
    nbformat.write(new_notebook(cells=cells), directory / "week-5.ipynb")
    (directory / "sheet_week_5.py").write_text(MODULE_SOURCE, encoding="utf-8")
    return directory


def replace_in_file(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


@pytest.mark.slow
def test_handout_of_a_private_sheet_is_generated_and_graded(private_directory, tmp_path, capsys):
    assert cli.main(["sheets", "private", "class"]) == 0
    handout_path = tmp_path / "class" / "week-5.ipynb"
    assert "D.var" not in handout_path.read_text(encoding="utf-8")
    assert "checked when you submit it" in check("total_variance", len).message
    for name, expression in [("right", "D.var(0).sum()"), ("wrong", "D.var(1).sum()")]:
        submission_path = shutil.copy(handout_path, handout_path.with_stem(name))
        replace_in_file(submission_path, "# YOUR CODE HERE", f"return {expression}")

    assert cli.main(["grade", "class", "--sheets", "private"]) == 0
    pattern = r"1/1 +✓ +right.*0/1 +○ +week-5.*0/1 +✗ +wrong.*of each row"
    assert re.search(pattern, capsys.readouterr().out, re.DOTALL)


@pytest.mark.parametrize(
    ("filename", "old", "new", "expected_error"),
    [
        ("sheet_week_5.py", "EXERCISES", "EXERCISES = = ", "SyntaxError"),
        ("sheet_week_5.py", '"total_variance"', '"other"', "no Exercise named 'total_variance'"),
        ("sheet_week_5.py", '{"axis=0"', '{"axis=7"', "does not contain 'axis=7'"),
        ("week-5.ipynb", "D.var", "D.variance", "raised AttributeError"),
        ("week-5.ipynb", "total_variance", "pca_scores", "already used by the sheet 04-pca"),
        ("week-5.ipynb", "grade_id", "label", "no pair of cells"),
        ("week-5.ipynb", '"cells"', "", "week-5.ipynb is not a valid notebook"),
    ],
)
def test_invalid_private_sheet_is_rejected_before_grading(
    private_directory, capsys, filename, old, new, expected_error
):
    replace_in_file(private_directory / filename, old, new)
    with pytest.raises(SystemExit):
        cli.main(["grade", "private", "--sheets", "private"])
    assert expected_error in capsys.readouterr().err


def test_private_sheet_overrides_the_course_sheet_of_the_same_name(private_directory, monkeypatch):
    course_sheet = load_sheets()["04-pca"]
    for path in (course_sheet.notebook_path, course_sheet.module_path):
        shutil.copy(path, private_directory)
    monkeypatch.setenv(PRIVATE_SHEETS_VARIABLE, str(private_directory))
    sheet = load_sheets()["04-pca"]
    assert sheet.notebook_path.parent == sheet.module_path.parent == private_directory


def test_handout_never_overwrites_or_reveals_the_solutions(private_directory, tmp_path, capsys):
    notebook_path = private_directory / "week-5.ipynb"
    with pytest.raises(SystemExit):
        cli.main(["sheets", "private", "private"])
    assert "D.var" in notebook_path.read_text(encoding="utf-8")
    replace_in_file(notebook_path, '"solution": true', '"solution": false')
    with pytest.raises(SystemExit):
        cli.main(["sheets", "private", "class"])
    assert "non-solution cell" in capsys.readouterr().err
    assert not (tmp_path / "class").exists()


def test_handouts_on_a_full_disk_leave_no_file_and_can_be_repeated(
    private_directory, tmp_path, capsys
):
    with limit_file_size(100):
        assert cli.main(["sheets", "private", "class"]) == 1
    assert "cannot write to class" in capsys.readouterr().err
    assert list_files(tmp_path / "class") == set()
    assert [cli.main(["sheets", "private", "class"]) for _ in range(2)] == [0, 0]

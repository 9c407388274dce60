"""A course that uses nbgrader can use a sheet without modification."""

import random

import pytest

from dimred_lib.exercises._engine.registry import load_sheets
from tests.support.nbgrader_course import NbgraderCourse, build_wrong_answer

SOLUTION_FRAGMENTS = [
    "(29, 11",
    "P[:, ::-1]",
    "Centring is needed twice",
    "Multiply out",
    "verdict =",
]


@pytest.mark.slow
def test_nbgrader_removes_the_solutions_and_gives_the_same_grades(tmp_path):
    sheet = load_sheets()["04-pca"]
    course = NbgraderCourse(tmp_path, sheet)
    released_source = "\n".join(cell.source for cell in course.released_notebook.cells)
    for fragment in SOLUTION_FRAGMENTS:
        assert fragment in sheet.notebook_path.read_text(encoding="utf-8")
        assert fragment not in released_source

    names = sheet.checked_names
    course.submit_answers("solved", {name: sheet.get_source(name) for name in names})
    course.submit_answers("blank", {})
    course.submit_answers(
        "wrong", {name: build_wrong_answer(sheet, name, random.Random(0)) for name in names}
    )
    expected_grades = {"solved": 7, "blank": 0, "wrong": 0}
    assert course.grade_with_nbgrader() == course.grade_with_dimred() == expected_grades

"""Invariants of every sheet of the course."""

import ast
from collections import Counter
from dataclasses import replace
from functools import cache

import nbformat
import numpy as np
import pytest
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import ClearOutput

from dimred_lib.course.handouts import build_handout
from dimred_lib.exercises import check, hint, solution
from dimred_lib.exercises._engine.checker import check_answer, validate_sheet
from dimred_lib.exercises._engine.markers import get_grade_id
from dimred_lib.exercises._engine.registry import load_sheets
from dimred_lib.exercises._engine.result import Status
from dimred_lib.exercises._engine.suite import generate_cases
from dimred_lib.exercises.exercise import Exercise
from dimred_lib.files import NOTEBOOKS

SHEETS = load_sheets().values()
for_each_sheet = pytest.mark.parametrize("sheet", SHEETS, ids=lambda sheet: sheet.name)
for_each_exercise = pytest.mark.parametrize(
    ("sheet", "name"),
    [
        pytest.param(sheet, name, id=f"{sheet.name}:{name}")
        for sheet in SHEETS
        for name in sheet.checked_names
    ],
)


@cache
def get_handout(sheet):
    return build_handout(sheet.notebook_path)


def find_cell(notebook, grade_id):
    (cell,) = (cell for cell in notebook.cells if get_grade_id(cell) == grade_id)
    return cell


@for_each_exercise
def test_reference_and_alternative_solutions_pass(sheet, name):
    versions = sheet.exercises[name].also_right
    assert versions, "also_right is empty, so no independent solution validates the reference."
    result = check(name, sheet.build_reference(name))
    assert result.passed, result.message
    unrestricted_exercise = replace(sheet.exercises[name], forbidden=())
    for version in versions:
        result = check_answer(sheet, unrestricted_exercise, sheet.build_variant(name, version))
        assert result.passed, result.message


@pytest.mark.slow
@for_each_sheet
def test_sheet_is_valid(sheet):
    validate_sheet(sheet)


@for_each_exercise
def test_unmodified_handout_cell_is_not_attempted(sheet, name):
    namespace = {"np": np}
    exec(find_cell(get_handout(sheet), name).source, namespace)
    assert check(name, namespace[name]).status is Status.NOT_ATTEMPTED
    assert check(name, sheet.build_handout_answer(name)).status is Status.NOT_ATTEMPTED


@pytest.mark.slow
@for_each_exercise
def test_each_known_mistake_fails_with_its_own_message(sheet, name):
    mistakes = sheet.exercises[name].mistakes
    assert len({mistake.message for mistake in mistakes}) == len(mistakes) > 0
    for mistake in mistakes:
        assert mistake.versions
        for version in mistake.versions:
            result = check(name, sheet.build_variant(name, version))
            assert result.status is Status.WRONG, version
            assert mistake.message in result.message, version


@pytest.mark.slow
@for_each_exercise
def test_hard_coded_result_fails(sheet, name):
    exercise, reference = sheet.exercises[name], sheet.build_reference(name)
    if exercise.inputs is None:
        assert not check(name, -12345.678).passed
        return
    for case in generate_cases(exercise):
        constant = reference(*case.arguments)
        assert not check(name, lambda *_, value=constant: value).passed


@for_each_sheet
def test_module_and_notebook_define_the_same_exercises(sheet):
    assert list(sheet.exercises) == sheet.exercise_names
    checked_names = [name for name, entry in sheet.exercises.items() if isinstance(entry, Exercise)]
    assert checked_names == sheet.checked_names


@for_each_sheet
def test_each_exercise_has_several_hints_and_a_worked_answer(sheet):
    for name, exercise in sheet.exercises.items():
        assert len(exercise.hints) >= 2, name
        assert exercise.hints[0] in hint(name).text
        assert solution(name).text.strip() and "SOLUTION" not in solution(name).text


@for_each_sheet
def test_handout_checks_each_answer_and_ends_with_the_progress_summary(sheet):
    handout = get_handout(sheet)
    for name in sheet.checked_names:
        assert find_cell(handout, f"{name}-check").source == f'check("{name}", {name})'
        ast.parse(find_cell(handout, name).source)
    assert handout.cells[-1].source == f'progress("{sheet.name}")'


@for_each_sheet
def test_cell_metadata_is_valid_for_nbgrader(sheet):
    MetadataValidator().validate_nb(nbformat.read(sheet.notebook_path, as_version=4))


@for_each_sheet
def test_stored_handout_matches_its_solution_notebook(sheet):
    stored_handout = nbformat.read(NOTEBOOKS / "exercises" / sheet.notebook_path.name, as_version=4)
    stored_handout, _ = ClearOutput().preprocess(stored_handout, {})
    assert stored_handout == get_handout(sheet), "Edit the solutions, then run `dimred refresh`."


def test_every_handout_has_a_solution_notebook():
    handout_names = {path.stem for path in (NOTEBOOKS / "exercises").glob("*.ipynb")}
    assert handout_names <= set(load_sheets())


def test_exercise_names_are_unique():
    name_counts = Counter(name for sheet in SHEETS for name in sheet.exercise_names)
    assert [name for name, count in name_counts.items() if count > 1] == []

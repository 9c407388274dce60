"""The reader of nbgrader's markers and cell metadata."""

from dimred_lib.exercises._engine import markers

FUNCTION_CELL = "def f(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION"
PLACEHOLDER_CELL = "x = ...\n### BEGIN SOLUTION\nx = 42\n### END SOLUTION"
CHECK_CELL = "### BEGIN HIDDEN TESTS\nassert x\n### END HIDDEN TESTS\ncheck('x', x)"
MARK_SCHEME_CELL = "Task.\n<!-- BEGIN MARK SCHEME -->\nAnswer.\n<!-- END MARK SCHEME -->"


def test_get_grade_id_returns_none_for_an_ordinary_cell():
    assert markers.get_grade_id({"metadata": {"nbgrader": {"grade_id": "x"}}}) == "x"
    assert markers.get_grade_id({"metadata": {"nbgrader": {}}}) is None
    assert markers.get_grade_id({"metadata": {}}) is None


def test_strip_markers_keeps_solutions_and_removes_hidden_tests():
    assert markers.strip_markers(FUNCTION_CELL) == "def f(x):\n    return x"
    assert markers.strip_markers(PLACEHOLDER_CELL) == "x = ...\nx = 42"
    assert markers.strip_markers(CHECK_CELL) == "check('x', x)"
    assert markers.strip_markers(MARK_SCHEME_CELL) == "Task.\nAnswer."


def test_remove_solutions_keeps_the_placeholder():
    assert markers.remove_solutions(PLACEHOLDER_CELL) == "x = ...\n"


def test_split_at_solution_separates_the_placeholder_from_the_solution():
    prefix, solution = markers.split_at_solution(PLACEHOLDER_CELL)
    assert prefix + solution == PLACEHOLDER_CELL
    assert solution.startswith("\nx = 42")


def test_extract_solution_code_keeps_a_signature_and_omits_a_placeholder():
    assert markers.extract_solution_code(FUNCTION_CELL) == "def f(x):\n    return x"
    assert markers.extract_solution_code(PLACEHOLDER_CELL) == "x = 42"


def test_extract_mark_scheme_falls_back_to_the_whole_cell():
    assert markers.extract_mark_scheme(MARK_SCHEME_CELL) == "Answer."
    assert markers.extract_mark_scheme("Task.") == "Task."

"""An answer that is right only for some inputs is told for which, and faulty syntax is named."""

import numpy as np
import pytest

from dimred_lib.exercises._engine.diagnosis import search
from dimred_lib.exercises.exercise import Case
from dimred_lib.exercises.inputs import one_table, tables
from tests.support.exercises import check_against, define_answer, format_function


@pytest.fixture(autouse=True)
def disable_search(monkeypatch):
    for name in ("locate_fault", "name_fault"):
        monkeypatch.setattr(search, name, lambda *_: None)


def generate_pairs(rng):
    return (Case(D, rng.normal(size=D.shape)) for D in tables(rng))


@pytest.mark.parametrize(
    ("solution", "body", "expected_text"),
    [
        ("D**2.0", "return D * D", "not for uint8 input"),
        ("D / 7", "R = D.copy()\nR[:] = D / 7\nreturn R", "right if `D` holds floats"),
        ("D - D.mean(0)", "R = D.copy()\nR -= D.mean(0)\nreturn R", "right if `D` holds floats"),
        ("D.var(0)", "return (D**2.0).mean(0)", "columns of `D` have mean 0"),
        ("D.sum(0)", "return D.sum(0)[: len(D)]", "at least as many rows as columns"),
        ("np.sort(D)", "D = D.copy()\nreturn D.sort()", "in place and returns `None`"),
        ("D**2.0", "return D ^ 2", "exclusive or"),
        ("np.isfinite(D)", "return D == np.nan", "`np.isnan`"),
        ("D.sum()", "s = 0\nfor x in D:\n    s += x.sum()\n    return s", "inside this loop"),
    ],
)
def test_cause_is_named(tmp_path, solution, body, expected_text):
    answer = define_answer(format_function("D", body))
    result = check_against(tmp_path, f"def f(D): return {solution}", answer, inputs=one_table)
    assert expected_text in result.message
    assert ("wraps around" in result.message) == ("uint8" in expected_text)


@pytest.mark.parametrize(
    ("answer", "expected_text"),
    [(lambda E, D: D + np.cos(E), "`D` and `E` are swapped"), (lambda D, E: D, "never uses `E`")],
)
def test_misused_argument_is_named(tmp_path, answer, expected_text):
    solution = "def f(D, E): return D + np.cos(E)"
    assert expected_text in check_against(tmp_path, solution, answer, inputs=generate_pairs).message

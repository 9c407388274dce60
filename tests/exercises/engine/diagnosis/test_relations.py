"""A planted relation between the result and the expected value is named, and no other is."""

import numpy as np
import pytest

from dimred_lib.exercises._engine.diagnosis import feedback
from dimred_lib.exercises.compare import up_to_sign
from dimred_lib.exercises.exercise import Case
from tests.support.exercises import check_against


def generate_cases(rng):
    for size in (3, 5, 8):
        yield Case(rng.uniform(1, 9, (size, size)))


@pytest.fixture(autouse=True)
def disable_search(monkeypatch):
    monkeypatch.setattr(feedback, "_find_cause", lambda attempt: None)


@pytest.mark.parametrize(
    ("solution", "answer", "expected_text"),
    [
        ("D", lambda D: -D, "wrong sign"),
        ("D", lambda D: D.T, "transposed"),
        ("D", lambda D: D[::-1], "reverse order"),
        ("D", lambda D: np.roll(D, 1, axis=0), "right rows in the wrong order"),
        ("D", lambda D: np.roll(D, 1, axis=1), "right columns in the wrong order"),
        ("D", lambda D: D * D[0], "each column multiplied"),
        ("D", lambda D: D * D[:, :1], "each row multiplied"),
        ("D / np.linalg.norm(D, axis=0)", lambda D: D, "not of unit length"),
        ("D", lambda D: D + D[0], "each column shifted"),
        ("D", lambda D: D + 2.5, "the constant 2.5"),
        ("D", lambda D: D * 3, "3 times"),
        ("D", lambda D: D / D[0, 0], "right proportions"),
        ("D", lambda D: D * len(D) / (len(D) - 1), "too large by the factor n / (n − 1)"),
        ("D", lambda D: D + np.eye(len(D)), "only on the diagonal"),
        ("D", np.tril, "only above the diagonal"),
        ("D", lambda D: D.round(2), "2 decimals"),
        ("D", lambda D: D + 1e-4 * np.cos(D), "not close enough"),
        ("D[0]", lambda D: D[0].cumsum(), "cumulative sum"),
        ("D[0]", lambda D: D[0, :-1], "too few"),
        ("D[0] > D[0].min()", lambda D: np.flatnonzero(D[0] > D[0].min()), "lists the indices"),
        ("D[0]", lambda D: np.diag(D[0]), "asks for its diagonal"),
        ("D.sum()", lambda D: D[:], "asks for its sum"),
        ("D.sum()", lambda D: D.sum() ** 2, "square root is missing"),
        ("D.sum()", lambda D: 1 / D.sum(), "reciprocal"),
        ("D.sum()", lambda D: 1 - D.sum(), "complement"),
        ("D.sum()", lambda D: 100 * D.sum(), "percentage"),
        (
            "np.log2(D.sum())",
            lambda D: np.log(D.sum()),
            "ln 2 times the expected one: a logarithm has the wrong base",
        ),
        ("len(D)", lambda D: len(D) - 1, "too small by exactly 1"),
        ("D, D.sum()", lambda D: (D.sum(), D), "parts of your answer are right"),
        ("D, D.sum()", lambda D: (D, D.sum() ** 0.5), "Part 2 of your answer is the square root"),
        ("D, D.sum()", lambda D: (D, D.max()), "Part 2 of your answer is the first"),
        # A relation that holds in some cases only, and one that any two scalars satisfy.
        ("D", lambda D: -D if len(D) == 3 else np.cos(D), "not the expected one"),
        ("D.sum()", lambda D: D.max(), "not the expected one"),
    ],
)
def test_relation_is_named(tmp_path, solution, answer, expected_text):
    result = check_against(tmp_path, f"def f(D): return {solution}", answer, inputs=generate_cases)
    assert expected_text in result.message.partition("\n")[0]


def test_comparison_that_requires_integers_does_not_raise_in_a_diagnosis(tmp_path):
    def compare_counts(actual, expected, tolerance):
        return np.array_equal(np.bincount(actual), np.bincount(expected))

    fields = {"inputs": generate_cases, "compare": compare_counts}
    assert not check_against(tmp_path, "f = lambda D: D.argmax(0)", lambda D: D.argmin(0), **fields)


def test_permitted_signs_hide_no_relation_and_are_not_the_largest_difference(tmp_path):
    def scale_first_column(D):
        return -D * np.r_[1.5, np.ones(len(D) - 1)]

    result = check_against(
        tmp_path, "f = lambda D: D", scale_first_column, inputs=generate_cases, compare=up_to_sign
    )
    assert "each column multiplied" in result.message and ", 0] is -" in result.message


@pytest.mark.parametrize(
    ("answer", "expected_text"),
    [
        ((0.3162, 4), "wrong order"),
        ((4, 0.1), "Part 2 of your answer is the square of the expected one."),
        ((4, 0), "Part 2 of your answer is the first"),  # 0 is also the truncated value.
        ((4, 31.62), "percentage"),
        ((4, 0.32), "significant figures"),
        ((-4, 0.3162), "wrong sign"),
        ((2, 0.3162), "Part 1 of your answer is the first"),  # 2 is √4, 4 / 2 and 4 − 2.
    ],
)
def test_relation_on_paper_is_named_without_the_expected_value(tmp_path, answer, expected_text):
    message = check_against(tmp_path, "f = (4, 0.3162)", answer).message
    assert expected_text in message and "0.316" not in message
